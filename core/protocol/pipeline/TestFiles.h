#pragma once

// Lit tests and MLIR's reproducers: reading the pipeline that they carry, and writing them.

#include "core/protocol/pipeline/LitScript.h"
#include "core/protocol/pipeline/OptCommand.h"

#include <optional>
#include <set>

namespace passlight::protocol {

/// Returns the command of a reproducer, or of the first RUN line with a known pass, or else of the
/// first with a tool or a plugin of its own. Nothing is run. Throws InputError if it is malformed.
/// `file` is the test's path, for %s and %S.
std::optional<OptCommand> findOwnCommand(std::string_view text, const PassCatalog &catalog,
                                         const std::string &file = {});
/// Returns the passes of one RUN line, after those of the earlier lines that write its input.
OptCommand commandOfRunLine(const std::vector<RunLine> &runs, size_t index,
                            const PassCatalog &catalog, const std::string &file);

/// Returns the text without a reproducer's resource, since MLIR would print it and allows only one.
std::string withoutReproducer(std::string_view text);

bool isSectionBreak(std::string_view line);
/// Counts the sections, which are the parts between "// -----" lines.
int countSections(std::string_view text);
/// Empties the lines of all other sections, so that line numbers hold. Sections count from 1.
std::string keepSection(std::string_view text, int section);

struct TestCase {
  /// The program is "mlir-opt", or "passlight-opt" if a pass is Passlight's own.
  std::string program;
  OptCommand command;
  std::string input;
};

/// Returns the input after a RUN line, which is the only directive that lit finds in the result.
std::string printWithRunLine(const TestCase &test, std::string_view checker = "");
/// Returns the FileCheck pattern for a line of IR. `bound` has the function's variables so far.
std::string checkPatternFor(std::string_view line, std::set<std::string> &bound);
/// Returns a lit test that checks all of `output`, with FileCheck variables for value names.
std::string printLitTest(const TestCase &test, std::string_view output);
/// Returns a file for mlir-opt --run-reproducer.
std::string printReproducer(const TestCase &test);

} // namespace passlight::protocol
