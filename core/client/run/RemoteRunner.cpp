#include "core/client/run/RemoteRunner.h"

#include "core/client/run/SshConnection.h"
#include "core/protocol/Json.h"
#include "core/protocol/run/ReportFile.h"
#include "core/protocol/values/NpyFile.h"
#include "core/support/InputError.h"
#include "core/support/OutputFile.h"
#include "core/support/qt/Coroutine.h"

#include <QCryptographicHash>
#include <QDirIterator>

namespace passlight::client {
namespace {

std::string remoteOutput(const std::string &name) { return remoteOutputFolder + ('/' + name); }

/// Moves the files of one job between their places here and in the remote folder. Its functions
/// block, and throw InputError.
class JobFiles {
public:
  JobFiles(RunnerJob given, RemoteAddress address)
      : job(std::move(given)), address(std::move(address)) {
    if (job.saveDirectory.isEmpty())
      return;
    for (size_t at = 0; at < job.entry.arguments.size(); ++at)
      savedNames.push_back(savedName(ValueRole::Argument, at) + ".npy");
    for (size_t at = 0; at < job.entry.results.size(); ++at)
      savedNames.push_back(savedName(ValueRole::Result, at) + ".npy");
  }

  /// Reads the inputs, and prepares the folder for the saved values as a local runner would.
  RemoteCommand pack() const {
    RemoteCommand command{.limits = {.seconds = 0, .memoryMiB = job.memoryMiB}};
    RunnerJob remote = job;
    remote.device = address.device;
    remote.bundle = "bundle";
    QDir bundle(job.bundle);
    for (QDirIterator files(job.bundle, QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
      QString path = files.next();
      addInput(command, "bundle/" + bundle.relativeFilePath(path).toStdString(), path);
    }
    remote.call.arguments = addArguments(command);
    remote.call.sharedLibraries = addLibraries(command);

    remote.reportFile = QString::fromStdString(remoteOutput("report"));
    command.outputs = {remoteOutput("report")};
    if (!job.printedFile.isEmpty()) {
      remote.printedFile = QString::fromStdString(remoteOutput("printed"));
      command.outputs.insert(remoteOutput("printed"));
    }
    if (!job.saveDirectory.isEmpty()) {
      remote.saveDirectory = QString::fromStdString(remoteOutput("saved"));
      for (const std::string &name : savedNames)
        command.outputs.insert(remoteOutput("saved/" + name));
      InputPaths arrays;
      std::ranges::transform(job.call.arguments, std::back_inserter(arrays), arrayFileOf);
      saveFolder().check(arrays);
      saveFolder().prepare(savedNames);
    }
    command.arguments = remote.commandLine();
    return command;
  }

  /// Writes the outputs. Every path comes from the job, and none from the other machine.
  void unpack(const RemoteResult &result) const {
    auto outputOf = [&](const std::string &name) -> std::optional<std::string_view> {
      auto found = result.outputs.find(remoteOutput(name));
      if (found == result.outputs.end())
        return std::nullopt;
      return std::string_view(found->second.begin(), found->second.end());
    };
    std::set<std::string> saved;
    for (const std::string &name : savedNames) {
      if (std::optional<std::string_view> bytes = outputOf("saved/" + name)) {
        saveFolder().write(name, *bytes);
        saved.insert(name);
      } else if (result.exit.status == 0 && result.exit.signal == 0) {
        saveFolder().omit(name);
      }
    }
    if (std::optional<std::string_view> bytes = outputOf("printed"))
      writeOutput(job.printedFile.toStdString(), *bytes);
    if (std::optional<std::string_view> text = outputOf("report"))
      writeOutput(job.reportFile.toStdString(), localizeReport(*text, saved));
  }

private:
  OutputFolder saveFolder() const {
    return {job.saveDirectory.toStdString(), OutputFolder::Kind::Arrays};
  }

  /// Returns the file that an assignment such as "0=a.npy" names, or an empty string.
  static std::string arrayFileOf(const std::string &assignment) {
    size_t equals = assignment.find('=');
    return equals != npos && assignment.ends_with(".npy") ? assignment.substr(equals + 1) : "";
  }

  static std::string remoteArrayFile(size_t argument) {
    return "passlight-argument-" + std::to_string(argument) + ".npy";
  }

  static void addInput(RemoteCommand &command, const std::string &remotePath, const QString &path) {
    QFile file(path);
    auto &[bytes, digest] = command.inputs[remotePath];
    bytes.resize(file.size());
    if (!file.open(QIODevice::ReadOnly) ||
        file.read(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
      throw InputError(("cannot read " + path + ": " + file.errorString()).toStdString());
    digest = QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Blake2b_256);
  }

  std::vector<std::string> addArguments(RemoteCommand &command) const {
    std::vector<std::string> assignments = job.call.arguments;
    for (size_t at = 0; at < assignments.size(); ++at) {
      std::string &assignment = assignments[at];
      std::string file = arrayFileOf(assignment);
      if (file.empty())
        continue;
      try {
        // A workspace can name any file as an argument, and only an array may leave this machine.
        readNpyHeader(file);
        addInput(command, remoteArrayFile(at), QString::fromStdString(file));
      } catch (const InputError &error) {
        throw InputError("--arg " + assignment + ": " + error.what());
      }
      assignment.replace(assignment.size() - file.size(), npos, remoteArrayFile(at));
    }
    return assignments;
  }

  /// Libraries keep their names and their neighbours, so that one finds another through $ORIGIN.
  std::vector<std::string> addLibraries(RemoteCommand &command) const {
    std::vector<std::string> remotePaths;
    QStringList folders;
    for (const std::string &library : job.call.sharedLibraries) {
      QFileInfo file(QString::fromStdString(library));
      if (!folders.contains(file.absolutePath()))
        folders += file.absolutePath();
      remotePaths.push_back("libraries/" + std::to_string(folders.indexOf(file.absolutePath())) +
                            '/' + file.fileName().toStdString());
      addInput(command, remotePaths.back(), file.filePath());
    }
    return remotePaths;
  }

  /// Makes a report name the machine beside each time, and only files that exist here.
  std::string localizeReport(std::string_view text, const std::set<std::string> &saved) const {
    ReportFile file;
    try {
      file = {parseReportFile("the report", text).report};
    } catch (const std::exception &) {
      // A crash leaves a short note, or the beginning of a report.
      constexpr size_t maxNoteBytes = 512;
      return text.find('{') == npos ? std::string(text.substr(0, maxNoteBytes)) : "";
    }
    RunReport &report = file.report;
    report.device.id = job.device;
    report.device.name = address.qualifyName(report.device.name);
    for (TimedEvent &event : report.events)
      event.measuredOn = address.qualifyName(event.measuredOn);
    std::erase_if(report.saved,
                  [&](const SavedValue &value) { return !saved.contains(value.file); });
    QString error = QString::fromStdString(report.error);
    for (size_t at = 0; at < job.call.arguments.size(); ++at)
      error.replace(QString::fromStdString(remoteArrayFile(at)),
                    QString::fromStdString(arrayFileOf(job.call.arguments[at])));
    report.error = error.toStdString();
    return printReportFile(file);
  }

  RunnerJob job;
  RemoteAddress address;
  /// The names of the files that the run may save.
  std::vector<std::string> savedNames;
};

/// Returns the devices that the runner has listed, or none if its answer is not such a list.
std::vector<DeviceInfo> readRemoteDevices(const RemoteResult &result,
                                          const RemoteAddress &address) try {
  std::vector<DeviceInfo> devices;
  const QByteArray &text = result.outputs.at(remoteOutput("devices"));
  for (const DeviceInfo &device : Json::parse(text.toStdString()).get<std::vector<DeviceInfo>>())
    devices.push_back(address.qualify(device));
  return devices;
} catch (const std::exception &) {
  return {};
}

} // namespace

Future<std::vector<DeviceInfo>> findRemoteDevices(QObject &context, RemoteAddress address) {
  // The connection closes with this owner, unless it is released first.
  QObject owner;
  SshConnection *connection = SshConnection::acquire(address, &owner);
  Result<bool> opened = co_await connection->opened();
  if (!opened.value)
    co_return opened.outcome;
  RemoteCommand command{.arguments = {"--for-passlight", "--list-devices", "--report",
                                      QString::fromStdString(remoteOutput("devices"))},
                        .outputs = {remoteOutput("devices")},
                        .limits = {.seconds = 20}};
  // If a driver crashes or hangs, the second attempt still finds the CPU.
  for (int attempt = 0; attempt < 2; ++attempt, command.arguments += "--no-drivers") {
    Future<RemoteResult> listing = connection->execute(std::make_shared<RemoteCommand>(command));
    Result<RemoteResult> listed = co_await listing;
    if (!listed.value)
      co_return listed.outcome;
    Future<std::vector<DeviceInfo>> reading = inBackground(
        &context, [listed, address] { return readRemoteDevices(*listed.value, address); });
    Result<std::vector<DeviceInfo>> devices = co_await reading;
    if (devices.value && !devices.value->empty()) {
      connection->release();
      co_return devices;
    }
  }
  co_return Outcome::failure(Status::Error, "cannot use " + address.machineName() +
                                                ": the runner there did not list its devices");
}

RemoteRunner::RemoteRunner(RunnerJob job, QObject *owner) : RunnerProcess(owner) {
  ended = run(std::move(job));
}

Future<RunnerExit> RemoteRunner::run(RunnerJob job) {
  auto lost = [](const Outcome &outcome) {
    return RunnerExit{.problem = outcome.errorMessage(), .isDeviceLost = true};
  };
  RemoteAddress address = RemoteAddress::parse(job.device);
  SshConnection *connection = SshConnection::acquire(address, this);
  connect(connection, &SshConnection::printed, this, &RunnerProcess::printed);
  connect(connection, &SshConnection::logged, this, &RunnerProcess::logged);
  Result<bool> opened = co_await connection->opened();
  if (!opened.value)
    co_return lost(opened.outcome);

  JobFiles files(std::move(job), address);
  Future<RemoteCommand> packing = inBackground(this, [files] { return files.pack(); });
  Result<RemoteCommand> command = co_await packing;
  if (!command.value) {
    connection->release();
    co_return RunnerExit{.problem = command.outcome.errorMessage()};
  }
  Result<RemoteResult> result = co_await connection->execute(command.value);
  if (!result.value)
    co_return lost(result.outcome);
  connection->release();

  Future<RunnerExit> unpacking = inBackground(this, [files, result] {
    files.unpack(*result.value);
    return result.value->exit;
  });
  Result<RunnerExit> unpacked = co_await unpacking;
  if (!unpacked.value)
    co_return RunnerExit{.problem = unpacked.outcome.errorMessage()};
  co_return unpacked;
}

} // namespace passlight::client
