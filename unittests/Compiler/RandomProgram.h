// Seeded random programs over all primitives.
#pragma once

#include "Core/Program.h"
#include "tnp/array.h"

#include <vector>

namespace tnp::test {

struct RandomProgram {
  core::Program program;
  std::vector<Array> inputs;
};

/// Every pipeline must give the same bits for it, although sums and products may reorder their
/// terms: those take only small whole numbers, for which every order is exact.
RandomProgram makeRandomProgram(unsigned seed);

} // namespace tnp::test
