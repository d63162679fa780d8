// Histograms, and the many forms of NumPy's `bins` and `range`.
#include "Bindings.h"

namespace tnp::python {

static Bins toBins(nb::handle bins) {
  if (PyUnicode_Check(bins.ptr()))
    return nb::cast<std::string>(bins);
  const Array given = toArray(bins, {}, /*copy=*/true);
  return given.ndim() == 0 ? Bins(toClamped(bins)) : Bins(given);
}

static BinRange toRange(nb::handle range) {
  if (range.is_none())
    return std::nullopt;
  const Arrays ends = toArrays(range);
  if (ends.size() != 2)
    throw ValueError("histogram: a range is a pair of numbers");
  return std::pair(ends[0], ends[1]);
}

template <auto Convert> static auto forEachAxis(nb::handle items) {
  std::vector<decltype(Convert(items))> all;
  for (const nb::handle item : items.is_none() ? nb::tuple() : nb::tuple(items))
    all.push_back(Convert(item));
  return all;
}

static bool isNumber(nb::handle bins) {
  return !nb::isinstance<nb::list>(bins) && !nb::isinstance<nb::tuple>(bins) &&
         toArray(bins).ndim() == 0;
}

void bindHistograms(const Binder &bind) {
  const auto bins = "bins"_a = 10;
  const auto range = optional("range"), density = optional("density"),
             weights = optional("weights");
  const auto counted = [](const Array &x, const MaybeArray &w, std::int64_t least,
                          MaybeInt length) { return bincount(x, {w, least, length}); };
  bind.function("bincount", counted, "x"_a, weights, "minlength"_a = 0, nb::kw_only(),
                optional("length"));
  bind.function("digitize", digitize, "x"_a, "bins"_a, "right"_a = false);

  const auto edges = [](const Array &a, nb::handle cuts, nb::handle ends, const MaybeArray &) {
    return histogram_bin_edges(a, toBins(cuts), toRange(ends));
  };
  bind.function("histogram_bin_edges", edges, "a"_a, bins, range, weights);
  const auto ofOne = [](const Array &a, nb::handle cuts, nb::handle ends, bool scales,
                        const MaybeArray &w) {
    return histogram(a, toBins(cuts), toRange(ends), {scales, w});
  };
  bind.function("histogram", ofOne, "a"_a, bins, range, density, weights);
  const auto ofTwo = [](const Array &x, const Array &y, nb::handle cuts, nb::handle ends,
                        bool scales, const MaybeArray &w) {
    const bool isShared = isNumber(cuts) || nb::len(cuts) != 2;
    return tree::leaves(
        histogram2d(x, y, isShared ? std::vector{toBins(cuts)} : forEachAxis<toBins>(cuts),
                    forEachAxis<toRange>(ends), {scales, w}));
  };
  bind.function("histogram2d", ofTwo, "x"_a, "y"_a, bins, range, density, weights);
  // What is no array has a row for each coordinate.
  const auto ofMany = [](nb::handle sample, nb::handle cuts, nb::handle ends, bool scales,
                         const MaybeArray &w) {
    return histogramdd(nb::hasattr(sample, "shape") ? toArray(sample) : toArray(sample).T(),
                       isNumber(cuts) ? std::vector{toBins(cuts)} : forEachAxis<toBins>(cuts),
                       forEachAxis<toRange>(ends), {scales, w});
  };
  bind.function("histogramdd", ofMany, "sample"_a, bins, range, density, weights);
}

} // namespace tnp::python
