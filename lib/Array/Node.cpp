// Makes and destroys arrays' nodes, each with one pooled allocation.
#include "Array/Node.h"

#include "Array/Sharing.h"
#include "Core/Abi.h"
#include "Core/Text.h"
#include "Runtime/Cuda/Gpu.h"
#include "Runtime/Memory.h"

#include <cstring>
#include <utility>

namespace tnp {
namespace arrays {

constexpr std::size_t kNodeBytes =
    (sizeof(Node) + abi::kAlignment - 1) / abi::kAlignment * abi::kAlignment;

void failLeaked(const Node &node) {
  core::fail<TracerError>(*node.trace,
                          ": a traced value was used after its trace had ended, or on "
                          "another thread; return it from the function instead of storing it");
}

static Node *newNode(const Shape &shape, DType dtype, std::size_t elementBytes) {
  const std::size_t blockBytes = kNodeBytes + elementBytes;
  auto *block = static_cast<std::byte *>(runtime::allocate(blockBytes));
  return new (block) Node{{{shape, dtype}}, block + kNodeBytes, shape, blockBytes};
}

static Array arrayOf(const Node *node) { return detail::Access::make<Array>(node); }

Array allocateArray(const Spec &spec, Device device) {
  const std::size_t bytes = bytesOf(spec);
  Node *node = newNode(spec.shape, spec.dtype, device.is_gpu() ? 0 : bytes);
  Array array = arrayOf(node);
  core::makeDenseStrides(node->strides);
  node->isKnownRowMajor = true;
  if (device.is_gpu()) {
    node->device = device;
    node->data =
        bytes > 0 ? static_cast<std::byte *>(cuda::Gpu::of(device).allocate(bytes)) : nullptr;
    node->ownsGpuMemory = bytes > 0;
  }
  return array;
}

Array copyOf(const void *elements, const Spec &spec) {
  Array copy = allocateArray(spec);
  if (copy.size() > 0)
    std::memcpy(nodeOf(copy).data, elements, bytesOf(spec));
  return copy;
}

Array makeConstant(Scalar value, const Spec &spec) {
  Node *node = newNode(spec.shape, spec.dtype, core::infoOf(spec.dtype).bytes);
  for (std::int64_t &stride : node->strides)
    stride = 0;
  core::storeScalar(node->data, spec.dtype, value);
  return arrayOf(node);
}

static Array viewOn(const Array &source, std::byte *data, const Shape &shape, DType dtype,
                    core::Dims &&strides) {
  TNP_ASSERT(strides.size() == shape.size(), "a view has a stride for each axis");
  const Node &viewed = concreteNodeOf(source);
  Node *node = newNode(shape, dtype, 0);
  node->data = data;
  node->strides = std::move(strides);
  node->lender = viewed.lender;
  node->device = viewed.device;
  // Views never chain, so destroying one cannot recurse.
  node->base = &nodeOf(viewed.base) == &detail::empty_array_header() ? source : viewed.base;
  return arrayOf(node);
}

Array makeView(const Array &source, const Shape &shape, core::Dims strides, std::int64_t offset) {
  std::byte *first = concreteNodeOf(source).data + offset * core::infoOf(source.dtype()).bytes;
  return viewOn(source, first, shape, source.dtype(), std::move(strides));
}

Array viewAt(const Array &owner, const void *data, const Spec &spec, const core::Dims &strides) {
  return viewOn(owner, static_cast<std::byte *>(const_cast<void *>(data)), spec.shape, spec.dtype,
                core::Dims(strides));
}

Array makeLent(std::shared_ptr<const void> elements, const Spec &spec, const core::Dims &strides,
               Device device) {
  Node *node = newNode(spec.shape, spec.dtype, 0);
  node->device = device;
  node->data = static_cast<std::byte *>(const_cast<void *>(elements.get()));
  node->strides = strides;
  node->lender = std::move(elements);
  return arrayOf(node);
}

Array makeTraced(const Spec &spec, TraceLabel trace, core::ValueId value, Device device) {
  Node *node = newNode(spec.shape, spec.dtype, 0);
  node->device = device;
  node->trace = std::move(trace);
  node->value = value;
  return arrayOf(node);
}

bool areRowMajor(const Shape &shape, const core::Dims &strides) {
  std::int64_t expected = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; expected *= shape[axis])
    if (shape[axis] > 1 && strides[axis] != expected)
      return core::elementCount(shape) == 0;
  return true;
}

} // namespace arrays

std::int64_t Array::size() const { return core::elementCount(shape()); }

bool Array::is_contiguous() const {
  return arrays::isTraced(*this) || arrays::isRowMajor(arrays::nodeOf(*this));
}

bool Array::is_lent() const { return arrays::isLent(*this); }

const detail::ArrayHeader &detail::empty_array_header() {
  // Never destroyed, since a user's static arrays may be read until the very end.
  static const auto *const empty =
      new Array(arrays::markedAsDefault(arrays::allocateArray({0, float64})));
  return Access::header(*empty);
}

void detail::destroy(const ArrayHeader *header) noexcept {
  auto *node = const_cast<arrays::Node *>(static_cast<const arrays::Node *>(header));
  const std::size_t bytes = node->blockBytes;
  if (node->ownsGpuMemory)
    cuda::Gpu::of(node->device).release(node->data, arrays::bytesOf(node->spec));
  if (node->lender.use_count() > 0)
    arrays::giveBack(std::move(node->lender));
  node->~Node();
  runtime::release(node, bytes);
}

} // namespace tnp
