// Turns each `runtime.call` on buffers into a call of a function, with an array of their addresses.
#include "Codegen/LLVM/CallTable.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Locations.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_LOWERRUNTIMECALLSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// The site of `op`, once its target has agreed to its types. Else it reports why not.
FailureOr<core::CallSite> resolve(rt::CallOp op) {
  if (llvm::any_of(op.getInputs().getTypes(), llvm::IsaPred<TensorType>) || op.getNumResults() > 0)
    return op.emitOpError("must be on buffers");
  std::vector<Spec> operands = op.getSpecs();
  const std::vector results(operands.begin() + std::ssize(op.getInputs()), operands.end());
  operands.resize(op.getInputs().size());
  try {
    core::CallSite site(nd::callOf(op.getTarget(), op.getTargetAttributesAttr(), op.getEffect()),
                        std::move(operands));
    if (!llvm::equal(site.results, results))
      return op.emitOpError("has other outputs than its target gives");
    return site;
  } catch (const Error &error) {
    return op.emitOpError(error.what());
  }
}

Value elementPointer(ImplicitLocOpBuilder &b, Value array, Type element, size_t position) {
  const LLVM::GEPArg offset = static_cast<int32_t>(position);
  return LLVM::GEPOp::create(b, array.getType(), element, array, ArrayRef(offset));
}

/// The address of an array on the stack that holds `values`.
Value onStack(ImplicitLocOpBuilder &b, Type element, ValueRange values) {
  const Value array = allocateInTask(b, element, std::ssize(values));
  for (auto [position, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(b, value, elementPointer(b, array, element, position));
  return array;
}

/// Ends the function unless `status` is 0. Where the target has thrown, the runtime has kept the
/// exception, and throws that in the place of this error.
void raiseUnlessZero(ImplicitLocOpBuilder &b, const core::Call &call, Value status) {
  const Value zero = arith::ConstantIntOp::create(b, 0, 64);
  rt::RaiseOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne, status, zero),
                      abi::ErrorKind::Value,
                      core::text(call.target->nameOf(call), ": the call has failed"), status);
}

struct LowerRuntimeCallsPass : impl::LowerRuntimeCallsPassBase<LowerRuntimeCallsPass> {
  using LowerRuntimeCallsPassBase::LowerRuntimeCallsPassBase;

  void runOnOperation() override {
    std::vector<core::CallSite> table;
    const WalkResult outcome = getOperation().walk([&](rt::CallOp op) -> WalkResult {
      FailureOr<core::CallSite> site = resolve(op);
      if (failed(site) || (direct && failed(verifyExportable(op, site->call))))
        return failure();
      ImplicitLocOpBuilder b(op.getLoc(), op);
      const ValueRange passed =
          op.getOperands().drop_front(direct && site->call.target->traits.takesHandle ? 1 : 0);
      const Value buffers =
          onStack(b, b.getType<LLVM::LLVMPointerType>(),
                  llvm::map_to_vector(passed, [&](Value buffer) { return pointerOf(b, buffer); }));
      if (direct) {
        callSymbol(b, *site, buffers);
      } else {
        callThroughTable(b, site->call, table.size(), buffers);
        table.push_back(std::move(*site));
      }
      op.erase();
      return success();
    });
    if (outcome.wasInterrupted())
      return signalPassFailure();
    if (!table.empty())
      defineTable(table);
  }

  void callThroughTable(ImplicitLocOpBuilder &b, const core::Call &call, size_t index,
                        Value buffers) const {
    const Type pointer = buffers.getType();
    const Value sites = LLVM::AddressOfOp::create(b, pointer, abi::kCallSitesName);
    const Value site = LLVM::LoadOp::create(b, pointer, elementPointer(b, sites, pointer, index));
    // The code for a GPU has no early return. After a failure its runtime skips all further work.
    if (gpu)
      callRuntime(
          b, abi::kGpuCallName, {},
          {site, buffers, arith::ConstantIntOp::create(b, nd::failurePositionOf(b.getLoc()), 64)});
    else
      raiseUnlessZero(b, call, callRuntime(b, abi::kCallName, b.getI64Type(), {site, buffers})[0]);
  }

  void defineTable(ArrayRef<core::CallSite> table) {
    ModuleOp module = getOperation();
    auto b = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
    defineString(b, abi::kCallTableName, writeCallTable(table));
    // Zeros, in whose place the loader puts the addresses.
    const auto words = RankedTensorType::get(std::ssize(table), b.getI64Type());
    LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI64Type(), table.size()),
                           /*isConstant=*/false, LLVM::Linkage::External, abi::kCallSitesName,
                           b.getZeroAttr(words));
  }

  static LogicalResult verifyExportable(rt::CallOp op, const core::Call &call) {
    if (!core::canExport(call))
      return op.emitOpError("has no C function to call directly");
    const StringRef symbol = call.target->exportedSymbolOf(call);
    if (auto taken = op->getParentOfType<ModuleOp>().lookupSymbol<SymbolOpInterface>(symbol);
        taken && !taken.isDeclaration())
      return emitError(op.getLoc(), "the compiled code has a function of its own named ")
             << symbol << "; give the foreign function another name";
    return success();
  }

  static void callSymbol(ImplicitLocOpBuilder &b, const core::CallSite &site, Value buffers) {
    SmallVector<Value> extents;
    for (const Spec &spec : llvm::concat<const Spec>(site.operands, site.results))
      for (const int64_t extent : spec.shape)
        extents.push_back(arith::ConstantIntOp::create(b, extent, 64));
    const Value status =
        callRuntime(b, site.call.target->exportedSymbolOf(site.call), b.getI32Type(),
                    {buffers, onStack(b, b.getI64Type(), extents)})[0];
    raiseUnlessZero(b, site.call, arith::ExtSIOp::create(b, b.getI64Type(), status));
  }
};

} // namespace
} // namespace tnp::codegen
