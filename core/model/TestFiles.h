#pragma once

// Lit tests and MLIR's reproducers: reading the pipeline that they carry, and writing them.

#include "core/model/OptCommand.h"

#include <optional>

namespace passlight {

/// The command of a reproducer, or of the first RUN line with a known pass, or else of the
/// first with a tool or a plugin of its own. Nothing is run. Throws InputError if it is there and
/// malformed.
std::optional<OptCommand> findOwnCommand(std::string_view text, const PassCatalog &catalog);

/// Whether the pass can start a program or write a file, which opening a file must not make it do.
inline bool reachesOutside(std::string_view pass) {
  return pass == "gpu-module-to-binary" || pass == "snapshot-op-locations";
}

/// Switches such steps off, and says so in sentences. Empty if there are none.
std::string disarm(Pipeline &pipeline);

/// The parts between "// -----" lines.
int countSections(std::string_view text);
/// Empties the lines of all other sections, so that line numbers hold. Sections count from 1.
std::string keepSection(std::string_view text, int section);

struct TestCase {
  /// "mlir-opt", or "passlight-opt" for passes that only it has.
  std::string program;
  OptCommand command;
  std::string input;
};

/// The input, after a RUN line.
std::string printWithRunLine(const TestCase &test, std::string_view checker = "");
/// With FileCheck lines for all of `output`, in which the names of values are variables.
std::string printLitTest(const TestCase &test, std::string_view output);
/// For mlir-opt --run-reproducer.
std::string printReproducer(const TestCase &test);

} // namespace passlight
