// Emits `gpu` ops. Every grid and every block has one axis.
#include "Codegen/GPU/GpuBuilder.h"

#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/Expr.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tnp::codegen {

GpuBuilder::GpuBuilder(Operation *before) : LoopBuilder(before->getLoc(), before) {
  alignsWholeElements = true;
}

template <class Op> static Int numberOf(GpuBuilder &b) {
  return {b, arith::IndexCastUIOp::create(b, b.getI64Type(), Op::create(b, gpu::Dimension::x))};
}

Int GpuBuilder::thread() { return numberOf<gpu::ThreadIdOp>(*this); }

Operation *GpuBuilder::launch(Int blocks, int64_t threads, function_ref<void(Int)> body) {
  const auto index = [&](Int count) -> Value {
    if (const std::optional<int64_t> known = count.known())
      return arith::ConstantIndexOp::create(*this, *known);
    return arith::IndexCastOp::create(*this, getIndexType(), count.materialize(*this));
  };
  const Value grid = index(blocks), block = index(threads), one = index(1);
  auto op = gpu::LaunchOp::create(*this, grid, one, one, block, one, one);
  const InsertionGuard guard(*this);
  setInsertionPointToEnd(&op.getBody().front());
  sharedBytes = mostSharedBytes = 0;
  body(blocks.is(1) ? 0 : numberOf<gpu::BlockIdOp>(*this));
  sharedBytes.reset();
  gpu::TerminatorOp::create(*this);
  setInsertionPoint(op);
  if (mostSharedBytes > 0)
    op.getDynamicSharedMemorySizeMutable().assign(
        arith::ConstantIntOp::create(*this, mostSharedBytes, 32));
  return op;
}

void GpuBuilder::forEachBlock(Int count, function_ref<void(Int)> body) {
  if (!isInLaunch()) {
    launch(count, kBlockThreads, body);
    return;
  }
  forEach(count, [&](Int block) { borrowingShared([&] { body(block); }); });
  barrier();
}

void GpuBuilder::forEachThread(Int count, function_ref<void(Int)> body) {
  forEachBlock(ceilDiv(count, kBlockThreads), [&](Int block) {
    const Int index = block * kBlockThreads + thread();
    if ((count % kBlockThreads).is(0))
      body(index);
    else
      ifBelow(index, count, [&] { body(index); });
  });
}

void GpuBuilder::alone(function_ref<void()> body) {
  if (isInLaunch())
    forEachThread(1, [&](Int) { body(); });
  else
    launch(1, 1, [&](Int) { body(); });
}

void GpuBuilder::barrier() { gpu::BarrierOp::create(*this); }

/// A shuffle moves 32 bits.
static Value shuffleWords(GpuBuilder &b, Value value, int32_t operand, gpu::ShuffleMode mode) {
  const auto bits = static_cast<int>(value.getType().getIntOrFloatBitWidth());
  const Type own = b.getIntegerType(bits), whole = b.getIntegerType(std::max(bits, 32));
  const auto resized = [&](Value x, Type to) {
    return Expr(b, convertScalarToDtype(b, b.getLoc(), x, to, /*isUnsignedCast=*/true));
  };
  const Expr source = resized(b.createOrFold<arith::BitcastOp>(own, value), whole);
  Expr result = source.zero();
  for (int done = 0; done < bits; done += 32) {
    const Value word = gpu::ShuffleOp::create(b, resized(source >> done, b.getI32Type()), operand,
                                              kWarpThreads, mode)
                           .getShuffleResult();
    result = result | (resized(word, whole) << done);
  }
  return b.createOrFold<arith::BitcastOp>(value.getType(), resized(result, own));
}

Value GpuBuilder::exchange(Value value, int32_t mask) {
  return shuffleWords(*this, value, mask, gpu::ShuffleMode::XOR);
}

Value GpuBuilder::fromBelow(Value value, int32_t distance) {
  return shuffleWords(*this, value, distance, gpu::ShuffleMode::UP);
}

Value GpuBuilder::shared(Type element, int64_t count) {
  constexpr unsigned kSharedSpace = 3;
  const int64_t offset = sharedBytes.value();
  sharedBytes =
      offset + llvm::alignTo(count * element.getIntOrFloatBitWidth() / 8, abi::kGpuAlignment);
  mostSharedBytes = std::max(mostSharedBytes, *sharedBytes);
  const Value all = gpu::DynamicSharedMemoryOp::create(
      *this, MemRefType::get({ShapedType::kDynamic}, getI8Type(), MemRefLayoutAttrInterface(),
                             getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)));
  return advance(pointerOf(*this, all, kSharedSpace), getI8Type(), offset);
}

void GpuBuilder::borrowingShared(function_ref<void()> body) {
  const std::optional<int64_t> before = sharedBytes;
  body();
  if (std::exchange(sharedBytes, before) != before)
    barrier();
}

Value GpuBuilder::scratch(Type element, Int count) {
  const Value slot = Int(scratchSlots++).materialize(*this);
  const Value bytes = (count * (element.getIntOrFloatBitWidth() / 8)).materialize(*this);
  return callRuntime(*this, abi::kScratchName, getType<LLVM::LLVMPointerType>(), {slot, bytes})
      .front();
}

Int GpuBuilder::addressOf(Value pointer) {
  return {*this, LLVM::PtrToIntOp::create(*this, getI64Type(), pointer)};
}

Value GpuBuilder::pack(ArrayRef<Int> words) {
  const Value list = allocate(getI64Type(), std::ssize(words));
  for (auto [position, word] : llvm::enumerate(words))
    storeAt(word.materialize(*this), list, static_cast<int64_t>(position));
  return list;
}

SmallVector<Int> sizesOf(ImplicitLocOpBuilder &b, Value buffer) {
  return llvm::map_to_vector(memref::getMixedSizes(b, b.getLoc(), buffer), [&](OpFoldResult size) {
    if (const std::optional<int64_t> known = getConstantIntValue(size))
      return Int(*known);
    return Int(b, arith::IndexCastOp::create(b, b.getI64Type(), cast<Value>(size)));
  });
}

Int powerOfTwoFor(Int count, int64_t most) {
  Int power = 1;
  for (int64_t below = 1; below < most; below *= 2)
    power = ifLess(below, count, 2 * below, power);
  return power;
}

} // namespace tnp::codegen
