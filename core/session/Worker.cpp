#include "core/session/Worker.h"

#include "core/model/Protocol.h"

#include <QFile>

#include <csignal>

namespace passlight {

Worker::Worker(const Server &server, Message request, Limits limits, QObject *parent)
    : QObject(parent), directory(server.directory), request(std::move(request)), limits(limits) {
  connect(&socket, &QLocalSocket::readyRead, this, &Worker::receive);
  connect(&socket, &QLocalSocket::errorOccurred, this, &Worker::reportDeath, Qt::QueuedConnection);
  socket.connectToServer(QString::fromStdString(socketPathOf(directory, server.pid)));
}

Worker::~Worker() {
  socket.disconnect(this);
  if (pid == 0)
    return;
  if (isAlive() && !later.isReady())
    kill(static_cast<pid_t>(pid), SIGKILL);
  QFile::remove(QString::fromStdString(logPathOf(directory, pid)));
  QFile::remove(QString::fromStdString(socketPathOf(directory, pid)));
}

void Worker::receive() {
  QByteArray bytes = socket.readAll();
  received.append(bytes.data(), bytes.size());
  std::optional<Message> message = takeMessage(received);
  if (!message)
    return;
  received.shrink_to_fit();

  // The request goes out only now, so that no work starts which could not be killed.
  if (pid == 0) {
    pid = std::stoll(message->json);
    watchdog.watch(pid, limits);
    std::string encoded = encodeMessage(std::exchange(request, {}));
    socket.write(encoded.data(), std::ssize(encoded));
    return;
  }
  watchdog.stop();
  Json json = Json::parse(message->json);
  Outcome outcome = json.at("outcome");
  outcome.log = readLog();
  later.resolve(
      {std::move(outcome), std::make_shared<const Answer>(
                               Answer{std::move(json.at("value")), std::move(message->payload)})});
}

void Worker::reportDeath() {
  if (later.isReady())
    return;
  watchdog.stop();
  std::string log = readLog();
  Outcome outcome;
  if (watchdog.verdict() != Status::Ok)
    outcome = limits.explain(watchdog.verdict());
  else if (log.find(outOfMemoryMark) != std::string::npos)
    outcome = Outcome::failure(Status::Memory, "ran out of memory");
  else
    outcome = Outcome::failure(Status::Crash, log.empty() ? "its process was killed" : "crashed");
  outcome.log = std::move(log);
  later.resolve({std::move(outcome)});
}

/// The end is what matters, in a log that ends with a stack trace.
std::string Worker::readLog() const {
  constexpr qint64 longest = 256 << 10;
  QFile file(QString::fromStdString(logPathOf(directory, pid)));
  if (!file.open(QIODevice::ReadOnly))
    return {};
  file.seek(std::max<qint64>(0, file.size() - longest));
  return file.read(longest).toStdString();
}

Later<Answer> ask(QObject *owner, const Later<Server> &server, const Json &request, Limits limits) {
  Later<Answer> answer;
  server.thenOrFail(owner, answer, [=](const std::shared_ptr<const Server> &found) {
    auto *worker = new Worker(*found, {toText(request)}, limits, owner);
    worker->answer().then(worker, [worker, answer](const Result<Answer> &result) {
      worker->deleteLater();
      answer.resolve(result);
    });
  });
  return answer;
}

} // namespace passlight
