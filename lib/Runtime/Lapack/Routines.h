// Factorizations and solves of batches of matrices.
#pragma once

#include "Core/Lapack.h"

namespace tnp::lapack {

/// Throws a MemoryError if an extent or a size of working memory is too large for LAPACK. Asking it
/// is of no use, since its answer wraps around, and so does its own test of what it is given.
void requireCountable(std::string_view function, core::Factorization kind, DType dtype,
                      std::int64_t rows, std::int64_t columns);

/// Each buffer is row-major, and none is empty. Throws an Error if LAPACK or memory is missing.
void run(const core::LapackCall &call, const void *matrices, const void *sides, void *result);

/// The same for generated code, as `abi::kLapackName`. An exception is deferred.
void runFromCode(const core::LapackCall *call, const void *matrices, const void *sides,
                 void *result) noexcept;

} // namespace tnp::lapack
