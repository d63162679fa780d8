// Sorting, searching and picking.
#include "Bindings.h"

namespace tnp::python {

/// Every sort is stable, which any `kind` allows.
template <auto Sort>
static Array sorted(const Array &a, MaybeInt axis, std::optional<std::string_view> kind, bool,
                    bool descending) {
  constexpr std::array kKinds{"stable", "quicksort", "mergesort", "heapsort"};
  if (kind && std::ranges::find(kKinds, *kind) == kKinds.end())
    throw ValueError(R"(sort: kind must be "stable", "quicksort", "mergesort" or "heapsort")");
  return Sort(a, axis, {.descending = descending});
}

template <auto Partition>
static Array partitioned(const Array &a, const Array &kth, MaybeInt axis,
                         std::optional<std::string_view>) {
  return Partition(a, kth, axis);
}

template <auto Find> static auto finding(const Array &a, MaybeInt size, std::int64_t fill) {
  return Find(a, {size, fill});
}

static nb::object selectOrFind(const Array &condition, const MaybeArray &x, const MaybeArray &y) {
  if (x.has_value() != y.has_value())
    throw ValueError("where: needs both x and y, or neither");
  return x && y ? nb::cast(where(condition, *x, *y)) : tupleOf(nonzero(condition));
}

static nb::object distinct(const Array &a, bool indices, bool inverse, bool counts, MaybeInt axis,
                           bool equalNan, bool, MaybeInt size, const MaybeArray &fill) {
  const UniqueAllResult found = detail::unique(a, {axis, equalNan, size, fill}, indices || inverse);
  Arrays results{found.values};
  for (const auto &[wanted, result] : {std::pair(indices, found.indices),
                                       {inverse, found.inverse_indices},
                                       {counts, found.counts}})
    if (wanted)
      results.push_back(result);
  return results.size() == 1 ? nb::cast(found.values) : tupleOf(results);
}

void bindSearching(const Binder &bind) {
  const auto axis = optional("axis"), lastAxis = "axis"_a.none() = -1, kind = optional("kind"),
             stable = optional("stable"), size = optional("size");
  const auto descending = "descending"_a = false;
  const nb::kw_only named;
  bind.function("sort", sorted<sort>, "a"_a, lastAxis, kind, named, stable, descending);
  bind.both("argsort", sorted<argsort>, lastAxis, kind, named, stable, descending);
  const auto searched = [](const Array &a, const Array &v, std::string_view side,
                           const MaybeArray &sorter) { return searchsorted(a, v, side, sorter); };
  bind.both("searchsorted", searched, "v"_a, "side"_a = "left", optional("sorter"));
  bind.function("lexsort", lexsort, "keys"_a, "axis"_a = -1);
  bind.function("sort_complex", sort_complex, "a"_a);
  bind.function("partition", partitioned<partition>, "a"_a, "kth"_a, lastAxis, kind);
  bind.both("argpartition", partitioned<argpartition>, "kth"_a, lastAxis, kind);

  const auto taken = [](const Array &a, const Array &indices, MaybeInt along, std::string mode) {
    return take(a, indices, along, {std::move(mode)});
  };
  bind.both<Out>("take", taken, "indices"_a, axis, named, "mode"_a = "raise");
  bind.function("take_along_axis", take_along_axis, "arr"_a, "indices"_a, lastAxis);
  bind.function<Out>("compress", compress, "condition"_a, "a"_a, axis);
  bind.method<Out>(
      "compress",
      [](const Array &a, const Array &condition, MaybeInt along) {
        return compress(condition, a, along);
      },
      "condition"_a, axis);
  const auto fill = "fill_value"_a = 0;
  bind.both("nonzero", finding<nonzero>, named, size, fill);
  bind.function("flatnonzero", finding<flatnonzero>, "a"_a, named, size, fill);
  bind.function("argwhere", finding<argwhere>, "a"_a, named, size, fill);
  bind.function("extract", extract, "condition"_a, "arr"_a);
  const auto chosen = [](const Array &a, const Arrays &choices, std::string mode) {
    return choose(a, choices, {std::move(mode)});
  };
  bind.both<Out>("choose", chosen, "choices"_a, named, "mode"_a = "raise");
  bind.function("where", selectOrFind, "condition"_a, optional("x"), optional("y"));
  bind.function("select", tnp::select, "condlist"_a, "choicelist"_a, "default"_a = 0);

  // The two hints change no result.
  const auto isAmong = [](const Array &element, const Array &tests, bool, bool inverted,
                          std::optional<std::string_view>) {
    return isin(element, tests, {.invert = inverted});
  };
  bind.function("isin", isAmong, "element"_a, "test_elements"_a, "assume_unique"_a = false,
                "invert"_a = false, named, kind);
  bind.function("unique", distinct, "ar"_a, "return_index"_a = false, "return_inverse"_a = false,
                "return_counts"_a = false, axis, named, "equal_nan"_a = true, "sorted"_a = true,
                size, optional("fill_value"));
  bind.function("unique_values", [](const Array &x) { return unique_values(x); }, "x"_a);

  const auto first = "ar1"_a, second = "ar2"_a;
  const auto isUnique = "assume_unique"_a = false;
  const auto shared = [](const Array &a, const Array &b, bool, bool withIndices) -> nb::object {
    return withIndices ? tupleOf(tree::leaves(intersect1d_indices(a, b)))
                       : nb::cast(intersect1d(a, b));
  };
  bind.function("union1d", union1d, first, second);
  bind.function("intersect1d", shared, first, second, isUnique, "return_indices"_a = false);
  bind.function("setdiff1d", setdiff1d, first, second, isUnique);
  bind.function(
      "setxor1d", [](const Array &a, const Array &b, bool) { return setxor1d(a, b); }, first,
      second, isUnique);
}

} // namespace tnp::python
