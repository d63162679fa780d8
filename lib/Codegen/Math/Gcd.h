// The greatest common divisor, for every back end.
#pragma once

#include "Codegen/Loops/Expr.h"

namespace tnp::codegen {

/// Of unsigned integers, or of vectors of them. It emits a loop.
Expr emitGcd(Expr a, Expr b);

} // namespace tnp::codegen
