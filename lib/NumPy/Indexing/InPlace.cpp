// NumPy's functions that write to an array.
#include "tnp/in_place.h"

#include "NumPy/Indexing/Positions.h"

namespace tnp {

using namespace numpy;

/// `values`, repeated or cut off so that they broadcast to `shape`.
static Array cycled(const Array &values, const Shape &shape) {
  return values.ndim() == 0 ? values : resize(values, shape);
}

static Array maskFor(std::string_view function, const Variable &a, const Array &mask) {
  if (mask.size() != a.size())
    fail<ValueError>(function, ": needs a mask of ", a.size(), " elements, got shape ",
                     mask.shape());
  return asarray(mask, bool_).reshape(a.shape());
}

/// `a.flat[positions] = values`, for positions from 0 up to the size.
static void setFlat(const Variable &a, const Array &positions, const Array &values) {
  if (a.is_contiguous())
    return a.reshape(a.size()).set(std::array{Index(positions)}, values);
  const Arrays coordinates = unravel_index(positions, a.shape());
  a.set(std::vector<Index>(coordinates.begin(), coordinates.end()), values);
}

static Array flatPositions(std::string_view function, const Variable &a, const Array &given,
                           std::string_view mode) {
  if (a.size() == 0)
    fail<IndexError>(function, ": an array of shape ", a.shape(), " has no element to write to");
  if (mode != "raise")
    return keptInRange(function, given, a.size(), mode);
  const Array positions = integersOf(function, asarray(given, atLeastInteger(given.dtype())));
  requireRange(positions, -a.size(), a.size() - 1, abi::ErrorKind::Index,
               core::text(function, ": a position is out of range for ", a.size(), " elements"));
  return positions % a.size();
}

void put(const Variable &a, const Numbers &ind, const Numbers &v, const IndexOptions &options) {
  if (ind.size() == 0)
    return;
  const Array positions = flatPositions("put", a, ind, options.mode);
  if (v.size() > 0)
    setFlat(a, positions, cycled(v, positions.shape()));
}

void put_along_axis(const Variable &arr, const Array &indices, const Array &values,
                    std::optional<std::int64_t> axis) {
  constexpr std::string_view kName = "put_along_axis";
  if (axis)
    return arr.set(
        indexAlongAxis(kName, arr.shape(), indices, normalizeAxis(kName, *axis, arr.ndim())),
        values);
  requireRank(kName, indices, 1, 1);
  if (indices.size() > 0)
    setFlat(arr, flatPositions(kName, arr, integersOf<IndexError>(kName, indices), "raise"),
            values);
}

static void writeWhere(const Variable &a, const Array &mask, const Array &values) {
  copyto(a, values, {.casting = "unsafe", .where = mask});
}

void putmask(const Variable &a, const Array &mask, const Numbers &values) {
  const Array chosen = maskFor("putmask", a, mask);
  if (values.size() > 0)
    writeWhere(a, chosen, cycled(values, a.shape()));
}

void place(const Variable &arr, const Array &mask, const Numbers &vals) {
  const Array chosen = maskFor("place", arr, mask);
  if (vals.size() == 0)
    return check(logical_not(any(chosen)), "place: needs a value to write, got none");
  if (vals.ndim() == 0)
    return writeWhere(arr, chosen, vals);
  // Counting along the mask keeps every shape static, so this compiles.
  const Array turns = (cumsum(chosen) - 1).reshape(arr.shape());
  writeWhere(arr, chosen, take(vals, turns, {}, {"wrap"}));
}

void fill_diagonal(const Variable &a, const Numbers &val, bool wrap) {
  const Shape &shape = a.shape();
  if (a.ndim() < 2 || (a.ndim() > 2 && std::ranges::count(shape, shape[0]) != a.ndim()))
    fail<ValueError>("fill_diagonal: needs a matrix, or more axes of one extent, got shape ",
                     shape);
  const Array steps = arange(wrap ? shape[0] : std::min(shape[0], shape[1]));
  if (a.size() == 0 || val.size() == 0)
    return;
  if (steps.size() <= shape[1])
    return a.set(std::vector<Index>(shape.size(), steps), cycled(val, steps.shape()));
  const Array positions = arange(0, a.size(), shape[1] + 1);
  setFlat(a, positions, cycled(val, positions.shape()));
}

} // namespace tnp
