// The values of symbols, and of the extents that are made of them.
#pragma once

#include "Kernel/Kernel.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tnp::kernel {

/// On an argument of a function: the symbol whose value it is.
inline constexpr llvm::StringLiteral kSymbolAttribute = "tnp.symbol";

/// In the order of their indices.
using Symbols = std::vector<const core::Atom *>;

Symbols symbolsIn(Extent extent);
/// Those that the types and the extents of `op` mention, at any depth.
Symbols symbolsIn(mlir::Operation *op);

/// The symbol that `value` is the value of, or null.
const core::Atom *symbolOf(mlir::Value value);
/// The value of `symbol`, which must be in scope at the insertion point. That must lie in a
/// function already, which the region of an op does not while the op is being built.
mlir::Value valueOf(const mlir::OpBuilder &builder, const core::Atom &symbol);
/// Gives `function` a last argument, for the value of `symbol`.
mlir::Value addSymbolArgument(mlir::FunctionOpInterface function, const core::Atom &symbol);

/// `extent` at the insertion point, as a constant or a `kernel.extent`. No `type` means i64.
mlir::Value materialize(mlir::ImplicitLocOpBuilder &builder, Extent extent, mlir::Type type = {});
/// Each extent as a number or an index, which is how upstream's ops take offsets and sizes.
llvm::SmallVector<mlir::OpFoldResult> materializeMixed(mlir::ImplicitLocOpBuilder &builder,
                                                       const Shape &shape);
/// What `materialize` has made `number` from.
Extent extentOf(mlir::OpFoldResult number);
Shape extentsOf(llvm::ArrayRef<mlir::OpFoldResult> numbers);

/// Gives `kernel`, whose body is complete, the values of its symbols. The ops inside give up
/// theirs.
void captureSymbols(KernelOpInterface kernel);

/// Fails, with a diagnostic, unless there is one of `values` for each of `symbols`.
mlir::LogicalResult verifySymbols(mlir::Operation *op, mlir::ValueRange values,
                                  const Symbols &symbols);

} // namespace tnp::kernel
