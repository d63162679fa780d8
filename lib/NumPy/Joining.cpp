// Joining arrays along an axis.
#include "NumPy/Arguments.h"
#include "tnp/creation.h"
#include "tnp/elementwise.h"
#include "tnp/manipulation.h"

namespace tnp {
using namespace numpy;

/// Pads each half to the whole, and selects. Adding the halves would lose the sign of a zero.
static Array join(std::span<const Array> arrays, std::int64_t axis) {
  if (arrays.size() == 1)
    return arrays.front();
  const Array first = join(arrays.first(arrays.size() / 2), axis);
  const Array second = join(arrays.subspan(arrays.size() / 2), axis);
  const std::int64_t boundary = first.shape()[axis];
  core::Pad pad{first.shape(), core::repeated(0, first.ndim()), core::repeated(1, first.ndim())};
  pad.shape[axis] += second.shape()[axis];
  const Array inFirst = bind(core::Broadcast{pad.shape, axis}, arange(pad.shape[axis]) < boundary);
  const Array padded = bind(pad, first);
  pad.starts[axis] = boundary;
  return where(inFirst, padded, bind(pad, second));
}

/// Casts `arrays` to one dtype. Their shapes must agree on every axis but `free`.
static std::vector<Array> align(std::string_view function, std::vector<Array> arrays,
                                std::int64_t free) {
  const Spec first = arrays.front().spec();
  const Dims fixed = core::otherAxes(free, core::rankOf(first.shape));
  DType dtype = first.dtype;
  for (const Array &array : arrays) {
    if (array.shape().size() != first.shape.size() ||
        core::pick(array.shape(), fixed) != core::pick(first.shape, fixed))
      fail<ValueError>(function, ": shapes do not match: ", first.shape, " and ", array.shape());
    dtype = promote_types(dtype, array.dtype());
  }
  for (Array &array : arrays)
    array = astype(array, dtype);
  return arrays;
}

static std::int64_t rankOfFirst(std::string_view function, const std::vector<Array> &arrays) {
  if (arrays.empty())
    fail<ValueError>(function, ": needs at least one array");
  return arrays.front().ndim();
}

Array concatenate(const std::vector<Array> &arrays, std::int64_t axis) {
  constexpr std::string_view kName = "concatenate";
  axis = normalizeAxis(kName, axis, rankOfFirst(kName, arrays));
  return join(align(kName, arrays, axis), axis);
}

Array stack(const std::vector<Array> &arrays, std::int64_t axis) {
  constexpr std::string_view kName = "stack";
  const std::int64_t rank = rankOfFirst(kName, arrays);
  axis = normalizeAxis(kName, axis, rank + 1);
  std::vector<Array> rows = align(kName, arrays, rank);
  for (Array &row : rows)
    row = expand_dims(row, axis);
  return join(rows, axis);
}

} // namespace tnp
