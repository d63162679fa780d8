// Turns each `runtime.call` on buffers, and each allocation, into a call of a function.
#include "Codegen/LLVM/CallTable.h"
#include "Codegen/LLVM/Descriptors.h"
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
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_LOWERRUNTIMECALLSPASS
#include "Codegen/Passes.h.inc"

namespace {

bool isStatic(ValueRange buffers) {
  return llvm::all_of(buffers.getTypes(),
                      [](Type type) { return cast<ShapedType>(type).hasStaticShape(); });
}

/// The site of `op`, once its target has agreed to its types. Else it reports why not. Types with
/// run-time extents no longer say enough for that, and the verifier of `ndarray.call` has asked.
FailureOr<core::CallSite> resolve(rt::CallOp op) {
  if (llvm::any_of(op.getInputs().getTypes(), llvm::IsaPred<TensorType>) || op.getNumResults() > 0)
    return op.emitOpError("must be on buffers");
  std::vector<Spec> operands = op.getSpecs();
  for (Spec &spec : operands)
    std::ranges::replace(spec.shape, ShapedType::kDynamic, -1);
  std::vector results(operands.begin() + std::ssize(op.getInputs()), operands.end());
  operands.resize(op.getInputs().size());
  try {
    core::Call call = nd::callOf(op.getTarget(), op.getTargetAttributesAttr(), op.getEffect());
    const size_t forTypeRule = std::erase_if(call.attributes, [](const auto &attribute) {
      const auto *list = std::get_if<core::Dims>(&attribute.second);
      return list && !list->is_static();
    });
    if (forTypeRule > 0 || !isStatic(op.getOperands()))
      return core::CallSite(std::move(call), std::move(operands), std::move(results));
    core::CallSite site(std::move(call), std::move(operands));
    if (!llvm::equal(site.results, results))
      return op.emitOpError("has other outputs than its target gives");
    return site;
  } catch (const Error &error) {
    return op.emitOpError(error.what());
  }
}

Value number(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIntOp::create(b, value, 64);
}

Value failurePosition(ImplicitLocOpBuilder &b) {
  return number(b, nd::failurePositionOf(b.getLoc()));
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

/// The address of an array that holds the shapes of `buffers`, one after another.
Value shapesOnStack(ImplicitLocOpBuilder &b, ValueRange buffers) {
  SmallVector<Value> extents;
  for (const Value buffer : buffers)
    for (auto [axis, extent] : llvm::enumerate(cast<MemRefType>(buffer.getType()).getShape()))
      extents.push_back(ShapedType::isStatic(extent)
                            ? number(b, extent)
                            : arith::IndexCastOp::create(
                                  b, b.getI64Type(),
                                  memref::DimOp::create(b, buffer, static_cast<int64_t>(axis))));
  return onStack(b, b.getI64Type(), extents);
}

/// Ends the function unless `status` is 0. Where the target has thrown, the runtime has kept the
/// exception, and throws that in the place of this error.
void raiseUnlessZero(ImplicitLocOpBuilder &b, const core::Call &call, Value status) {
  const Value zero = number(b, 0);
  rt::RaiseOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne, status, zero),
                      abi::ErrorKind::Value,
                      core::text(call.target->nameOf(call), ": the call has failed"), status);
}

struct LowerRuntimeCallsPass : impl::LowerRuntimeCallsPassBase<LowerRuntimeCallsPass> {
  using LowerRuntimeCallsPassBase::LowerRuntimeCallsPassBase;

  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      llvm::TypeSwitch<Operation *>(op).Case<rt::AllocateOp, rt::AllocateResultOp>(
          [&](auto allocation) { lower(allocation); });
    });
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
        callSymbol(b, site->call, buffers, shapesOnStack(b, op.getOperands()));
      } else {
        const Value shapes = isStatic(op.getOperands()) ? LLVM::ZeroOp::create(b, buffers.getType())
                                                        : shapesOnStack(b, op.getOperands());
        callThroughTable(b, site->call, table.size(), buffers, shapes);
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

  void lower(rt::AllocateOp op) const {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    allocate(b, op.getMemory(), op.getBytes(), abi::kAllocateName,
             {number(b, static_cast<int64_t>(op.getSlot())), op.getBytes()});
    op.erase();
  }

  void lower(rt::AllocateResultOp op) const {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    SmallVector<Value> shape;
    for (auto size = op.getSizes().begin(); const int64_t extent : op.getType().getShape())
      shape.push_back(ShapedType::isStatic(extent)
                          ? number(b, extent)
                          : arith::IndexCastOp::create(b, b.getI64Type(), *size++));
    allocate(
        b, op.getBuffer(), shape, abi::kAllocateResultName,
        {number(b, static_cast<int64_t>(op.getPosition())), onStack(b, b.getI64Type(), shape)});
    op.erase();
  }

  /// Replaces `buffer` by one of `shape` at the address that the runtime's `function` gives.
  void allocate(ImplicitLocOpBuilder &b, Value buffer, ValueRange shape, StringRef function,
                SmallVector<Value> arguments) const {
    arguments.push_back(failurePosition(b));
    const Type pointer = b.getType<LLVM::LLVMPointerType>();
    const Value address = callRuntime(b, function, pointer, arguments).front();
    // The runtime has kept its MemoryError, and throws that in the place of this error.
    if (!gpu) {
      const Value null = LLVM::ZeroOp::create(b, pointer);
      const Value isNull = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, address, null);
      rt::RaiseOp::create(b, isNull, abi::ErrorKind::Value, "out of memory", number(b, 0));
    }
    buffer.replaceAllUsesWith(rowMajorAt(b, cast<MemRefType>(buffer.getType()), address, shape));
  }

  void callThroughTable(ImplicitLocOpBuilder &b, const core::Call &call, size_t index,
                        Value buffers, Value shapes) const {
    const Type pointer = buffers.getType();
    const Value sites = LLVM::AddressOfOp::create(b, pointer, abi::kCallSitesName);
    const Value site = LLVM::LoadOp::create(b, pointer, elementPointer(b, sites, pointer, index));
    // The code for a GPU has no early return. After a failure its runtime skips all further work.
    if (gpu)
      callRuntime(b, abi::kGpuCallName, {}, {site, buffers, shapes, failurePosition(b)});
    else
      raiseUnlessZero(b, call,
                      callRuntime(b, abi::kCallName, b.getI64Type(), {site, buffers, shapes})[0]);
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

  static void callSymbol(ImplicitLocOpBuilder &b, const core::Call &call, Value buffers,
                         Value shapes) {
    const Value status =
        callRuntime(b, call.target->exportedSymbolOf(call), b.getI32Type(), {buffers, shapes})[0];
    raiseUnlessZero(b, call, arith::ExtSIOp::create(b, b.getI64Type(), status));
  }
};

} // namespace
} // namespace tnp::codegen
