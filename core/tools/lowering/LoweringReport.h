#pragma once

// Explains a lowering that ends with ops of other dialects, or that fails to legalize one.

#include "core/tools/debug/PassFailure.h"
#include "core/tools/lowering/LoweringGoal.h"

namespace passlight::tools {

/// The leftover ops of one name that one pass made.
struct LeftoverGroup {
  std::string op;
  int64_t count = 0;
  /// The stage that made the ops, and its pass. They are zero and empty for ops of the input.
  int madeAt = 0;
  std::string madeBy;
  /// The op that the first one was made from, if that is known.
  std::string madeFrom;
  /// The first op's line in the listing, and in the user's file.
  int line = 0;
  int sourceLine = 0;
  /// Whether the ops could be translated, and are listed only for the casts that they hold.
  bool isLegal = false;
  /// The number of casts that the ops hold in place, and their types, such as "i64 to index".
  int64_t casts = 0;
  std::vector<std::string> castTypes;
  /// The pass that usually lowers the ops, which has not been tried, or nothing.
  std::string usualPass;

  /// Returns whether the group is of casts that no op holds.
  bool isCasts() const;
  /// Returns words such as "made by convert-scf-to-cf (stage 5) from scf.for".
  std::string describeOrigin() const;
  /// Returns words such as "2 casts (i64 to index)", or nothing.
  std::string describeCasts() const;
};

struct LoweringReport {
  LoweringGoal goal;
  /// The target of a pipeline that converts only some ops, and so is not held to a goal.
  std::optional<LoweringTarget> partialTarget;
  /// The stage that has the leftovers: the last, or the one that the failed pass received.
  int stage = 0;
  /// The stage whose pass failed, or zero.
  int failedStage = 0;
  std::optional<IllegalOp> illegal;
  /// The groups, with the ops that a lowering would take first at the front.
  std::vector<LeftoverGroup> groups;

  bool isIncomplete() const { return illegal || (failedStage == 0 && !groups.empty()); }
  /// Returns a sentence with the leftovers, the passes that made them and the number of casts.
  std::string describeLeftovers() const;
};

struct LoweringQuery {
  /// The target that the user asks for, whatever the passes show.
  std::optional<LoweringTarget> target;
  /// Whether to find the pass that made each op, which takes the diffs of the stages.
  bool findsMakers = true;
};

/// Deleting `context` cancels the work, and must come before any of the stages is deleted.
Future<LoweringReport> examineLowering(QObject &context, std::vector<Stage *> stages,
                                       LoweringQuery query = {});

} // namespace passlight::tools
