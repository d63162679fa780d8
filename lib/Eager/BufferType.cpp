// Unpacks a buffer's type for the compiler.
#include "Eager/BufferType.h"

#include "Core/Extents.h"
#include "Jit/Compile.h"

namespace tnp::eager {

Extent extentFor(KnownExtent extent) {
  // A kernel serves all sizes, so no pass may take one of its loops for short.
  constexpr std::int64_t kEstimate = 256;
  if (extent < KnownExtent::FirstLoop)
    return extent == KnownExtent::One ? 1 : kUnboundedExtent;
  return core::openSymbol(static_cast<int>(extent) - static_cast<int>(KnownExtent::FirstLoop),
                          kEstimate);
}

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
    shape.push_back(extentFor(static_cast<KnownExtent>(axis >> kStrideBits)));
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
    const core::Dims bytes = type.axisBytes(), strides = type.strides();
    const std::size_t rank = bytes.size();
    const auto isOne = [&](std::size_t axis) {
      return static_cast<KnownExtent>(bytes[axis] >> BufferType::kStrideBits) == KnownExtent::One;
    };
    // Nothing steps along an axis of one element, so any stride will do for it.
    for (std::size_t axis = 0; axis < rank; ++axis)
      if (layout[axis] != 1 && (isOne(axis) || (strides[axis] != compiler::kAnyStride &&
                                                strides[axis] != layout[rank + axis])))
        return false;
    layout = layout.subspan(2 * rank);
  }
  return layout.empty();
}

} // namespace tnp::eager
