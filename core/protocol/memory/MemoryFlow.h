#pragma once

// A stage's memory in program order: where and when each buffer is live, and what accesses it.

#include "core/protocol/memory/BufferGraph.h"
#include "core/protocol/memory/Finding.h"

#include <map>

namespace passlight::protocol {

struct BufferView {
  std::string name;
  std::string type;
  OpPlace place;
  /// The view's range of bytes in its root buffer, gaps included. Either may be dynamicSize.
  int64_t offset = dynamicSize;
  int64_t span = dynamicSize;
};

struct FlowBuffer {
  /// A key that identifies the buffer across stages.
  std::string key;
  std::string name;
  std::string type;
  MemorySpace space = MemorySpace::Host;
  int64_t bytes = dynamicSize;
  OpPlace place;
  /// The buffer's live range, which includes both of these steps.
  int firstStep = 0;
  int lastStep = 0;
  /// Whether the function allocates the buffer, rather than receiving it from outside.
  bool isOwn = false;
  bool isFreed = false;
  /// The buffer's position among the function's arguments, or -1 if it is no argument.
  int argument = -1;
  std::vector<BufferView> views;
  /// The lines of the ops that free the buffer.
  std::vector<int> otherLines;
};

/// Ranges of lines, each from its first line to its last.
using LineRanges = std::vector<std::pair<int, int>>;

inline bool containsLine(const LineRanges &ranges, int line) {
  return std::ranges::any_of(
      ranges, [line](auto range) { return line >= range.first && line <= range.second; });
}

enum class StepKind : uint8_t { Kernel, HostCode, Copy, Fill };

struct FlowStep {
  /// A key that identifies the step across stages.
  std::string key;
  StepKind kind = StepKind::HostCode;
  std::string name;
  std::string detail;
  OpPlace place;
  /// The ranges of lines that belong to the step itself and to the kernel that it launches.
  LineRanges lineRanges;
  /// The buffers that the step reads and writes, as indices into FunctionFlow::buffers.
  std::vector<int> reads;
  std::vector<int> writes;
  /// The bytes that a copy moves each time. If that varies, this is the most that fits in both
  /// source and target, and `mayMoveLess` is set.
  int64_t bytes = dynamicSize;
  bool mayMoveLess = false;
  /// The product of the trip counts of the loops around the step, or dynamicSize.
  int64_t repeats = 1;
};

enum class AliasKind : uint8_t { Must, May, Disjoint };
PASSLIGHT_ENUM_NAMES(AliasKind, "must", "may", "disjoint")

struct AliasFact {
  std::string first;
  std::string second;
  AliasKind kind = AliasKind::May;
  std::string reason;

  std::string describe() const {
    constexpr std::array verbs{" must alias: ", " may alias: ", " are disjoint: "};
    return first + " and " + second + verbs[static_cast<size_t>(kind)] + reason;
  }
};

struct FunctionFlow {
  std::string function;
  std::vector<FlowBuffer> buffers;
  std::vector<FlowStep> steps;
  /// The alias relations between the views of one root buffer, and between roots that may overlap.
  std::vector<AliasFact> aliases;
};

/// What one-shot bufferization will do with a tensor that an op writes.
struct TensorWrite {
  std::string function;
  std::string op;
  std::string tensor;
  bool isInPlace = true;
  /// What forces a copy, if the write is not in place.
  std::string reason;
  /// The writing op, followed by the other ops in the conflict.
  std::vector<OpPlace> places;
};

/// A sum of sizes, some of which may be unknown.
struct ByteTotal {
  int64_t known = 0;
  /// Whether the true sum may be above or below `known`.
  bool mayBeMore = false;
  bool mayBeLess = false;

  void add(int64_t bytes) {
    known += std::max<int64_t>(bytes, 0);
    mayBeMore |= bytes < 0;
  }
  /// Returns "4 KiB", "≥ 4 KiB", "≤ 4 KiB" or "?".
  std::string describe() const;
};

/// The groups of memory spaces that each get a lane in the buffer flow and a curve of live bytes.
enum class Lane : uint8_t { Host, Device, Workgroup };
inline constexpr std::array allLanes{Lane::Host, Lane::Device, Lane::Workgroup};
PASSLIGHT_ENUM_NAMES(Lane, "host", "device", "workgroup")

Lane laneOf(MemorySpace space);

/// Returns the bytes that are live in the lane at each step.
std::vector<ByteTotal> liveBytesOf(const FunctionFlow &flow, Lane lane);

/// The result of a stage's deep analysis, which is slower than the ordinary one and finds more.
struct DeepFindings {
  std::vector<Finding> findings;
  /// The sorted source lines with accesses that the analysis could not follow at all.
  std::vector<int> unseenLines;
  /// The sorted source lines where the analysis knew the buffer of an access, but not the element.
  std::vector<int> inexactLines;
};

struct MemoryReport {
  std::vector<FunctionFlow> functions;
  std::vector<TensorWrite> tensorWrites;
  std::vector<Finding> findings;
  /// Whether the stage has kernels that are lowered too far for the analysis to read.
  bool hasLoweredKernels = false;
  int64_t workgroupBudget = cpuChip().workgroupBytes;
  /// The totals over all lanes, for one call of each function. The peak is the largest function's.
  ByteTotal bytesCopied;
  ByteTotal peakBytes;
  /// The names of all functions that have buffers or write tensors.
  std::vector<std::string> functionNames;
  /// The function with the most kernels. The number of steps breaks a tie.
  std::string busiestFunction;

  /// The findings that the ordinary analysis first reports at this stage, but that the deep
  /// analysis finds in earlier stages too. The key is the index of such a stage.
  std::map<int, std::vector<Finding>> earlierFindings;
  /// The findings whose search through earlier stages ended at a stage that could not be analyzed.
  std::vector<FindingKey> mayBeOlder;

  /// Returns the function that has a buffer, a view or a step at the line, or null.
  const FunctionFlow *functionWith(int line) const;
  /// Computes `bytesCopied` and `peakBytes` from `functions`.
  void computeTotals();
  /// Computes `functionNames` and `busiestFunction`.
  void nameFunctions();
};

} // namespace passlight::protocol
