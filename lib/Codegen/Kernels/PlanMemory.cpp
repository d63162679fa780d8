// Moves the calls of kernels onto buffers: the caller's for results, and an arena for the rest.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "Codegen/Passes.h.inc"

namespace {

/// Hands out the lowest offset at which a value fits.
class Arena {
public:
  int64_t allocate(MemRefType type) {
    const auto bytes = static_cast<int64_t>(llvm::alignTo(
        type.getNumElements() * (type.getElementTypeBitWidth() / 8), abi::kAlignment));
    int64_t offset = 0;
    for (auto [begin, end] : taken) {
      if (begin - offset >= bytes)
        break;
      offset = end;
    }
    // No machine has this much, so the call fails cleanly where a sum would have overflowed.
    constexpr int64_t kUnattainable = int64_t{1} << 60;
    const int64_t end = std::min(offset + std::min(bytes, kUnattainable), kUnattainable);
    taken[offset] = end;
    peak = std::max(peak, end);
    return offset;
  }
  void release(int64_t offset) { taken.erase(offset); }
  int64_t size() const { return peak; }

private:
  std::map<int64_t, int64_t> taken;
  int64_t peak = 0;
};

class Planner {
public:
  explicit Planner(func::FuncOp host) : host(host), b(host.getLoc(), host.getContext()) {}

  void run() {
    Block &body = host.front();
    const SmallVector<Operation *> original = llvm::to_vector(llvm::make_pointer_range(body));
    const unsigned argumentCount = body.getNumArguments();
    const auto addBuffer = [&](Value tensor) {
      buffers[ownerOf(tensor)] = body.addArgument(bufferType(tensor.getType()), tensor.getLoc());
    };
    for (unsigned position = 0; position < argumentCount; ++position)
      addBuffer(body.getArgument(position));
    llvm::for_each(body.getTerminator()->getOperands(), addBuffer);
    arenaBuffer = body.addArgument(MemRefType::get({0}, b.getI8Type()), host.getLoc());

    const auto calls = llvm::to_vector(body.getOps<func::CallOp>());
    for (func::CallOp call : calls)
      for (Value value : llvm::concat<Value>(call.getOperands(), call.getResults()))
        lastUser[ownerOf(value)] = call;
    b.setInsertionPointToEnd(&body);
    for (func::CallOp call : calls)
      rewrite(call);
    func::ReturnOp::create(b);

    for (Operation *op : llvm::reverse(original))
      op->erase();
    body.eraseArguments(0, argumentCount);
    arenaBuffer.setType(MemRefType::get({arena.size()}, b.getI8Type()));
    host.removeArgAttrsAttr();
    host.removeResAttrsAttr();
    host.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
    host.setArgAttr(body.getNumArguments() - 1, kArenaAttribute, b.getUnitAttr());
  }

private:
  void rewrite(func::CallOp call) {
    b.setLoc(call.getLoc());
    const auto values = llvm::to_vector(llvm::concat<Value>(call.getOperands(), call.getResults()));
    func::CallOp::create(b, call.getCallee(), TypeRange(),
                         llvm::map_to_vector(values, [&](Value value) { return bufferOf(value); }));
    for (Value value : values)
      if (auto slot = offsets.find(ownerOf(value));
          slot != offsets.end() && lastUser[slot->first] == call) {
        arena.release(slot->second);
        offsets.erase(slot);
      }
  }

  Value bufferOf(Value value) {
    const MemRefType type = bufferType(value.getType());
    Value &buffer = buffers[ownerOf(value)];
    if (!buffer) {
      const int64_t offset = offsets[value] = arena.allocate(type);
      buffer = memref::ViewOp::create(b, type, arenaBuffer,
                                      arith::ConstantIndexOp::create(b, offset), ValueRange());
    }
    if (buffer.getType() == type)
      return buffer;
    return memref::ReinterpretCastOp::create(b, type, buffer, 0, type.getShape(),
                                             computeStrides(type.getShape()));
  }

  func::FuncOp host;
  ImplicitLocOpBuilder b;
  Arena arena;
  Value arenaBuffer;
  DenseMap<Value, Value> buffers;
  DenseMap<Value, int64_t> offsets;
  DenseMap<Value, Operation *> lastUser;
};

LogicalResult verifyFused(func::FuncOp function) {
  if (failed(verifyOnTensors(function)))
    return failure();
  for (Operation &op : function.front().without_terminator())
    if (!isKernel(function) && !isa<func::CallOp, tensor::CollapseShapeOp, tensor::EmptyOp>(op))
      return op.emitOpError("is outside any kernel");
  DenseSet<Value> returned;
  for (Value result : function.front().getTerminator()->getOperands())
    if (!isKernel(function) && cast<ShapedType>(result.getType()).getNumElements() > 0 &&
        !(ownerOf(result).getDefiningOp<func::CallOp>() && returned.insert(ownerOf(result)).second))
      return function.emitOpError("must return distinct results of kernels");
  return success();
}

struct PlanMemoryPass : impl::PlanMemoryPassBase<PlanMemoryPass> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      if (failed(verifyFused(function)))
        return signalPassFailure();
      if (isKernel(function))
        passBuffers(function);
      else
        Planner(function).run();
    }
  }
};

} // namespace
} // namespace tnp::codegen
