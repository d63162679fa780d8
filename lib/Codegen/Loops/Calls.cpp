// Addresses of buffers, stack space for tasks, and calls of the runtime.
#include "Codegen/Loops/Calls.h"

#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/LoopBuilder.h"
#include "Core/Abi.h"
#include "Core/Shapes.h"
#include "NDArray/IR/Types.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Value allocateInTask(ImplicitLocOpBuilder &builder, Type type, int64_t count) {
  Block *entry = builder.getInsertionBlock();
  while (!isa<scf::ForallOp, func::FuncOp>(entry->getParentOp()))
    entry = entry->getParentOp()->getBlock();
  auto b = ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), entry);
  return LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(), type,
                                arith::ConstantIntOp::create(b, count, 64));
}

ValueRange callRuntime(ImplicitLocOpBuilder &builder, StringRef name, TypeRange results,
                       ValueRange arguments) {
  auto module = builder.getInsertionBlock()->getParentOp()->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto b = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
    func::FuncOp::create(b, name, b.getFunctionType(arguments, results)).setPrivate();
  }
  return func::CallOp::create(builder, name, results, arguments).getResults();
}

void defineString(ImplicitLocOpBuilder &b, StringRef name, StringRef text) {
  LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
                         /*isConstant=*/true, LLVM::Linkage::External, name,
                         b.getStringAttr(text.str() + '\0'));
}

Value pointerOf(ImplicitLocOpBuilder &b, Value memref, unsigned addressSpace) {
  const Value address = arith::IndexCastOp::create(
      b, b.getI64Type(), memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
  return LLVM::IntToPtrOp::create(b, b.getType<LLVM::LLVMPointerType>(addressSpace), address);
}

SmallVector<Buffer, 0> buffersOf(ImplicitLocOpBuilder &b, kernel::DispatchOp kernel) {
  SmallVector<Buffer, 0> buffers = describeBuffers(b, kernel, {});
  for (auto [buffer, memref] : llvm::zip_equal(buffers, kernel.getArrays())) {
    buffer.pointer = pointerOf(b, memref);
    // What no type tells comes with each launch of an eager kernel.
    memref::ExtractStridedMetadataOp metadata;
    for (const bool areStrides : {false, true})
      for (auto [axis, number] : llvm::enumerate(areStrides ? buffer.strides : buffer.extents)) {
        if (number.expression())
          continue;
        if (!metadata)
          metadata = memref::ExtractStridedMetadataOp::create(b, memref);
        const Value index = (areStrides ? metadata.getStrides() : metadata.getSizes())[axis];
        number = {b, arith::IndexCastOp::create(b, b.getI64Type(), index)};
      }
  }
  return buffers;
}

static DType dtypeOf(ordered::SortOp op) {
  const Type element = op.getInput().getType().getElementType();
  if (op.getKey() != ordered::SortKey::Unsigned)
    return nd::dtypeOf(element);
  return nd::dtypeOf(
      IntegerType::get(op.getContext(), element.getIntOrFloatBitWidth(), IntegerType::Unsigned));
}

void callSort(ImplicitLocOpBuilder &b, ordered::SortOp op, Value input, Value output) {
  const Shape shape = extentsOf(op.getType());
  LoopBuilder loops(b.getLoc(), b);
  loops.ifBelow(0, {loops, shape.product()}, [&] {
    SmallVector<Value> arguments{pointerOf(loops, input), pointerOf(loops, output)};
    for (const Extent number : std::initializer_list<Extent>{
             core::dropBack(shape, 1).product(), shape.extent(shape.size() - 1),
             llvm::to_underlying(dtypeOf(op)), int64_t{op.getPositions()}})
      arguments.push_back(Int(number).materialize(loops));
    callRuntime(loops, abi::kSortName, {}, arguments);
  });
}

} // namespace tnp::codegen
