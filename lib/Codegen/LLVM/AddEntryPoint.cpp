// Gives a module on buffers the entry point of Core/Abi.h.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "NDArray/IR/Types.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_ADDENTRYPOINTPASS
#include "Codegen/Passes.h.inc"

static void addEntry(ImplicitLocOpBuilder &b, func::FuncOp main) {
  const Type pointer = b.getType<LLVM::LLVMPointerType>(), i64 = b.getI64Type();
  auto entry =
      func::FuncOp::create(b, abi::kEntryName, b.getFunctionType({pointer, pointer, pointer}, {}));
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(entry.addEntryBlock());
  const auto element = [&](unsigned array, Type type, size_t index) -> Value {
    const LLVM::GEPArg offset = static_cast<int32_t>(index);
    return LLVM::LoadOp::create(
        b, type, LLVM::GEPOp::create(b, pointer, type, entry.getArgument(array), ArrayRef(offset)));
  };

  const LLVMTypeConverter converter(b.getContext());
  SmallVector<Value> buffers;
  size_t nextLayoutWord = 0;
  for (Type argument : main.getArgumentTypes()) {
    auto type = dyn_cast<MemRefType>(argument);
    if (!type) {
      buffers.push_back(entry.getArguments().back());
      continue;
    }
    const Value data = element(0, pointer, buffers.size());
    const Shape shape = nd::dimsOf(type.getShape());
    SmallVector<Value> fields{data, data, LLVM::ConstantOp::create(b, i64, 0)};
    if (type.hasStaticShape() && type.getLayout().isIdentity())
      for (int64_t known : core::concat(shape, core::denseStrides(shape)))
        fields.push_back(LLVM::ConstantOp::create(b, i64, known));
    else
      for (size_t word = 0; word < 2 * shape.size(); ++word)
        fields.push_back(element(1, i64, nextLayoutWord++));
    const Value descriptor = MemRefDescriptor::pack(b, b.getLoc(), converter, type, fields);
    buffers.push_back(UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0));
  }
  func::CallOp::create(b, main, buffers);
  func::ReturnOp::create(b);
}

static int64_t arenaBytes(func::FuncOp main) {
  for (BlockArgument argument : main.getArguments())
    if (main.removeArgAttr(argument.getArgNumber(), kArenaAttribute))
      return cast<MemRefType>(argument.getType()).getNumElements();
  return 0;
}

namespace {
struct AddEntryPointPass : impl::AddEntryPointPassBase<AddEntryPointPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto main = module.lookupSymbol<func::FuncOp>("main");
    if (!main || main.getNumResults() > 0 || !llvm::all_of(main.getArgumentTypes(), [](Type type) {
          return isBufferType(type) || isa<LLVM::LLVMPointerType>(type);
        })) {
      module.emitError("needs a function @main that takes only buffers and returns nothing");
      return signalPassFailure();
    }

    // A buffer of fixed layout is passed as its address alone.
    auto b = ImplicitLocOpBuilder::atBlockEnd(main.getLoc(), module.getBody());
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (llvm::all_of(function.getArgumentTypes(), [](Type type) {
            auto memref = dyn_cast<MemRefType>(type);
            return !memref || LLVMTypeConverter::canConvertToBarePtr(memref);
          }))
        function->setAttr("llvm.bareptr", b.getUnitAttr());

    LLVM::GlobalOp::create(b, b.getI64Type(), /*isConstant=*/true, LLVM::Linkage::External,
                           abi::kArenaBytesName, b.getI64IntegerAttr(arenaBytes(main)));
    addEntry(b, main);
  }
};
} // namespace
} // namespace tnp::codegen
