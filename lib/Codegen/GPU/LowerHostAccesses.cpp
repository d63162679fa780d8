// Keeps the host's code from touching buffers, which are on the GPU.
#include "Codegen/Buffers/Storage.h"
#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/GpuAbi.h"
#include "RuntimeCalls/RuntimeCalls.h"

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
  if (!load.getMemRefType().getLayout().isIdentity() || !load.getType().isInteger())
    return load.emitOpError("must read a single integer of a row-major buffer");
  GpuBuilder b(load);
  Int offset = 0;
  for (auto [index, size] : llvm::zip_equal(load.getIndices(), sizesOf(b, load.getMemref())))
    offset = offset * size + Int(b, arith::IndexCastOp::create(b, b.getI64Type(), index));
  const Value pointer = b.advance(pointerOf(b, load.getMemref()), load.getType(), offset),
              bytes = Int(load.getType().getIntOrFloatBitWidth() / 8).materialize(b);
  const Value word = callRuntime(b, abi::kReadName, b.getI64Type(), {pointer, bytes}).front();
  IRRewriter(load).replaceOp(
      load, convertScalarToDtype(b, b.getLoc(), word, load.getType(), /*isUnsignedCast=*/true));
  return success();
}

static LogicalResult lower(memref::AllocaOp variable) {
  ImplicitLocOpBuilder b(variable.getLoc(), variable);
  const Value buffer = appendToArena(b, variable.getType());
  if (buffer)
    IRRewriter(variable).replaceOp(variable, buffer);
  return success(buffer != nullptr);
}

namespace {

struct LowerHostAccessesPass : impl::LowerHostAccessesPassBase<LowerHostAccessesPass> {
  void runOnOperation() override {
    const WalkResult outcome = getOperation().walk([](Operation *op) -> WalkResult {
      if (op->getParentOfType<gpu::LaunchOp>())
        return WalkResult::advance();
      return TypeSwitch<Operation *, LogicalResult>(op)
          .Case<memref::LoadOp, memref::AllocaOp>([](auto access) { return lower(access); })
          .Case<memref::StoreOp, memref::CopyOp, rt::RaiseOp>(
              [](auto other) { return other.emitOpError("must be in a launch"); })
          .Default(success());
    });
    if (outcome.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace tnp::codegen
