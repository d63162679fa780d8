// Runs the `collective` primitive.
#pragma once

#include "Core/Collective.h"

namespace tnp::mpi {

/// This process's number, and how many there are.
int rank();
int size();

/// From one row-major buffer to another. Throws a ValueError on all ranks if they disagree.
void run(const core::CollectiveCall &call, std::string_view purpose, const void *operand,
         void *result);
/// The same for generated code, as `abi::kCollectiveName`.
void runFromCode(const core::CollectiveCall *call, const char *purpose, const void *operand,
                 void *result) noexcept;

} // namespace tnp::mpi
