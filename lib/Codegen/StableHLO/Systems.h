// Factorizations of batches of matrices, with the results of LAPACK's targets of the same names.
#pragma once

#include "Codegen/StableHLO/Ops.h"

namespace tnp::hlo {

/// The lower factors, and whether each matrix has none.
Tensors factorCholesky(Tensor matrices);
/// The transposes of both triangles, the pivots' rows, and whether each matrix is singular.
Tensors factorLu(Tensor matrices);

} // namespace tnp::hlo
