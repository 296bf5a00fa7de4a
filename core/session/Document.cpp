#include "core/session/Document.h"

#include "core/model/InputError.h"
#include "core/model/TestFiles.h"

#include <QFileInfo>

namespace passlight {

Document::Document(Session &session, QObject *parent) : QObject(parent), session(session) {
  // Editors and compilers write a file in several steps.
  settling.setSingleShot(true);
  settling.setInterval(std::chrono::milliseconds(150));
  connect(&settling, &QTimer::timeout, this, [this] { readAgain(/*dropEdits=*/false); });
  connect(&watcher, &QFileSystemWatcher::fileChanged, &settling, qOverload<>(&QTimer::start));
  connect(&watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (watcher.files().isEmpty())
      settling.start();
  });
}

static std::pair<Source, ReportFile> readSourceOrReport(const QString &path) {
  Source source = readSource(path);
  std::string_view text(source.bytes.data(), source.bytes.size());
  if (!isReportFile(text))
    return {source, {}};
  ReportFile file = parseReportFile(path.toStdString(), text);
  if (!file.origin)
    throw InputError(path.toStdString() +
                     " is of a bundle that does not hold its program; export the bundle again");
  return {
      {QString::fromStdString(file.origin->name), {}, QByteArray::fromStdString(file.origin->text)},
      file};
}

void Document::openFile(const QString &path) {
  QObject *context = opening.renew();
  inBackground(context, [path] {
    return readSourceOrReport(path);
  }).then(context, [this](const auto &read) {
    if (!read.value)
      return emit failed(QString::fromStdString(read.outcome.errorMessage()));
    open(read.value->first);
    if (read.value->second.origin)
      emit reportOpened(read.value->second);
  });
}

void Document::open(Source source) {
  rereading.renew();
  current = std::move(source);
  saved = current.bytes;
  outOfDate = false;
  chosenSection = current.bytes.contains("-split-input-file") ? 1 : 0;
  watch();
  session.clearInput();
  submit();
  emit opened();
  emit replaced();
}

void Document::edit(QByteArray text) {
  if (!current.isBytecode() && saved.contains("\r\n"))
    text.replace("\n", "\r\n");
  if (text == current.bytes)
    return;
  // Saving the text must not replace the bytecode that it was printed from.
  if (current.isBytecode()) {
    current.path.clear();
    watch();
  }
  current.bytes = text;
  submit();
}

void Document::reload() { readAgain(/*dropEdits=*/true); }

void Document::readAgain(bool dropEdits) {
  if (current.path.isEmpty())
    return;
  watch();
  QObject *context = rereading.renew();
  inBackground(context, [path = current.path] {
    return readSource(path);
  }).then(context, [this, dropEdits](const Result<Source> &read) {
    if (!read.value && dropEdits)
      emit failed(QString::fromStdString(read.outcome.errorMessage()));
    if (!read.value || (!dropEdits && read.value->bytes == saved))
      return;
    emit editsNeeded();
    outOfDate = !dropEdits && isModified();
    if (outOfDate)
      return emit stateChanged();
    saved = current.bytes = read.value->bytes;
    submit();
    emit replaced();
  });
}

Later<bool> Document::saveAs(const QString &path) {
  Later<bool> written = inBackground(this, [path, bytes = current.bytes] {
    writeFile(path, bytes);
    return true;
  });
  written.then(
      this, [this, path, name = current.name, bytes = current.bytes](const Result<bool> &result) {
        if (!result.value)
          return emit failed(QString::fromStdString(result.outcome.errorMessage()));
        if (name != current.name)
          return;
        current.name = current.path = path;
        saved = bytes;
        outOfDate = false;
        watch();
        emit stateChanged();
      });
  return written;
}

void Document::setAllowUnregisteredDialects(bool allow) {
  if (std::exchange(allowUnregistered, allow) != allow && isOpen())
    submit();
}

/// The folder is watched too, since a file that is replaced drops out of the watcher.
void Document::watch() {
  if (QStringList watched = watcher.files() + watcher.directories(); !watched.isEmpty())
    watcher.removePaths(watched);
  if (!current.path.isEmpty())
    watcher.addPaths({current.path, QFileInfo(current.path).absolutePath()});
}

int Document::sectionCount() const {
  return countSections({current.bytes.data(), static_cast<size_t>(current.bytes.size())});
}

void Document::setSection(int number) {
  chosenSection = number;
  session.clearInput();
  submit();
}

void Document::submit() {
  Source source = current;
  chosenSection = chosenSection > 0 ? std::min(chosenSection, sectionCount()) : 0;
  if (chosenSection > 0)
    source.bytes =
        QByteArray::fromStdString(keepSection(current.bytes.toStdString(), chosenSection));
  session.setInput({source, allowUnregistered});
  emit stateChanged();
}

} // namespace passlight
