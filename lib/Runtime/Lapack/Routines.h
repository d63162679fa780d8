// Factorizations and solves of batches of matrices.
#pragma once

#include "Core/Lapack.h"

namespace tnp::lapack {

/// Each buffer is row-major, and none is empty. Throws an Error if LAPACK or memory is missing.
void run(const core::LapackCall &call, const void *matrices, const void *sides, void *result);

/// The same for generated code, as `abi::kLapackName`. An exception is deferred.
void runFromCode(const core::LapackCall *call, const void *matrices, const void *sides,
                 void *result) noexcept;

} // namespace tnp::lapack
