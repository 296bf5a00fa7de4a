#include "core/compiler/engine/Plugins.h"

#include "core/compiler/engine/CrashReport.h"
#include "core/support/InputError.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Regex.h"

#include <dlfcn.h>

namespace passlight::compiler {

[[noreturn]] static void refuse(const std::string &path, const Twine &cause) {
  throw InputError("cannot load the plugin " + path + ": " + cause.str());
}

/// Refuses the plugin if `pattern` finds another LLVM release in `text`. The plugin API's own
/// version is of no use here, since it is the same for all releases.
static void checkRelease(const std::string &path, StringRef text, const char *pattern) {
  SmallVector<StringRef> match;
  if (llvm::Regex(pattern).match(text, &match) && match[1] != std::to_string(LLVM_VERSION_MAJOR))
    refuse(path, "it was built for LLVM " + match[1] + ", and Passlight has LLVM " +
                     LLVM_VERSION_STRING +
                     ". Rebuild it for that, or give its own opt tool with --opt-tool");
}

/// Checks the plugin's libraries without loading it, since a second LLVM would crash the process.
static void checkLibraries(const std::string &path) {
  auto file = llvm::object::ObjectFile::createObjectFile(path);
  if (!file)
    refuse(path, toString(file.takeError()));
  auto *elf = dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary());
  if (!elf)
    refuse(path, "it is no shared library for Linux");
  for (llvm::object::SectionRef section : elf->sections())
    if (llvm::expectedToOptional(section.getName()) == ".dynstr")
      for (StringRef name :
           llvm::split(llvm::expectedToOptional(section.getContents()).value_or(""), '\0')) {
        checkRelease(path, name, R"(^libLLVM-([0-9]+).*\.so)");
        checkRelease(path, name, R"(^lib[LM][LVIRM]{3}.*\.so\.([0-9][0-9]))");
      }
}

/// Binds all symbols now. MLIR binds lazily, so a missing one would end the process during a pass.
static void checkSymbols(const std::string &path) {
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL))
    return;
  StringRef cause = dlerror();
  StringRef symbol = cause.split("undefined symbol: ").second.split(',').first;
  if (symbol.empty())
    refuse(path, cause.starts_with(path + ": ") ? cause.drop_front(path.size() + 2) : cause);
  refuse(path, "it needs " + llvm::demangle(symbol) +
                   ", which LLVM " LLVM_VERSION_STRING
                   " does not have. It was built for another version, or lacks a library");
}

template <typename Plugin>
static Plugin load(const std::string &path) {
  crashContext.plugin = path;
  crashContext.plugins.push_back(path);
  checkLibraries(path);
  checkSymbols(path);
  llvm::Expected<Plugin> plugin = Plugin::load(path);
  if (!plugin)
    refuse(path, toString(plugin.takeError()));
  // Upstream's example gives LLVM's version as its own, and most plugins follow it.
  checkRelease(path, plugin->getPluginVersion(), R"(^(1[7-9]|2[0-9])\.[01]\.[0-9](git|-?rc.*)?$)");
  return std::move(*plugin);
}

void loadPlugins(const Toolchain &toolchain, DialectRegistry &registry) {
  for (const std::string &path : toolchain.dialectPlugins)
    load<DialectPlugin>(path).registerDialectRegistryCallbacks(registry);
  for (const std::string &path : toolchain.passPlugins)
    load<PassPlugin>(path).registerPassRegistryCallbacks();
  crashContext.plugin.clear();
}

} // namespace passlight::compiler
