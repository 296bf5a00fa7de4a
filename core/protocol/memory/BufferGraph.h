#pragma once

#include "core/Layers.h"

#include <cstdint>
#include <string>
#include <vector>

namespace passlight::protocol {

/// Marks a size, an offset or a count that is not known at compile time.
constexpr int64_t dynamicSize = -1;

/// A Group stands for several kernels or pieces of host code, and occurs only in an overview.
/// A fill is a gpu.memset, which the device runs without a kernel of the program's.
enum class NodeKind : uint8_t { Buffer, View, Kernel, HostCode, Group, Fill };

/// Returns whether such a node reads and writes buffers.
inline bool isCode(NodeKind kind) {
  return kind == NodeKind::Kernel || kind == NodeKind::HostCode || kind == NodeKind::Fill;
}

struct GraphNode {
  NodeKind kind = NodeKind::Buffer;
  /// The value's printed name, or the kernel's or op's name.
  std::string label;
  /// The type of a buffer or a view, or the launch sizes of a kernel.
  std::string detail;
  /// What defines a buffer or a view: "argument", "gpu.alloc", "subview". For a group, this is the
  /// range of source lines that it covers.
  std::string origin;
  /// The name of a MemorySpace, or any other memory space as the IR prints it, such as "space 3".
  /// That set is open, so this is not an enum.
  std::string space;
  int64_t bytes = dynamicSize;
  std::string function;
  /// The line of the node's op in the stage's listing.
  int line = 0;
  int sourceLine = 0;
  /// The first lines of other ops that the node stands for, such as a buffer's dealloc.
  std::vector<int> otherLines;
  /// The label of a kernel or of host code, without the numbers that tell like kernels apart.
  std::string family;
  /// Whether the node is a buffer that a function or a region takes as an argument.
  bool isArgument = false;
};

enum class EdgeKind : uint8_t { Read, Write, Copy, Alias };

/// An edge points in the direction of the data flow. An alias points from a buffer to its view.
struct GraphEdge {
  EdgeKind kind = EdgeKind::Read;
  int from = 0;
  int to = 0;
  /// The size of a copy. Other kinds of edge have none.
  int64_t bytes = dynamicSize;
  int line = 0;
  int sourceLine = 0;
};

struct BufferGraph {
  std::vector<GraphNode> nodes;
  std::vector<GraphEdge> edges;
  /// Whether the stage uses tensors, which tells an unbufferized stage from one without memory.
  bool hasTensors = false;
};

} // namespace passlight::protocol
