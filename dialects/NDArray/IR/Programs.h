// Converts between instruction lists and functions in the dialect.
#pragma once

#include "Core/Program.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tnp::nd {

/// A module whose one function, `@main`, is `program`. Locations.h tells what its ops' locations
/// are.
mlir::OwningOpRef<mlir::ModuleOp> importProgram(mlir::MLIRContext &context,
                                                const core::Program &program);

/// The instructions of `function`, which holds `ndarray` ops alone. If it came from a program,
/// their locations are placeholders for that program's.
core::Program exportProgram(mlir::func::FuncOp function);

} // namespace tnp::nd
