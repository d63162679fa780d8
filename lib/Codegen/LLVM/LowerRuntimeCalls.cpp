// Turns each `runtime.call` on buffers into a call of a function of the runtime.
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_LOWERRUNTIMECALLSPASS
#include "Codegen/Passes.h.inc"

/// The address of a copy of `words`.
static Value onStack(ImplicitLocOpBuilder &b, ArrayRef<int64_t> words) {
  const Value copy = allocateInTask(b, b.getI64Type(), std::ssize(words));
  for (auto [position, word] : llvm::enumerate(words)) {
    const LLVM::GEPArg offset = static_cast<int32_t>(position);
    const Value field =
        LLVM::GEPOp::create(b, copy.getType(), b.getI64Type(), copy, ArrayRef(offset));
    LLVM::StoreOp::create(b, arith::ConstantIntOp::create(b, word, 64), field);
  }
  return copy;
}

static void lower(rt::CallOp op, bool gpu) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const DictionaryAttr attributes = op.getTargetAttributesAttr();
  const Value request = onStack(b, attributes.getAs<DenseI64ArrayAttr>("words").asArrayRef());
  const Value input = pointerOf(b, op.getInputs().front()),
              output = pointerOf(b, op.getOutputs()[0]);
  if (const auto purpose = attributes.getAs<StringAttr>("purpose")) {
    const std::string name = "purpose" + llvm::utohexstr(llvm::xxh3_64bits(purpose.getValue()));
    if (auto module = op->getParentOfType<ModuleOp>(); !module.lookupSymbol(name)) {
      auto top = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
      defineString(top, name, purpose);
    }
    callRuntime(b, gpu ? abi::kGpuCollectiveName : abi::kCollectiveName, {},
                {request, LLVM::AddressOfOp::create(b, request.getType(), name), input, output});
  } else {
    callRuntime(b, gpu ? abi::kGpuLapackName : abi::kLapackName, {},
                {request, input, pointerOf(b, op.getInputs().back()), output});
  }
  op.erase();
}

namespace {

struct LowerRuntimeCallsPass : impl::LowerRuntimeCallsPassBase<LowerRuntimeCallsPass> {
  using LowerRuntimeCallsPassBase::LowerRuntimeCallsPassBase;

  void runOnOperation() override {
    getOperation().walk([&](rt::CallOp op) { lower(op, gpu); });
  }
};

} // namespace
} // namespace tnp::codegen
