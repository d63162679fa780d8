// Gives each symbol of a function an SSA value.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Makes an argument of each open symbol, and replaces each `with_extents` by a `kernel.bind` for
/// each of its symbols and by the ops of its region. Gives whether there are any symbols.
bool bindSymbols(mlir::func::FuncOp function);

} // namespace tnp::codegen
