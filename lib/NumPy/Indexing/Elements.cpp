// Reads and writes single elements where they lie.
#include "Tracing/Variables/Writing.h"
#include "tnp/detail/unboxed.h"

namespace tnp::detail {
using namespace tracing;

/// The address of the element at `position`. Null unless that has an entry in range for each axis.
[[gnu::always_inline]] static inline std::byte *
addressOf(std::byte *first, const Spec &spec, const core::Dims &strides, Position position) {
  if (position.size() != spec.shape.size())
    return nullptr;
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    const std::int64_t extent = spec.shape[axis],
                       index = position[axis] < 0 ? position[axis] + extent : position[axis];
    if (index < 0 || index >= extent)
      return nullptr;
    offset += index * strides[axis];
  }
  return first + offset * core::infoOf(spec.dtype).bytes;
}

static bool loadFrom(const std::byte *element, DType dtype, Unboxed &result) {
  if (element)
    unbox(element, dtype, result);
  return element != nullptr;
}

static bool isReadable(const Node &node) {
  return !node.trace && !node.weak && !node.device.is_gpu();
}

/// Whether the value of a locked `storage` is its elements, with nothing to bring up to date first.
static bool isSettled(const Storage &storage) {
  return !storage.derivation &&
         (!storage.memory || &nodeOf(*storage.memory) == &nodeOf(storage.value));
}

bool load_element(const Array &x, Position position, Unboxed &result) noexcept {
  const Node &node = nodeOf(x);
  return isReadable(node) &&
         loadFrom(addressOf(node.data, node.spec, node.strides, position), x.dtype(), result);
}

bool load_element(const Variable &x, Position position, Unboxed &result) {
  const View &view = viewOf(x);
  const std::scoped_lock lock(view.storage->lock);
  if (!isSettled(*view.storage))
    return false;
  const Node &root = nodeOf(view.storage->value);
  if (view.isRoot && !isRowMajor(root))
    return load_element(view.storage->value, position, result);
  const Layout &layout = view.layout;
  return isReadable(root) && isRowMajor(root) &&
         loadFrom(addressOf(root.data + layout.offset, layout.spec, layout.strides, position),
                  layout.spec.dtype, result);
}

bool store_element(const Variable &x, Position position, const Unboxed &value) {
  const View &view = viewOf(x);
  Storage &storage = *view.storage;
  const std::scoped_lock lock(storage.lock);
  const Node &root = nodeOf(storage.value);
  // A paused tape keeps its mark on what it follows. The general write decides the harder cases.
  // What it leaves behind mostly passes this test.
  if (!view.isWriteable || !isSettled(storage) || !isReadable(root) ||
      root.follower.load(std::memory_order_relaxed).serial != 0 || !storage.watched.empty() ||
      view.recorded || !mayWriteInPlace(storage, /*harmless=*/0))
    return false;
  const Layout &layout = view.layout;
  std::byte *element = addressOf(root.data + layout.offset, layout.spec, layout.strides, position);
  if (!element || !store(value, layout.spec.dtype, element))
    return false;
  ++storage.version;
  return true;
}

} // namespace tnp::detail
