// The pass driver: mlir-opt with tnp's dialect, passes and pipelines.
#include "Codegen/Pipelines.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tnp::codegen::registerDialects(registry);
  tnp::codegen::registerPassesAndPipelines();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "tnp pass driver\n", registry));
}
