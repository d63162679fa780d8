// `reduce`, `accumulate` and `reduceat`. Each has up to three forms: a primitive, for a function
// that has a combiner; a tree of logarithmic depth, for one that may be reordered; and a
// recurrence. The last two take their terms along the first axis.
#include "NumPy/Reductions/Reduction.h"
#include "NumPy/Ufuncs/InOrder.h"

namespace tnp {

using namespace numpy;

/// `a` in the dtype of the totals, of which `f` makes that same dtype.
static Array termsFor(const Definition &f, std::string_view function, const Array &a,
                      std::optional<DType> wanted) {
  if (f.combiner == Combiner::Sum || f.combiner == Combiner::Prod)
    return asarray(a, accumulatorFor(a, wanted));
  if (f.isOpaque)
    return asarray(a, wanted);
  const DType given = wanted.value_or(f.isLogical ? bool_ : a.dtype());
  const Array none = zeros(0, given);
  const DType result = f(none, none).dtype();
  if (!can_cast(given, result, wanted ? "no" : "safe"))
    fail<TypeError>(function, ": needs results that it can combine again, but ", f.name, " of ",
                    given, " gives ", result);
  return asarray(a, result);
}

/// `f(total, term)` where `mask` holds, and `total` elsewhere.
static Array joinedWhere(const Definition &f, const Array &mask, const Array &total,
                         const Array &term) {
  return where(mask, f(harmlessUnless(mask, total), harmlessUnless(mask, term)), total);
}

static RowStep joining(const Definition &f) {
  return [&f](const Array &total, const Arrays &row) {
    return row.size() == 1 ? f(total, row[0]) : joinedWhere(f, row[1], total, row[0]);
  };
}

/// A tree is written out level by level, so its depth must be known.
static bool isByTree(const Definition &f, const Array &terms) {
  return f.isReorderable && terms.extent(0).is_static();
}

/// Combines the two halves of `terms`, and then those of the result. A row that is left over joins
/// `total`.
static Array reduceByHalving(const Definition &f, Array terms, std::optional<Array> total) {
  for (std::int64_t count = terms.shape()[0]; count > 0; count /= 2) {
    if (count % 2 == 1)
      total = total ? f(*total, terms(count - 1)) : terms(count - 1);
    if (const std::int64_t half = count / 2; half > 0)
      terms = f(terms(slice(half)), terms(slice(half, 2 * half)));
  }
  return total.value();
}

static Array reduceByPrimitive(Combiner combiner, const Array &a, const Axes &axis,
                               const AccumulateOptions &options) {
  if (combiner == Combiner::Sum || combiner == Combiner::Prod)
    return (combiner == Combiner::Sum ? sum : prod)(a, axis, options);
  return (combiner == Combiner::Max ? max : min)(
      a, axis, {options.keepdims, options.initial, options.where});
}

Array ufunc::reduce(const Array &array, const Axes &axis, const AccumulateOptions &options) const {
  const Definition &f = *definition_;
  const std::string function = requireMethod(f, "reduce");
  const Reduction reduction(function, array, axis, options.keepdims);
  // The primitive widens its terms as it reads them.
  if (f.combiner == Combiner::Sum || f.combiner == Combiner::Prod)
    return reduceByPrimitive(*f.combiner, array, axis, options);

  const Formula formula(array);
  const Array a = termsFor(f, function, array, options.dtype);
  const std::optional<Array> identity =
      f.identity ? std::optional(asarray(*f.identity).astype(a.dtype())) : std::nullopt;
  std::optional<Array> start = options.initial ? full({}, *options.initial, a.dtype()) : identity;
  if (!start && options.where)
    fail<ValueError>(function, ": has no identity, so it needs an initial value with where");
  if (!start)
    reduction.requireTerms();
  if (f.combiner)
    return reduceByPrimitive(
        *f.combiner, a, axis,
        {.keepdims = options.keepdims, .initial = start, .where = options.where});

  if (!f.isReorderable && !f.identity && reduction.axisCount() > 1)
    fail<ValueError>(function, ": its order matters, so it needs one axis, got ",
                     reduction.axisCount());
  const auto byRows = [&](const Array &x) { return moveaxis(reduction.rowsOf(x), -1, 0); };
  Arrays rows{byRows(a)};
  if (options.where)
    rows.push_back(byRows(reduction.checked(*options.where)));
  if (start)
    start = broadcast_to(*start, core::dropFront(rows[0].shape(), 1));
  if (isByTree(f, rows[0])) {
    // Those without an identity are extremes, which the initial value may join more than once.
    if (options.where)
      rows[0] = where(rows[1], rows[0], (identity ? identity : start).value());
    return tracing::unshared(reduceByHalving(f, rows[0], start));
  }
  if (!start) {
    start = rows[0](0);
    rows[0] = rows[0](slice(1, {}));
  }
  return tracing::unshared(inOrder(f, joining(f), *start, rows, Keep::Last));
}

/// The running totals at the odd positions are those of the pairs, and each even one follows from
/// the one before it.
static Array accumulateByPairs(const Definition &f, const Array &terms) {
  const std::int64_t count = terms.shape()[0];
  if (count < 2)
    return terms;
  const Slice odd = slice(1, {}, 2), even = slice(2, {}, 2);
  const Array atOdd = accumulateByPairs(f, f(terms(slice(0, count - 1, 2)), terms(odd)));
  return terms.at(odd).set(atOdd).at(even).set(f(atOdd(slice((count - 1) / 2)), terms(even)));
}

static std::int64_t axisOfTerms(std::string_view function, const Array &a, std::int64_t axis) {
  if (a.ndim() == 0)
    fail<TypeError>(function, ": needs an axis to go along, got an array of shape ()");
  return normalizeAxis(function, axis, a.ndim());
}

Array ufunc::accumulate(const Array &array, std::int64_t axis, std::optional<DType> dtype) const {
  const Definition &f = *definition_;
  const std::string function = requireMethod(f, "accumulate");
  axis = axisOfTerms(function, array, axis);
  const Formula formula(array);
  const Array a = termsFor(f, function, array, dtype);
  if (f.combiner)
    return bind(core::Cumulative{onDType(*f.combiner, a.dtype()), axis}, a);
  if (f.isOpaque ? a.extent(axis) < 2 : surely(isBelow(a.extent(axis), 2)))
    return tracing::unshared(tracing::alias(a));
  const Array terms = moveaxis(a, axis, 0);
  if (isByTree(f, terms))
    return moveaxis(accumulateByPairs(f, terms), 0, axis);
  const Array first = withLength(terms, 1, 0),
              later = inOrder(f, joining(f), first(0), {terms(slice(1, {}))}, Keep::Each);
  return moveaxis(fitted(concatenate({first, later}), terms.shape()), 0, axis);
}

namespace {

/// For each segment of `reduceat`: its total so far, and the rows from `low` up to `high` that have
/// yet to join it, of which there are at most `longest`.
struct Segments {
  /// Joins one of `rows` to each total for which `mask` holds.
  Array joined(const Definition &f, const Array &before, const Array &mask, const Array &rows,
               const Array &positions) const {
    return joinedWhere(f, lyingAlong(mask, 0, totals.ndim()), before,
                       rows.at(positions).get({"clip"}));
  }

