// Hands out offsets in the arena, and slots on the stack.
#include "Codegen/Buffers/Storage.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tnp::codegen {

/// A few vector registers.
constexpr int64_t kSmallBytes = 128;
/// An application's threads may have little stack.
constexpr int64_t kMaxStackBytes = 16 << 10;

static int64_t exactBytesOf(MemRefType type) {
  return type.getNumElements() * (type.getElementTypeBitWidth() / 8);
}

static MemRefType arenaType(MLIRContext *context, int64_t bytes) {
  return MemRefType::get({bytes}, IntegerType::get(context, 8));
}

Storage::Storage(Block &entry)
    : entry(entry), arena(entry.addArgument(arenaType(entry.getParent()->getContext(), 0),
                                            entry.getParent()->getLoc())) {}

bool Storage::isSmall(MemRefType type) { return exactBytesOf(type) <= kSmallBytes; }

Value Storage::allocate(ImplicitLocOpBuilder &b, MemRefType type, bool inLoop) {
  if (inLoop && isSmall(type) && stackBytes + exactBytesOf(type) <= kMaxStackBytes) {
    stackBytes += exactBytesOf(type);
    auto top = ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &entry);
    return memref::AllocaOp::create(top, type);
  }
  const auto bytes = static_cast<int64_t>(
      llvm::alignTo(std::max<int64_t>(exactBytesOf(type), 1), abi::kAlignment));
  // First fit: the ranges are in order, so the first gap that is wide enough is the lowest.
  int64_t offset = 0;
  for (auto [begin, end] : taken) {
    if (begin - offset >= bytes)
      break;
    offset = end;
  }
  // No machine has this much, so the call fails cleanly where a sum would have overflowed.
  constexpr int64_t kUnattainable = int64_t{1} << 60;
  const int64_t end = taken[offset] =
      std::min(offset + std::min(bytes, kUnattainable), kUnattainable);
  if (end > cast<MemRefType>(arena.getType()).getNumElements())
    arena.setType(arenaType(b.getContext(), end));
  const Value buffer = memref::ViewOp::create(
      b, type, arena, arith::ConstantIndexOp::create(b, offset), ValueRange());
  offsets[buffer] = offset;
  return buffer;
}

void Storage::release(Value buffer) {
  if (const auto found = offsets.find(buffer); found != offsets.end())
    taken.erase(found->second);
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
  arena.setType(arenaType(b.getContext(), offset + static_cast<int64_t>(llvm::alignTo(
                                                       exactBytesOf(type), abi::kAlignment))));
  function.setFunctionType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  return memref::ViewOp::create(b, type, arena, arith::ConstantIndexOp::create(b, offset),
                                ValueRange());
}

} // namespace tnp::codegen
