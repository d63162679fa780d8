// Factorizations and solves of batches of matrices.
#pragma once

#include "Core/CallTarget.h"
#include "Core/Lapack.h"
#include "Runtime/Lapack/Factorization.h"

namespace tnp::lapack {

/// Throws a MemoryError if an extent or a size of working memory is too large for LAPACK. Asking it
/// is of no use, since its answer wraps around, and so does its own test of what it is given.
void requireCountable(std::string_view function, Factorization kind, DType dtype, std::int64_t rows,
                      std::int64_t columns);

// These do the work of the targets in Foreign/Lapack.cpp, which says what the buffers hold. No
// operand is empty. They throw an Error if LAPACK or memory is missing.
void factor(Factorization kind, const core::CallSite &site, core::CallBuffers buffers);
void solve(core::Structure structure, bool transposed, const core::CallSite &site,
           core::CallBuffers buffers);

} // namespace tnp::lapack
