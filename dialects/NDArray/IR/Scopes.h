// Which symbols an op mentions, and where they are in scope.
//
// An op depends on a symbol through its types and attributes, and not through an operand. So a
// pass that takes an op out of a `with_extents` has to ask here first.
#pragma once

#include "NDArray/IR/NDArray.h"

namespace tnp::nd {

using Symbols = std::vector<const core::Atom *>;

/// Those in `extents`, and those that their ranges depend on.
Symbols symbolsOf(const Shape &extents);
/// The same for the attributes of `op` and the types of its operands and its results.
Symbols symbolsOf(mlir::Operation *op);
Symbols symbolsBoundBy(WithExtentsOp op);

/// Whether it mentions one of `symbols`, or a symbol whose range does.
bool mentions(const Shape &extents, const Symbols &symbols);
/// The same for `op` and all that it holds.
bool mentions(mlir::Operation *op, const Symbols &symbols);

/// Whether `op` or anything in it mentions a computed symbol. It may then rely on an earlier check:
/// a slice stays inside its array only because a check has compared their extents.
bool hasComputedSymbol(mlir::Operation *op);

/// Whether `value` is a result of a `with_extents`, with an extent that is computed inside that.
bool escapes(mlir::Value value);

/// Replaces symbols in `op` and in all that it holds, and in the ranges of the other symbols there.
void substitute(mlir::Operation *op, const core::Replacement &replace);

/// No symbol in the function around `op` has this index, or a higher one.
size_t firstUnusedIndex(mlir::Operation *op);
/// Gives each symbol that is bound inside `op` an index that nothing in its function has.
void renameBoundSymbols(mlir::Operation *op);

/// Fails, with a diagnostic, if a symbol of `op` appears outside it or is bound twice.
mlir::LogicalResult verifyScope(WithExtentsOp op);

} // namespace tnp::nd
