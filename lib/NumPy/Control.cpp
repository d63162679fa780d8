// Brings the arguments of branches, loops and maps into the form in which they are traced.
#include "tnp/control.h"

#include "NumPy/Library.h"
#include "Tracing/Regions/Plain.h"
#include "Tracing/Regions/Regions.h"
#include "Tracing/Traces/PlainMode.h"
#include "Tracing/Traces/TracedExtents.h"

#include <numeric>

namespace tnp {

using namespace numpy;

namespace {
/// One of the two ways to run branches and loops.
struct Regions {
  decltype(&tracing::branch) branch;
  decltype(&tracing::repeat) repeat;
  decltype(&tracing::repeatWhile) repeatWhile;
};
} // namespace

constexpr Regions kTraced{tracing::branch, tracing::repeat, tracing::repeatWhile},
    kPlain{tracing::plain::branch, tracing::plain::repeat, tracing::plain::repeatWhile};

static const Regions &regions() { return tracing::PlainMode::applies() ? kPlain : kTraced; }

static Array scalarOf(std::string_view function, std::string_view what, const Array &x) {
  if (x.ndim() > 0)
    fail<TypeError>(function, ": ", what, " must have no axes, got shape ", x.shape());
  return x;
}

Arrays detail::cond(const Array &pred, const Thunk &on_true, const Thunk &on_false) {
  return regions().branch("cond", astype(scalarOf("cond", "the predicate", pred), bool_), on_true,
                          on_false);
}

/// Picks among the branches from `first` up to `end` by a binary search, which also clamps `index`.
static Arrays searchBranches(const Array &index, std::size_t first, std::size_t end,
                             const std::function<Arrays(std::size_t)> &branch) {
  if (end - first == 1)
    return branch(first);
  const std::size_t middle = std::midpoint(first, end);
  return regions().branch(
      "switch", index < static_cast<std::int64_t>(middle),
      [&] { return searchBranches(index, first, middle, branch); },
      [&] { return searchBranches(index, middle, end, branch); });
}

Arrays detail::switch_(const Array &index, std::size_t count,
                       const std::function<Arrays(std::size_t)> &branch) {
  constexpr std::string_view kName = "switch";
  if (count == 0)
    fail<ValueError>(kName, ": needs at least one branch");
  Arrays results =
      searchBranches(integersOf(kName, scalarOf(kName, "the index", index)), 0, count, branch);
  // A sole branch has run outside any region.
  std::ranges::transform(results, results.begin(), tracing::unshared);
  return results;
}

Arrays detail::while_loop(const std::function<Array(Arrays)> &holds, const FlatFunction &body,
                          Arrays initial) {
  constexpr std::string_view kName = "while_loop";
  return regions().repeatWhile(
      kName,
      [&](const Array &, const Arrays &carries) {
        return astype(scalarOf(kName, "the condition", holds(carries)), bool_);
      },
      [&](const Array &, Arrays carries) { return body(std::move(carries)); }, std::move(initial),
      std::nullopt);
}

namespace {
/// The indices of a loop whose number of iterations is known when it starts.
struct Counting {
  /// A negative `count` stands for none.
  Extent first, count;
};
} // namespace

/// Nothing if a bound is data. Reverse mode keeps a `for`'s values in stacks, which need a bound;
/// and a map runs a `while` on all rows at once, even if they end at different times.
static std::optional<Counting> countingOf(const Array &first, const Array &end) {
  const std::optional<Array> knownFirst = tracing::knownValueOf(first),
                             knownEnd = tracing::knownValueOf(end);
  if (knownFirst && knownEnd) {
    const auto from = knownFirst->item<std::int64_t>(), to = knownEnd->item<std::int64_t>();
    std::int64_t count = 0;
    if (from < to && __builtin_sub_overflow(to, from, &count))
      fail<OverflowError>("fori_loop: cannot count from ", from, " to ", to);
    return Counting{from, count};
  }
  const std::optional<Extent> from = tracing::TracedExtents::unlessData(first),
                              to = tracing::TracedExtents::unlessData(end);
  if (!from || !to || !core::upperBoundOf(*to - *from))
    return std::nullopt;
  return Counting{*from, *to - *from};
}

/// What the number of iterations cannot exceed, as in a loop up to `minimum(k, n)`.
static std::optional<Extent> limitOf(const Array &first, const Array &end) {
  const std::optional<Extent> from = tracing::TracedExtents::unlessData(first);
  return from ? core::upperBoundOf(Extent(end) - *from) : std::nullopt;
}

Arrays detail::fori_loop(const Array &lower, const Array &upper, const Step &body, Arrays initial) {
  constexpr std::string_view kName = "fori_loop";
  const auto boundOf = [&](const Array &given) {
    if (given.dtype() == uint64)
      requireRange(given.view(int64), 0, core::highest(int64).as<std::int64_t>(),
                   abi::ErrorKind::Overflow, "fori_loop: a bound does not fit the index, an int64");
    const Array bound = integersOf(kName, scalarOf(kName, "a bound", given));
    return bound.is_weak() ? bound : tracing::alias(bound, /*weak=*/true);
  };
  const Array first = boundOf(lower), end = boundOf(upper);
  const std::optional<Counting> counting = countingOf(first, end);
  if (!counting)
    return regions().repeatWhile(
        kName, [&](const Array &count, const Arrays &) { return first + count < end; },
        [&](const Array &count, Arrays carries) { return body(first + count, std::move(carries)); },
        std::move(initial), limitOf(first, end));
  return regions().repeat(
      kName, counting->count,
      [&](const Array &count, Arrays carries) {
        return body(count + Array(counting->first), std::move(carries));
      },
      std::move(initial));
}

/// The number of rows that `xs` share, which is `length` if that is given. It fits each to that.
static Extent agreeOnRows(std::string_view name, Arrays &xs, std::optional<Extent> length) {
  for (const Array &x : xs) {
    if (x.ndim() == 0)
      fail<ValueError>(name, ": needs an axis to go along, got an array of shape ()");
    const Extent own = x.extent(0), rows = length.value_or(own);
    length = agreed(rows, own, name, ": the numbers of rows differ: ", rows, " and ", own);
  }
  const Extent rows = length.value_or(-1);
  require(isAtMost(0, rows), name,
          ": needs an array to go along, or a length that is not negative");
  for (Array &x : xs)
    x = fitted(x, 0, rows);
  return rows;
}

Arrays detail::scan(std::string_view name, const FlatFunction &f, Arrays initial, const Arrays &xs,
                    ScanOptions options) {
  Arrays inputs = xs;
  const Extent rows = agreeOnRows(name, inputs, options.length);
  const bool isEmpty = surelyEqual(rows, 0);
  const std::size_t carried = initial.size();
  const auto step = [&](const Array &count, Arrays arguments) {
    const Array row = options.reverse ? Array(rows - 1) - count : count;
    for (const Array &x : inputs) {
      const Shape shape = core::dropFront(x.shape(), 1);
      arguments.push_back(
          isEmpty ? zeros(shape, x.dtype())
                  : bind(core::Gather{0, core::concat(1, shape), true}, x, row).reshape(shape));
    }
    return f(std::move(arguments));
  };
  // Without a row, only a trace can find the results' types.
  Arrays results = (isEmpty ? kTraced : regions()).repeat(name, rows, step, std::move(initial));
  if (options.reverse)
    for (Array &stacked : std::span(results).subspan(carried))
      stacked = stacked(slice({}, {}, -1));
  return results;
}

Arrays detail::map_in_turn(const FlatFunction &f, Arrays elems) {
  Extent rows = 1;
  for (const Array &x : elems)
    if (x.ndim() > 0)
      rows = broadcastAxis(rows, x.extent(0)).extent;
  for (Array &x : elems)
    if (x.ndim() > 0 && surelyEqual(x.extent(0), 1) && !surelyEqual(rows, 1))
      x = broadcast_to(x, withExtent(x.shape(), 0, rows));
  return scan("map_fn", f, {}, elems, {});
}

Arrays detail::map_axes(const FlatFunction &f, const Arrays &arrays,
                        const std::vector<std::optional<std::int64_t>> &in_axes) {
  Arrays batches;
  for (std::size_t position = 0; position < arrays.size(); ++position)
    if (const std::optional<std::int64_t> axis = in_axes[position])
      batches.push_back(
          moveaxis(arrays[position], normalizeAxis("vmap", *axis, arrays[position].ndim()), 0));
  agreeOnRows("vmap", batches, std::nullopt);
  const auto onRow = [&](const Arrays &rows) {
    Arrays arguments = arrays;
    auto row = rows.begin();
    for (std::size_t position = 0; position < arrays.size(); ++position)
      if (in_axes[position])
        arguments[position] = *row++;
    return f(std::move(arguments));
  };
  return map_rows(onRow, batches);
}

void check(const Array &condition, std::string_view message, std::source_location location) {
  const detail::CallSite site(location);
  requireRange(astype(astype(condition, bool_), int64), 1, 1, abi::ErrorKind::Value,
               std::string(message));
}

} // namespace tnp
