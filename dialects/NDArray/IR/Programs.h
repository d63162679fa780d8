// Converts between instruction lists and functions in the dialect.
#pragma once

#include "Core/Program.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tnp::nd {

/// On an argument that is tied: the position of its result.
inline constexpr llvm::StringLiteral kTieAttribute = "tnp.aliasing_output";

/// Fails, with a diagnostic, unless each tie of `function` has a result of its own, of its type.
mlir::LogicalResult verifyTies(mlir::func::FuncOp function);
std::vector<core::Program::Tie> tiesOf(mlir::func::FuncOp function);

/// A module whose one function, `@main`, is `program`. Locations.h tells what its ops' locations
/// are.
mlir::OwningOpRef<mlir::ModuleOp> importProgram(mlir::MLIRContext &context,
                                                const core::Program &program);

/// The instructions of `function`, which holds `ndarray` ops alone. If it came from a program,
/// their locations are placeholders for that program's. Ties are left out.
core::Program exportProgram(mlir::func::FuncOp function);

} // namespace tnp::nd
