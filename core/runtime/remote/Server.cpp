#include "core/runtime/remote/Server.h"

#include "core/protocol/remote/Frames.h"

#include <boost/core/noncopyable.hpp>

#include <array>
#include <chrono>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <poll.h>
#include <sstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace passlight::runtime {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A pipe takes a write of PIPE_BUF bytes in one piece. So a frame of this payload stays whole even
/// if a job that a login script started prints to the same pipe.
constexpr size_t atomicPayloadBytes = PIPE_BUF - Frame::headerBytes;
constexpr int pollMs = 50;

/// Thrown when the connection has closed or gone silent, and there is nobody left to tell.
struct ClientGone : std::exception {};

[[noreturn]] void failWithErrno(const std::string &action) {
  throw std::system_error(errno, std::generic_category(), action);
}

/// One run of the runner, in a process group that is killed when this object is destroyed.
class Worker : boost::noncopyable {
public:
  /// Takes the payload of a Start frame.
  Worker(const char *program, std::string_view request) {
    std::vector<std::string> words;
    std::istringstream in{std::string(request)};
    for (std::string word; std::getline(in, word, '\0');)
      words.push_back(word);
    seconds = std::stod(words.at(0));
    memoryMiB = std::stoll(words.at(1));
    std::vector<char *> arguments{const_cast<char *>(program)};
    for (size_t at = 2; at < words.size(); ++at)
      arguments.push_back(words[at].data());
    arguments.push_back(nullptr);
    start(arguments.data());
  }

  ~Worker() {
    reap();
    for (const pollfd &stream : streams)
      close(stream.fd);
  }

  /// Kills the process if it is over a limit. This polls, since RLIMIT_AS would break GPU drivers.
  void enforceLimits() {
    if (pid == 0 || exceeded != Status::Ok || Clock::now() < nextInspection)
      return;
    nextInspection = Clock::now() + std::chrono::milliseconds(pollMs);
    int64_t mappedPages = 0;
    int64_t residentPages = 0;
    std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> mappedPages >> residentPages;
    if (memoryMiB > 0 && residentPages * sysconf(_SC_PAGESIZE) >> 20 > memoryMiB)
      exceeded = Status::Memory;
    else if (seconds > 0 && Clock::now() - started > std::chrono::duration<double>(seconds))
      exceeded = Status::Hang;
    if (exceeded != Status::Ok)
      kill(pid, SIGKILL);
  }

  bool hasEnded() const {
    siginfo_t info{};
    return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  /// Kills the process and whatever it has started, and collects its status.
  void reap() {
    if (pid == 0)
      return;
    kill(-pid, SIGKILL);
    waitpid(pid, &status, 0);
    pid = 0;
  }

  /// Returns the payload of the Exit frame. Call this after reap().
  std::string describeExit() const {
    return std::to_string(WIFEXITED(status) ? WEXITSTATUS(status) : 0) + ' ' +
           std::to_string(WIFSIGNALED(status) ? WTERMSIG(status) : 0) + ' ' +
           std::to_string(static_cast<int>(exceeded));
  }

  /// The process's standard output and error. A descriptor is -1 once its stream has ended.
  std::array<pollfd, 2> streams{};

private:
  void start(char *const *arguments) {
    std::array<int, 2> output{};
    std::array<int, 2> log{};
    if (pipe2(output.data(), O_CLOEXEC) != 0 || pipe2(log.data(), O_CLOEXEC) != 0)
      failWithErrno("cannot start the runner");
    pid = fork();
    if (pid < 0)
      failWithErrno("cannot start the runner");
    if (pid == 0) {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      std::signal(SIGPIPE, SIG_DFL);
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(output[1], STDOUT_FILENO);
      dup2(log[1], STDERR_FILENO);
      execv(arguments[0], arguments);
      std::perror(arguments[0]);
      _exit(127);
    }
    // Both processes make the group, so that it exists whichever of them runs first.
    setpgid(pid, pid);
    close(output[1]);
    close(log[1]);
    streams = {{{output[0], POLLIN}, {log[0], POLLIN}}};
    for (const pollfd &stream : streams)
      fcntl(stream.fd, F_SETFL, O_NONBLOCK);
  }

  pid_t pid = 0;
  int status = 0;
  double seconds = 0;
  int64_t memoryMiB = 0;
  Status exceeded = Status::Ok;
  Clock::time_point started = Clock::now();
  Clock::time_point nextInspection;
};

class Server {
public:
  Server(const char *program, int silenceSeconds) : program(program), silence(silenceSeconds) {}

  [[noreturn]] void serve() {
    for (;;) {
      beat();
      while (std::optional<Frame> frame = reader.next())
        handle(*frame);
      wait({}, 1000);
    }
  }