  Array totals, low, high;
  Extent longest;
};

} // namespace

/// Queries a segment tree for all segments at once. Each level has the totals of the pairs of the
/// one below. A segment takes the odd block at either end, and what remains is whole pairs.
static Array totalsByBlocks(const Definition &f, Array blocks, Segments s) {
  for (; s.longest > 0; s.longest = s.longest / 2) {
    const Array isOpen = s.low < s.high;
    s.totals = s.joined(f, s.totals, isOpen & ((s.low & 1) == 1), blocks, s.low);
    s.totals = s.joined(f, s.totals, isOpen & ((s.high & 1) == 1), blocks, s.high - 1);
    if (s.longest > 1) {
      s.low = right_shift(s.low + 1, 1);
      s.high = right_shift(s.high, 1);
      blocks = f(blocks(slice(0, -1, 2)), blocks(slice(1, {}, 2)));
    }
  }
  return s.totals;
}

static Array totalsInOrder(const Definition &f, const Array &terms, const Segments &s) {
  const auto step = [&](const Array &totals, const Arrays &offset) {
    const Array positions = s.low + offset[0];
    return s.joined(f, totals, positions < s.high, terms, positions);
  };
  return inOrder(f, step, s.totals, {arange(s.longest)}, Keep::Last);
}

Array ufunc::reduceat(const Array &array, const Numbers &indices, std::int64_t axis,
                      std::optional<DType> dtype) const {
  const Definition &f = *definition_;
  const std::string function = requireMethod(f, "reduceat");
  axis = axisOfTerms(function, array, axis);
  requireRank(function, indices, 1, 1);
  const Formula formula(array);
  const Array a = moveaxis(termsFor(f, function, array, dtype), axis, 0);
  const Extent count = a.extent(0);
  if (surelyEmpty(indices.shape()))
    return moveaxis(tracing::unshared(a(slice(0))), 0, axis);
  const Array starts = integersOf(function, indices);
  requireRange(starts, 0, count - 1, abi::ErrorKind::Index,
               core::Message::of(function, ": needs positions from 0 up to but without ", count));

  // Sums and products of 16-bit floats accumulate in float32.
  const Array terms = f.combiner ? asarray(a, core::computedAs(a.dtype())) : a;
  const Array low = starts + 1, high = fitted(append(starts(slice(1, {})), count), starts.shape()),
              most = max(high - low, 0, {.initial = 0});
  const Extent atMost = max(count - 1, 0);
  const std::optional<Array> known = tracing::knownValueOf(most);
  const Segments segments{terms(starts), low, high,
                          known ? Extent(*known)
                          : count.is_static() || f.isOpaque
                              ? atMost
                              : tracing::extentWithin(most, 0, atMost)};
  const Array totals =
      isByTree(f, terms) ? totalsByBlocks(f, terms, segments) : totalsInOrder(f, terms, segments);
  return moveaxis(f.combiner ? asarray(totals, a.dtype()) : totals, 0, axis);
}

} // namespace tnp
