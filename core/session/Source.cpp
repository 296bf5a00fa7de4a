#include "core/session/Source.h"

#include "core/model/InputError.h"
#include "core/text/Dumps.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QSaveFile>
#include <QTextStream>

#include <sys/mman.h>
#include <thread>

namespace passlight {

constexpr qint64 largestInput = qint64{1} << 30;

[[noreturn]] static void fail(const Source &source, const QString &cause) {
  throw InputError(("cannot read " + source.name + ": " + cause).toStdString());
}

/// For a large log, getting its pages from the system takes as long as reading it, so another core
/// does that ahead. In small steps, since the window's thread can map no memory during one.
static std::jthread populate(QByteArray &bytes) {
  constexpr size_t step = 256 << 10;
  constexpr qsizetype large = 8 << 20;
  if (bytes.capacity() < large)
    return {};
  return std::jthread(
      [start = static_cast<void *>(bytes.data()),
       left = static_cast<size_t>(bytes.capacity())](const std::stop_token &stop) mutable {
        for (; !stop.stop_requested() && std::align(step, step, start, left); left -= step) {
          madvise(start, step, MADV_POPULATE_WRITE);
          start = static_cast<char *>(start) + step;
        }
      });
}

/// Piece by piece, since a whole log as a QString would take three times its size.
static void append(QFile &file, Source &source) {
  constexpr qint64 piece = 64 << 10;
  auto checkSize = [&](qint64 size) {
    if (size > largestInput)
      fail(source, "it is larger than the limit of 1 GiB");
  };
  checkSize(source.bytes.size() + file.size());
  std::jthread populating;
  if (source.bytes.isEmpty()) {
    source.bytes.reserve(file.size());
    populating = populate(source.bytes);
  }
  bool isBytecode = Source{.bytes = file.peek(4)}.isBytecode();
  QTextStream stream(&file);
  QStringEncoder toUtf8(QStringEncoder::Utf8);
  // A pipe has no size, so it is measured as it is read.
  for (qsizetype before = -1; source.bytes.size() > before;) {
    checkSize(before = source.bytes.size());
    source.bytes += isBytecode ? file.read(piece) : QByteArray(toUtf8(stream.read(piece)));
    if (!isBytecode && source.bytes.indexOf('\0', before) >= 0)
      fail(source, "it is neither text nor MLIR bytecode");
  }
}

/// The files of the folder, in the order that one thread would have printed them. Each is named
/// for how many passes had run on each op around it: "func_func_f/3_0_cse.mlir".
static QStringList dumpFilesIn(const Source &folder) {
  constexpr int mostEntries = 1'000'000;
  static const QRegularExpression dumpName(R"(^((?:\d+_)+).*\.mlir$)");
  std::map<std::vector<std::pair<QString, int>>, QString> ordered;
  QDirIterator entry(folder.path, QDir::Files, QDirIterator::Subdirectories);
  for (int seen = 0; entry.hasNext(); ++seen) {
    if (seen == mostEntries)
      fail(folder, "it has more than the limit of 1,000,000 files");
    QStringList ops = entry.next().split('/');
    QStringList counts = dumpName.match(ops.takeLast()).captured(1).split('_', Qt::SkipEmptyParts);
    std::vector<std::pair<QString, int>> key;
    for (qsizetype at = 0; at < counts.size(); ++at)
      key.emplace_back(ops.value(ops.size() - counts.size() + at), counts[at].toInt());
    if (!key.empty() && !ordered.emplace(key, entry.filePath()).second)
      fail(folder, "it mixes the dumps of several runs, such as " + entry.filePath() + " and " +
                       ordered[key]);
  }
  QStringList files;
  for (const auto &[key, path] : ordered)
    files += path;
  return files;
}

/// As a terminal or a tool's --color leaves them in a log. IR has no use for the escape character.
static void removeColorCodes(QByteArray &bytes) {
  qsizetype kept = bytes.indexOf('\x1b');
  if (kept < 0)
    return;
  char *text = bytes.data();
  for (qsizetype at = kept; at < bytes.size(); ++at) {
    if (text[at] == '\x1b' && text[at + 1] == '[')
      at += 2 + static_cast<qsizetype>(std::strspn(text + at + 2, "0123456789;:?"));
    else if (text[at] == '\x1b' && text[at + 1] == '(')
      at += 2;
    else
      text[kept++] = text[at];
  }
  bytes.truncate(kept);
}

Source sourceOf(const std::string &name, const std::string &bytes) {
  return {QString::fromStdString(name),
          {},
          QByteArray::fromStdString(bytes),
          isBytecode(bytes) ? 0 : countDumps(bytes, 2)};
}

Source readSource(const QString &path) {
  bool isStdin = path == "-";
  Source source{isStdin ? "<stdin>" : path, isStdin ? QString() : path};
  bool isFolder = !isStdin && QFileInfo(path).isDir();
  for (const QString &each : isFolder ? dumpFilesIn(source) : QStringList(path)) {
    QFile file(each);
    if (isStdin ? !file.open(stdin, QIODevice::ReadOnly) : !file.open(QIODevice::ReadOnly))
      fail({each}, file.errorString());
    append(file, source);
  }
  if (source.isBytecode())
    return source;
  removeColorCodes(source.bytes);
  if (!source.bytes.contains('\n'))
    source.bytes.replace('\r', '\n');
  source.dumps = countDumps(source.view(), 2);
  if (isFolder && source.dumps == 0)
    fail(source, "it is a folder, and has no dumps from --mlir-print-ir-tree-dir");
  source.dumps += isFolder && source.dumps == 1;
  // MLIR prints no such byte, so these no-break spaces come from pasting the log somewhere.
  if (source.dumps > 1 && source.bytes.contains('\xa0'))
    source.bytes.replace("\u00a0", " ");
  return source;
}

void writeFile(const QString &path, const QByteArray &bytes) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0 || !file.commit())
    throw InputError(("cannot write " + path + ": " + file.errorString()).toStdString());
}

bool writeUnlessChanged(const QString &path, const QByteArray &bytes,
                        const std::optional<QByteArray> &known) {
  try {
    if (known && QFile::exists(path) && readSource(path).bytes != *known)
      return false;
  } catch (const InputError &) {
    return false;
  }
  writeFile(path, bytes);
  return true;
}

} // namespace passlight
