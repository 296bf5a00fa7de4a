#pragma once

// Linalg ops that share a kernel because each row's results depend on that row alone. A row is one
// point of a reduction's parallel loops: one softmax, one column's maximum, one pooling window.

#include "core/compiler/analysis/Target.h"
#include "core/compiler/passes/common/FunctionAliases.h"
#include "core/compiler/passes/reductions/Combiner.h"

namespace passlight::compiler {

/// The distribution of a reduction to threads and workgroups.
struct RowLayout {
  /// The number of threads that work on one row, and the number of rows in one workgroup.
  int64_t lanes = 1;
  int64_t rows = 1;
  /// Whether a row's threads are neighbours along x, as its elements are in memory. Otherwise
  /// neighbouring threads have neighbouring rows.
  bool hasLanesAlongX = false;
  /// The number of workgroups that share each row. Above 1, a second launch combines their results.
  int64_t splits = 1;

  /// Returns the difference between the numbers of two neighbouring threads of a row.
  int64_t laneStride() const { return hasLanesAlongX ? 1 : rows; }
  /// Returns how many of a row's threads are in one subgroup of that size.
  int64_t clusterWithin(int64_t subgroupSize) const {
    return std::clamp<int64_t>(subgroupSize / laneStride(), 1, lanes);
  }

  /// Returns the sizes or indices of a buffer with a slot for each row and lane. The dimension
  /// along x comes last, so that neighbouring threads use neighbouring slots.
  template <typename T>
  SmallVector<T> slotOrder(T row, T lane) const {
    return hasLanesAlongX ? SmallVector<T>{row, lane} : SmallVector<T>{lane, row};
  }
};

/// Chooses the layout for a number of rows and of elements in each, either of which may be dynamic.
RowLayout chooseLayout(int64_t rows, int64_t length, bool isContiguous, bool maySplit,
                       const TargetInfo &target);

struct RowOp {
  LinalgOp op;
  /// The loops that number the rows, in the group's order, and the others that run more than once.
  SmallVector<unsigned> rowLoops;
  SmallVector<unsigned> innerLoops;
  /// The combiner is missing unless the op is a reduction that several lanes can share.
  std::optional<Combiner> combiner;
  /// Whether the op initializes the next reduction's output.
  bool isInitializer = false;
};

class RowGroup {
public:
  /// Starts a group with a chain, which is a reduction after the ops that initialize its outputs.
  RowGroup(ArrayRef<LinalgOp> chain, int64_t maxLanes, const FunctionAliases &aliases);

  /// Adds the next chain, or the next elementwise op, if it works on the same rows.
  bool tryToAdd(ArrayRef<LinalgOp> chain);

  /// Returns the group's first reduction, which decides the layout.
  const RowOp &root() const { return *llvm::find_if_not(ops, std::mem_fn(&RowOp::isInitializer)); }

  SmallVector<RowOp, 4> ops;
  RowLayout layout;
  /// The number of rows, which may be dynamic.
  int64_t rowCount = 1;

private:
  /// A use of a buffer, ignoring its dimensions of size 1. `dimensions` has the buffer's dimension
  /// for each row loop, and is missing if the op uses other rows than its own.
  struct Use {
    Value buffer;
    std::optional<SmallVector<unsigned>> dimensions;
    bool isWritten = false;
  };

  static SmallVector<Use> usesOf(const RowOp &described);
  static std::optional<RowOp> matchRows(LinalgOp op, ArrayRef<Use> known);
  bool conflict(const Use &one, const Use &other) const;
  bool addChain(ArrayRef<LinalgOp> chain, RowOp last);

  const FunctionAliases *aliases;
  SmallVector<Use> uses;
  int64_t length = 1;
};

} // namespace passlight::compiler
