#include "core/client/run/SshConnection.h"

#include "core/support/InputError.h"
#include "core/support/qt/ScratchFile.h"

#include <QCoreApplication>
#include <QFileInfo>

#include <csignal>
#include <sstream>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace passlight::client {

constexpr int loginSeconds = 60;
constexpr int sendRunnerSeconds = 300;
constexpr int maxIdleSeconds = 120;
constexpr int maxMessageBytes = 2048;

/// The script that receives and starts the runner. It travels on standard input, so the login shell
/// sees only "exec sh", and nothing in it comes from the user. The braces make sh read all of it
/// before it asks for the runner, whose bytes its own buffer would otherwise take.
constexpr const char *bootstrapScript = R"sh({
LC_ALL=C
send() { printf '\036passlight%s%07d%s' "$1" "${#2}" "$2"; }
refuse() { send N "$1"; exit 1; }

for tool in chmod head mktemp rm stat timeout uname; do
  command -v $tool >/dev/null || refuse "it has no $tool on its PATH, which is a part of coreutils"
done
system="$(uname -s) $(uname -m)"
[ "$system" = '@SYSTEM@' ] || refuse "it is $system, and this Passlight makes programs for @SYSTEM@"

advice='set TMPDIR there to another folder'
cd -P -- "${TMPDIR:-/tmp}" || refuse "its temporary folder ${TMPDIR:-/tmp} cannot be entered; $advice"
base=$PWD
case $(stat -c %A .) in
????????w[!tT]) refuse "any user can replace the files in its temporary folder $base; $advice" ;;
esac
umask 077
folder=
trap 'cd / && rm -rf -- "$folder"' EXIT
trap 'exit 1' HUP INT PIPE TERM
folder=$(mktemp -d "$base/passlight-XXXXXXXXXX") && cd "$folder" ||
  refuse "its temporary folder $base cannot be written; $advice"

send R ''
timeout @SEND_SECONDS@ head -c @BYTES@ >passlight-run && chmod 700 passlight-run ||
  refuse "the runner cannot be stored in its temporary folder $base, which may be full; $advice"
message=$(./passlight-run --version 2>&1 </dev/null)
case $? in
0) ./passlight-run --serve @SILENCE_SECONDS@ ;;
126) refuse "programs cannot run from its temporary folder $base, which may be mounted noexec; $advice" ;;
*) refuse "the runner does not start there, and needs libgcc and a C library like this machine's (@LIBC@): $message" ;;
esac
exit
}
)sh";

/// Returns how long either end waits for a sign of the other.
static int maxSilentSeconds() {
  int chosen = qEnvironmentVariableIntValue("PASSLIGHT_SSH_TIMEOUT");
  return chosen > 0 ? std::clamp(chosen, 3, 1'000'000) : 20;
}

static QString runnerPath() { return siblingPath("passlight-run"); }

static QByteArray makeBootstrapScript() {
  utsname system{};
  uname(&system);
  std::array<char, 64> libc{};
  confstr(_CS_GNU_LIBC_VERSION, libc.data(), libc.size());
  return QByteArray(bootstrapScript)
      .replace("@SYSTEM@", QByteArray(system.sysname) + ' ' + system.machine)
      .replace("@LIBC@", libc.data())
      .replace("@BYTES@", QByteArray::number(QFileInfo(runnerPath()).size()))
      .replace("@SEND_SECONDS@", QByteArray::number(sendRunnerSeconds))
      .replace("@SILENCE_SECONDS@", QByteArray::number(maxSilentSeconds()));
}

/// Returns the arguments of ssh. None of them touches keys or the checking of the host's key.
static QStringList sshArguments(const RemoteAddress &address) {
  QString patience = QString::number(maxSilentSeconds());
  // The other machine gets no terminal, agent, display or ports, as with scp.
  QStringList arguments{"-T", "-a", "-x", "-oClearAllForwardings=yes"};
  arguments += {"-oRemoteCommand=none", "-oPermitLocalCommand=no", "-oBatchMode=yes"};
  // This ssh may use a master connection, but must not become one: Stop kills it.
  arguments += "-oControlMaster=no";
  arguments += {"-oConnectTimeout=" + patience, "-oServerAliveInterval=" + patience};
  if (!address.user.empty())
    arguments += {"-l", QString::fromStdString(address.user)};
  if (!address.port.empty())
    arguments += {"-p", QString::fromStdString(address.port)};
  return arguments << "--" << QString::fromStdString(address.host) << "exec sh";
}

