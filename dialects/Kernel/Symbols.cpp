// Finds the values of symbols by their scopes, and verifies the ops that take them.
#include "Kernel/Symbols.h"

#include "Core/Assert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tnp::kernel {

Symbols symbolsIn(Extent extent) {
  Symbols symbols;
  core::collectSymbols(extent, symbols);
  return symbols;
}

static void collectSymbols(Attribute attribute, Symbols &symbols) {
  if (const auto one = dyn_cast_if_present<nd::ExtentAttr>(attribute))
    core::collectSymbols(one.getValue(), symbols);
  else if (const auto list = dyn_cast_if_present<nd::ExtentsAttr>(attribute))
    for (const Extent extent : list.getValue().extents())
      core::collectSymbols(extent, symbols);
}

static void collectSymbols(TypeRange types, Symbols &symbols) {
  for (const Type type : types)
    if (const auto tensor = dyn_cast<RankedTensorType>(type))
      collectSymbols(tensor.getEncoding(), symbols);
}

Symbols symbolsIn(Operation *op) {
  Symbols symbols;
  op->walk([&](Operation *inner) {
    collectSymbols(inner->getResultTypes(), symbols);
    for (Region &region : inner->getRegions())
      collectSymbols(region.getArgumentTypes(), symbols);
    if (isa<ExtentOp, SweepOp, TimeSweepOp>(inner))
      for (const NamedAttribute attribute : inner->getAttrDictionary())
        collectSymbols(attribute.getValue(), symbols);
  });
  return symbols;
}

const core::Atom *symbolOf(Value value) {
  if (auto bind = value.getDefiningOp<BindOp>())
    return core::asAtom(bind.getSymbol());
  const auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !value.getType().isInteger(64) || !argument.getOwner()->isEntryBlock())
    return nullptr;
  auto function = dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  const auto symbol = function ? function.getArgAttrOfType<nd::SymbolAttr>(argument.getArgNumber(),
                                                                           kSymbolAttribute)
                               : nullptr;
  return symbol ? core::asAtom(symbol.getValue()) : nullptr;
}

/// The value of `symbol` in `block`, before `point`. Null if the block does not define it.
static Value findIn(Block &block, Block::iterator point, const core::Atom &symbol) {
  if (symbol.kind == core::Atom::Kind::Computed)
    for (Operation &op : llvm::reverse(llvm::make_range(block.begin(), point)))
      if (isa<BindOp>(op) && symbolOf(op.getResult(0)) == &symbol)
        return op.getResult(0);
  for (const Value argument : llvm::reverse(block.getParent()->getArguments()))
    if (symbolOf(argument) == &symbol)
      return argument;
  return nullptr;
}

Value valueOf(const OpBuilder &builder, const core::Atom &symbol) {
  Block *block = builder.getInsertionBlock();
  Value value = findIn(*block, builder.getInsertionPoint(), symbol);
  while (!value) {
    Operation *parent = block->getParentOp();
    TNP_ASSERT(parent && parent->getBlock() && !parent->hasTrait<OpTrait::IsIsolatedFromAbove>(),
               "a symbol is used only in its scope");
    block = parent->getBlock();
    value = findIn(*block, parent->getIterator(), symbol);
  }
  return value;
}

static SmallVector<Value> valuesOf(const OpBuilder &builder, const Symbols &symbols) {
  return llvm::map_to_vector(symbols,
                             [&](const core::Atom *symbol) { return valueOf(builder, *symbol); });
}

Value addSymbolArgument(FunctionOpInterface function, const core::Atom &symbol) {
  Builder b(function.getContext());
  const auto name = nd::SymbolAttr::get(b.getContext(), core::extentOf(symbol));
  std::ignore = function.insertArgument(function.getNumArguments(), b.getI64Type(),
                                        b.getDictionaryAttr(b.getNamedAttr(kSymbolAttribute, name)),
                                        function.getLoc());
  return function.getArguments().back();
}

static bool isInKernel(Block *block) {
  Operation *parent = block->getParentOp();
  return parent && (isa<KernelOpInterface>(parent) || parent->getParentOfType<KernelOpInterface>());
}

Value materialize(ImplicitLocOpBuilder &builder, Extent extent, Type type) {
  if (!type)
    type = builder.getI64Type();
  if (extent.is_static())
    return arith::ConstantOp::create(builder, builder.getIntegerAttr(type, extent.value()));
  const Symbols symbols = isInKernel(builder.getInsertionBlock()) ? Symbols() : symbolsIn(extent);
  return ExtentOp::create(builder, type, extent, valuesOf(builder, symbols));
}

SmallVector<OpFoldResult> materializeMixed(ImplicitLocOpBuilder &builder, const Shape &shape) {
  SmallVector<OpFoldResult> numbers;
  for (const Extent extent : shape.extents())
    numbers.push_back(extent.is_static() ? OpFoldResult(builder.getIndexAttr(extent.value()))
                                         : materialize(builder, extent, builder.getIndexType()));
  return numbers;
}

Extent extentOf(OpFoldResult number) {
  if (const std::optional<int64_t> constant = getConstantIntValue(number))
    return *constant;
  auto op = cast<Value>(number).getDefiningOp<ExtentOp>();
  TNP_ASSERT(op, "an extent is a constant or a kernel.extent");
  return op.getExtent();
}

Shape extentsOf(ArrayRef<OpFoldResult> numbers) {
  Shape extents;
  for (const OpFoldResult number : numbers)
    extents.push_back(extentOf(number));
  return extents;
}

void captureSymbols(KernelOpInterface kernel) {
  const Symbols symbols = symbolsIn(kernel);
  if (symbols.empty() && kernel.getSymbols().empty())
    return;
  kernel->walk([](Operation *op) {
    if (auto extent = dyn_cast<ExtentOp>(op))
      extent.getSymbolsMutable().clear();
    else if (auto stage = dyn_cast<KernelOpInterface>(op))
      stage.getSymbolsMutable().clear();
  });
  if (!isInKernel(kernel->getBlock()))
    kernel.getSymbolsMutable().assign(valuesOf(OpBuilder(kernel), symbols));
}

LogicalResult verifySymbols(Operation *op, ValueRange values, const Symbols &symbols) {
  if (values.size() != symbols.size())
    return op->emitOpError("must take the values of ")
           << symbols.size() << " symbols, not of " << values.size();
  return success();
}

LogicalResult BindOp::verify() {
  const core::Atom *symbol = core::asAtom(getSymbol());
  if (!symbol || symbol->kind != core::Atom::Kind::Computed)
    return emitOpError("must bind a computed symbol");
  return success();
}

LogicalResult ExtentOp::verify() {
  return verifySymbols(*this, getSymbols(),
                       isInKernel((*this)->getBlock()) ? Symbols() : symbolsIn(getExtent()));
}

} // namespace tnp::kernel
