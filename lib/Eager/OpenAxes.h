// The open symbols of a program, and where a call finds their values.
#pragma once

#include "Core/Program.h"
#include "tnp/array.h"

#include <span>

namespace tnp::eager {

class OpenAxes {
public:
  /// Throws a ValueError unless each open symbol of `program` is the extent of an axis of an input.
  explicit OpenAxes(const core::Program &program);

  /// The value of each symbol, at its index. An index that the program does not use has 0.
  core::Dims valuesFor(std::span<const Array> inputs) const {
    core::Dims values;
    values.resize(count);
    for (const auto [symbol, input, axis] : sources)
      values[symbol] = inputs[input].shape()[axis];
    return values;
  }

  /// How many elements the operands of the program's instructions have together. Those with
  /// computed extents do not count.
  Extent elements;

private:
  struct Source {
    std::size_t symbol, input, axis;
  };

  std::vector<Source> sources;
  std::size_t count = 0;
};

/// `core::evaluate`, which gives `abi::kUnattainableBytes` for a product of symbols that would
/// wrap.
Shape evaluateSaturating(const Shape &shape, std::span<const std::int64_t> symbols);

} // namespace tnp::eager