SshConnection *SshConnection::acquire(const RemoteAddress &address, QObject *owner) {
  QList<SshConnection *> idle = qApp->findChildren<SshConnection *>(Qt::FindDirectChildrenOnly);
  auto found = std::ranges::find_if(idle, [&](const SshConnection *each) {
    return each->isIdle && each->phase == Phase::Serving &&
           each->address.machineUrl() == address.machineUrl();
  });
  SshConnection *connection = found != idle.end() ? *found : new SshConnection(address);
  connection->isIdle = false;
  connection->setParent(owner);
  return connection;
}

void SshConnection::release() {
  disconnect(this, &SshConnection::printed, nullptr, nullptr);
  disconnect(this, &SshConnection::logged, nullptr, nullptr);
  isIdle = true;
  idleSeconds = 0;
  setParent(qApp);
}

SshConnection::SshConnection(RemoteAddress address) : address(std::move(address)) {
  connect(ssh, &QProcess::readyReadStandardOutput, this, &SshConnection::receive);
  connect(ssh, &QProcess::readyReadStandardError, this, [this] {
    messages = (messages + ssh->readAllStandardError()).right(maxMessageBytes).replace("\r", "");
  });
  connect(ssh, &QProcess::bytesWritten, this, &SshConnection::sendPending);
  connect(ssh, &QProcess::finished, this, &SshConnection::explainEnd);
  connect(ssh, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      fail("ssh is not on the PATH, or cannot start; it is in the package openssh-client");
  });
  auto *ticks = new QTimer(this);
  connect(ticks, &QTimer::timeout, this, &SshConnection::tick);
  ticks->start(std::chrono::seconds(1));
  startSsh();
}

SshConnection::~SshConnection() {
  killSsh();
  abandon(ssh);
}

void SshConnection::startSsh() {
  // BatchMode does not reach the ssh of a ProxyJump. Without a terminal or an askpass program, that
  // one cannot prompt either.
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("SSH_ASKPASS_REQUIRE", "never");
  ssh->setProcessEnvironment(environment);
  ssh->setChildProcessModifier([] {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  });
  ssh->start("ssh", sshArguments(address));
  if (phase != Phase::Closed)
    ssh->write(makeBootstrapScript());
}

/// Kills ssh with its proxies, which closes the connection.
void SshConnection::killSsh() {
  if (auto pid = static_cast<pid_t>(ssh->processId()); pid > 0)
    kill(-pid, SIGKILL);
}

void SshConnection::sendRunner() {
  phase = Phase::SendingRunner;
  inBackground(this, [path = runnerPath()] {
    return contentsOf(path);
  }).then(this, [this](const Result<std::string> &runner) {
    if (!runner.value || runner.value->empty())
      fail("cannot read " + runnerPath().toStdString());
    else if (phase == Phase::SendingRunner)
      ssh->write(runner.value->data(), std::ssize(*runner.value));
  });
}

Future<RemoteResult> SshConnection::execute(std::shared_ptr<const RemoteCommand> wanted) {
  if (phase == Phase::Closed)
    return ready<RemoteResult>({failure});
  PASSLIGHT_ASSERT(phase == Phase::Serving && !command, "the connection is open and free");
  command = std::move(wanted);
  answer = {};
  for (const auto &[path, digest] : std::exchange(sentInputs, {})) {
    auto input = command->inputs.find(path);
    if (input != command->inputs.end() && input->second.digest == digest)
      sentInputs[path] = digest;
    else
      ssh->write(QByteArray::fromStdString(Frame{FrameKind::Remove, path}.encode()));
  }
  for (const auto &[path, input] : command->inputs) {
    if (!sentInputs.try_emplace(path, input.digest).second)
      continue;
    constexpr size_t partBytes = 64 << 10;
    pending.push_back({FrameKind::File, path});
    for (size_t at = 0; at < input.bytes.size(); at += partBytes)
      pending.push_back({FrameKind::Data, std::string_view(input.bytes).substr(at, partBytes)});
  }
  QStringList words{QString::number(command->limits.seconds),
                    QString::number(command->limits.memoryMiB)};
  startRequest.clear();
  for (const QString &word : words + command->arguments)
    startRequest.append(word.toUtf8().constData()).push_back('\0');
  pending.push_back({FrameKind::Start, startRequest});
  if (startRequest.size() > Frame::maxPayloadBytes)
    fail("the arguments are too long");
  sendPending();
  return answer;
}

/// Hands ssh only a little at a time, since copying a large file at once would stall the window.
void SshConnection::sendPending() {
  constexpr qint64 maxBufferedBytes = 1 << 20;
  for (; !pending.empty() && ssh->bytesToWrite() < maxBufferedBytes; pending.pop_front())
    ssh->write(QByteArray::fromStdString(pending.front().encode()));
}

