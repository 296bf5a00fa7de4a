#include "core/protocol/pipeline/NamedFiles.h"

#include "core/protocol/pipeline/Schedule.h"
#include "core/support/InputError.h"
#include "core/support/OutputFile.h"
#include "core/support/Text.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

namespace passlight::protocol {

std::string unwrapOption(std::string_view value) {
  value = trim(value);
  for (std::string_view pair : {"{}", "\"\"", "''"})
    if (value.size() > 1 && value.front() == pair[0] && value.back() == pair[1])
      return std::string(trim(value.substr(1, value.size() - 2)));
  return std::string(value);
}

std::optional<std::string> valueOfOption(const PassStep &step, std::string_view name) {
  std::optional<std::string> value;
  for (const OptionValue &option : parseOptions(step.options))
    if (option.name == name)
      value = unwrapOption(option.value);
  return value;
}

namespace {

void mapScripts(PassStep &step, const PathMapping &mapping, int depth = 0);

std::string mapValue(const PassStep &step, const std::string &name, const std::string &value,
                     const PathMapping &mapping, int depth) {
  if (value.empty())
    return value;
  if ((name == "file" && wholePassOf(step).pass == "transform-script") ||
      name == "transform-file-name" || name == "transform-library-file-name")
    return mapping(value);
  if (name == "transform-library-paths") {
    std::vector<std::string> paths;
    for (auto part : std::views::split(value, ','))
      paths.push_back(mapping(unwrapOption({part.begin(), part.end()})));
    return join(paths, ",");
  }
  if (value.find('{') == npos || std::cmp_greater_equal(depth, Pipeline::maxDepth))
    return value;
  Pipeline nested;
  try {
    nested = parseInnerPipeline(value);
  } catch (const InputError &) {
    // The value is not a pipeline, and so names no script.
    return value;
  }
  Pipeline mapped = nested.edited([&](PassStep &inner) { mapScripts(inner, mapping, depth + 1); });
  return mapped == nested ? value : printInnerPipeline(mapped);
}

void mapScripts(PassStep &step, const PathMapping &mapping, int depth) {
  std::vector<std::string> words;
  bool hasChanged = false;
  for (auto [name, value] : parseOptions(step.options)) {
    std::string plain = unwrapOption(value);
    if (std::string mapped = mapValue(step, name, plain, mapping, depth); mapped != plain) {
      value = mapped.find_first_of(" {'") == npos ? mapped : '{' + mapped + '}';
      hasChanged = true;
    }
    words.push_back(name.append("=").append(value));
  }
  if (hasChanged)
    step.options = join(words, " ");
}

/// Returns the folder that a workspace's paths are relative to, after following symbolic links.
std::filesystem::path folderOfWorkspace(const std::string &file) {
  std::error_code error;
  return file.empty() || isStream(file)
             ? std::filesystem::current_path(error)
             : weakly_canonical(std::filesystem::absolute(file, error), error).parent_path();
}

} // namespace

std::vector<std::string> scriptsOf(const PassStep &step) {
  std::vector<std::string> paths;
  PassStep copy = step;
  mapScripts(copy, [&](const std::string &path) { return paths.emplace_back(path); });
  return paths;
}

std::vector<std::string> filesReadBy(const PassStep &step) {
  std::vector<std::string> files;
  std::error_code error;
  for (const std::string &path : scriptsOf(step)) {
    if (!std::filesystem::is_directory(path, error))
      files.push_back(path);
    for (const std::filesystem::path &file : std::filesystem::directory_iterator(path, error))
      if (file.extension() == ".mlir")
        files.push_back(file);
  }
  // The passes of the user's own compiler have options that Passlight does not know.
  for (const OptionValue &option : parseOptions(step.options))
    if (std::string path = unwrapOption(option.value);
        std::filesystem::is_regular_file(path, error) && std::ranges::count(files, path) == 0)
      files.push_back(path);
  return files;
}

/// Returns the .npy file that an argument of the form "N=VALUE" names, or an empty string.
static std::string fileOfArgument(std::string_view argument) {
  return argument.ends_with(".npy") ? std::string(argument.substr(argument.find('=') + 1)) : "";
}

std::vector<std::string> filesNamedBy(const Workspace &workspace) {
  std::vector<std::string> files = workspace.toolchain.files();
  for (const Pipeline &pipeline : {workspace.pipeline, workspace.pinned.value_or(Pipeline())})
    for (const PassStep &step : pipeline.steps())
      std::ranges::copy(filesReadBy(step), std::back_inserter(files));
  std::ranges::transform(workspace.arguments, std::back_inserter(files), fileOfArgument);
  return files;
}

Workspace mapPaths(Workspace workspace, const PathMapping &mapping) {
  Toolchain &toolchain = workspace.toolchain;
  for (auto *plugins : {&toolchain.dialectPlugins, &toolchain.passPlugins})
    std::ranges::transform(*plugins, plugins->begin(), mapping);
  if (std::string &tool = toolchain.optTool; tool.find('/') != npos) {
    tool = mapping(tool);
    tool.insert(0, tool.find('/') == npos ? "./" : "");
  }
  auto mapStep = [&](PassStep &step) { mapScripts(step, mapping); };
  workspace.pipeline = workspace.pipeline.edited(mapStep);
  if (workspace.pinned)
    workspace.pinned = workspace.pinned->edited(mapStep);
  for (std::string &argument : workspace.arguments)
    if (std::string file = fileOfArgument(argument); !file.empty())
      argument.replace(argument.size() - file.size(), file.size(), mapping(file));
  return workspace;
}

Workspace resolvePaths(Workspace workspace, const std::string &file) {
  std::filesystem::path folder = folderOfWorkspace(file);
  return mapPaths(std::move(workspace), [&](const std::string &path) {
    std::error_code error;
    bool isOnlyHere = !exists(folder / path, error) && std::filesystem::exists(path, error);
    return isOnlyHere ? path : (folder / path).string();
  });
}

Workspace relativizePaths(Workspace workspace, const std::string &file) {
  std::filesystem::path folder = folderOfWorkspace(file);
  std::string prefix = folder / "";
  return mapPaths(std::move(workspace), [&](const std::filesystem::path &path) -> std::string {
    if (path.string().starts_with(prefix))
      return path.string().substr(prefix.size());
    if (path.is_absolute())
      return path;
    std::error_code error;
    std::filesystem::path parent = std::filesystem::absolute(path, error).parent_path();
    return (weakly_canonical(parent, error) / path.filename()).lexically_proximate(folder);
  });
}

} // namespace passlight::protocol
