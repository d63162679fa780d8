// Joining arrays along an axis.
#include "NumPy/Arguments.h"
#include "tnp/manipulation.h"

namespace tnp {
using namespace numpy;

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
  return bindAll(core::Concat{axis}, align(kName, arrays, axis));
}

Array stack(const std::vector<Array> &arrays, std::int64_t axis) {
  constexpr std::string_view kName = "stack";
  const std::int64_t rank = rankOfFirst(kName, arrays);
  axis = normalizeAxis(kName, axis, rank + 1);
  std::vector<Array> rows = align(kName, arrays, rank);
  for (Array &row : rows)
    row = expand_dims(row, axis);
  return bindAll(core::Concat{axis}, rows);
}

} // namespace tnp
