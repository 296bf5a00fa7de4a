#pragma once

// The messages between passlight and `passlight-run --serve` in another machine. passlight sends
// its own runner there, so both ends are of one version.
//
// A frame is a marker, a letter for its kind, its payload's size in decimal, and the payload. A
// shell can write that with printf, and a reader can skip what a login script prints in between.

#include "core/support/Diagnostic.h"

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace passlight::protocol {

enum class FrameKind : char {
  /// Each end sends this every second, so that the other can tell when the connection is silent.
  Heartbeat = 'H',
  /// Begins a file, whose path within the remote folder is the payload.
  File = 'F',
  /// Carries the next part of the file.
  Data = 'D',

  /// Tells the server to remove the file whose path is the payload.
  Remove = 'X',
  /// Tells the server to start the runner. The payload is the time limit in seconds, the memory
  /// limit in MiB and the arguments, each ending in a null character.
  Start = 'S',

  /// The remote shell sends this once it waits for the bytes of passlight-run.
  Ready = 'R',
  /// Says in words why the remote end gives up.
  Refusal = 'N',
  /// Carries a part of the runner's standard output.
  Output = 'O',
  /// Carries a part of the runner's standard error.
  Log = 'L',
  /// Follows the runner's output files. The payload is "STATUS SIGNAL LIMIT", where the last is the
  /// number of the Status for the limit that the runner exceeded.
  Exit = 'E',
};

/// The folder, within the remote one, whose files the server sends back after each run.
constexpr const char *remoteOutputFolder = "outputs";

struct Frame {
  static constexpr std::string_view marker = "\036passlight";
  static constexpr size_t sizeDigits = 7;
  static constexpr size_t headerBytes = marker.size() + 1 + sizeDigits;
  static constexpr size_t maxPayloadBytes = 4 << 20;

  FrameKind kind;
  std::string_view payload;

  std::string encode() const {
    std::string size = std::to_string(payload.size());
    std::string bytes(marker);
    bytes += static_cast<char>(kind);
    return bytes.append(sizeDigits - size.size(), '0').append(size).append(payload);
  }
};

/// Finds the frames in a stream, and drops all else.
class FrameReader {
public:
  /// Adds bytes of the stream, which invalidates the payloads of earlier frames.
  void append(std::string_view bytes) {
    buffer.erase(0, position).append(bytes);
    position = 0;
  }

  /// Returns the next frame, or nothing until all of it has arrived.
  std::optional<Frame> next() {
    for (;; ++position) {
      position = std::min(buffer.find(Frame::marker.front(), position), buffer.size());
      std::string_view rest = std::string_view(buffer).substr(position);
      if (rest.size() < Frame::headerBytes)
        return std::nullopt;
      const char *end = &rest[Frame::headerBytes - 1] + 1;
      size_t size = Frame::maxPayloadBytes + 1;
      if (!rest.starts_with(Frame::marker) ||
          std::from_chars(end - Frame::sizeDigits, end, size).ptr != end ||
          size > Frame::maxPayloadBytes)
        continue;
      if (rest.size() < Frame::headerBytes + size)
        return std::nullopt;
      position += Frame::headerBytes + size;
      return Frame{static_cast<FrameKind>(rest[Frame::marker.size()]), {end, size}};
    }
  }

private:
  std::string buffer;
  size_t position = 0;
};

} // namespace passlight::protocol
