// Each rule gives the width of a bin, as NumPy defines it.
#include "NumPy/Reductions/BinRules.h"

#include "NumPy/Library.h"

namespace tnp::numpy {

/// The width with the least error in a cross-validation.
static double stoneWidth(const Array &x, const BinRange &range, double spread) {
  const auto n = static_cast<double>(x.size());
  std::pair best(inf, 0.0);
  for (std::int64_t bins = 1; bins <= std::max<std::int64_t>(100, std::sqrt(n)) && spread > 0;
       ++bins) {
    const double width = spread / static_cast<double>(bins);
    const auto overlap = sum(square(histogram(x, bins, range).first / n)).item<double>();
    if (const double error = (2 - ((n + 1) * overlap)) / width; error < best.first)
      best = {error, width};
  }
  return best.second;
}

static double widthBy(std::string_view rule, const Array &x, const BinRange &range) {
  const auto n = static_cast<double>(x.size());
  const auto spread = ptp(x).item<double>();
  if (rule == "sqrt")
    return spread / std::sqrt(n);
  if (rule == "sturges")
    return spread / (std::log2(n) + 1);
  if (rule == "rice")
    return spread / (2 * std::cbrt(n));
  if (rule == "stone")
    return stoneWidth(x, range, spread);
  if (rule == "fd")
    return 2 * diff(percentile(x, asarray({25, 75}))).item<double>() / std::cbrt(n);
  if (rule == "auto")
    return std::min(std::max(widthBy("fd", x, range), widthBy("sqrt", x, range) / 2),
                    widthBy("sturges", x, range));
  const auto deviation = tnp::std(x).item<double>();
  if (rule == "scott")
    return std::cbrt(24 * std::sqrt(pi) / n) * deviation;
  if (n <= 2 || deviation == 0)
    return 0;
  const auto skewness = mean(power((x - mean(x)) / deviation, 3)).item<double>();
  const double expected = std::sqrt(6 * (n - 2) / ((n + 1) * (n + 3)));
  return spread / (1 + std::log2(n) + std::log2(1 + (std::abs(skewness) / expected)));
}

std::int64_t countBins(std::string_view rule, const Array &data, const Array &first,
                       const Array &last) {
  pickOption("histogram", "a rule", rule,
             {"auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"});
  const Array x = astype(data((data >= first) & (data <= last)), float64);
  const double width = x.size() > 0 ? widthBy(rule, x, std::pair(first, last)) : 0;
  if (width == 0)
    return 1;
  return ceil(astype(last - first, float64) /
              (core::isInexact(data.dtype()) ? width : std::max(width, 1.0)))
      .item<std::int64_t>();
}

} // namespace tnp::numpy
