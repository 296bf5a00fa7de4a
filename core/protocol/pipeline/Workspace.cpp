#include "core/protocol/pipeline/Workspace.h"

#include "core/protocol/pipeline/StoredPipeline.h"
#include "core/support/Bytes.h"

namespace passlight::protocol {
namespace {

using Ordered = nlohmann::ordered_json;

constexpr std::string_view workspaceFormat = "passlight-workspace";

/// Returns one string for each line, so that a changed line is one changed line of the file.
Ordered linesOf(const std::string &text) {
  return text.empty() ? Ordered::array() : Ordered(splitLines(text + '\n'));
}

Ordered hexLinesOf(std::string_view bytes) {
  constexpr size_t bytesPerLine = 48;
  Ordered lines = Ordered::array();
  for (size_t start = 0; start < bytes.size(); start += bytesPerLine)
    lines.push_back(toHex(bytes.substr(start, bytesPerLine)));
  return lines;
}

Workspace workspaceOf(const Json &json) {
  using Strings = std::vector<std::string>;
  auto part = [&](const char *key) { return json.value(key, Json::object()); };
  const Json &input = json.at("input");
  Workspace workspace{
      .inputName = input.at("name"),
      .input = input.contains("bytecode") ? fromHex(join(input.at("bytecode"), ""))
                                          : join(input.at("lines"), "\n"),
      .section = std::max(input.value("section", 0), 0),
      .allowUnregisteredDialects = input.value("allow_unregistered_dialects", false),
      .toolchain = {part("compiler").value("dialect_plugins", Strings()),
                    part("compiler").value("pass_plugins", Strings()),
                    part("compiler").value("opt_tool", ""),
                    part("compiler").value("arguments", Strings()),
                    part("compiler").value("environment", Strings())},
      .chip = json.contains("chip") ? std::string(findChip(json.at("chip").get<std::string>()).name)
                                    : "",
      .subgroupSize = json.value("subgroup_size", 0),
      .pipeline = readSteps(json.at("pipeline")),
      .entry = part("run").value("entry", ""),
      .arguments = part("run").value("arguments", Strings()),
      .notes = join(json.value("notes", Strings()), "\n"),
      .selection = {std::max(part("selection").value("row", 0), 0),
                    std::max(part("selection").value("line", 0), 0)}};
  if (workspace.subgroupSize != 0 && !cpuChip().hasSubgroupSize(workspace.subgroupSize))
    throw InputError("no chip has subgroups of " + std::to_string(workspace.subgroupSize));
  if (json.contains("pinned"))
    workspace.pinned = readSteps(json.at("pinned"));
  if (Json origin = part("origin"); !origin.empty())
    workspace.origin = {origin.at("input_file"), origin.at("workspace_file"),
                        origin.at("input_is_edited")};
  return workspace;
}

} // namespace

bool isWorkspace(std::string_view text) { return isStoredAs(workspaceFormat, text); }

std::string printWorkspace(const Workspace &workspace) {
  Ordered json{{"format", workspaceFormat}, {"version", Workspace::formatVersion}};
  if (const std::optional<Workspace::Origin> &origin = workspace.origin)
    json["origin"] = {{"input_file", origin->inputFile},
                      {"workspace_file", origin->workspaceFile},
                      {"input_is_edited", origin->isInputEdited}};
  json["notes"] = linesOf(workspace.notes);
  json["selection"] = {{"row", workspace.selection.row}, {"line", workspace.selection.line}};
  json["compiler"] = {{"opt_tool", workspace.toolchain.optTool},
                      {"dialect_plugins", workspace.toolchain.dialectPlugins},
                      {"pass_plugins", workspace.toolchain.passPlugins}};
  if (!workspace.toolchain.toolArguments.empty())
    json["compiler"]["arguments"] = workspace.toolchain.toolArguments;
  if (!workspace.toolchain.toolEnvironment.empty())
    json["compiler"]["environment"] = workspace.toolchain.toolEnvironment;
  json["run"] = {{"entry", workspace.entry}, {"arguments", workspace.arguments}};
  if (!workspace.chip.empty())
    json["chip"] = workspace.chip;
  if (workspace.subgroupSize > 0)
    json["subgroup_size"] = workspace.subgroupSize;
  json["pipeline"] = storeSteps(workspace.pipeline);
  if (workspace.pinned)
    json["pinned"] = storeSteps(*workspace.pinned);
  Ordered &input =
      json["input"] = {{"name", workspace.inputName},
                       {"section", workspace.section},
                       {"allow_unregistered_dialects", workspace.allowUnregisteredDialects}};
  if (isBytecode(workspace.input) || !isUtf8(workspace.input))
    input["bytecode"] = hexLinesOf(workspace.input);
  else
    input["lines"] = linesOf(workspace.input);
  return toText(json, 2) + '\n';
}

Workspace parseWorkspace(const std::string &name, std::string_view text) {
  return readStoredJson(name, text, Workspace::formatVersion, workspaceOf);
}

} // namespace passlight::protocol
