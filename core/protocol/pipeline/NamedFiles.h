#pragma once

// The files that pipelines, arguments and workspaces name.

#include "core/protocol/pipeline/Workspace.h"

#include <functional>

namespace passlight::protocol {

using PathMapping = std::function<std::string(const std::string &path)>;

/// Takes one pair of braces or quotes off an option's value or an element of a list, as MLIR does.
std::string unwrapOption(std::string_view value);
/// Returns an option's value as the pass gets it, if the step gives one.
std::optional<std::string> valueOfOption(const PassStep &step, std::string_view name);

/// Returns the paths of the transform scripts and libraries that the step's options name, in nested
/// pipelines too. A library may be a folder.
std::vector<std::string> scriptsOf(const PassStep &step);

/// Returns the step's scripts, with a library's folder replaced by its files, and any other file
/// that is the value of an option. It can block.
std::vector<std::string> filesReadBy(const PassStep &step);

/// Returns every file that the workspace's compiler, pipelines and arguments name. It can block.
std::vector<std::string> filesNamedBy(const Workspace &workspace);

/// Replaces each path in the workspace. A tool that is found on the PATH has none.
Workspace mapPaths(Workspace workspace, const PathMapping &mapping);

/// Resolves a workspace's relative paths against the folder of `file`, which it was read from. A
/// file that is only in the current folder is taken from there, as Passlight 0.1.0 did.
Workspace resolvePaths(Workspace workspace, const std::string &file);

/// Reverses resolvePaths(), for a workspace that is about to be written to `file`. A path that is
/// absolute, and outside that file's folder, stays as it is.
Workspace relativizePaths(Workspace workspace, const std::string &file);

} // namespace passlight::protocol
