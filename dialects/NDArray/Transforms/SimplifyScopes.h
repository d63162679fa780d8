// Makes each `with_extents` as small as its symbols allow.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::nd {

/// Replaces each symbol that is bound to a constant or an `extent` by that, and moves the ops that
/// need no symbol to before their region. A region that is left without symbols goes.
void simplifyScopes(mlir::func::FuncOp function);

} // namespace tnp::nd
