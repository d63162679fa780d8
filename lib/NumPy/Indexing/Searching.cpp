// Finding and picking elements.
#include "tnp/searching.h"

#include "NumPy/Indexing/Index.h"
#include "NumPy/Indexing/Positions.h"
#include "Tracing/Traces/Trace.h"

#include <bit>

namespace tnp {

using namespace numpy;

Array take(const Array &a, const Numbers &indices, std::optional<std::int64_t> axis,
           const IndexOptions &options) {
  const auto [x, taken] = axisOrFlat("take", a, axis);
  const Array positions = indices.dtype() == bool_ || surelyEmpty(indices.shape())
                              ? astype(indices, int64)
                              : Array(indices);
  if (!core::isInteger(positions.dtype()))
    fail<TypeError>("take: needs integers, got ", positions.dtype());
  std::vector<Index> items(taken, slice());
  items.emplace_back(options.mode == "clip" ? maximum(positions, 0) : positions);
  return x.at(items).get(options);
}

Array take_along_axis(const Array &arr, const Array &indices, std::optional<std::int64_t> axis) {
  const auto [x, taken] = axisOrFlat("take_along_axis", arr, axis);
  return x.index(indexAlongAxis("take_along_axis", x.shape(), indices, taken));
}

std::vector<Array> nonzero(const Array &a, NonzeroOptions options) {
  requireRank("nonzero", a, 1);
  if (!options.size)
    return coordinatesOf(astype(a, bool_));
  const std::int64_t size = *options.size;
  core::checkSpec("nonzero", {size, int64});
  // What is zero, or comes too late, goes to one place past the end.
  const Array mask = ravel(astype(a, bool_)), places = where(mask, cumsum(mask) - 1, size);
  Array flat = full(size + 1, -1).at(places).set(arange(countOf(a)), {"clip"})(slice(size));
  const Array isFound = flat >= 0;
  Arrays coordinates(a.ndim());
  for (std::int64_t axis = a.ndim(); axis-- > 0; flat = floor_divide(flat, a.extent(axis)))
    coordinates[axis] = where(isFound, flat % a.extent(axis), options.fill_value);
  return coordinates;
}

Array compress(const Array &condition, const Array &a, std::optional<std::int64_t> axis) {
  requireRank("compress", condition, 1, 1);
  const auto [x, taken] = axisOrFlat("compress", a, axis);
  // A mask that fits needs no check of its positions.
  return surelyEqual(condition.extent(0), x.extent(taken))
             ? along(x, taken, astype(condition, bool_))
             : take(x, nonzero(condition)[0], taken);
}

Array flatnonzero(const Array &a, NonzeroOptions options) { return nonzero(ravel(a), options)[0]; }

Array argwhere(const Array &a, NonzeroOptions options) {
  return stack(nonzero(atleast_1d(a), options), 1)(slice(), slice(a.ndim()));
}

Array extract(const Array &condition, const Array &arr) { return compress(ravel(condition), arr); }

Array choose(const Array &a, const std::vector<Array> &choices, const IndexOptions &options) {
  const DType dtype = resultType("choose", choices);
  const Array numbers = keptInRange("choose", a, std::ssize(choices), options.mode);
  std::int64_t rank = numbers.ndim();
  for (const Array &choice : choices)
    rank = std::max(rank, choice.ndim());
  // The gather broadcasts them against `numbers`, so they are stored at their own size.
  Arrays layers;
  for (const Array &choice : choices)
    layers.push_back(withRank(conform("choose", choice, {choice.shape(), dtype}), rank));
  layers = broadcast_arrays(layers);
  broadcastShapes("choose", numbers.shape(), layers[0].shape());
  return take_along_axis(stack(layers), withRank(numbers, rank + 1), 0)(0);
}

Array select(const std::vector<Array> &condlist, const std::vector<Array> &choicelist,
             const Array &otherwise) {
  if (condlist.empty() || condlist.size() != choicelist.size())
    fail<ValueError>("select: needs a choice for each of one or more conditions, got ",
                     choicelist.size(), " for ", condlist.size());
  Arrays all = choicelist;
  all.push_back(otherwise);
  const DType dtype = resultType("select", all);
  Array chosen = asarray(otherwise, dtype);
  for (std::size_t i = condlist.size(); i-- > 0;) {
    if (condlist[i].dtype() != bool_)
      fail<TypeError>("select: needs conditions of bools, got ", condlist[i].dtype());
    chosen = where(condlist[i], asarray(choicelist[i], dtype), chosen);
  }
  return chosen;
}

static std::int64_t typicalSizeOf(const Array &x) { return core::estimateOf(countOf(x)); }

/// Whether comparing each key with all of a table takes less than the steps of a search.
static bool hasFewPairs(const Array &table, const Array &keys) {
  // In a loop or a map these are the keys of one iteration or row, and there may be any number.
  constexpr std::int64_t kMaxPairs = 1 << 15, kMaxRepeatedTable = 64;
  const bool mayBeMany = tracing::Trace::anyRepeated() || !keys.shape().is_static();
  return table.shape().is_static() &&
         static_cast<double>(table.size()) * static_cast<double>(typicalSizeOf(keys)) <=
             kMaxPairs &&
         (table.size() <= kMaxRepeatedTable || !mayBeMany);
}

/// Whether `a` comes before `b` in a sort.
static Array precedes(const Array &a, const Array &b) {
  if (!iscomplexobj(a))
    return ~((a >= b) | isnan(a));
  const Array byParts =
      precedes(real(a), real(b)) | (~precedes(real(b), real(a)) & precedes(imag(a), imag(b)));
  return where(isnan(a) == isnan(b), byParts, isnan(b));
}

Array searchsorted(const Array &a, const Numbers &v, std::string_view side,
                   const std::optional<Array> &sorter) {
  constexpr std::string_view kName = "searchsorted";
  requireRank(kName, a, 1, 1);
  if (side != "left" && side != "right")
    fail<ValueError>(kName, R"(: the side must be "left" or "right", got ")", side, '"');
  const DType dtype = promote_types(a.dtype(), v.dtype());
  if (sorter)
    agreedShape(a.shape(), sorter->shape(), kName, ": the sorter must have the array's shape ",
                a.shape(), ", got ", sorter->shape());
  // Ordering and converting the whole array pays only if the search reads most of it.
  const bool readsMost =
      typicalSizeOf(v) >=
      typicalSizeOf(a) / std::max<int>(std::bit_width<std::uint64_t>(typicalSizeOf(a)), 1);
  const auto elementsFor = [&](const Array &entries) {
    return asarray(sorter ? take(a, entries) : entries, dtype);
  };
  const Array entries = sorter ? fitted(*sorter, a.shape()) : a, keys = asarray(v, dtype);
  const auto isPassed = [&](const Array &element, const Array &key) {
    constexpr auto notAfter = [](const Array &x, const Array &y) { return ~precedes(y, x); };
    return side == "left" ? composite<precedes>(kName, dtype, bool_, element, key)
                          : composite<notAfter>(kName, dtype, bool_, element, key);
  };
  if (hasFewPairs(a, v))
    return astype(sum(isPassed(withRank(elementsFor(entries), v.ndim() + 1).T(), keys), 0,
                      {.dtype = a.size() < 256 ? uint8 : uint16}),
                  int64);
  const Array searched = readsMost ? elementsFor(entries) : entries;
  // `found` is the last element of the `half` that follows those which each key has `passed`.
  const auto bisect = [&](const Array &passed, const Array &half, const Array &found) {
    return where(isPassed(readsMost ? found : elementsFor(found), keys), passed + half, passed);
  };
  Array passed = zeros(v.shape(), int64);
  if (!a.shape().is_static()) {
    using State = std::pair<Array, Array>;
    const auto step = [&](const State &state) -> State {
      const auto &[left, sofar] = state;
      const Array half = right_shift(left, 1);
      return State(left - half, bisect(sofar, half, searched.at(sofar + (half - 1)).get({"clip"})));
    };
    return while_loop([](const State &state) { return state.first > 1; }, step,
                      State(astype(Array(a.extent(0) + 1), int64), passed))
        .second;
  }
  for (std::int64_t left = a.size() + 1; left > 1; left -= left / 2)
    passed = bisect(passed, left / 2, searched(slice(left / 2 - 1, {})).at(passed).get({"clip"}));
  return passed;
}

/// Looks integers up in a table of their whole range, if that is known and is not much longer.
static std::optional<Array> lookUp(const Array &keys, const Array &tests) {
  constexpr std::int64_t kEntriesPerElement = 8;
  if (!tests.shape().is_static() || !core::isInteger(promote_types(keys.dtype(), tests.dtype())) ||
      !core::castsExactly(keys.dtype(), int64) || !core::castsExactly(tests.dtype(), int64))
    return std::nullopt;
  const std::optional<Array> lowest = tracing::knownValueOf(min(tests)),
                             highest = tracing::knownValueOf(max(tests));
  if (!lowest || !highest)
    return std::nullopt;
  const auto first = lowest->item<std::int64_t>();
  const std::uint64_t last = highest->item<std::uint64_t>() - static_cast<std::uint64_t>(first);
  const std::int64_t knownKeys = core::rangeOf(countOf(keys)).lowest;
  if (std::cmp_greater(last, kEntriesPerElement * (knownKeys + tests.size())))
    return std::nullopt;
  // What is out of range finds the spare entry at the end.
  const auto entries = [&](const Array &x) {
    return minimum((astype(x, int64) - first).view(uint64), last + 1).view(int64);
  };
  return zeros(last + 2, bool_)
      .at(entries(tests))
      .set(true, {"clip"})
      .at(entries(keys))
      .get({"clip"});
}

Array isin(const Array &element, const Numbers &test_elements, IsinOptions options) {
  // So many comparisons for each element, or each test, take less time than sorting and searching.
  constexpr std::int64_t kFewComparisons = 16;
  const Array tests = ravel(test_elements), keys = asarray(element);
  Array found;
  // All the iterations of a loop, or the rows of a map, share one sort of the tests that it
  // captures.
  const bool sharesTests = tracing::Trace::anyRepeated() && arrays::isTraced(keys);
  if (surely(isAtMost(countOf(keys), kFewComparisons)) && !sharesTests) {
    found = any(expand_dims(keys, -1) == tests, -1);
  } else if (surely(isAtMost(countOf(tests), kFewComparisons)) || hasFewPairs(tests, keys)) {
    found = any(lyingAlong(tests, 0, keys.ndim() + 1) == keys, 0);
  } else if (const std::optional<Array> listed = lookUp(keys, tests)) {
    found = *listed;
  } else {
    const Array sorted = sort(tests), places = searchsorted(sorted, keys);
    // There must be an element to compare with, even if there turn out to be no tests.
    const Extent count = countOf(tests);
    found = withLength(sorted, max(count, 1)).at(places).get({"clip"}) == keys;
    if (!surely(isBelow(0, count)))
      found = found & (places < count);
  }
  return options.invert ? ~found : found;
}

} // namespace tnp
