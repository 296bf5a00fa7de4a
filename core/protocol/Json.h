#pragma once

// The JSON forms that Passlight's processes exchange. A bundle's manifest is also stored in this
// form. The JSON that the subcommands print is defined in app/commands.

#include "core/protocol/engine/Debugging.h"
#include "core/protocol/engine/Requests.h"
#include "core/protocol/engine/StageSummary.h"
#include "core/protocol/layout/TileLayout.h"
#include "core/protocol/memory/MemoryFlow.h"
#include "core/protocol/pipeline/PassCatalog.h"
#include "core/protocol/pipeline/PipelineText.h"
#include "core/protocol/pipeline/Toolchain.h"
#include "core/protocol/run/RunReport.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <nlohmann/json.hpp>

// NOLINTBEGIN(readability-identifier-naming)
/// Checks the range, since the library's cast of a number such as 9e64 to an integer is undefined.
template <std::integral Integer>
struct nlohmann::adl_serializer<Integer> {
  template <typename AnyJson>
  static void from_json(const AnyJson &json, Integer &value) {
    using Range = std::numeric_limits<Integer>;
    if (const auto *real = json.template get_ptr<const double *>();
        real &&
        (*real < static_cast<double>(Range::min()) || *real >= static_cast<double>(Range::max())))
      throw AnyJson::out_of_range::create(406, json.dump() + " is out of range", &json);
    nlohmann::from_json(json, value);
  }

  template <typename AnyJson>
  static void to_json(AnyJson &json, Integer value) {
    nlohmann::to_json(json, value);
  }
};

template <passlight::support::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  template <typename AnyJson>
  static void from_json(const AnyJson &json, Enum &value) {
    std::optional parsed = passlight::support::parseEnum<Enum>(json.template get<std::string>());
    if (!parsed)
      throw AnyJson::out_of_range::create(403, json.dump() + " is not a known name", &json);
    value = *parsed;
  }

  template <typename AnyJson>
  static void to_json(AnyJson &json, Enum value) {
    json = nameOf(value);
  }
};

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void from_json(const json &json, std::optional<T> &value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }

  static void to_json(json &json, const std::optional<T> &value) {
    json = value ? nlohmann::json(*value) : nlohmann::json();
  }
};

/// A target is stored as the name of its chip and the figures that a driver or a device can change.
template <>
struct nlohmann::adl_serializer<passlight::target::TargetInfo> {
  static void from_json(const json &json, passlight::target::TargetInfo &target) {
    target = passlight::target::findChip(json.at("chip").get<std::string>());
    json.at("format").get_to(target.format);
    json.at("maxThreads").get_to(target.maxThreads);
    json.at("workgroupBytes").get_to(target.workgroupBytes);
  }

  static void to_json(json &json, const passlight::target::TargetInfo &target) {
    json = {{"chip", target.name},
            {"format", target.format},
            {"maxThreads", target.maxThreads},
            {"workgroupBytes", target.workgroupBytes}};
  }
};
// NOLINTEND(readability-identifier-naming)

#define PASSLIGHT_JSON NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
/// Like PASSLIGHT_JSON, but a missing key leaves the member at its default.
#define PASSLIGHT_JSON_OPTIONAL NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace passlight::support {
PASSLIGHT_JSON(Diagnostic, severity, message, line, column, kind)
PASSLIGHT_JSON(Outcome, status, diagnostics, log)
} // namespace passlight::support

