// Runs the stages of a sweep on some of their rows.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Loops/LoopBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Each stage becomes a function of its buffers and its rows. That keeps LLVM's time linear in the
/// number of stages, and a stage that is called twice is compiled once.
class StageCaller {
public:
  StageCaller(LoopBuilder &builder, mlir::SymbolTable &symbols) : b(builder), symbols(symbols) {}

  /// Defines the function of each stage of `sweep`. Fails, with a diagnostic, unless their
  /// schedules fit.
  mlir::LogicalResult define(mlir::Operation *sweep);
  void call(kernel::DispatchOp stage, llvm::ArrayRef<Span> rows);

  /// Where each tensor would start, were all of it there.
  llvm::DenseMap<mlir::Value, mlir::Value> pointers;

private:
  LoopBuilder &b;
  mlir::SymbolTable &symbols;
  llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> functions;
};

} // namespace tnp::codegen
