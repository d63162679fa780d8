// Sorting, searching and picking.
#include "Bindings.h"

namespace tnp::python {

/// Every sort is stable, which any `kind` allows.
template <auto Sort>
static Array sorted(const Array &a, MaybeInt axis, std::optional<std::string_view>, bool,
                    bool descending) {
  return Sort(a, axis, {.descending = descending});
}

static nb::object selectOrFind(const Array &condition, const MaybeArray &x, const MaybeArray &y) {
  if (x.has_value() != y.has_value())
    throw ValueError("where: needs both x and y, or neither");
  return x && y ? nb::cast(where(condition, *x, *y)) : tupleOf(nonzero(condition));
}

static nb::object distinct(const Array &a, bool indices, bool inverse, bool counts, MaybeInt axis,
                           bool equalNan, bool, MaybeInt size, const MaybeArray &fill) {
  const Unique found = detail::unique(a, {axis, equalNan, size, fill}, indices || inverse);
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
  bind.both("searchsorted", searchsorted, "v"_a, "side"_a = "left", optional("sorter"));

  bind.both<Out>("take", take, "indices"_a, axis, named, "mode"_a = "raise");
  bind.function("take_along_axis", take_along_axis, "arr"_a, "indices"_a, lastAxis);
  bind.function<Out>("compress", compress, "condition"_a, "a"_a, axis);
  bind.method<Out>(
      "compress",
      [](const Array &a, const Array &condition, MaybeInt along) {
        return compress(condition, a, along);
      },
      "condition"_a, axis);
  bind.both(
      "nonzero",
      [](const Array &a, MaybeInt count, std::int64_t fill) { return nonzero(a, {count, fill}); },
      named, size, "fill_value"_a = 0);
  bind.function("where", selectOrFind, "condition"_a, optional("x"), optional("y"));
  bind.function("select", tnp::select, "condlist"_a, "choicelist"_a, "default"_a = 0);

  // The two hints change no result.
  const auto isAmong = [](const Array &element, const Array &tests, bool, bool inverted,
                          std::optional<std::string_view>) {
    return isin(element, tests, inverted);
  };
  bind.function("isin", isAmong, "element"_a, "test_elements"_a, "assume_unique"_a = false,
                "invert"_a = false, named, kind);
  bind.function("unique", distinct, "ar"_a, "return_index"_a = false, "return_inverse"_a = false,
                "return_counts"_a = false, axis, named, "equal_nan"_a = true, "sorted"_a = true,
                size, optional("fill_value"));
  bind.function("unique_values", unique_values, "x"_a);
}

} // namespace tnp::python
