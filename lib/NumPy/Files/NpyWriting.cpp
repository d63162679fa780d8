// Turns an array of any strides into the bytes of a .npy file.
#include "NumPy/Files/Npy.h"

#include "Core/Shapes.h"
#include "NumPy/Files/NpyHeader.h"

#include <algorithm>

namespace tnp::numpy {

/// The format pads its header so that the elements start at a multiple of this.
constexpr std::size_t kHeaderAlignment = 64;

/// Version 1.0, whose 16 bits of length are enough for any array of numbers.
static std::string framed(std::string text) {
  const std::size_t unpadded = kNpyMagic.size() + 4 + text.size() + 1;
  text.append(kHeaderAlignment - (unpadded % kHeaderAlignment), ' ').append("\n");
  return core::text(kNpyMagic, '\1', '\0', static_cast<char>(text.size()),
                    static_cast<char>(text.size() >> 8), text);
}

/// The extents and strides of the fewest axes that visit the same elements in the same order.
static std::pair<Shape, Shape> merged(const Shape &shape, const Shape &steps) {
  Shape extents = 1, strides = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1)
      continue;
    if (extents.back() != 1 && strides.back() != steps[axis] * shape[axis]) {
      extents.push_back(1);
      strides.push_back(1);
    }
    extents.back() *= shape[axis];
    strides.back() = steps[axis];
  }
  return {extents, strides};
}

static Shape reversed(Shape values) {
  std::ranges::reverse(values);
  return values;
}

NpyBytes::NpyBytes(const Array &values) : array(values.on_host()), left(values.size()) {
  const Array::Memory memory = array.memory();
  const auto byRows = merged(array.shape(), memory.strides);
  const auto byColumns = merged(reversed(array.shape()), reversed(memory.strides));
  const Shape dense = 1;
  const bool fortranOrder = left > 0 && byRows.second != dense && byColumns.second == dense;
  header = framed(formatHeader(array.spec(), fortranOrder));
  std::tie(extents, strides) = fortranOrder ? byColumns : byRows;
  position = core::repeated(0, core::rankOf(extents));
  element = static_cast<const char *>(memory.data);
}

std::span<const char> NpyBytes::next() {
  if (!std::exchange(started, true))
    return header;
  if (left > 0 && strides == Shape(1))
    return nextRun(left);
  const std::size_t bytes = itemsize(array.dtype());
  gathered = std::vector<char>(std::min(left * bytes, kPieceBytes));
  for (auto end = gathered.begin(); end != gathered.end();)
    end = std::ranges::copy(nextRun((gathered.end() - end) / bytes), end).out;
  return gathered;
}

std::span<const char> NpyBytes::nextRun(std::int64_t limit) {
  const auto bytes = static_cast<std::int64_t>(itemsize(array.dtype()));
  const std::int64_t count =
      strides.back() == 1 ? std::min(limit, extents.back() - position.back()) : 1;
  const std::span run(element, count * bytes);
  left -= count;
  std::int64_t step = count;
  for (std::size_t axis = extents.size(); axis-- > 0; step = 1) {
    const std::int64_t index = position[axis] + step < extents[axis] ? position[axis] + step : 0;
    element += (index - std::exchange(position[axis], index)) * strides[axis] * bytes;
    if (index > 0)
      break;
  }
  return run;
}

} // namespace tnp::numpy
