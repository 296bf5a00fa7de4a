// A plugin whose pass marks the module with the text that it was built with.

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" const char *markText();
extern "C" const char *const pluginVersion;

namespace {

struct MarkingPass : PassWrapper<MarkingPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MarkingPass)

  StringRef getArgument() const override { return "mark"; }
  void runOnOperation() override {
    getOperation()->setAttr("test.mark", StringAttr::get(&getContext(), markText()));
  }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Marking", pluginVersion,
          [] { PassRegistration<MarkingPass>(); }};
}
