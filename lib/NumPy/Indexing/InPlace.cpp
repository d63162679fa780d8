// NumPy's functions that write to an array.
#include "tnp/in_place.h"

#include "NumPy/Indexing/Positions.h"

namespace tnp {

using namespace numpy;

/// `values`, repeated or cut off so that they broadcast to `shape`.
static Array cycled(const Array &values, const Shape &shape) {
  return values.ndim() == 0 ? values : resize(values, shape);
}

static Extent sizeOf(const Variable &a) { return a.shape().product(); }

static Array maskFor(std::string_view function, const Variable &a, const Array &mask) {
  require(isEqual(countOf(mask), sizeOf(a)), function, ": needs a mask of ", sizeOf(a),
          " elements, got shape ", mask.shape());
  return asarray(mask, bool_).reshape(a.shape());
}

/// The `positions` to which `values` go, if they repeat: none, should there be no values.
static Array positionsFor(const Array &values, const Array &positions) {
  if (surely(isBelow(0, countOf(values))))
    return positions;
  return partAlong(ravel(positions), 0, 0, countOf(positions) * min(countOf(values), 1));
}

/// `a.flat[positions] = values`, for positions from 0 up to the size.
static void setFlat(const Variable &a, const Array &positions, const Array &values) {
  if (a.is_contiguous())
    return a.reshape(sizeOf(a)).set(std::array{Index(positions)}, values);
  const Arrays coordinates = unravel_index(positions, a.shape());
  a.set(std::vector<Index>(coordinates.begin(), coordinates.end()), values);
}

/// The same with `values` that repeat.
static void cycleFlat(const Variable &a, const Array &positions, const Array &values) {
  const Array filled = positionsFor(values, positions);
  setFlat(a, filled, cycled(values, filled.shape()));
}

static Array flatPositions(std::string_view function, const Variable &a, const Array &given,
                           std::string_view mode) {
  const Extent size = sizeOf(a);
  if (surelyEqual(size, 0))
    fail<IndexError>(function, ": an array of shape ", a.shape(), " has no element to write to");
  if (mode != "raise")
    return keptInRange(function, given, size, mode);
  const Array positions = integersOf(function, asarray(given, atLeastInteger(given.dtype())));
  requireRange(positions, -size, size - 1, abi::ErrorKind::Index,
               core::Message::of(function, ": a position is out of range for ", size, " elements"));
  return positions % size;
}

void put(const Variable &a, const Numbers &ind, const Numbers &v, const IndexOptions &options) {
  if (surelyEmpty(ind.shape()))
    return;
  const Array positions = flatPositions("put", a, ind, options.mode);
  if (!surelyEmpty(v.shape()))
    cycleFlat(a, positions, v);
}

void put_along_axis(const Variable &arr, const Array &indices, const Array &values,
                    std::optional<std::int64_t> axis) {
  constexpr std::string_view kName = "put_along_axis";
  if (axis)
    return arr.set(
        indexAlongAxis(kName, arr.shape(), indices, normalizeAxis(kName, *axis, arr.ndim())),
        values);
  requireRank(kName, indices, 1, 1);
  if (!surelyEmpty(indices.shape()))
    setFlat(arr, flatPositions(kName, arr, integersOf<IndexError>(kName, indices), "raise"),
            values);
}

static void writeWhere(const Variable &a, const Array &mask, const Array &values) {
  copyto(a, values, {.casting = "unsafe", .where = mask});
}

void putmask(const Variable &a, const Array &mask, const Numbers &values) {
  const Array chosen = maskFor("putmask", a, mask);
  const Extent count = countOf(values);
  if (!surelyEqual(count, 0))
    writeWhere(a, surely(isBelow(0, count)) ? chosen : chosen & (Array(count) > 0),
               cycled(values, a.shape()));
}

void place(const Variable &arr, const Array &mask, const Numbers &vals) {
  const Array chosen = maskFor("place", arr, mask);
  const Extent count = countOf(vals);
  if (!surely(isBelow(0, count)))
    check(logical_not(any(chosen)) | (Array(count) > 0), "place: needs a value to write, got none");
  if (surelyEqual(count, 0))
    return;
  if (vals.ndim() == 0)
    return writeWhere(arr, chosen, vals);
  // Counting along the mask needs no list of its positions.
  const Array turns = (cumsum(chosen) - 1).reshape(arr.shape());
  writeWhere(arr, chosen, take(withLength(ravel(vals), max(count, 1)), turns, {}, {"wrap"}));
}

void fill_diagonal(const Variable &a, const Numbers &val, bool wrap) {
  const auto demand = [&](const core::Condition &condition) {
    require(condition, "fill_diagonal: needs a matrix, or more axes of one extent, got shape ",
            a.shape());
  };
  demand(isAtMost(2, a.ndim()));
  for (std::int64_t axis = 1; a.ndim() > 2 && axis < a.ndim(); ++axis)
    demand(isEqual(a.extent(axis), a.extent(0)));
  if (surelyEmpty(a.shape()) || surelyEmpty(val.shape()))
    return;
  const Extent rows = a.extent(0), columns = a.extent(1);
  if (wrap && a.ndim() == 2 && !surely(isAtMost(rows, columns)))
    return cycleFlat(a, arange(0, sizeOf(a), columns + 1), val);
  const Array steps = positionsFor(val, arange(min(rows, columns)));
  a.set(std::vector<Index>(a.ndim(), steps), cycled(val, steps.shape()));
}

} // namespace tnp
