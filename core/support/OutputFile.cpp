#include "core/support/OutputFile.h"

#include "core/support/InputError.h"
#include "core/support/Terminal.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <optional>
#include <random>
#include <regex>
#include <set>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace passlight::support {
namespace {

namespace fs = std::filesystem;
using FileStatus = struct stat;

constexpr const char *stampAttribute = "user.passlight.written";

[[noreturn]] void refuseOutput(const std::string &path, const std::string &cause) {
  throw InputError("cannot write " + (path == "-" ? "standard output" : path) + ": " + cause);
}

/// Throws with the cause in errno, unless the system call has succeeded.
void requireCall(bool hasSucceeded, const std::string &path) {
  if (!hasSucceeded)
    refuseOutput(path, std::strerror(errno));
}

std::optional<FileStatus> statusOf(const fs::path &path) {
  FileStatus status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

fs::path folderOf(const fs::path &file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

/// Where a path leads, once its symbolic links are followed.
struct Destination {
  fs::path file;
  /// The descriptor, if the path names an open file like /dev/stdout, which the shell positioned.
  std::optional<int> descriptor;
  std::optional<FileStatus> status;

  explicit Destination(const std::string &path) : file(path == "-" ? "/proc/self/fd/1" : path) {
    status = statusOf(file);
    constexpr int maxLinks = 40;
    std::error_code error;
    for (int links = 0; is_symlink(file, error); ++links) {
      if (links == maxLinks)
        refuseOutput(path, std::strerror(ELOOP));
      if (equivalent(folderOf(file), "/proc/self/fd", error)) {
        descriptor = std::stoi(file.filename());
        return;
      }
      file = folderOf(file) / read_symlink(file, error);
    }
  }

  bool isStream() const { return descriptor || (status && !S_ISREG(status->st_mode)); }
};

struct OpenFile {
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(const OpenFile &) = delete;
  ~OpenFile() { close(descriptor); }

  const int descriptor;
};

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

bool copyOwnerAndMode(const FileStatus &old, int descriptor) {
  // Only root may give a file away, but a member of its group may keep the group.
  if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
  return fchmod(descriptor, old.st_mode & ALLPERMS) == 0;
}

/// Replaces a file atomically. The new file gets a name only once it is complete, so that a signal
/// leaves nothing behind. A file system without unnamed files, such as NFS, gets a hidden one.
void replaceFile(const std::string &path, const Destination &to, std::string_view bytes) {
  requireCall(!to.status || access(to.file.c_str(), W_OK) == 0, path);
  fs::path folder = folderOf(to.file);
  fs::path hidden = folder / (".passlight-" + std::to_string(std::random_device()()));
  mode_t mode = to.status ? 0600 : 0666;
  int unnamed = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  OpenFile file(unnamed >= 0 ? unnamed
                             : open(hidden.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  requireCall(file.descriptor >= 0, path);
  std::string link = "/proc/self/fd/" + std::to_string(file.descriptor);
  // An existing file is replaced only after the new one is synced to disk.
  if (writeAll(file.descriptor, bytes) &&
      (!to.status ||
       (copyOwnerAndMode(*to.status, file.descriptor) && fsync(file.descriptor) == 0)) &&
      (unnamed < 0 ||
       linkat(AT_FDCWD, link.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
      rename(hidden.c_str(), to.file.c_str()) == 0)
    return;
  std::string cause = std::strerror(errno);
  unlink(hidden.c_str());
  refuseOutput(path, cause);
}

/// Returns the name, size and time of a file, which no longer match once the user has touched it.
std::string stampOf(const fs::path &file) {
  FileStatus status = statusOf(file).value_or(FileStatus());
  return file.filename().string() + ' ' + std::to_string(status.st_size) + ' ' +
         std::to_string(status.st_mtim.tv_sec) + '.' + std::to_string(status.st_mtim.tv_nsec);
}

bool isUntouchedOutput(const fs::path &file) {
  std::array<char, 512> stamp{};
  return lgetxattr(file.c_str(), stampAttribute, stamp.data(), stamp.size() - 1) > 0 &&
         stamp.data() == stampOf(file);
}

void refuseInputs(const std::string &path, const std::optional<FileStatus> &status,
                  const InputPaths &inputs) {
  // A terminal or a socket can be both input and output without losing data.
  if (!status || !S_ISREG(status->st_mode))
    return;
  for (const std::string &input : inputs)
    if (std::optional<FileStatus> other = statusOf(input == "-" ? "/dev/stdin" : input);
        other && other->st_dev == status->st_dev && other->st_ino == status->st_ino)
      refuseOutput(path, "it is the input " + (input == "-" ? "<stdin>" : input) +
                             ", which would be lost; give the output another name");
}

} // namespace

void checkOutput(const std::string &path, const InputPaths &inputs) {
  if (path.empty())
    return;
  Destination to(path);
  refuseInputs(path, to.status, inputs);
  if (to.status && S_ISDIR(to.status->st_mode))
    refuseOutput(path, std::strerror(EISDIR));
  requireCall(to.descriptor || !to.status || access(to.file.c_str(), W_OK) == 0, path);
  requireCall(to.isStream() || access((folderOf(to.file) / ".").c_str(), W_OK) == 0, path);
}

void writeOutput(const std::string &path, std::string_view bytes) {
  Destination to(path);
  if (!to.isStream())
    return replaceFile(path, to, bytes);
  std::fflush(nullptr);
  OpenFile file(to.descriptor ? fcntl(*to.descriptor, F_DUPFD_CLOEXEC, 0)
                              : open(to.file.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC));
  requireCall(file.descriptor >= 0, path);
  std::string escaped;
  if (isatty(file.descriptor))
    bytes = escaped = escapeControls(bytes);
  // A reader that closes the pipe early, such as head, is not a failure.
  requireCall(writeAll(file.descriptor, bytes) || errno == EPIPE, path);
}

bool isStream(const std::string &path) { return Destination(path).isStream(); }

bool isStandardOutput(const std::string &path) {
  return Destination(path).descriptor == STDOUT_FILENO;
}

std::vector<std::string> OutputFolder::listNames() const {
  struct FileNaming {
    std::regex names;
    std::vector<fs::path> subfolders;
  };
  static const std::array<FileNaming, 3> namings{
      {{std::regex(R"(\d{3,}-.*\.mlir)"), {""}},
       {std::regex(R"(((result|argument)-|buffers/)\d+\.npy)"), {"", "buffers"}},
       {std::regex(
            R"((roofs/)?((manifest|origin|checks|traces)\.json|host\.so|kernels\.(spv|ptx)))"),
        {"", "roofs"}}}};
  const FileNaming &naming = namings[static_cast<size_t>(kind)];
  std::vector<std::string> names;
  std::error_code isMissing;
  for (const fs::path &subfolder : naming.subfolders)
    for (const fs::path &file : fs::directory_iterator(folder / subfolder, isMissing))
      if (std::string name = subfolder / file.filename(); std::regex_match(name, naming.names))
        names.push_back(name);
  std::ranges::sort(names);
  return names;
}

void OutputFolder::check(const InputPaths &inputs) const {
  if (folder.empty())
    return;
  if (folder == "-")
    refuseOutput(folder, "this output is a folder of files");
  fs::path existing = folder;
  while (!statusOf(existing) && existing != folderOf(existing))
    existing = folderOf(existing);
  requireCall(access((existing / ".").c_str(), W_OK) == 0, folder);
  for (const std::string &name : listNames())
    refuseInputs(folder / name, statusOf(folder / name), inputs);
}

void OutputFolder::create() const {
  std::error_code error;
  if (!folder.empty() && (create_directories(folder, error), error))
    refuseOutput(folder, error.message());
}

void OutputFolder::prepare(const std::vector<std::string> &names) const {
  std::set<std::string> replaced(names.begin(), names.end());
  std::vector<fs::path> earlier;
  for (const std::string &name : listNames()) {
    if (isUntouchedOutput(folder / name))
      earlier.push_back(folder / name);
    else if (!replaced.contains(name))
      omit(name);
  }
  create();
  for (const fs::path &file : earlier)
    requireCall(unlink(file.c_str()) == 0, file);
}

void OutputFolder::write(const std::string &name, std::string_view bytes) const {
  fs::path file = folder / name;
  std::error_code reportedByTheWrite;
  create_directories(file.parent_path(), reportedByTheWrite);
  writeOutput(file, bytes);
  // Where a file system has no extended attributes, no file is ever removed.
  std::string stamp = stampOf(file);
  lsetxattr(file.c_str(), stampAttribute, stamp.data(), stamp.size(), 0);
}

void OutputFolder::omit(const std::string &name) const {
  if (statusOf(folder / name))
    refuseOutput(folder, "its file " + name +
                             " would pass for one of this run's, and may be yours; move it, or "
                             "give another folder");
}

} // namespace passlight::support
