#pragma once

#include "core/Layers.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace passlight::protocol {

/// An index into Listing::ops, or noOp.
using OpIndex = int32_t;
constexpr OpIndex noOp = -1;

/// The deepest nesting of brackets that is accepted, which also bounds the nesting of ops.
constexpr int maxNestingDepth = 1000;

/// Names a value by where it is defined, so that its printed name does not matter.
struct ValueRef {
  OpIndex op = noOp;
  /// The value's number in its op: from 0 up for results, and from -1 down for block arguments.
  int32_t slot = 0;
};

struct ListedOp {
  /// A hash of the name, attributes and types: all but the operands and the nested ops.
  uint64_t signature = 0;
  /// A hash of the symbol name, or zero.
  uint64_t symbol = 0;
  int32_t name = 0;
  OpIndex parent = noOp;
  /// The index of the op's block among the blocks of all the parent's regions.
  int32_t block = 0;
  int32_t firstOperand = 0;
  int32_t operandCount = 0;
  /// The op's line in the listing, from 1, or zero if it is elided, as an implicit terminator is.
  int32_t line = 0;
  /// The op's line in the user's file, or zero.
  int32_t sourceLine = 0;
};

/// A remark that a pass emitted on an op.
struct OpRemark {
  OpIndex op = noOp;
  std::string message;
  /// Whether the op is one of the pass's own stage, and not of its input stage.
  bool isOnOutput = false;

  bool operator==(const OpRemark &) const = default;
};

/// A stage as text, with enough of its structure to compare and navigate it without MLIR.
class Listing {
public:
  std::string text;
  std::vector<std::string> names;
  /// The ops are in pre-order.
  std::vector<ListedOp> ops;
  std::vector<ValueRef> operands;

  /// Builds the tables behind the queries by line. Call it once the fields above are filled.
  void indexLines();

  OpIndex opCount() const { return static_cast<OpIndex>(ops.size()); }
  const std::string &nameOf(OpIndex op) const { return names[ops[op].name]; }
  std::span<const ValueRef> operandsOf(OpIndex op) const {
    return std::span(operands).subspan(ops[op].firstOperand, ops[op].operandCount);
  }

  int lineCount() const { return static_cast<int>(owners.size()); }
  std::string_view lineText(int line) const;
  size_t longestLine() const { return maxLineBytes; }
  /// Returns the op that a line starts, continues or closes. Alias definitions belong to none.
  OpIndex opAtLine(int line) const;
  /// Returns the op's last line, nested ops included.
  int lastLineOf(OpIndex op) const { return lastLines[op]; }
  int sourceLineAt(int line) const;

  /// Returns roughly how much memory the listing takes.
  int64_t bytes() const;

  /// The serialized form passes between the processes of one build, and is not a storage format.
  std::string serialize() const;
  static Listing deserialize(std::string_view bytes);

private:
  std::vector<size_t> lineStarts;
  std::vector<OpIndex> owners;
  std::vector<int> lastLines;
  size_t maxLineBytes = 0;
};

} // namespace passlight::protocol
