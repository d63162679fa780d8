// A program on its way through passes, in an MLIR context of its own.
#pragma once

#include "Codegen/Pipelines.h"
#include "Core/FloatEnvironment.h"
#include "Core/Program.h"
#include "Runtime/Process/Fork.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace tnp::compiler {

/// A context never frees what it has uniqued and is not for sharing between threads, so each
/// compile has its own.
class Module {
public:
  /// `program` becomes `@main`. Errors and dumps go by `name`. Throws a MemoryError unless there is
  /// room for the passes, and for the `extraBytes` that the caller will have MLIR allocate.
  Module(const core::Program &program, std::string_view name, std::size_t extraBytes = 0);
  ~Module();

  /// Runs the passes that `build` adds, and throws an Error with their diagnostics if they fail.
  /// Under `TNP_DUMP_DIR` it first writes a file that `tnp-opt --run-reproducer` replays.
  void run(llvm::StringRef stage, llvm::function_ref<void(mlir::OpPassManager &)> build);

  /// Runs `pipeline`. `proceed` is asked after each stage whether to go on.
  void lower(codegen::Pipeline pipeline, const codegen::Target &target,
             llvm::function_ref<bool(llvm::StringRef stage)> proceed = nullptr);

  mlir::ModuleOp op() { return *module; }
  mlir::func::FuncOp function(llvm::StringRef symbol) {
    return module->lookupSymbol<mlir::func::FuncOp>(symbol);
  }
  /// The IR as it stands.
  std::string text(bool withLocations = false);

  static bool isDumping();

private:
  void dump(llvm::StringRef stage, mlir::PassManager &passes);

  runtime::ForkDelay forkDelay;
  /// Constants are folded in the default floating-point modes, whatever the application has set:
  /// the results serve later calls, and through the disk cache other processes.
  core::DefaultFloatEnvironment environment;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string name, diagnostics;
  /// What its dumps' paths start with; empty if there are none.
  std::string dumpPrefix;
  int stagesRun = 0;
};

} // namespace tnp::compiler