namespace passlight::protocol {

using Json = nlohmann::json;

/// Prints JSON with bytes that are not UTF-8 replaced, since programs and passes print anything.
template <typename AnyJson>
std::string toText(const AnyJson &json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

/// Returns whether the text is a JSON file that begins by naming that format.
inline bool isStoredAs(std::string_view format, std::string_view text) {
  std::string_view start = trim(text.substr(0, 200));
  return start.starts_with('{') && start.find(format) != std::string_view::npos;
}

/// Parses a file's text and passes the JSON to `read`. Throws an InputError that names the file.
/// If the format has a `latestVersion`, a later one is refused.
template <typename Read>
auto readStoredJson(const std::string &name, std::string_view text,
                    std::optional<int> latestVersion, Read read) {
  try {
    Json json = Json::parse(text);
    if (!latestVersion || json.at("version").get<int64_t>() <= *latestVersion)
      return read(json);
  } catch (const Json::exception &error) {
    throw InputError(name + " is damaged: " + error.what());
  } catch (const InputError &error) {
    throw InputError(name + " is damaged: " + error.what());
  }
  throw InputError(name + " was made by a newer Passlight");
}

PASSLIGHT_JSON(OpRemark, op, message, isOnOutput)
PASSLIGHT_JSON(StageSummary, changed, ops, nanoseconds, launches, ownBytes,
               allowsUnregisteredDialects, kernelFormat)
PASSLIGHT_JSON(Toolchain, dialectPlugins, passPlugins)
PASSLIGHT_JSON_OPTIONAL(TargetChoice, chip, device, subgroupSize)
PASSLIGHT_JSON(InputFile, name, path, allowUnregisteredDialects, sourceLinesPath, target)
PASSLIGHT_JSON(PassStep, pass, options, anchor, enabled, patternLimit)
// NOLINTBEGIN(readability-identifier-naming)
inline void to_json(Json &json, const Pipeline &pipeline) { json = pipeline.steps(); }
inline void from_json(const Json &json, Pipeline &pipeline) {
  pipeline = Pipeline(json.get<std::vector<PassStep>>());
}
// NOLINTEND(readability-identifier-naming)
PASSLIGHT_JSON(Rewrite, attempt, pattern, op, sourceLine)
PASSLIGHT_JSON(RewriteLog, rewrites, attempts)
PASSLIGHT_JSON(PrintStyle, isGeneric, hasLocations, hasAllConstants)
PASSLIGHT_JSON(ValueInfo, name, type, definition, isArgument, users)
PASSLIGHT_JSON(FilePlace, file, line, column)
PASSLIGHT_JSON(StageDetails, values, locations)
PASSLIGHT_JSON(ShrinkEdit, kind, depth, first, count)
PASSLIGHT_JSON(ShrinkResult, places, weight, ops, deepest, text)
PASSLIGHT_JSON(PassOption, name, type, description, defaultValue, choices)
PASSLIGHT_JSON(PassEntry, name, description, options, isPipeline)
PASSLIGHT_JSON(PassCatalog, entries)
PASSLIGHT_JSON(GraphNode, kind, label, detail, origin, space, bytes, function, line, sourceLine,
               otherLines, family, isArgument)
PASSLIGHT_JSON(GraphEdge, kind, from, to, bytes, line, sourceLine)
PASSLIGHT_JSON(BufferGraph, nodes, edges, hasTensors)
PASSLIGHT_JSON(OpPlace, line, sourceLine)
PASSLIGHT_JSON(Finding, kind, isCertain, message, places, isInKernel, buffers)
PASSLIGHT_JSON(BufferView, name, type, place, offset, span)
PASSLIGHT_JSON(FlowBuffer, key, name, type, space, bytes, place, firstStep, lastStep, isOwn,
               isFreed, argument, views, otherLines)
PASSLIGHT_JSON(FlowStep, key, kind, name, detail, place, lineRanges, reads, writes, bytes,
               mayMoveLess, repeats)
PASSLIGHT_JSON(AliasFact, first, second, kind, reason)
PASSLIGHT_JSON(FunctionFlow, function, buffers, steps, aliases)
PASSLIGHT_JSON(TensorWrite, function, op, tensor, isInPlace, reason, places)
PASSLIGHT_JSON(ByteTotal, known, mayBeMore, mayBeLess)
PASSLIGHT_JSON(MemoryReport, functions, tensorWrites, findings, hasLoweredKernels, workgroupBudget,
               bytesCopied, peakBytes, functionNames, busiestFunction)
PASSLIGHT_JSON(DeepFindings, findings, unseenLines, inexactLines)
PASSLIGHT_JSON(LayoutLevel, count, grid, strides, block)
PASSLIGHT_JSON(TileLayout, names, role, element, attribute, shape, problem, subgroups, instruction,
               lanes)
PASSLIGHT_JSON(OpLayouts, op, place, tiles)
PASSLIGHT_JSON(LayoutReport, ops)
PASSLIGHT_JSON(CheckedOp, name, place, buffers)
PASSLIGHT_JSON(CheckedBuffer, name, op, space, elementBytes, shape, isGlobal, isOnStack,
               isInitialized, mayBeSlow, element)
PASSLIGHT_JSON_OPTIONAL(CheckPlan, ops, buffers, siteOps, workgroupElementBytes, workgroupBudget,
                        dynamicWorkgroupBudget)
PASSLIGHT_JSON(Traffic, op, place, space, bytesRead, bytesWritten)
// Bundles of version 1 lack isTensor.
PASSLIGHT_JSON_OPTIONAL(ValueSpec, element, isBuffer, shape, isDynamic, strides, offset, onDevice,
                        isTensor)
// Bundles of version 1 lack the thresholds.
PASSLIGHT_JSON_OPTIONAL(EntrySignature, name, arguments, results, extent, thresholds)
PASSLIGHT_JSON(Site, kind, name, line, sourceLine)
PASSLIGHT_JSON(KernelParameter, kind, bytes)
// Stored bundles may lack the members after usesF64, and generatedConstants.
PASSLIGHT_JSON_OPTIONAL(KernelInfo, name, symbol, parameters, hasBarriers, prints, usesF64,
                        unalignedSymbol, requiredBlock, subgroupSize, level, usesXeInstructions)
PASSLIGHT_JSON_OPTIONAL(Manifest, version, target, entry, sites, kernels, generatedConstants)
PASSLIGHT_JSON(KernelResources, registers, spillBytes, workgroupBytes)
PASSLIGHT_JSON(LaunchFacts, grid, block, resources)
PASSLIGHT_JSON(DeviceInfo, id, name, isGpu, problem, details, target)

} // namespace passlight::protocol
