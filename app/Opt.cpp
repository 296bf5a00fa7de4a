// passlight-opt: mlir-opt, with Passlight's passes added.

#include "core/passes/Registration.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  passlight::registerPasses();
  mlir::DialectRegistry registry;
  passlight::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "MLIR optimizer driver, with Passlight's passes\n", registry));
}
