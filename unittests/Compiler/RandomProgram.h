// Seeded random programs over all primitives.
#pragma once

#include "Core/Program.h"
#include "tnp/array.h"

#include <vector>

namespace tnp::test {

struct RandomProgram {
  /// The inputs of a call in which the open symbols have the values `sizes`.
  std::vector<Array> inputsAt(const core::Dims &sizes) const;

  core::Program program;
  /// The most that each open symbol may be.
  core::Dims largest;
  /// For each input: as many elements as it can have.
  std::vector<std::vector<std::byte>> elements;
};

struct RandomOptions {
  /// Whether every device must give the same bits. The program then calls no math library, and its
  /// running sums and products are exact too.
  bool portable = false;
  /// Whether it has open axes, and slices whose bounds it computes.
  bool open = false;
};

/// Every pipeline must give the same bits for it, although sums and products may reorder their
/// terms: those take only small whole numbers, for which every order is exact.
RandomProgram makeRandomProgram(unsigned seed, RandomOptions options = {});

/// The same for a function that writes to its arguments. Its first few inputs are tied to the
/// outputs that hold their new values.
RandomProgram makeRandomWriter(unsigned seed, RandomOptions options = {});

} // namespace tnp::test
