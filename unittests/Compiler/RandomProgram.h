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
/// With `portable`, so must every device: it calls no math library, and its running sums and
/// products are exact too.
RandomProgram makeRandomProgram(unsigned seed, bool portable = false);

/// The same for a function that writes to its arguments. Its first few inputs are tied to the
/// outputs that hold their new values.
RandomProgram makeRandomWriter(unsigned seed, bool portable = false);

} // namespace tnp::test
