#pragma once

#include "core/protocol/pipeline/Pipeline.h"

#include <array>

namespace passlight::protocol {

struct PassOption {
  std::string name;
  /// The type as the help text names it ("uint", "string", "value"), or empty for a flag.
  std::string type;
  std::string description;
  std::string defaultValue;
  std::vector<std::string> choices;
};

struct PassEntry {
  std::string name;
  std::string description;
  std::vector<PassOption> options;
  /// Whether the entry is a registered pipeline, which expands into passes when it is added.
  bool isPipeline = false;
};

/// The memory and offload passes that the workbench is about. Among equal matches they come first.
constexpr std::array<std::string_view, 5> featuredPasses{
    "insert-gpu-allocs", "dma-generate", "propagate-abi-knowledge", "tile-and-promote",
    "acc-routine-to-gpu-func"};

/// Returns whether the step's pass only runs other passes, or the ops of a transform schedule, into
/// which it can be expanded.
bool isComposite(const PassStep &step);

struct PassCatalog {
  std::vector<PassEntry> entries;
  /// From LLVM 16 on, --pass-pipeline starts with the top module, and pipelines can be dumped.
  bool namesTopModule = true;

  const PassEntry *find(std::string_view name) const;

  /// Returns the message for a pass that does not exist, with the nearest name as a suggestion.
  std::string describeUnknown(std::string_view name) const;

  /// Returns the entries with every word of the query in their name or description, best first.
  std::vector<const PassEntry *> search(std::string_view query) const;
};

/// Reads the "Passes" and "Pass Pipelines" sections of an opt tool's --help, which is the only
/// public list of a pass's options.
PassCatalog parseHelpText(std::string_view help);

} // namespace passlight::protocol
