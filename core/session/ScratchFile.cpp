#include "core/session/ScratchFile.h"

#include "core/model/InputError.h"
#include "core/session/Later.h"

#include <QCoreApplication>
#include <QFile>

namespace passlight {

static std::atomic<int64_t> filesMade;

ScratchFile::ScratchFile(const QString &folder)
    : where(folder + QString("/text-%1").arg(++filesMade)) {}

ScratchFile::ScratchFile(const QString &folder, QByteArrayView contents) : ScratchFile(folder) {
  QFile file(where);
  if (!file.open(QIODevice::WriteOnly) ||
      file.write(contents.data(), contents.size()) != contents.size() || !file.flush())
    throw InputError(("cannot write " + where + ": " + file.errorString()).toStdString());
}

/// Removing a large file takes longer than the window may pause.
ScratchFile::~ScratchFile() {
  if (!where.isEmpty() && QCoreApplication::instance())
    backgroundPool()->start([path = where] { QFile::remove(path); });
}

std::string ScratchFile::read(qint64 most) const {
  QFile file(where);
  if (!file.open(QIODevice::ReadOnly))
    return {};
  std::string text(std::min(file.size(), most), '\0');
  file.seek(file.size() - std::ssize(text));
  text.resize(std::max<qint64>(file.read(text.data(), std::ssize(text)), 0));
  return text;
}

} // namespace passlight
