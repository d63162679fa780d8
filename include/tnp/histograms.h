// Counting elements in bins. Each bin holds its lower edge, and the last one its upper edge too.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <string>
#include <tuple>
#include <variant>

namespace tnp {

/// The keywords of `bincount`.
struct BincountOptions {
  std::optional<Array> weights = std::nullopt;
  std::int64_t minlength = 0;
  /// A number of results, which lets it compile. Larger elements do not count.
  std::optional<std::int64_t> length = std::nullopt;
};

/// How often each integer from 0 occurs in the vector `x`, or the sum of its weights.
TNP_API Array bincount(const Array &x, const BincountOptions &options = {});

/// A number of equal bins; their edges; or a rule for that number, which reads the data: "auto",
/// "doane", "fd", "rice", "scott", "sqrt", "stone" or "sturges".
using Bins = std::variant<std::int64_t, Array, std::string>;
/// The outer edges of equal bins; by default, the extremes of the data.
using BinRange = std::optional<std::pair<Array, Array>>;

/// The keywords of the histograms.
struct HistogramOptions {
  /// Scales the result so that its integral is 1.
  bool density = false;
  std::optional<Array> weights = std::nullopt;
};

/// The edges that `histogram` uses.
TNP_API Array histogram_bin_edges(const Array &a, const Bins &bins = 10,
                                  const BinRange &range = {});
/// How many elements lie in each bin, and the edges.
TNP_API std::pair<Array, Array> histogram(const Array &a, const Bins &bins = 10,
                                          const BinRange &range = {},
                                          const HistogramOptions &options = {});
/// The float64 histogram of the rows of `sample`, and the edges for each column. `bins` has an
/// entry for each column or one for all, and `range` one for each or none.
TNP_API std::pair<Array, std::vector<Array>> histogramdd(const Array &sample,
                                                         const std::vector<Bins> &bins = {10},
                                                         const std::vector<BinRange> &range = {},
                                                         const HistogramOptions &options = {});
/// `histogramdd` of the points `(x, y)`, and the edges for each.
TNP_API std::tuple<Array, Array, Array> histogram2d(const Array &x, const Array &y,
                                                    const std::vector<Bins> &bins = {10},
                                                    const std::vector<BinRange> &range = {},
                                                    const HistogramOptions &options = {});
/// The bin of each element, counted from 1, between edges that rise or fall. With `right`, a bin
/// holds its upper edge instead.
TNP_API Array digitize(const Array &x, const Array &bins, bool right = false);

} // namespace tnp
