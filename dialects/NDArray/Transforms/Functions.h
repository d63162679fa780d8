// Checks and edits the functions that are transformed.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::nd {

/// Marks the arguments and results that are tangents or cotangents.
inline constexpr llvm::StringLiteral kLinearAttribute = "ndarray.linear";
/// On a function to vectorize: the number of rows as an `ExtentAttr`, which no option can hold.
inline constexpr llvm::StringLiteral kRowsAttribute = "ndarray.rows";

/// Fails, with a diagnostic, unless `function` is one block of `ndarray` ops on their tensors.
mlir::LogicalResult verifyTransformable(mlir::func::FuncOp function);
/// Fails, with a diagnostic, unless `positions` are distinct and below `count`.
mlir::LogicalResult verifyPositions(mlir::func::FuncOp function, llvm::ArrayRef<unsigned> positions,
                                    unsigned count, llvm::StringRef what);

/// The function's ops as they are now, without the terminator.
llvm::SmallVector<mlir::Operation *> opsOf(mlir::func::FuncOp function);
llvm::SmallVector<mlir::Value> resultsOf(mlir::func::FuncOp function);
llvm::SmallVector<mlir::Value> linearArguments(mlir::func::FuncOp function);
void eraseOps(llvm::ArrayRef<mlir::Operation *> ops);

/// Runs `transform`, and turns the error of a type rule into a diagnostic: a new value may have too
/// many axes or bytes.
mlir::LogicalResult reportingErrors(mlir::Operation *op,
                                    llvm::function_ref<mlir::LogicalResult()> transform);

/// Appends a linear argument of the type of each of `like`. Adding them one by one would leave a
/// function type in the context for each.
llvm::SmallVector<mlir::Value> addLinearArguments(mlir::func::FuncOp function,
                                                  mlir::ValueRange like);
/// Removes the linear arguments `arguments`, which nothing may use any more.
void eraseArguments(mlir::func::FuncOp function, llvm::ArrayRef<mlir::Value> arguments);
/// Makes `function` return `known` and then `linear`, and brings its type up to date.
void setResults(mlir::func::FuncOp function, mlir::ValueRange known, mlir::ValueRange linear = {});

} // namespace tnp::nd
