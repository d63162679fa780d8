// Sorts, and keeps the first of each run.
#include "tnp/unique.h"

#include "Array/Node.h"
#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// Stable sorts by each column, from the last to the first.
static Array orderOfRows(const Array &table) {
  // In a trace, each sort that is written out takes its time to compile.
  constexpr std::int64_t kMaxUnrolled = 8;
  Array order = arange(table.extent(0));
  if (const Extent columns = table.extent(1);
      !columns.is_static() ||
      (columns > kMaxUnrolled && arrays::isTraced(table) && !surelyEmpty(table.shape()))) {
    const auto sortBy = [](const Array &sofar, const Array &column) {
      return std::pair(sofar(argsort(column(sofar))), std::tuple());
    };
    return scan(sortBy, order, table.T(), {.reverse = true}).first;
  }
  for (std::int64_t column = table.shape()[1]; column-- > 0;)
    order = column + 1 == table.shape()[1] ? argsort(table(slice(), column))
                                           : order(argsort(table(order, column)));
  return order;
}

/// Where each run starts, and then where the last one ends. With a `size`, the runs are cut off or
/// padded with empty ones.
static Array boundsOfRuns(const Array &isFirst, std::optional<std::int64_t> size) {
  const Extent end = isFirst.extent(0);
  if (!size)
    return append(nonzero(isFirst)[0], end);
  if (end.is_static())
    return nonzero(isFirst, {*size + 1, end.value()})[0];
  const Array found = nonzero(isFirst, {*size + 1, -1})[0];
  return where(found < 0, end, found);
}

UniqueAllResult detail::unique(const Array &ar, const UniqueOptions &options, bool positions) {
  const OperationScope scope(ar);
  const auto [x, axis] = axisOrFlat("unique", ar, options.axis);
  const Array rows = moveaxis(x, axis, 0);
  const Extent count = rows.extent(0);
  const Shape flat{count, surelyEqual(count, 0) ? 0 : core::dropFront(rows.shape(), 1).product()};
  const bool needsOrder = positions || rows.ndim() > 1;
  const Array order = needsOrder ? orderOfRows(rows.reshape(flat)) : Array();
  const Array sorted = needsOrder ? rows(order) : sort(rows);

  const Array before = sorted(slice(-1)), after = sorted(slice(1, {}));
  Array differs = before != after;
  if (options.equal_nan.value_or(false) && rows.ndim() == 1)
    differs = differs & ~isnan(before);
  if (rows.ndim() > 1)
    differs = any(differs, Axes(core::range(1, rows.ndim())));
  const Array isFirst = fitted(concatenate({ones(min(count, 1), bool_), differs}), count);
  const Array bounds = boundsOfRuns(isFirst, options.size);
  const Array starts = options.size ? bounds(slice(-1)) % max(count, 1) : bounds(slice(-1));

  UniqueAllResult result{
      .values = sorted(starts), .indices = {}, .inverse_indices = {}, .counts = diff(bounds)};
  if (options.fill_value)
    result.values =
        where(lyingAlong(result.counts > 0, 0, rows.ndim()), result.values, *options.fill_value);
  result.values = moveaxis(result.values, 0, axis);
  if (positions) {
    result.indices = order(starts);
    result.inverse_indices = zeros(count, int64)
                                 .at(order)
                                 .set(cumsum(isFirst) - 1)
                                 .reshape(options.axis ? Shape(count) : ar.shape());
  }
  return result;
}

Array unique(const Array &ar, const UniqueOptions &options) {
  UniqueOptions merging = options;
  merging.equal_nan = options.equal_nan.value_or(true);
  return unique_values(ar, merging);
}

UniqueAllResult unique_all(const Array &x, const UniqueOptions &options) {
  return detail::unique(x, options, true);
}

Array unique_values(const Array &x, const UniqueOptions &options) {
  return detail::unique(x, options, false).values;
}

UniqueCountsResult unique_counts(const Array &x, const UniqueOptions &options) {
  const UniqueAllResult found = detail::unique(x, options, false);
  return {found.values, found.counts};
}

UniqueInverseResult unique_inverse(const Array &x, const UniqueOptions &options) {
  const UniqueAllResult found = unique_all(x, options);
  return {found.values, found.inverse_indices};
}

} // namespace tnp
