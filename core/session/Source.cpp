#include "core/session/Source.h"

#include "core/model/InputError.h"

#include <QFile>
#include <QSaveFile>
#include <QTextStream>

namespace passlight {

Source readSource(const QString &path) {
  constexpr qint64 largest = qint64{1} << 30;
  bool isStdin = path == "-";
  Source source{isStdin ? "<stdin>" : path, isStdin ? QString() : path};
  auto fail = [&](const QString &cause) {
    throw InputError(("cannot read " + source.name + ": " + cause).toStdString());
  };

  QFile file(path);
  if (isStdin ? !file.open(stdin, QIODevice::ReadOnly) : !file.open(QIODevice::ReadOnly))
    fail(file.errorString());
  // A pipe has no size, so it is measured as it is read.
  for (qsizetype before = -1; source.bytes.size() > before;) {
    before = source.bytes.size();
    if (std::max(file.size(), before) > largest)
      fail("it is larger than the limit of 1 GiB");
    source.bytes += file.read(4 << 20);
  }
  if (source.isBytecode())
    return source;
  source.bytes = QTextStream(source.bytes).readAll().toUtf8();
  if (source.bytes.contains('\0'))
    fail("it is neither text nor MLIR bytecode");
  return source;
}

void writeFile(const QString &path, const QByteArray &bytes) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0 || !file.commit())
    throw InputError(("cannot write " + path + ": " + file.errorString()).toStdString());
}

} // namespace passlight
