// Growing an array at its edges.
#pragma once

#include "tnp/numbers.h"

#include <optional>

namespace tnp {

/// The keywords of `pad`. Each array broadcasts to a pair for each axis: before, and after.
struct PadOptions {
  /// For "constant".
  std::optional<Array> constant_values = std::nullopt;
  /// For "linear_ramp".
  std::optional<Array> end_values = std::nullopt;
  /// For "maximum", "mean", "median" and "minimum": how much of the edge counts.
  std::optional<Array> stat_length = std::nullopt;
  /// For "reflect" and "symmetric": "even", or "odd" to turn the values over about the edge.
  std::optional<std::string> reflect_type = std::nullopt;
};

/// `array`, with `pad_width` more elements before and after each axis. `mode` says which:
/// "constant", "edge", "linear_ramp", "maximum", "mean", "median", "minimum", "reflect",
/// "symmetric", "wrap" or "empty".
TNP_API Array pad(const Array &array, const Numbers &pad_width, std::string_view mode = "constant",
                  const PadOptions &options = {});
} // namespace tnp
