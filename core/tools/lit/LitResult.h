#pragma once

// What running a lit test found out: a status for each RUN line, and a place for each check.

#include "core/protocol/pipeline/LitScript.h"

namespace passlight::tools {

/// A part of one line of output. Lines count from 1, and columns count bytes from 0.
struct OutputSpan {
  int line = 0;
  int column = 0;
  int length = 0;

  bool operator==(const OutputSpan &) const = default;
};

/// A FileCheck directive, or an expected diagnostic.
struct LitCheck {
  /// `Absent` is a CHECK-NOT that holds. FileCheck skips the checks between a failure and the next
  /// label, and those are `NotReached`.
  enum class State : uint8_t { Matched, Absent, Failed, NotReached };
  /// What `place` is, for a failed check.
  enum class Miss : uint8_t { None, SearchStart, Similar, WrongLine, Excluded };

  /// The line of the check, or 0 if it has none, as with --implicit-check-not.
  int line = 0;
  std::string text;
  State state = State::NotReached;
  /// CHECK-COUNT has several matches.
  std::vector<OutputSpan> matches;
  /// The nearest miss of a failed check, or the start of the range in which a CHECK-NOT holds.
  OutputSpan place;
  Miss miss = Miss::None;
  /// Why the check has failed.
  std::string message;
  /// The variables that the check has captured or used.
  std::vector<std::string> notes;
};
PASSLIGHT_ENUM_NAMES(LitCheck::State, "matched", "absent", "failed", "not-reached")
PASSLIGHT_ENUM_NAMES(LitCheck::Miss, "none", "search-start", "similar", "wrong-line", "excluded")

/// The flags of a FileCheck command that decide which lines are checks, and what they match.
struct FileCheckFlags {
  std::vector<std::string> prefixes;
  std::vector<std::string> commentPrefixes;
  bool hasStrictWhitespace = false;
  bool matchesFullLines = false;
};

/// The text that one FileCheck command has checked, or the diagnostics of -verify-diagnostics.
struct CheckedOutput {
  enum class Kind : uint8_t { FileCheck, Diagnostics };

  Kind kind = Kind::FileCheck;
  std::vector<std::string> lines;
  /// The checks, in the order of their file.
  std::vector<LitCheck> checks;
  FileCheckFlags flags;
  /// The file that has the checks, or an empty string if that is the test.
  std::string otherFile;
  /// Whether the command is under `not`, so that a check is meant to fail.
  bool isNegated = false;
};
PASSLIGHT_ENUM_NAMES(CheckedOutput::Kind, "filecheck", "diagnostics")

/// A RUN line is never `Xfail`, `Xpass` or `Unresolved`, which lit says of a whole test.
enum class LitStatus : uint8_t { Pass, Fail, Unsupported, Xfail, Xpass, Unresolved };
PASSLIGHT_ENUM_NAMES(LitStatus, "pass", "fail", "unsupported", "xfail", "xpass", "unresolved")

struct LitRun {
  RunLine source;
  LitStatus status = LitStatus::Pass;
  /// Why the line has failed or is unsupported.
  std::string reason;
  /// The line in the test of the first CHECK that has failed, or 0.
  int checkLine = 0;
  /// The line in the test that the reason is about, or 0.
  int errorLine = 0;
  /// Whether a command other than FileCheck has failed, which no new CHECK lines would mend.
  bool hasFailedTool = false;
  /// What the commands wrote to standard error.
  std::string log;
  std::vector<CheckedOutput> outputs;
};

struct LitResult {
  LitStatus status = LitStatus::Pass;
  std::vector<LitRun> runs;
  /// What makes the test unresolved.
  std::optional<Diagnostic> error;
  bool usesFeatures = false;
  /// The values that %s had, and the folder of %t, which may both appear in the output.
  std::string sourcePath;
  std::string scratchFolder;

  bool isFailure() const {
    return status == LitStatus::Fail || status == LitStatus::Xpass ||
           status == LitStatus::Unresolved;
  }
};

/// Returns a sentence such as "The test fails: of 3 RUN lines, 1 fails and 2 pass."
std::string summarizeTest(const LitResult &result);

/// Returns what the output line beside a failed check is, such as "possible intended match".
const char *describeMiss(LitCheck::Miss miss);

/// A check beside a line of output. Either may be missing.
struct CheckRow {
  const LitCheck *check = nullptr;
  OutputSpan span;
};

/// Returns all checks and all lines of the output, in the order of the output.
std::vector<CheckRow> alignChecks(const CheckedOutput &output);

} // namespace passlight::tools
