// Prepares a function for `explain`.
#pragma once

#include "Core/Report.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Follows one compile.
class KernelReporter {
public:
  /// Starts to listen to the remarks of fusion, which must still be to run in `context`.
  explicit KernelReporter(mlir::MLIRContext &context);

  /// Describes each call in `main`, whose kernels must be loops already, and puts laps around it.
  /// The sizes are those for these values of the open `symbols`.
  std::vector<core::KernelReport> reportAndTime(mlir::func::FuncOp main,
                                                const Shape &symbols) const;

private:
  class Listener;
  /// The context owns it.
  const Listener *listener;
};

} // namespace tnp::codegen
