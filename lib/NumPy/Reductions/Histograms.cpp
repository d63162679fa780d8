// Finds each element's bin, and adds to it. What is outside goes to a spare bin.
#include "tnp/histograms.h"

#include "NumPy/Library.h"
#include "NumPy/Reductions/BinRules.h"

namespace tnp {

using namespace numpy;

static Array scatterAdd(const Array &places, Extent count, const Array &terms) {
  return zeros(count + 1, terms.dtype()).at(places).add(terms, {"clip"});
}

/// A scatter adds in turn, so its error grows with the number of terms. This is as accurate as
/// `sum`: it splits each float64 term at a bit that leaves the sum of the high parts exact, and the
/// low parts too small for their rounding to matter (Rump, Ogita and Oishi's error-free
/// extraction).
static Array accurateScatterAdd(const Array &places, Extent count, const Array &terms) {
  if (iscomplexobj(terms))
    return complexOf(accurateScatterAdd(places, count, real(terms)),
                     accurateScatterAdd(places, count, imag(terms)));
  constexpr auto highPart = [](const Array &term, const Array &bound) {
    const Array large = 2 * bound;
    return where(isfinite(2 * large), (term + large) - large, 0);
  };
  const Array fixed = stop_gradient(terms);
  const Array bounds = scatterAdd(places, count, abs(fixed)).at(places).get({"clip"});
  const Array high = composite<highPart>("histogram", float64, float64, fixed, bounds);
  return scatterAdd(places, count, high) + scatterAdd(places, count, terms - high);
}

/// `places` are from 0 to `count`, which is the spare one. Float weights add up in double
/// precision, and the caller rounds their sums.
static Array tally(std::string_view function, const Array &places, Extent count,
                   const std::optional<Array> &weights) {
  // So few terms lose no more in turn than in the runs of a pairwise sum.
  constexpr std::int64_t kMaxPlainTerms = 128;
  const Shape shape = !weights ? places.shape()
                               : agreedShape(places.shape(), weights->shape(), function,
                                             ": needs weights of shape ", places.shape(), ", got ",
                                             weights->shape());
  core::checkSpec(function, {count, int64});
  const Array terms = weights ? fitted(*weights, shape) : 1;
  const DType wide = promote_types(terms.dtype(), float64);
  const bool needsSplit =
      terms.dtype() == wide && !surely(isAtMost(shape.product(), kMaxPlainTerms));
  const Array totals = (needsSplit ? accurateScatterAdd : scatterAdd)(
      fitted(places, shape), count, core::isInexact(terms.dtype()) ? astype(terms, wide) : terms);
  return partAlong(totals, 0, 0, count);
}

static std::optional<Array> inFloat64(const std::optional<Array> &weights) {
  return weights ? std::optional(astype(*weights, float64)) : std::nullopt;
}

Array bincount(const Array &x, const BincountOptions &options) {
  const Formula formula(x);
  requireRank("bincount", x, 1, 1);
  const Array places =
      integersOf("bincount", x.dtype() == bool_ || surelyEmpty(x.shape()) ? astype(x, int64) : x);
  check(places >= 0, "bincount: an element cannot be negative");
  if (options.weights)
    requireReal("bincount", options.weights->dtype());
  if (options.minlength < 0)
    fail<ValueError>("bincount: minlength cannot be negative, got ", options.minlength);
  const Array most = max(places, 0, {.initial = options.minlength - 1});
  const Extent count = [&]() -> Extent {
    if (options.length)
      return *options.length;
    if (tracing::knownValueOf(most))
      return (most + 1).item<std::int64_t>();
    requireRange(most, -1, core::kMaxExtent - 1, abi::ErrorKind::Value,
                 "bincount: the result is too big");
    return tracing::extentWithin(most + 1, options.minlength, core::kMaxExtent);
  }();
  return tally("bincount", places, count, inFloat64(options.weights));
}

/// The least and the greatest element; or 0 and 1, if there is none.
static std::pair<Array, Array> extremesOf(const Array &x) {
  if (surelyEmpty(x.shape()))
    return {0, 1};
  const Array some = nonEmpty(x), most = asInexact(max(some));
  return {asInexact(min(some)),
          x.shape().is_static() ? most : where(Array(countOf(x)) == 0, 1, most)};
}

static std::pair<Array, Array> outerEdges(const Array &x, const BinRange &range) {
  const auto [first, last] = range ? *range : extremesOf(x);
  check(isfinite(first) & isfinite(last) & (first <= last),
        "histogram: needs a finite range that does not fall");
  const Array margin = astype(first == last, resultType("histogram", first, last * 1.0)) / 2;
  return {first - margin, last + margin};
}

Array histogram_bin_edges(const Array &a, const Bins &bins, const BinRange &range) {
  const Formula formula(a);
  return asOneOperation("histogram_bin_edges", [&] {
    if (const auto *edges = std::get_if<Array>(&bins)) {
      requireRank("histogram", *edges, 1, 1);
      check(~((*edges)(slice(-1)) > (*edges)(slice(1, {}))), "histogram: the edges cannot fall");
      return asarray(*edges);
    }
    const Array x = astype(ravel(a), requireReal("histogram", atLeastInteger(a.dtype())));
    const auto [first, last] = outerEdges(x, range);
    const auto *rule = std::get_if<std::string>(&bins);
    const std::int64_t count =
        rule ? countBins(*rule, x, first, last) : std::get<std::int64_t>(bins);
    if (count < 1 || count == std::numeric_limits<std::int64_t>::max())
      fail<ValueError>("histogram: cannot make ", count, " bins");
    const DType dtype =
        orFloat64(range ? resultType("histogram", {x, range->first, range->second}) : x.dtype());
    Array edges = linspace(first, last, count + 1, {.dtype = dtype});
    check(diff(edges) > 0, "histogram: the range is too narrow for so many bins");
    return edges;
  });
}

/// Guesses each bin from a quotient. Rounding can put that off by one, so its two edges decide.
static Array placesAmongEqualBins(const Array &given, const Array &givenEdges) {
  static constexpr auto guess = [](const Array &x, const Array &first, const Array &scale,
                                   const Array &lastBin) {
    const Array quotient = (x - first) * scale;
    return astype(where(quotient > 0, minimum(quotient, lastBin), 0), int64);
  };
  constexpr auto settle = [](const Array &x, const Array &first, const Array &scale,
                             const Array &lastBin, const Array &last, const Array &below,
                             const Array &above) {
    const Array spare = astype(lastBin, int64) + 1;
    const Array place =
        guess(x, first, scale, lastBin) + astype(x >= above, int64) - astype(x < below, int64);
    return where((x >= first) & (x <= last), minimum(place, spare - 1), spare);
  };
  const Array x = asarray(stop_gradient(given), float64),
              edges = asarray(stop_gradient(givenEdges), float64);
  const std::int64_t count = edges.size() - 1;
  const Array first = edges(0), last = edges(-1), scale = count / (last - first),
              lastBin = count - 1;
  const Array guessed = composite<guess>("histogram", float64, int64, x, first, scale, lastBin);
  const auto atGuessed = [&](const Slice &range) { return edges(range).at(guessed).get({"clip"}); };
  return composite<settle>("histogram", float64, int64, x, first, scale, lastBin, last,
                           atGuessed(slice(-1)), atGuessed(slice(1, {})));
}

static Extent binsBetween(const Array &edges) { return max(countOf(edges) - 1, 0); }

/// The bin of each element; or their number, if it is in none.
static Array placesOf(const Array &x, const Array &edges, const Bins &bins) {
  require(isBelow(0, countOf(edges)), "histogram: needs at least one edge");
  const Array count = binsBetween(edges);
  if (!std::holds_alternative<Array>(bins))
    return placesAmongEqualBins(x, edges);
  return where((x >= edges(0)) & (x <= edges(-1)),
               minimum(searchsorted(edges, x, "right") - 1, count - 1), count);
}

static void refuseRuleWithWeights(const Bins &bins, const HistogramOptions &options) {
  if (options.weights && std::holds_alternative<std::string>(bins))
    fail<TypeError>("histogram: no rule for the bins takes weights");
}

std::pair<Array, Array> histogram(const Array &a, const Bins &bins, const BinRange &range,
                                  const HistogramOptions &options) {
  const Formula formula(a);
  return asOneOperation("histogram", [&]() -> std::pair<Array, Array> {
    refuseRuleWithWeights(bins, options);
    const Array edges = histogram_bin_edges(a, bins, range);
    const Array counts =
        tally("histogram", placesOf(a, edges, bins), binsBetween(edges), options.weights);
    return {options.density ? counts / astype(diff(edges), float64) / sum(counts)
                            : astype(counts, options.weights ? options.weights->dtype() : int64),
            edges};
  });
}

std::pair<Array, std::vector<Array>> histogramdd(const Array &sample, const std::vector<Bins> &bins,
                                                 const std::vector<BinRange> &range,
                                                 const HistogramOptions &options) {
  const Formula formula(sample);
  return asOneOperation("histogramdd", [&]() -> std::pair<Array, std::vector<Array>> {
    requireRank("histogramdd", sample, 1, 2);
    const Arrays columns = sample.ndim() == 1 ? Arrays{sample} : unstack(sample, 1);
    if ((bins.size() != 1 && bins.size() != columns.size()) ||
        (!range.empty() && range.size() != columns.size()))
      fail<ValueError>("histogramdd: needs bins and a range for each of ", columns.size(),
                       " columns");
    Arrays edges;
    Shape shape;
    Array places = zeros(sample.extent(0), int64), isInside = true, volumes = 1.0;
    for (std::size_t axis = 0; axis < columns.size(); ++axis) {
      const Bins &own = bins[axis % bins.size()];
      refuseRuleWithWeights(own, options);
      const BinRange ends = range.empty() ? BinRange() : range[axis];
      // A given range makes float64 edges.
      const Array &column = columns[axis];
      edges.push_back(histogram_bin_edges(
          ends ? astype(column, promote_types(column.dtype(), float64)) : column, own, ends));
      shape.push_back(binsBetween(edges.back()));
      const Array along = placesOf(column, edges.back(), own);
      places = places * Array(shape.extent(axis)) + along;
      isInside = isInside & (along < Array(shape.extent(axis)));
      if (options.density)
        volumes = expand_dims(volumes, -1) * diff(edges.back());
    }
    core::checkSpec("histogramdd", {shape, float64});
    const Extent count = shape.product();
    const Array counts = astype(tally("histogramdd", where(isInside, places, count), count,
                                      inFloat64(options.weights)),
                                float64)
                             .reshape(shape);
    return {options.density ? counts / volumes / sum(counts) : counts, edges};
  });
}

std::tuple<Array, Array, Array> histogram2d(const Array &x, const Array &y,
                                            const std::vector<Bins> &bins,
                                            const std::vector<BinRange> &range,
                                            const HistogramOptions &options) {
  const Formula formula(x);
  const auto [counts, edges] = histogramdd(stack({x, y}, -1), bins, range, options);
  return {counts, edges[0], edges[1]};
}

Array digitize(const Array &x, const Array &bins, bool right) {
  const Formula formula(x);
  requireReal("digitize", x.dtype());
  requireRank("digitize", bins, 1, 1);
  const Array before = bins(slice(-1)), after = bins(slice(1, {})), rises = all(~(before > after));
  check(rises | all(before >= after), "digitize: the edges must rise or fall throughout");
  const Array passed = searchsorted(where(rises, bins, flip(bins)), x, right ? "left" : "right");
  return where(rises, passed, Array(countOf(bins)) - passed);
}

} // namespace tnp
