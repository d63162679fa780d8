// The evaluator's loads and stores: scalar, contiguous, strided, indexed, or by way of a packed
// buffer.
#include "Codegen/Loops/Evaluator.h"
#include "Core/Assert.h"

#include "Core/Abi.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

Value Evaluator::pointerTo(const Node &access) {
  Int offset = locate(access.address);
  for (auto [start, axis] : llvm::zip_equal(access.starts(), access.startAxes))
    if (widthOf(*start.node) == 1)
      offset = offset + Int(b, evaluate(start)) * access.buffer->strides[axis];
  return b.advance(access.buffer->pointer, access.element(), offset);
}

SmallVector<Value> Evaluator::lanePointers(const Node &access) {
  const Value first = pointerTo(access);
  return llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
    Int offset = laneStride(access.address) * lane;
    for (auto [start, axis] : llvm::zip_equal(access.starts(), access.startAxes))
      if (widthOf(*start.node) > 1)
        offset = offset + Int(b, b.lane(evaluate(start), lane)) * access.buffer->strides[axis];
    return b.advance(first, access.element(), offset);
  });
}

/// In elements.
int64_t Evaluator::alignmentOf(const Node &access) const {
  // An address is a sum of these terms, so it is a multiple of their common divisor. A stride that
  // is not known counts as 0, since the buffer's own alignment vouches for it.
  int64_t alignment = std::gcd(access.buffer->alignment, widthOf(access));
  const auto include = [&](Int step) { alignment = std::gcd(alignment, step.known().value_or(0)); };
  if (access.address.offset.expression())
    alignment = std::gcd(alignment, access.address.offset.divisor());
  for (const LoopId loop : llvm::make_first_range(counters))
    if (loop != vectorLoop)
      include(access.address.strideAlong(loop));
  for (const int64_t axis : access.startAxes)
    include(access.buffer->strides[axis]);
  return alignment;
}

Value Evaluator::read(const Node &access) {
  const Type element = access.element();
  if (const auto copy = packed.find(&access); copy != packed.end())
    return b.load(b.advance(copy->second.pointer, element, locate(copy->second.address)), element,
                  widthOf(access));
  // A gather whose index differs by lane.
  if (hasLanes() && !access.isEvenAlong(vectorLoop))
    return b.loadEach(lanePointers(access), element);
  return b.load(pointerTo(access), element, widthOf(access), laneStride(access.address),
                alignmentOf(access));
}

void Evaluator::write(const Node &store, Value value) {
  TNP_ASSERT(getElementTypeOrSelf(value) == store.element(), "a value has the type of its buffer");
  value = b.widen(value, width);
  b.store(value, pointerTo(store), laneStride(store.address), alignmentOf(store));
}

void Evaluator::write(Nodes stores, ValueRange values) {
  const int64_t count = std::ssize(stores);
  if (count == 1 || count > kMaxShuffledStride || !laneStride(stores[0]->address).is(count)) {
    for (auto [store, value] : llvm::zip_equal(stores, values))
      write(*store, value);
    return;
  }
  // Together the stores fill consecutive elements, so one wide store replaces many strided ones.
  const auto vectors =
      llvm::map_to_vector(values, [&](Value value) { return b.widen(value, width); });
  const Value interleaved = b.shuffle(
      vectors, count * width, [&](int64_t index) { return index % count * width + index / count; });
  b.store(interleaved, pointerTo(*stores[0]));
}

void Evaluator::scatter(const Node &node, Value update) {
  if (!hasLanes() || (node.isEvenAlong(vectorLoop) && !laneStride(node.address).is(0)))
    return write(node, applyBody(node.op, {update, read(node)}).front());
  // Lanes may meet in one element, so each takes its turn.
  for (auto [lane, pointer] : llvm::enumerate(lanePointers(node))) {
    const Value old = b.load(pointer, node.element(), 1);
    b.store(applyBody(node.op, {b.lane(update, lane), old}).front(), pointer);
  }
}

Value Evaluator::moveToPacked(const Node &load, Value memory, int64_t count, Progression address) {
  const Value pointer = b.advance(memory, b.getI8Type(), packedBytes);
  packedBytes += static_cast<int64_t>(llvm::alignTo(count * load.bytes(), abi::kAlignment));
  packed[&load] = {pointer, std::move(address)};
  return pointer;
}

} // namespace tnp::codegen
