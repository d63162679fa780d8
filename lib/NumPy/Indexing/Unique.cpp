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
  Array order = arange(table.shape()[0]);
  if (table.shape()[1] > kMaxUnrolled && arrays::isTraced(table) && table.size() > 0) {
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

UniqueAllResult detail::unique(const Array &ar, const UniqueOptions &options, bool positions) {
  const OperationScope scope(ar);
  const auto [x, axis] = axisOrFlat("unique", ar, options.axis);
  const Array rows = moveaxis(x, axis, 0);
  const std::int64_t count = rows.shape()[0];
  const Shape flat{count, count == 0 ? 0 : rows.size() / count};
  const bool needsOrder = positions || rows.ndim() > 1;
  const Array order = needsOrder ? orderOfRows(rows.reshape(flat)) : Array();
  const Array sorted = needsOrder ? rows(order) : sort(rows);

  const Array before = sorted(slice(-1)), after = sorted(slice(1, {}));
  Array differs = before != after;
  if (options.equal_nan.value_or(false) && rows.ndim() == 1)
    differs = differs & ~isnan(before);
  if (rows.ndim() > 1)
    differs = any(differs, Axes(core::range(1, rows.ndim())));
  const Array isFirst = concatenate({ones(std::min<std::int64_t>(count, 1), bool_), differs});
  // With a size, one more start shows where the last run ends.
  const Array bounds = options.size ? nonzero(isFirst, {*options.size + 1, count})[0]
                                    : append(nonzero(isFirst)[0], count);
  const Array starts =
      options.size ? bounds(slice(-1)) % std::max<std::int64_t>(count, 1) : bounds(slice(-1));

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
