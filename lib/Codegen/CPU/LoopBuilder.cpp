// Emits loops in `scf`, lanes in `vector`, and accesses through plain LLVM pointers.
#include "Codegen/CPU/LoopBuilder.h"

#include "Codegen/CPU/Tasks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {

SmallVector<Segment> cover(Range range, Int extent, ArrayRef<int64_t> widths) {
  SmallVector<Segment> segments;
  if (const std::optional<int64_t> known = extent.known()) {
    const int64_t tail = *known % widths.front(), whole = *known - tail;
    if (whole > 0)
      segments.push_back(
          {{range.begin, tail > 0 ? min(range.end, whole) : range.end}, widths.front()});
    if (tail > 0)
      segments.push_back({{whole, whole > 0 ? range.end : extent}, tail});
    return segments;
  }
  for (int64_t width : widths) {
    if (width == 1 || (!segments.empty() && width == segments.back().width))
      continue;
    const Int end = range.end - (range.end - range.begin) % width;
    segments.push_back({{std::exchange(range.begin, end), end}, width});
  }
  segments.push_back({range, 1});
  return segments;
}

Range runOf(Range range, Int length, Int index) {
  const Int begin = range.begin + index * length;
  return {begin, min(begin + length, range.end)};
}

SmallVector<Int> delinearize(Int index, ArrayRef<Int> extents) {
  SmallVector<Int> digits(extents.size());
  const auto *first = llvm::find_if(extents, [](Int extent) { return !extent.is(1); });
  for (const auto *extent = extents.end(); extent-- != first;) {
    digits[extent - extents.begin()] = extent == first ? index : index % *extent;
    if (extent != first)
      index = index / *extent;
  }
  return digits;
}

Type typeAtWidth(Type element, int64_t width) {
  return width == 1 ? element : VectorType::get({width}, element);
}

int64_t widthOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

Values LoopBuilder::fold(Segment segment, const Values &initial,
                         function_ref<Values(Int, const Values &)> body, int64_t unrolled) {
  const auto [begin, end] = segment.range;
  if (begin.known() && end.known() && segment.trips().isAtMost(unrolled)) {
    Values carried = initial;
    for (Int index = begin; !(end - index).isAtMost(0); index = index + segment.width)
      carried = body(index, carried);
    return carried;
  }
  const Value lower = begin.materialize(*this), upper = end.materialize(*this);
  auto loop =
      scf::ForOp::create(*this, lower, upper, Int(segment.width).materialize(*this), initial);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  const Values next = body(Int(*this, loop.getInductionVar()), Values(loop.getRegionIterArgs()));
  if (!initial.empty())
    scf::YieldOp::create(*this, next);
  return loop.getResults();
}

void LoopBuilder::forEach(Segment segment, function_ref<void(Int)> body) {
  fold(segment, {}, [&](Int index, const Values &none) {
    body(index);
    return none;
  });
}

void LoopBuilder::forEachTask(Int count, function_ref<void(Int)> body) {
  if (count.is(1))
    return body(0);
  OpFoldResult bound = getIndexAttr(count.known().value_or(0));
  if (!count.known())
    bound = arith::IndexCastOp::create(*this, getIndexType(), count.materialize(*this)).getResult();
  auto tasks = scf::ForallOp::create(*this, ArrayRef(bound), ValueRange(), std::nullopt);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(tasks.getBody());
  body(Int(*this, arith::IndexCastOp::create(*this, getI64Type(), tasks.getInductionVar(0))));
}

Value LoopBuilder::allocate(Type type, int64_t count) { return allocateInTask(*this, type, count); }

Value LoopBuilder::advance(Value pointer, Type element, Int count) {
  if (count.is(0))
    return pointer;
  return LLVM::GEPOp::create(*this, pointer.getType(), element, pointer,
                             ValueRange(count.materialize(*this)));
}

/// A wide integer may hold a complex number, which is aligned only as its parts are.
static unsigned alignmentOf(Type element) {
  const unsigned bytes = element.getIntOrFloatBitWidth() / 8;
  return element.isInteger() && bytes >= 8 ? bytes / 2 : bytes;
}

// Scalar loads beat the gather instruction on most CPUs, and work for bytes too.
Value LoopBuilder::load(Value pointer, Type element, int64_t width, Int stride) {
  const Type type = typeAtWidth(element, width);
  if (width == 1 || stride.is(1))
    return LLVM::LoadOp::create(*this, type, pointer, alignmentOf(element));
  return loadEach(
      llvm::map_to_vector(llvm::seq(width),
                          [&](int64_t index) { return advance(pointer, element, stride * index); }),
      element);
}

Value LoopBuilder::loadEach(ValueRange pointers, Type element) {
  const auto lanes =
      llvm::map_to_vector(pointers, [&](Value pointer) { return load(pointer, element, 1); });
  return vector::FromElementsOp::create(*this, typeAtWidth(element, std::ssize(lanes)), lanes);
}

Value LoopBuilder::lane(Value value, int64_t index) {
  return widthOf(value) == 1 ? value : vector::ExtractOp::create(*this, value, index);
}

void LoopBuilder::store(Value value, Value pointer, Int stride) {
  const Type element = getElementTypeOrSelf(value);
  if (widthOf(value) == 1 || stride.is(1)) {
    LLVM::StoreOp::create(*this, value, pointer, alignmentOf(element));
    return;
  }
  for (int64_t index = 0; index < widthOf(value); ++index)
    store(lane(value, index), advance(pointer, element, stride * index));
}

Value LoopBuilder::gather(Value pointer, Type element, Value offsets) {
  const auto pointers = llvm::map_to_vector(llvm::seq(widthOf(offsets)), [&](int64_t index) {
    return advance(pointer, element, Int(*this, lane(offsets, index)));
  });
  return pointers.size() == 1 ? load(pointers[0], element, 1) : loadEach(pointers, element);
}

Value LoopBuilder::widen(Value value, int64_t width) {
  if (widthOf(value) == width)
    return value;
  auto type = cast<VectorType>(typeAtWidth(value.getType(), width));
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    return arith::ConstantOp::create(*this,
                                     DenseElementsAttr::get(type, Attribute(constant.getValue())));
  return vector::BroadcastOp::create(*this, type, value);
}

Value LoopBuilder::zeros(Type element, int64_t width) {
  return arith::ConstantOp::create(*this, getZeroAttr(typeAtWidth(element, width)));
}

} // namespace tnp::codegen
