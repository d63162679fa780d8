// Emits loops in `scf`, lanes in `vector`, and accesses through plain LLVM pointers.
#include "Codegen/Loops/LoopBuilder.h"

#include "Codegen/Loops/Calls.h"
#include "Core/Assert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {

Type typeAtWidth(Type element, int64_t width) {
  return width == 1 ? element : VectorType::get({width}, element);
}

int64_t widthOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

Values LoopBuilder::fold(const Segment &segment, const Values &initial,
                         function_ref<Values(Int, const Values &)> body, int64_t unrolled) {
  TNP_ASSERT(segment.width > 0, "a loop advances");
  const auto [begin, end] = segment.range;
  if (begin.known() && end.known() && segment.iterations().isAtMost(unrolled)) {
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
  TNP_ASSERT(llvm::equal(ValueRange(next).getTypes(), ValueRange(initial).getTypes()),
             "a loop's body gives the types that it carries");
  // A loop that carries nothing is created with its terminator.
  if (!initial.empty())
    scf::YieldOp::create(*this, next);
  return loop.getResults();
}

Values LoopBuilder::foldWhile(const Values &initial, function_ref<Value(const Values &)> holds,
                              function_ref<Values(const Values &)> body) {
  auto loop =
      scf::WhileOp::create(*this, ValueRange(initial).getTypes(), initial, nullptr, nullptr);
  const InsertionGuard guard(*this);
  setInsertionPointToEnd(loop.getBeforeBody());
  scf::ConditionOp::create(*this, holds(Values(loop.getBeforeArguments())),
                           loop.getBeforeArguments());
  setInsertionPointToEnd(loop.getAfterBody());
  scf::YieldOp::create(*this, body(Values(loop.getAfterArguments())));
  return loop.getResults();
}

void LoopBuilder::forEach(const Segment &segment, function_ref<void(Int)> body) {
  if (segment.overlaps) {
    // A first vector, the aligned ones and a last one share their code.
    const auto [begin, end] = segment.range;
    const Int low = roundUp(begin, segment.width), high = end - end % segment.width;
    return forEach({{ifLess(begin, low, 0, 1), ifLess(high, end, 3, 2)}}, [&](Int run) {
      const Int first = ifLess(run, 1, begin, ifLess(run, 2, low, end - segment.width));
      forEach({{first, ifLess(run, 1, first + segment.width, ifLess(run, 2, high, end))},
               segment.width},
              body);
    });
  }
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

Values LoopBuilder::branch(Value condition, TypeRange types, function_ref<Values(bool)> body) {
  auto op =
      scf::IfOp::create(*this, types, condition, /*addThenBlock=*/true, /*addElseBlock=*/true);
  const InsertionGuard guard(*this);
  for (const bool holds : {true, false}) {
    setInsertionPointToEnd(holds ? op.thenBlock() : op.elseBlock());
    scf::YieldOp::create(*this, body(holds));
  }
  return op.getResults();
}

void LoopBuilder::branch(Value condition, function_ref<void(bool)> body) {
  branch(condition, {}, [&](bool holds) {
    body(holds);
    return Values();
  });
}

/// What `isBelow` gives, if that is the same for all values of the symbols.
static std::optional<bool> decideBelow(Int index, Int size) {
  const std::optional<bool> isNegative = decideLess(index, 0), isLess = decideLess(index, size);
  if (!isNegative || !isLess)
    return std::nullopt;
  return !*isNegative && *isLess;
}

Values LoopBuilder::branchIfBelow(Int index, Int size, TypeRange types,
                                  function_ref<Values(bool)> body) {
  if (const std::optional<bool> holds = decideBelow(index, size))
    return body(*holds);
  return branch(isBelow(index, size), types, body);
}

void LoopBuilder::branchIfBelow(Int index, Int size, function_ref<void(bool)> body) {
  branchIfBelow(index, size, {}, [&](bool holds) {
    body(holds);
    return Values();
  });
}

void LoopBuilder::ifBelow(Int index, Int size, function_ref<void()> body) {
  if (const std::optional<bool> holds = decideBelow(index, size)) {
    if (*holds)
      body();
    return;
  }
  auto op = scf::IfOp::create(*this, isBelow(index, size));
  const InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  body();
}

Value LoopBuilder::isBelow(Int index, Int size) {
  // As an unsigned number a negative index is huge, so one comparison tests both ends.
  const Value left = index.materialize(*this);
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, left, size.materialize(*this));
}

Value LoopBuilder::allocate(Type type, int64_t count) { return allocateInTask(*this, type, count); }

Value LoopBuilder::advance(Value pointer, Type element, Int count) {
  if (count.is(0))
    return pointer;
  return LLVM::GEPOp::create(*this, pointer.getType(), element, pointer,
                             ValueRange(count.materialize(*this)));
}

// A wide integer may hold a complex number.
unsigned LoopBuilder::alignmentOf(Type element, int64_t count) const {
  const unsigned bytes = element.getIntOrFloatBitWidth() / 8;
  return !alignsWholeElements && element.isInteger() && bytes >= 8 ? bytes / 2 : count * bytes;
}

// Scalar loads beat the gather instruction on most CPUs, and work for bytes too.
Value LoopBuilder::load(Value pointer, Type element, int64_t width, Int stride, int64_t alignment) {
  const Type type = typeAtWidth(element, width);
  if (width == 1 || stride.is(1))
    return LLVM::LoadOp::create(*this, type, pointer, alignmentOf(element, alignment));
  if (const int64_t step = stride.known().value_or(0);
      step != 0 && std::abs(step) <= kMaxShuffledStride) {
    // The last part ends with the last lane, so that nothing beyond the array is touched.
    const int64_t lowest = std::min<int64_t>(step * (width - 1), 0), parts = std::abs(step);
    const auto startOf = [&](int64_t part) {
      return std::min(part * width, (parts - 1) * (width - 1));
    };
    const auto loaded = llvm::map_to_vector(llvm::seq(parts), [&](int64_t part) {
      return load(advance(pointer, element, lowest + startOf(part)), element, width);
    });
    return shuffle(loaded, width, [&](int64_t index) {
      const int64_t place = index * step - lowest, part = place / width;
      return part * width + place - startOf(part);
    });
  }
  return loadEach(
      llvm::map_to_vector(llvm::seq(width),
                          [&](int64_t index) { return advance(pointer, element, stride * index); }),
      element);
}

void LoopBuilder::prefetch(Value pointer) {
  LLVM::Prefetch::create(*this, pointer, /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

Value LoopBuilder::loadEach(ValueRange pointers, Type element) {
  const auto lanes =
      llvm::map_to_vector(pointers, [&](Value pointer) { return load(pointer, element, 1); });
  return vector::FromElementsOp::create(*this, typeAtWidth(element, std::ssize(lanes)), lanes);
}

Value LoopBuilder::lane(Value value, int64_t index) {
  return widthOf(value) == 1 ? value : vector::ExtractOp::create(*this, value, index);
}

void LoopBuilder::store(Value value, Value pointer, Int stride, int64_t alignment) {
  const Type element = getElementTypeOrSelf(value);
  if (widthOf(value) == 1 || stride.is(1)) {
    LLVM::StoreOp::create(*this, value, pointer, alignmentOf(element, alignment));
    return;
  }
  for (int64_t index = 0; index < widthOf(value); ++index)
    store(lane(value, index), advance(pointer, element, stride * index));
}

Value LoopBuilder::shuffle(ValueRange values, int64_t width,
                           function_ref<int64_t(int64_t)> source) {
  if (values.size() <= 2)
    return vector::ShuffleOp::create(*this, values.front(), values.back(),
                                     llvm::map_to_vector(llvm::seq(width), source));
  // `vector.shuffle` takes two vectors, so more are first joined in pairs.
  SmallVector<Value> pairs;
  for (size_t first = 0; first < values.size(); first += 2)
    pairs.push_back(
        shuffle(values.drop_front(first).take_front(2), 2 * widthOf(values[0]), std::identity()));
  return shuffle(pairs, width, source);
}

Value LoopBuilder::widen(Value value, int64_t width) {
  if (widthOf(value) == width)
    return value;
  TNP_ASSERT(widthOf(value) == 1, "only a scalar is spread over lanes");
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
