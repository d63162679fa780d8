// What an eager kernel knows about a buffer when it is compiled. The rest comes with each launch.
#pragma once

#include "Core/Shapes.h"

#include <cstdint>
#include <span>

namespace tnp::eager {

/// What is known of an extent. `loop` gives the values from `FirstLoop` on.
enum class KnownExtent : std::uint8_t { One, Unbounded, FirstLoop };

/// The extent of a kernel's `number`th loop. All axes that have it are equally long.
constexpr KnownExtent loop(std::size_t number) {
  return static_cast<KnownExtent>(static_cast<std::size_t>(KnownExtent::FirstLoop) + number);
}

/// The value of `KnownExtent::Unbounded`. No offset into memory reaches it.
inline constexpr std::int64_t kUnboundedExtent = std::int64_t{1} << 48;

/// `extent` in a kernel's program. That of a loop is an open symbol.
Extent extentFor(KnownExtent extent);

/// What is known of a stride.
enum class Stride : std::uint8_t { Zero, Unit, Any };

/// One axis of a buffer in one launch. The stride counts elements.
struct Axis {
  std::int64_t extent;
  KnownExtent knownExtent;
  std::int64_t stride;
  Stride knownStride;
};

/// A dtype, and what is known of each axis. It is one word, since each launch looks its kernel up
/// by these: a byte for each axis, the first one highest, and then a byte for the dtype.
class BufferType {
public:
  static constexpr std::size_t kMaxRank = 7;

  BufferType() = default;
  BufferType(DType dtype, std::span<const Axis> axes) : word(0) {
    for (const Axis &axis : axes)
      word = (word | kIsAxis | static_cast<std::uint64_t>(axis.knownExtent) << kStrideBits |
              static_cast<std::uint64_t>(axis.knownStride))
             << kByteBits;
    word |= static_cast<std::uint64_t>(dtype);
  }

  std::uint64_t asWord() const { return word; }
  /// With a symbol for the extent of each loop.
  Spec spec() const;
  /// With `compiler::kAnyStride` for those that are not known.
  core::Dims strides() const;

  friend bool operator==(BufferType, BufferType) = default;
  friend bool describes(std::span<const BufferType> types, std::span<const std::int64_t> layout);

private:
  static constexpr int kByteBits = 8, kStrideBits = 2;
  /// Set in the byte of each axis, so that the word tells the rank too.
  static constexpr std::uint64_t kIsAxis = 0x80;

  /// The axes' bytes in order, without `kIsAxis`.
  core::Dims axisBytes() const;

  std::uint64_t word;
};

/// Whether all that `types` claim to know is true of `layout`, which has the extents and then the
/// strides of each buffer in turn.
bool describes(std::span<const BufferType> types, std::span<const std::int64_t> layout);

} // namespace tnp::eager