  void refuse(std::string_view reason) {
    worker.reset();
    send({FrameKind::Refusal, reason});
  }

private:
  void handle(Frame frame) {
    switch (frame.kind) {
    case FrameKind::File:
      receivedPath = frame.payload;
      create_directories(absolute(receivedPath).parent_path());
      received = std::ofstream(receivedPath, std::ios::binary);
      return store({});
    case FrameKind::Data:
      return store(frame.payload);
    case FrameKind::Remove:
      fs::remove(frame.payload);
      return;
    case FrameKind::Start:
      received.close();
      return run(frame.payload);
    default:
      return;
    }
  }

  void store(std::string_view bytes) {
    if (!(received << bytes).flush())
      failWithErrno("cannot write " + absolute(receivedPath).string());
  }

  void run(std::string_view request) {
    fs::create_directory(remoteOutputFolder);
    Worker &running = worker.emplace(program, request);
    while (!running.hasEnded()) {
      beat();
      // The streams end just before the process does.
      bool isEnding = running.streams[0].fd < 0 && running.streams[1].fd < 0;
      wait({running.streams.begin(), running.streams.end()}, isEnding ? 1 : pollMs);
      forwardStreams(running);
    }
    running.reap();
    while (forwardStreams(running)) {
    }
    for (const fs::directory_entry &file : fs::recursive_directory_iterator(remoteOutputFolder))
      if (file.is_regular_file())
        sendFile(file.path());
    fs::remove_all(remoteOutputFolder);
    send({FrameKind::Exit, running.describeExit()});
    worker.reset();
  }

  /// Sends one part of each stream that has any, and returns whether there was one.
  bool forwardStreams(Worker &running) {
    bool hasForwarded = false;
    std::array<char, atomicPayloadBytes> part{};
    for (pollfd &stream : running.streams) {
      ssize_t size = stream.fd < 0 ? -1 : read(stream.fd, part.data(), part.size());
      if (size == 0) {
        close(stream.fd);
        stream.fd = -1;
      } else if (size > 0) {
        send({&stream == running.streams.data() ? FrameKind::Output : FrameKind::Log,
              {part.data(), static_cast<size_t>(size)}});
        hasForwarded = true;
      }
    }
    return hasForwarded;
  }

  void sendFile(const fs::path &path) {
    send({FrameKind::File, path.native()});
    std::ifstream in(path, std::ios::binary);
    std::array<char, atomicPayloadBytes> part{};
    while (in.read(part.data(), part.size()).gcount() > 0)
      send({FrameKind::Data, {part.data(), static_cast<size_t>(in.gcount())}});
  }

  void beat() {
    if (Clock::now() - lastSent >= std::chrono::seconds(1))
      send({FrameKind::Heartbeat});
  }

  /// Writes only when there is room, since a silent connection would block a write for good.
  void send(Frame frame) {
    std::string bytes = frame.encode();
    for (std::string_view rest = bytes; !rest.empty();) {
      if (!wait({{STDOUT_FILENO, POLLOUT}}, pollMs))
        continue;
      ssize_t size = write(STDOUT_FILENO, rest.data(), rest.size());
      if (size < 0 && errno != EAGAIN && errno != EINTR)
        throw ClientGone();
      rest.remove_prefix(std::max<ssize_t>(size, 0));
    }
    lastSent = Clock::now();
  }

  /// Waits for one of `watched`, and returns whether the first is ready. All waiting happens here,
  /// so that the connection and the worker's limits are always watched.
  bool wait(std::vector<pollfd> watched, int milliseconds) {
    watched.push_back({STDIN_FILENO, POLLIN});
    poll(watched.data(), watched.size(), milliseconds);
    if (watched.back().revents != 0)
      receive();
    else if (Clock::now() - lastHeard > silence)
      throw ClientGone();
    if (worker)
      worker->enforceLimits();
    return watched.front().revents != 0;
  }

  void receive() {
    ssize_t size = read(STDIN_FILENO, input.data(), input.size());
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
      throw ClientGone();
    reader.append({input.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))});
    lastHeard = Clock::now();
  }

  const char *program;
  std::chrono::seconds silence;
  Clock::time_point lastHeard = Clock::now();
  Clock::time_point lastSent;
  std::vector<char> input = std::vector<char>(64 << 10);
  FrameReader reader;
  fs::path receivedPath;
  std::ofstream received;
  std::optional<Worker> worker;
};

} // namespace

void serveRemoteClient(const char *program, int silenceSeconds) {
  std::signal(SIGPIPE, SIG_IGN);
  // A login shell may have left this signal ignored, which would discard the runner's status.
  std::signal(SIGCHLD, SIG_DFL);
  Server server(program, silenceSeconds);
  try {
    try {
      server.serve();
    } catch (const std::system_error &error) {
      server.refuse(error.what());
    }
  } catch (const ClientGone &) {
    return;
  }
}

} // namespace passlight::runtime
