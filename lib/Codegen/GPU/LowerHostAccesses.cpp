// Keeps the host's code from touching buffers, which are on the GPU.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_LOWERHOSTACCESSESPASS
#include "Codegen/Passes.h.inc"

static LogicalResult lower(memref::LoadOp load) {
  if (!load.getIndices().empty() || !load.getType().isInteger())
    return load.emitOpError("must read a single integer");
  ImplicitLocOpBuilder b(load.getLoc(), load);
  const Value pointer = pointerOf(b, load.getMemref()),
              bytes = Int(load.getType().getIntOrFloatBitWidth() / 8).materialize(b);
  const Value word = callRuntime(b, abi::kReadName, b.getI64Type(), {pointer, bytes}).front();
  IRRewriter(load).replaceOp(
      load, convertScalarToDtype(b, b.getLoc(), word, load.getType(), /*isUnsignedCast=*/true));
  return success();
}

static LogicalResult lower(memref::AllocaOp variable) {
  auto function = variable->getParentOfType<func::FuncOp>();
  const unsigned last = function.getNumArguments() - 1;
  if (function.getNumArguments() == 0 || !function.getArgAttr(last, kArenaAttribute))
    return variable.emitOpError("must be in a function that has an arena");
  ImplicitLocOpBuilder b(variable.getLoc(), variable);
  Value arena = function.getArgument(last);
  const int64_t offset = sizeOf(arena);
  const auto bytes = static_cast<int64_t>(
      llvm::alignTo(static_cast<uint64_t>(bytesOf(variable.getType())), abi::kAlignment));
  arena.setType(MemRefType::get({offset + bytes}, b.getI8Type()));
  function.setFunctionType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  IRRewriter(variable).replaceOpWithNewOp<memref::ViewOp>(
      variable, variable.getType(), arena, arith::ConstantIndexOp::create(b, offset), ValueRange());
  return success();
}

namespace {

struct LowerHostAccessesPass : impl::LowerHostAccessesPassBase<LowerHostAccessesPass> {
  void runOnOperation() override {
    const WalkResult outcome = getOperation().walk([](Operation *op) -> WalkResult {
      if (op->getParentOfType<gpu::LaunchOp>())
        return WalkResult::advance();
      return TypeSwitch<Operation *, LogicalResult>(op)
          .Case<memref::LoadOp, memref::AllocaOp>([](auto access) { return lower(access); })
          .Case<memref::StoreOp, memref::CopyOp, ordered::RaiseOp>(
              [](auto other) { return other.emitOpError("must be in a launch"); })
          .Default(success());
    });
    if (outcome.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace tnp::codegen
