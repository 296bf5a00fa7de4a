#pragma once

#include "core/client/run/RemoteAddress.h"
#include "core/client/run/RunnerProcess.h"
#include "core/protocol/remote/Frames.h"

#include <deque>
#include <set>

namespace passlight::client {

/// One call of passlight-run in another machine. All its paths are within the folder there.
struct RemoteCommand {
  struct Input {
    std::string bytes;
    /// A hash of the bytes, which tells whether the machine has the file from the last command.
    QByteArray digest;
  };

  QStringList arguments;
  std::map<std::string, Input> inputs;
  /// The only files that the machine may send back.
  std::set<std::string> outputs;
  Limits limits;
};

struct RemoteResult {
  RunnerExit exit;
  /// The contents of those of the command's outputs that the runner wrote.
  std::map<std::string, QByteArray> outputs;
};

/// A connection through the user's ssh to `passlight-run --serve`, which it first sends to a
/// private temporary folder. It carries one command at a time. Deleting this object closes the
/// connection, upon which the other machine ends any run and removes the folder.
class SshConnection : public QObject {
  Q_OBJECT

public:
  /// Returns an idle connection to the machine, or else begins a new one.
  static SshConnection *acquire(const RemoteAddress &address, QObject *owner);
  /// Gives up a connection that has no command under way. It stays open for a while, so that the
  /// runs of a sweep log in and send the runner only once.
  void release();

  ~SshConnection() override;

  /// Resolves once the server answers, or fails with the reason why it does not.
  const Future<bool> &opened() const { return opening; }
  /// Carries out a command on a connection that has opened. Fails if the connection is lost.
  Future<RemoteResult> execute(std::shared_ptr<const RemoteCommand> wanted);

signals:
  void printed(const QByteArray &output);
  void logged(const QByteArray &output);

private:
  enum class Phase : uint8_t { LoggingIn, SendingRunner, Serving, Closed };

  explicit SshConnection(RemoteAddress address);

  void startSsh();
  void sendRunner();
  void sendPending();
  void receive();
  void handle(Frame frame);
  void handleAnswer(Frame frame);
  void finishCommand(std::string_view exit);
  void tick();
  void explainEnd();
  void killSsh();
  void fail(const std::string &reason);

  RemoteAddress address;
  QProcess *ssh = new QProcess;
  Phase phase = Phase::LoggingIn;
  /// The end of what ssh and the remote shell have written to standard error.
  QByteArray messages;
  FrameReader reader;
  /// The seconds since the last frame. They are counted in ticks of a timer and not by the clock,
  /// so that a pause of this process does not look like the other machine's silence.
  int silentSeconds = 0;
  int idleSeconds = 0;
  bool isIdle = false;
  Future<bool> opening;
  Outcome failure;

  /// The digests of the files that the machine has, by their paths.
  std::map<std::string, QByteArray> sentInputs;
  std::shared_ptr<const RemoteCommand> command;
  /// The frames that are still to be sent, whose payloads lie in `command` and `startRequest`.
  std::deque<Frame> pending;
  std::string startRequest;
  RemoteResult gathered;
  QByteArray *arrivingFile = nullptr;
  Future<RemoteResult> answer;
};

} // namespace passlight::client
