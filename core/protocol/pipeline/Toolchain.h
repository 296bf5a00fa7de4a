#pragma once

#include "core/Layers.h"

#include <cstdint>
#include <string>
#include <vector>

namespace passlight::protocol {

/// The user's own compiler: plugins, or an opt tool that runs the passes in the engine's place.
/// All of it is code that gets run, so it must never be taken from a file without asking.
struct Toolchain {
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
  std::string optTool;
  /// The arguments that every run of the tool gets besides Passlight's, such as --debug-only=x.
  std::vector<std::string> toolArguments;
  /// The variables that are added to the tool's environment, each as NAME=VALUE.
  std::vector<std::string> toolEnvironment;
  /// The revision changes whenever one of the files does. It is never stored.
  int64_t revision = 0;

  bool operator==(const Toolchain &) const = default;

  /// Returns whether both start the same programs in the same way, whenever those were built.
  bool isSameChoiceAs(Toolchain other) const {
    other.revision = revision;
    return *this == other;
  }

  bool hasPlugins() const { return !dialectPlugins.empty() || !passPlugins.empty(); }

  std::vector<std::string> files() const {
    std::vector<std::string> all = dialectPlugins;
    all.insert(all.end(), passPlugins.begin(), passPlugins.end());
    if (!optTool.empty())
      all.push_back(optTool);
    return all;
  }

  std::vector<std::string> pluginFlags() const {
    std::vector<std::string> flags;
    for (const std::string &path : dialectPlugins)
      flags.push_back("--load-dialect-plugin=" + path);
    for (const std::string &path : passPlugins)
      flags.push_back("--load-pass-plugin=" + path);
    return flags;
  }
};

} // namespace passlight::protocol
