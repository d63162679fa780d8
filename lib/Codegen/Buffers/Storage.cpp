// Hands out offsets and parts of the arena, slots of the runtime, and room on the stack.
#include "Codegen/Buffers/Storage.h"

#include "Codegen/Buffers/Sizes.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Abi.h"
#include "Core/Bounds.h"
#include "Core/Text.h"
#include "NDArray/IR/Attributes.h"
#include "NDArray/IR/Types.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tnp::codegen {

/// A few vector registers.
constexpr int64_t kSmallBytes = 128;
/// An application's threads may have little stack.
constexpr int64_t kMaxStackBytes = 16 << 10;
/// A bound can be far from the truth: the outer product of two rows of a sparse matrix is bounded
/// by the square of its number of entries. Up to this size, to reserve it anyway costs nothing.
constexpr int64_t kMaxReservedBytes = 256 << 10;
/// The values of one slot are estimated within this factor of its first, so that a small value
/// does not keep a large one from the memory that suits it.
constexpr double kMaxSizeRatio = 2;

size_t Slots::take(double bytes) {
  bytes = std::max<double>(bytes, abi::kAlignment);
  // The slot that was released last is the likeliest to be in the cache.
  const auto found = llvm::find_if(llvm::reverse(idle), [&](size_t slot) {
    return std::max(bytes, sizes[slot]) <= kMaxSizeRatio * std::min(bytes, sizes[slot]);
  });
  if (found == idle.rend()) {
    sizes.push_back(bytes);
    return sizes.size() - 1;
  }
  const size_t slot = *found;
  idle.erase(std::prev(found.base()));
  return slot;
}

static int64_t exactBytesOf(MemRefType type) {
  return type.getNumElements() * (type.getElementTypeBitWidth() / 8);
}

static MemRefType memoryType(MLIRContext *context, int64_t bytes) {
  return MemRefType::get({bytes}, IntegerType::get(context, 8));
}

/// A number that the product of `factors` never exceeds, if there is one.
static std::optional<int64_t> staticBoundOfProduct(const Shape &factors) {
  int64_t product = 1;
  for (const Extent factor : factors.extents()) {
    const std::optional<int64_t> bound =
        factor.is_static() ? factor.value() : core::staticBoundOf(factor);
    if (!bound)
      return std::nullopt;
    if (llvm::MulOverflow(product, std::max<int64_t>(*bound, 0), product))
      product = abi::kUnattainableBytes;
  }
  return product;
}

Storage::Storage(func::FuncOp function, bool standalone)
    : function(function), standalone(standalone), arena(function.getArguments().back()) {}

bool Storage::isSmall(MemRefType type) {
  return type.hasStaticShape() && exactBytesOf(type) <= kSmallBytes;
}

Value Storage::allocate(ImplicitLocOpBuilder &b, const Shape &shape, Type element, bool inLoop) {
  const RankedTensorType tensor = nd::tensorType(shape, element);
  if (const MemRefType type = bufferType(tensor);
      inLoop && isSmall(type) && stackBytes + exactBytesOf(type) <= kMaxStackBytes) {
    stackBytes += exactBytesOf(type);
    auto top = ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &function.front());
    return memref::AllocaOp::create(top, type);
  }
  const auto viewOf = [&](Value memory, Place place) {
    const Value buffer =
        createView(b, memory, place.kind == Kind::Offset ? place.number : 0, shape, element);
    places[buffer] = place;
    return buffer;
  };

  const Shape factors = core::concat(shape, element.getIntOrFloatBitWidth() / 8);
  const std::optional<Shape> bounds = core::upperBoundsOf(factors);
  if (const std::optional<int64_t> bytes = bounds ? staticBoundOfProduct(*bounds) : std::nullopt;
      bytes && (standalone || shape.is_static() || *bytes <= kMaxReservedBytes))
    return viewOf(arena, {Kind::Offset, takeOffset(*bytes)});
  // How far a bound in open symbols is from a computed size shows only in each call.
  if (bounds && (standalone || !core::isComputed(shape))) {
    const size_t part = takePart(*bounds, bytesOf(tensor));
    return viewOf(parts[part].memory, {Kind::Part, static_cast<int64_t>(part)});
  }
  const size_t slot = slotNumbers.take(bytesOf(tensor));
  const Value memory = rt::AllocateOp::create(b, memoryType(b.getContext(), ShapedType::kDynamic),
                                              slot, saturatedProduct(b, factors));
  const Value buffer = viewOf(memory, {Kind::Slot, static_cast<int64_t>(slot)});
  if (!firstInSlot)
    firstInSlot = buffer;
  return buffer;
}

int64_t Storage::takeOffset(int64_t bytes) {
  bytes = static_cast<int64_t>(
      llvm::alignTo(std::clamp<int64_t>(bytes, 1, abi::kUnattainableBytes), abi::kAlignment));
  // First fit: the ranges are in order, so the first gap that is wide enough is the lowest.
  int64_t offset = 0;
  for (auto [begin, end] : taken) {
    if (begin - offset >= bytes)
      break;
    offset = end;
  }
  // The call then fails cleanly where a sum would have overflowed.
  const int64_t end = taken[offset] = std::min(offset + bytes, abi::kUnattainableBytes);
  if (end > cast<MemRefType>(arena.getType()).getNumElements())
    arena.setType(memoryType(function.getContext(), end));
  return offset;
}

size_t Storage::takePart(const Shape &factors, double estimate) {
  const size_t part = partNumbers.take(estimate);
  if (part == parts.size()) {
    const unsigned position = function.getNumArguments() - 1;
    std::ignore = function.insertArgument(
        position, memoryType(function.getContext(), ShapedType::kDynamic), {}, function.getLoc());
    parts.push_back({function.getArgument(position), {}});
  }
  parts[part].sizes.insert(nd::ExtentsAttr::get(function.getContext(), factors));
  return part;
}

void Storage::release(Value buffer) {
  const auto found = places.find(buffer);
  if (found == places.end())
    return;
  const auto [kind, number] = found->second;
  if (kind == Kind::Offset)
    taken.erase(number);
  else
    (kind == Kind::Part ? partNumbers : slotNumbers).release(number);
}

LogicalResult Storage::finish() {
  Builder b(function);
  function.setFunctionType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  for (const auto &[memory, sizes] : parts)
    function.setArgAttr(memory.getArgNumber(), kArenaPartAttribute,
                        b.getArrayAttr(sizes.getArrayRef()));
  if (standalone && firstInSlot)
    return emitError(firstInSlot.getLoc(), core::whyUnbounded(extentsOfBuffer(firstInSlot)));
  return success();
}

Value appendToArena(ImplicitLocOpBuilder &b, MemRefType type) {
  auto function = b.getInsertionBlock()->getParent()->getParentOfType<func::FuncOp>();
  const unsigned count = function.getNumArguments();
  if (count == 0 || !function.getArgAttr(count - 1, kArenaAttribute)) {
    emitError(b.getLoc(), "must be in a function that has an arena");
    return {};
  }
  Value arena = function.getArguments().back();
  const int64_t offset = sizeOf(arena);
  arena.setType(memoryType(b.getContext(), offset + static_cast<int64_t>(llvm::alignTo(
                                                        exactBytesOf(type), abi::kAlignment))));
  function.setFunctionType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  return memref::ViewOp::create(b, type, arena, arith::ConstantIndexOp::create(b, offset),
                                ValueRange());
}

} // namespace tnp::codegen
