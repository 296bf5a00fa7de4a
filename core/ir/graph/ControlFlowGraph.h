#pragma once

// The control-flow graph of a function, from its text alone. A block is split where it holds an op
// with control flow of its own, such as a loop, and that op's regions become nodes too:
//
//   scf.for ... {             entry -> scf.for -> body
//     ...                                |  ^------'
//   }                                    v
//   return                            return

#include "core/protocol/engine/Listing.h"
#include "core/support/EnumNames.h"

namespace passlight::ir {

/// Consecutive ops of one block.
struct CfgNode {
  /// The block's label, or else words such as "entry" or "after scf.for".
  std::string title;
  /// The block's label, such as "^bb1", if the node begins a block that has one.
  std::string label;
  /// The first line, which is the label's if there is one.
  int line = 0;
  /// The last line, which for an op whose regions have nodes is the one that opens the first.
  int lastLine = 0;
  std::vector<OpIndex> ops;
  bool isReachable = false;
};

enum class CfgEdgeKind : uint8_t {
  /// The edge leads from a terminator to a successor.
  Branch,
  /// The edge leads into, out of or past a region of an op whose control flow is known.
  Structured,
  /// The edge leads into or out of a region of another op, which may run it any number of times.
  Unknown
};
PASSLIGHT_ENUM_NAMES(CfgEdgeKind, "branch", "structured", "unknown")

struct CfgEdge {
  int from = 0;
  int to = 0;
  /// When the edge is taken, as in "true" or "default", or nothing.
  std::string label;
  CfgEdgeKind kind = CfgEdgeKind::Branch;
  /// Whether the edge closes a cycle in a depth-first search from the entry.
  bool isBackEdge = false;
};

struct ControlFlowGraph {
  /// The nodes are in the order of the text, so the first is the entry.
  std::vector<CfgNode> nodes;
  std::vector<CfgEdge> edges;

  /// Returns the node that has the line or is the last before it, or -1.
  int nodeAt(int line) const;
};

/// Returns the graph of the regions of a function, or of any other op.
ControlFlowGraph controlFlowOf(const Listing &listing, OpIndex function);

/// Returns the innermost function, or other op directly in a module, that has the line, or noOp.
OpIndex functionAround(const Listing &listing, int line);

/// Returns the lines of text on a node: its title, and then its first and last ops, shortened.
std::vector<std::string> describeNode(const Listing &listing, const CfgNode &node);

std::string toDot(const Listing &listing, const ControlFlowGraph &graph, const std::string &title);

} // namespace passlight::ir
