#pragma once

// The record of all the patterns that a pass tried, with the reasons of those that failed.

#include "core/protocol/engine/Listing.h"
#include "core/support/EnumNames.h"

#include <map>
#include <unordered_map>

namespace passlight::protocol {

enum class TrialResult : uint8_t {
  Applied,
  /// The pattern returned failure.
  Failed,
  /// The pattern succeeded, but a dialect conversion undid it, as its result is not legal.
  RolledBack,
  /// The driver has the pattern for the op, but did not let it try.
  RuledOut,
  /// The pattern was tried, and the opt tool does not tell what came of that.
  Unknown,
  // The results below are about the op, and have no pattern.
  /// The driver came to the op, and has no pattern for it.
  NoPattern,
  /// A dialect conversion does not take the op for legal, and no pattern converted it.
  Unconverted,
  /// The op is unconverted, and the conversion failed for that reason.
  Illegal
};
PASSLIGHT_ENUM_NAMES(TrialResult, "applied", "failed", "rolled-back", "ruled-out", "unknown",
                     "no-pattern", "unconverted", "illegal")

/// An index into PatternLog::texts. A large pass gives the same few reasons millions of times.
using TextIndex = int32_t;

/// The op that a pattern was tried on.
struct TriedOp {
  /// The op of the pass's input that this one is, or was made from, or noOp if that is not known.
  OpIndex origin = noOp;
  TextIndex name = 0;
  int32_t sourceLine = 0;
  /// Whether the pass has made the op. It is an integer, so that the struct has no padding.
  int32_t isNew = 0;

  auto operator<=>(const TriedOp &) const = default;
};

struct PatternTrial {
  TriedOp op;
  TextIndex pattern = 0;
  /// What the pattern told notifyMatchFailure, which is empty if it gave no reason.
  TextIndex reason = 0;
  /// The source line that the reason is about, if that is not the op's own, or else zero.
  int32_t reasonLine = 0;
  TrialResult result = TrialResult::Failed;

  auto operator<=>(const PatternTrial &) const = default;
};

/// A pattern that one of the pass's drivers was given.
struct GivenPattern {
  TextIndex name = 0;
  /// The op that the pattern is for, which is empty if it is for any op, an interface or a trait.
  TextIndex root = 0;

  auto operator<=>(const GivenPattern &) const = default;
};

/// Where a PatternLog comes from, which decides how much it tells.
enum class PatternSource : uint8_t {
  Engine,
  /// The output of --debug-only, which has all but the patterns that were never tried.
  DebugOutput,
  /// The output of --log-actions-to, which has no reasons either.
  ActionLog
};
PASSLIGHT_ENUM_NAMES(PatternSource, "engine", "debug-output", "action-log")

struct PatternLog {
  /// The names and the reasons. The first text is empty.
  std::vector<std::string> texts{""};
  /// The distinct trials, in the order in which each was first made.
  std::vector<PatternTrial> trials;
  /// The number of times that each trial was made.
  std::vector<int64_t> counts;
  std::vector<GivenPattern> given;
  PatternSource source = PatternSource::Engine;
  bool hasConversion = false;
  /// Whether the pass failed, and so may not have come to all ops.
  bool hasFailed = false;
  /// Whether the start of a tool's output is missing, as it was too long to keep.
  bool isCutOff = false;

  /// The serialized form passes between the processes of one build, and is not a storage format.
  std::string serialize() const;
  static PatternLog deserialize(std::string_view bytes);
};

/// Builds a PatternLog in which each text and each trial is stored once.
class PatternLogBuilder {
public:
  TextIndex intern(std::string_view text);
  /// Interns a pattern's debug name, as shortenPatternName() gives it.
  TextIndex internPattern(std::string_view debugName);
  void add(const PatternTrial &trial);

  PatternLog log;

private:
  std::unordered_map<std::string, TextIndex> indexOfText{{"", 0}};
  std::map<std::string, TextIndex, std::less<>> indexOfPattern;
  std::map<PatternTrial, size_t> indexOfTrial;
};

/// Returns a pattern's name without common namespaces. A pattern that is a function has no name.
std::string shortenPatternName(std::string_view debugName);

} // namespace passlight::protocol
