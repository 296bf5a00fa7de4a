#include "core/protocol/pipeline/PassGuard.h"

#include "core/protocol/pipeline/NamedFiles.h"
#include "core/protocol/pipeline/Schedule.h"
#include "core/protocol/pipeline/TestFiles.h"
#include "core/support/Bytes.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

namespace passlight::protocol {
namespace {

/// However a pipeline is nested or quoted, MLIR finds a pass only by its name in one piece. So it
/// is enough to look for the name, and no second parser has to agree with every LLVM version's.
struct UnsafePass {
  std::string_view name;
  /// The option that makes the pass unsafe, or empty if it always is.
  std::string_view option;

  bool isNamedIn(std::string_view text) const {
    return findText(text, name) != npos && (option.empty() || findText(text, option) != npos);
  }
};

/// The registered pipelines among these end in gpu-module-to-binary.
constexpr std::array<UnsafePass, 9> unsafePasses{{{"snapshot-op-locations"},
                                                  {"gpu-module-to-binary"},
                                                  {"gpu-to-cubin"},
                                                  {"gpu-to-hsaco"},
                                                  {"gpu-lower-to-nvvm-pipeline"},
                                                  {"gpu-lower-to-xevm-pipeline"},
                                                  {"test-lower-to-nvvm"},
                                                  {"test-vulkan-runner-pipeline"},
                                                  {"sparsifier", "gpu-triple"}}};

constexpr std::array<std::string_view, 3> scriptLoaders{
    "transform-script", "transform-preload-library", "transform-dialect-interpreter"};

void refuseUnsafePassesIn(std::string_view text, const std::string &place) {
  for (const UnsafePass &pass : unsafePasses)
    if (pass.isNamedIn(text))
      throw InputError(place + ": " + describeNestedPass(pass.name));
}

/// Decodes each backslash and two hexadecimal digits into one byte, as MLIR does in a string.
std::string withEscapesDecoded(std::string_view text) {
  auto isHex = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 2 < text.size() && isHex(text[at + 1]) && isHex(text[at + 2]))
      decoded += fromHex(text.substr(std::exchange(at, at + 2) + 1, 2));
    else
      decoded += text[at];
  }
  return decoded;
}

/// Drops the leading comments, since a test's RUN lines name passes too. Further down, "//" may be
/// within an attribute of an unregistered dialect, where it starts no comment.
std::string_view withoutLeadingComments(std::string_view text) {
  for (text = trim(text); text.starts_with("//");)
    text = trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  return text;
}

/// Returns the IR with its escapes decoded, or nothing if it lacks the op or resource `runner`.
std::string decodedIfItHas(std::string_view runner, std::string_view ir) {
  if (findText(ir, runner) == npos && ir.find('\\') == npos)
    return {};
  std::string code =
      isBytecode(ir) ? std::string(ir) : withEscapesDecoded(withoutLeadingComments(ir));
  return findText(code, runner) == npos ? std::string() : code;
}

void guardForTool(std::string_view names, const std::string &place) {
  refuseUnsafePassesIn(names, place);
  for (std::string_view pass : scriptLoaders)
    if (findText(names, pass) != npos)
      throw InputError(place + ": " + std::string(pass) +
                       " loads a script that may start programs or write files, so it runs only "
                       "as a stage of its own");
}

constexpr std::string_view passApplyingOp = "apply_registered_pass";

std::string readScript(const std::string &path) {
  constexpr uintmax_t maxScriptBytes = uintmax_t{1} << 30;
  std::error_code error;
  // This fails for a pipe or a device, which could give the pass another text than it gives here.
  uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size > maxScriptBytes)
    throw InputError("cannot read " + path + ": " +
                     (error ? error.message() : "it is larger than the limit of 1 GiB"));
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

void checkOptionsAndScripts(const PassStep &step,
                            void (*check)(std::string_view names, const std::string &place)) {
  check(wholePassOf(step).options, "in the options of " + step.pass);
  for (const std::string &path : filesReadBy(step))
    check(decodedIfItHas(passApplyingOp, readScript(path)), "in " + path);
}

} // namespace

bool isUnsafeStep(const PassStep &step) {
  return std::ranges::any_of(
      unsafePasses, [text = printStep(step)](const auto &pass) { return pass.isNamedIn(text); });
}

std::string disableUnsafeSteps(Pipeline &pipeline) {
  std::vector<std::string> notes;
  pipeline = pipeline.edited([&](PassStep &step) {
    if (isUnsafeStep(step) && std::exchange(step.enabled, false))
      notes.push_back(step.pass + " is switched off, as it can start programs or write files.");
  });
  return join(notes, " ");
}

std::string describeNestedPass(std::string_view pass) {
  return std::string(pass) +
         " can start programs or write files, so it runs only as a stage of its own";
}

void guardStep(const PassStep &step) { checkOptionsAndScripts(step, refuseUnsafePassesIn); }

void guardToolStep(const PassStep &step, std::string_view ir) {
  checkOptionsAndScripts(step, guardForTool);
  // Versions of MLIR split and unquote options differently, so a tool might read another file.
  for (const std::string &path : scriptsOf(step))
    if (path.find_first_of("{}\"'\\") != npos || step.options.find_first_of("\t\r\n") != npos)
      throw InputError("for an opt tool, the path of a script can have no quotes, braces, "
                       "backslashes, tabs or line ends: " +
                       path);
  guardForTool(decodedIfItHas(passApplyingOp, ir), "in a transform op of the IR");
}

std::string guardToolInput(std::string_view input) {
  constexpr std::string_view resource = "mlir_reproducer";
  bool hasResourceText = !isBytecode(input) && findText(input, resource) != npos;
  std::string kept = hasResourceText ? withoutReproducer(input) : std::string(input);
  guardForTool(decodedIfItHas(resource, kept), "in the file's reproducer");
  return kept;
}

} // namespace passlight::protocol
