#pragma once

// Compares what two builds of a compiler make of one program, or two logs. A is the old side, and B
// is the new one.

#include "core/client/Session.h"

namespace passlight::tools {

/// What is known of one stage of one side.
struct ComparedStage {
  int index = 0;
  PassStep step;
  Status status = Status::Ok;
  /// The message of a pass that has failed.
  std::string error;
  /// The fingerprintOf() the IR. A failed pass has none, and neither has the input of most logs.
  std::optional<uint64_t> fingerprint;
  bool changed = false;
  int64_t ops = 0;
  std::optional<int64_t> nanoseconds;

  bool hasFailed() const { return status != Status::Ok && status != Status::Skipped; }
  std::string title() const { return index ? step.pass : "input"; }
};

enum class Agreement : uint8_t { Same, Different, Unknown };
PASSLIGHT_ENUM_NAMES(Agreement, "same", "different", "unknown")

/// A pass of both sides, or of one.
struct ComparedRow {
  /// The index of each side's stage. A side without the pass stays at its stage of the row before.
  std::array<int, 2> stages{};
  std::array<bool, 2> hasPass{};
  Agreement agreement = Agreement::Unknown;
};

struct BuildComparison {
  std::array<std::vector<ComparedStage>, 2> sides;
  /// The aligned passes, after a row for the inputs.
  std::vector<ComparedRow> rows;
  /// The index of the first row that differs.
  std::optional<size_t> firstDifference;

  /// Returns a side's stage of the row's pass, or null if the side does not have the pass.
  const ComparedStage *stageOf(size_t row, int side) const {
    return rows[row].hasPass[side] ? &sides[side][rows[row].stages[side]] : nullptr;
  }
  /// Returns the stage that the row is named after, which is B's unless only A has the pass.
  const ComparedStage &namingStage(size_t row) const { return *stageOf(row, rows[row].hasPass[1]); }
  /// Returns whether both sides have IR at the row, so that there is a diff.
  bool hasDiff(size_t row) const;
  bool hasFailure() const;

  /// Returns the row's pass, with both names if it was renamed.
  std::string titleOf(size_t row) const;
  /// Returns a few words for the row, such as "same", "differs" or "fails in B".
  std::string verdictOf(size_t row) const;
  /// Returns the verdict, after "only in A" or "only in B" if one side lacks the pass.
  std::string describeRow(size_t row) const;
  /// Returns a side's time for the row, or nothing.
  std::string timeOf(size_t row, int side) const;
  /// Returns where the sides first differ, and whether they differ at the end, in sentences.
  std::string summarize() const;
};

/// Aligns the stages of two sides, and finds where they differ.
BuildComparison alignBuilds(std::array<std::vector<ComparedStage>, 2> sides);

/// Compares the stages of two sessions whose inputs have been checked. Deleting `context` cancels
/// the work, and must come before either session's stages are replaced. Never fails.
Future<BuildComparison> compareBuilds(QObject &context, const Session &a, const Session &b);

/// Returns the diff between the stages of two builds, which may be of different kinds.
Future<Diff> diffBuilds(QObject &context, Stage *a, Stage *b);

/// Returns the name of the session's log, of its opt tool, or of Passlight's own engine.
std::string nameOfBuild(const Session &session);

} // namespace passlight::tools