void SshConnection::receive() {
  QByteArray bytes = ssh->readAllStandardOutput();
  reader.append({bytes.begin(), bytes.end()});
  // Whoever gets the output or the result may delete this object.
  for (QPointer alive(this); alive && phase != Phase::Closed;) {
    std::optional<Frame> frame = reader.next();
    if (!frame)
      return;
    silentSeconds = 0;
    handle(*frame);
  }
}

void SshConnection::handle(Frame frame) {
  if (frame.kind == FrameKind::Refusal)
    return fail(std::string(frame.payload.substr(0, maxMessageBytes)));
  if (frame.kind == FrameKind::Ready && phase == Phase::LoggingIn)
    return sendRunner();
  if (frame.kind != FrameKind::Heartbeat)
    return handleAnswer(frame);
  if (phase == Phase::SendingRunner) {
    phase = Phase::Serving;
    // What the login printed would only obscure the reason for a later failure.
    messages.clear();
    opening.resolve(Result<bool>::of(true));
  }
}

/// The other machine is not trusted: it can name only the files that were asked for, and cannot
/// send more in one than the program had memory for.
void SshConnection::handleAnswer(Frame frame) {
  constexpr const char *unexpected = "it sent something that was not asked for";
  if (!command || !pending.empty())
    return fail(unexpected);
  QByteArrayView payload(frame.payload);
  switch (frame.kind) {
  case FrameKind::Output:
    return emit printed(payload.toByteArray());
  case FrameKind::Log:
    return emit logged(payload.toByteArray());
  case FrameKind::File:
    if (!command->outputs.contains(std::string(frame.payload)))
      return fail(unexpected);
    arrivingFile = &gathered.outputs[std::string(frame.payload)];
    return;
  case FrameKind::Data: {
    if (!arrivingFile)
      return fail(unexpected);
    // A report can be larger than a small program.
    constexpr int64_t reportMiB = 64;
    int64_t limit = command->limits.memoryMiB;
    if (limit > 0 && arrivingFile->size() >> 20 > limit + reportMiB)
      return fail("it sent a file that is larger than the memory limit");
    arrivingFile->append(payload);
    return;
  }
  case FrameKind::Exit:
    return finishCommand(frame.payload);
  default:
    return fail(unexpected);
  }
}

void SshConnection::finishCommand(std::string_view exit) {
  int limit = 0;
  std::istringstream(std::string(exit)) >> gathered.exit.status >> gathered.exit.signal >> limit;
  for (Status status : {Status::Hang, Status::Memory})
    if (limit == static_cast<int>(status))
      gathered.exit.exceededLimit = status;
  command.reset();
  arrivingFile = nullptr;
  std::exchange(answer, {}).resolve(Result<RemoteResult>::of(std::exchange(gathered, {})));
}

void SshConnection::tick() {
  if (isIdle && (phase == Phase::Closed || ++idleSeconds > maxIdleSeconds)) {
    isIdle = false;
    return deleteLater();
  }
  int allowed = maxSilentSeconds();
  if (phase != Phase::Serving)
    allowed = std::max(allowed, phase == Phase::LoggingIn ? loginSeconds : sendRunnerSeconds);
  if (++silentSeconds > allowed)
    fail("it has not answered for " + std::to_string(allowed) + " s\n" + messages.toStdString());
  else if (phase == Phase::Serving)
    ssh->write(QByteArray::fromStdString(Frame{FrameKind::Heartbeat}.encode()));
}

void SshConnection::explainEnd() {
  constexpr int statusOfSshError = 255;
  bool hasExited = ssh->exitStatus() == QProcess::NormalExit;
  std::string reason = messages.trimmed().toStdString();
  if (reason.empty())
    reason =
        hasExited ? "ssh exited with status " + std::to_string(ssh->exitCode()) : "ssh was killed";
  if (phase == Phase::LoggingIn && hasExited && ssh->exitCode() == statusOfSshError)
    reason += "\nPasslight answers no prompts, so 'ssh " +
              (address.port.empty() ? "" : "-p " + address.port + ' ') +
              (address.user.empty() ? "" : address.user + '@') + address.host +
              "' has to log in without asking anything.";
  fail(reason);
}

void SshConnection::fail(const std::string &reason) {
  Phase failedIn = std::exchange(phase, Phase::Closed);
  if (failedIn == Phase::Closed)
    return;
  killSsh();
  pending.clear();
  std::string machine = address.machineName();
  std::string message = failedIn == Phase::Serving ? "the connection to " + machine + " was lost: "
                                                   : "cannot use " + machine + ": ";
  failure = Outcome::failure(Status::Error, message.append(trim(reason)));
  if (failedIn != Phase::Serving)
    opening.resolve({failure});
  else if (command)
    answer.resolve({failure});
}

} // namespace passlight::client
