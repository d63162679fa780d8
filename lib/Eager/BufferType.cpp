// Unpacks a buffer's type for the compiler.
#include "Eager/BufferType.h"

#include "Jit/Compile.h"

namespace tnp::eager {

static std::int64_t strideFor(Stride known) {
  if (known == Stride::Any)
    return compiler::kAnyStride;
  return known == Stride::Unit ? 1 : 0;
}

core::Dims BufferType::axisBytes() const {
  core::Dims bytes;
  for (std::uint64_t rest = word >> kByteBits; rest != 0; rest >>= kByteBits)
    bytes.insert(0, static_cast<std::int64_t>(rest % kIsAxis));
  return bytes;
}

Spec BufferType::spec() const {
  Shape shape;
  for (const std::int64_t axis : axisBytes())
    shape.push_back(placeholderFor(static_cast<KnownExtent>(axis >> kStrideBits)));
  return {shape, static_cast<DType>(static_cast<std::uint8_t>(word))};
}

core::Dims BufferType::strides() const {
  core::Dims strides;
  for (const std::int64_t axis : axisBytes())
    strides.push_back(strideFor(static_cast<Stride>(axis % (1 << kStrideBits))));
  return strides;
}

bool describes(std::span<const BufferType> types, std::span<const std::int64_t> layout) {
  for (const BufferType type : types) {
    const Shape extents = type.spec().shape;
    const core::Dims strides = type.strides();
    const std::size_t rank = extents.size();
    // Nothing steps along an axis of one element, so any stride will do for it.
    for (std::size_t axis = 0; axis < rank; ++axis)
      if (layout[axis] != 1 && (extents[axis] == 1 || (strides[axis] != compiler::kAnyStride &&
                                                       strides[axis] != layout[rank + axis])))
        return false;
    layout = layout.subspan(2 * rank);
  }
  return layout.empty();
}

} // namespace tnp::eager
