// Arithmetic on shapes, strides and lists of axes.
#include "Core/Shapes.h"

#include "Core/Conditions.h"
#include "Core/DTypes.h"
#include "Core/Text.h"
#include "tnp/error.h"

namespace tnp {

std::ostream &operator<<(std::ostream &out, const Shape &shape) {
  out << '(';
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    out << (axis > 0 ? ", " : "") << shape.extent(axis);
  return out << (shape.size() == 1 ? ",)" : ")");
}

namespace core {

void checkSpec(std::string_view function, const Spec &spec) {
  if (rankOf(spec.shape) > kMaxRank)
    fail<ValueError>(function, ": an array has at most ", kMaxRank, " axes, got ",
                     spec.shape.size());
  // An empty axis counts as 1, so that no product of extents overflows either.
  std::int64_t bytes = infoOf(spec.dtype).bytes;
  for (std::size_t axis = 0; axis < spec.shape.size(); ++axis) {
    const Extent extent = spec.shape.extent(axis);
    require(isAtMost(0, extent), function, ": extents cannot be negative, got shape ", spec.shape);
    if (extent.is_static() &&
        __builtin_mul_overflow(bytes, std::max<std::int64_t>(constantOf(extent), 1), &bytes))
      fail<ValueError>(function, ": an array of shape ", spec.shape, " and dtype ", spec.dtype,
                       " is too big: its byte count overflows");
  }
}

Dims range(std::int64_t begin, std::int64_t end) {
  Dims values;
  for (std::int64_t value = begin; value < end; ++value)
    values.push_back(value);
  return values;
}

Dims repeated(std::int64_t value, std::int64_t count) {
  Dims values;
  values.resize(count, value);
  return values;
}

Dims pick(const Dims &values, const Dims &positions) {
  Dims picked;
  for (std::int64_t position : positions)
    picked.push_back(values.extent(position));
  return picked;
}

Dims sublist(const Dims &values, std::size_t begin, std::size_t end) {
  Dims part;
  for (std::size_t position = begin; position < end; ++position)
    part.push_back(values.extent(position));
  return part;
}

Dims otherAxes(const Dims &axes, std::int64_t rank) {
  Dims others;
  for (std::int64_t axis = 0; axis < rank; ++axis)
    if (!contains(axes, axis))
      others.push_back(axis);
  return others;
}

Dims inversePermutation(const Dims &permutation) {
  Dims inverse = permutation;
  for (std::int64_t axis = 0; axis < rankOf(permutation); ++axis)
    inverse[permutation[axis]] = axis;
  return inverse;
}

} // namespace core
} // namespace tnp
