#pragma once

// The dialects of a stage's ops, which are counted only when someone asks.

#include "core/client/stages/Stage.h"

namespace passlight::tools {

constexpr std::string_view unrealizedCast = "builtin.unrealized_conversion_cast";

/// Returns whether the op is printed as an op of its own, unlike an implicit terminator.
bool isPrintedOp(const Listing &listing, OpIndex op);
/// Returns the op's dialect. In text, an op without one has the dialect of the op around it.
std::string_view dialectOf(const Listing &listing, OpIndex op);
/// Returns the op's name with its dialect, even if the text leaves that out.
std::string fullNameOf(const Listing &listing, OpIndex op);

/// The number of ops of each dialect at each stage. Modules are not counted, so the ops of
/// `builtin` are unrealized casts.
struct DialectCounts {
  /// The dialects, in the order in which they appear and then disappear.
  std::vector<std::string> dialects;
  /// The counts by stage and then by dialect, up to the last stage that has succeeded.
  std::vector<std::vector<int64_t>> ops;

  int stageCount() const { return static_cast<int>(ops.size()); }
  /// Returns the dialect's name for a chart.
  std::string labelOf(size_t dialect) const;
  /// Returns the share of the dialect's greatest count that the stage has, from 0 to 1.
  double levelAt(int stage, size_t dialect) const;
  /// Returns the dialects that appear and disappear at the stage, as in "+cf -scf".
  std::string describeChangeAt(int stage) const;

  /// The greatest count of each dialect.
  std::vector<int64_t> peaks;
};

/// Deleting `context` cancels the work, and must come before any of the stages is deleted.
Future<DialectCounts> countDialects(QObject &context, std::vector<Stage *> stages);

/// Draws a line for each dialect, and then lists the passes at which one appears or disappears.
std::string formatDialectChart(const DialectCounts &counts, const Pipeline &passes);

} // namespace passlight::tools
