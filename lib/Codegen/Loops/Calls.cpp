// Addresses of buffers, stack space for tasks, and calls of the runtime.
#include "Codegen/Loops/Calls.h"

#include "Core/Abi.h"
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

static Buffer describe(ImplicitLocOpBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer buffer{pointerOf(b, memref), type.getElementType(), {}, {}};
  memref::ExtractStridedMetadataOp metadata;
  const auto describeAll = [&](ArrayRef<int64_t> values, bool areStrides) {
    return llvm::map_to_vector(llvm::seq(values.size()), [&](size_t axis) -> Int {
      if (ShapedType::isStatic(values[axis]))
        return values[axis];
      if (!metadata)
        metadata = memref::ExtractStridedMetadataOp::create(b, memref);
      const Value index = (areStrides ? metadata.getStrides() : metadata.getSizes())[axis];
      return {b, arith::IndexCastOp::create(b, b.getI64Type(), index)};
    });
  };
  buffer.extents = describeAll(type.getShape(), false);
  buffer.strides = describeAll(type.getStridesAndOffset().first, true);
  return buffer;
}

SmallVector<Buffer, 0> buffersOf(ImplicitLocOpBuilder &b, ValueRange memrefs) {
  return llvm::map_to_vector<0>(memrefs, [&](Value memref) { return describe(b, memref); });
}

static DType dtypeOf(ordered::SortOp op) {
  const Type element = op.getInput().getType().getElementType();
  if (op.getKey() != ordered::SortKey::Unsigned)
    return nd::dtypeOf(element);
  return nd::dtypeOf(
      IntegerType::get(op.getContext(), element.getIntOrFloatBitWidth(), IntegerType::Unsigned));
}

void callSort(ImplicitLocOpBuilder &b, ordered::SortOp op, Value input, Value output) {
  const ArrayRef<int64_t> shape = op.getType().getShape();
  SmallVector<Value> arguments{pointerOf(b, input), pointerOf(b, output)};
  for (const int64_t number :
       {ShapedType::getNumElements(shape.drop_back()), shape.back(),
        int64_t{llvm::to_underlying(dtypeOf(op))}, int64_t{op.getPositions()}})
    arguments.push_back(arith::ConstantIntOp::create(b, number, 64));
  callRuntime(b, abi::kSortName, {}, arguments);
}

} // namespace tnp::codegen
