// Sorting along any axis.
#include "tnp/sorting.h"

#include "NumPy/Arguments.h"
#include "tnp/elementwise.h"
#include "tnp/manipulation.h"

namespace tnp {

using namespace numpy;

static Array sortAlong(std::string_view function, bool positions, const Array &a,
                       std::optional<std::int64_t> axis, SortOptions options) {
  const std::int64_t along = axis ? normalizeAxis(function, *axis, a.ndim()) : 0;
  const Array rows = axis ? moveaxis(a, along, -1) : ravel(a);
  if (!options.descending)
    return moveaxis(bind(core::Sort{positions}, rows), -1, along);
  // Reversing twice leaves equal elements in their order.
  const Slice backwards = slice({}, {}, -1);
  const Array sorted = bind(core::Sort{positions}, rows(ellipsis, backwards))(ellipsis, backwards);
  return moveaxis(positions ? rows.shape().back() - 1 - sorted : sorted, -1, along);
}

Array sort(const Array &a, std::optional<std::int64_t> axis, SortOptions options) {
  return sortAlong("sort", false, a, axis, options);
}

Array argsort(const Array &a, std::optional<std::int64_t> axis, SortOptions options) {
  return sortAlong("argsort", true, a.ndim() == 0 ? ravel(a) : a, axis, options);
}

} // namespace tnp
