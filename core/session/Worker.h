#pragma once

#include "core/model/Json.h"
#include "core/model/Message.h"
#include "core/session/Later.h"
#include "core/session/Process.h"

#include <QLocalSocket>

namespace passlight {

/// An engine process that takes requests.
struct Server {
  std::string directory;
  qint64 pid = 0;
};

struct Answer {
  Json value;
  std::string payload;
};

/// One request, and the process that is forked for it. Deleting it kills that process.
class Worker : public QObject {
public:
  Worker(const Server &server, Message request, Limits limits, QObject *parent);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker() override;

  const Later<Answer> &answer() const { return later; }
  bool isAlive() const { return socket.state() != QLocalSocket::UnconnectedState; }

  /// For a worker that lives on as a stage.
  Server asServer() const { return {directory, pid}; }

private:
  void receive();
  void reportDeath();
  std::string readLog() const;

  std::string directory;
  Message request;
  Limits limits;
  QLocalSocket socket;
  Watchdog watchdog;
  std::string received;
  qint64 pid = 0;
  Later<Answer> later;
};

/// Reads the answer's value as a T.
template <typename T>
Later<T> valueOf(QObject *context, const Later<Answer> &answer) {
  Later<T> typed;
  answer.then(context, [typed](const Result<Answer> &result) {
    typed.resolve({result.outcome, result.outcome.ok()
                                       ? std::make_shared<const T>(result.value->value.get<T>())
                                       : nullptr});
  });
  return typed;
}

/// Sends a request once the server is there, in a worker that ends with its answer or its owner.
Later<Answer> ask(QObject *owner, const Later<Server> &server, const Json &request, Limits limits);

} // namespace passlight
