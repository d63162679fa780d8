// The open symbols of a program, and where a call finds their values.
#pragma once

#include "Array/Node.h"
#include "Core/Program.h"
#include "tnp/array.h"

#include <algorithm>
#include <span>

namespace tnp::eager {

/// A spec of open symbols, taken apart once so that a small call does not wait for that.
class SpecFormula {
public:
  explicit SpecFormula(const Spec &spec);

  /// `core::evaluate`, which gives `abi::kUnattainableBytes` for a product that would wrap.
  Spec evaluate(std::span<const std::int64_t> symbols) const {
    Spec spec = numbers;
    for (const auto &[axis, extent, symbol] : open)
      spec.shape[axis] = symbol ? symbols[*symbol] : evaluateSaturating(extent, symbols);
    return spec;
  }

private:
  struct Open {
    std::size_t axis;
    Extent extent;
    /// The index of the symbol that `extent` is, if it is one.
    std::optional<std::size_t> symbol;
  };
  static std::int64_t evaluateSaturating(Extent extent, std::span<const std::int64_t> symbols);

  /// With 0 for the `open` axes.
  Spec numbers;
  std::vector<Open> open;
};

class OpenAxes {
public:
  /// Throws a ValueError unless each open symbol of `program` is the extent of an axis of an input.
  explicit OpenAxes(const core::Program &program);

  /// The value of each symbol, at its index. An index that the program does not use has 0.
  [[gnu::always_inline]] core::Dims valuesFor(std::span<const Array> inputs) const {
    core::Dims values = zeros;
    for (const auto [symbol, input, axis] : sources)
      values[symbol] = arrays::nodeOf(inputs[input]).spec.shape[axis];
    return values;
  }

  /// Whether the operands of the program's instructions have `runtime::kLongWorkElements` together.
  /// Those with computed extents do not count.
  bool isLongFor(const core::Dims &values) const {
    return std::ranges::any_of(values, [&](std::int64_t value) { return value > shortUpTo; }) &&
           hasManyElements(values);
  }

  /// Nothing for an output that has a computed extent.
  std::vector<std::optional<SpecFormula>> outputs;
  bool hasComputedSymbol;

private:
  struct Source {
    std::size_t symbol, input, axis;
  };

  bool hasManyElements(const core::Dims &values) const;

  std::vector<Source> sources;
  core::Dims zeros;
  Extent elements;
  /// A call is short if no symbol exceeds this.
  std::int64_t shortUpTo = -1;
};

} // namespace tnp::eager
