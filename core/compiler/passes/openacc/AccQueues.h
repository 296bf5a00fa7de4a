#pragma once

#include "core/compiler/passes/common/Remarks.h"

#include "mlir/IR/Dominance.h"

namespace passlight::compiler {

/// Returns whether the op is an OpenACC directive or data clause with an `async` clause.
bool hasAsyncClause(Operation *op);

/// Lowers OpenACC's `async` and `wait` to tokens, in two steps around the rest of the lowering.
///
/// The constructor brackets each asynchronous op with two markers. What the op is lowered to stays
/// between them, and finish() puts that on the op's queue. Where the queues cannot be followed,
/// everything stays synchronous, which OpenACC allows.
class AccQueueLowering {
public:
  explicit AccQueueLowering(ModuleOp module);

  /// Leaves everything synchronous. `reason` finishes a remark at the first asynchronous op.
  void giveUp(const Twine &reason);
  void finish();

  /// An op's `async` and `wait` clauses.
  struct Clauses {
    bool isAsync = false;
    /// The number of the queue, or null for the default one.
    Value queue;
    bool waitsForAll = false;
    SmallVector<Value> awaited;
    /// Whether the op may run on the host instead, so that the host has to wait for it.
    bool mayRunOnHost = false;
  };

private:
  /// The markers of an op. The operands of `begin` are the values of the clauses.
  struct Bracket {
    Clauses clauses;
    Operation *begin;
    Operation *end;
  };

  void markDirective(Operation *directive, const Clauses &clauses);
  void mark(const Clauses &clauses, Operation *first, Operation *last);
  void copyFirstprivates(Operation *construct);
  static void lower(const Bracket &bracket);

  ModuleOp module;
  DominanceInfo dominance;
  std::optional<Location> firstAsync;
  std::string obstacle;
  SmallVector<Bracket, 0> brackets;
  /// The marker before each op that has been bracketed.
  DenseMap<Operation *, Operation *> beginOf;
};

} // namespace passlight::compiler
