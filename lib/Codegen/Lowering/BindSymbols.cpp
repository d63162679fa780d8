// Fusion works within a block, so the regions that scope computed symbols dissolve. Two of them may
// have bound one symbol to different values, and equal types would then no longer mean equal
// extents. So the later one gets a new symbol:
//
//   with_extents [s1] (%a) { f(s1) }        bind %a as s1;  f(s1)
//   with_extents [s1] (%b) { g(s1) }   ->   bind %b as s2;  g(s2)
//   with_extents [s1] (%a) { h(s1) }                        h(s1)
#include "Codegen/Lowering/BindSymbols.h"

#include "Codegen/Loops/Expr.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Control.h"
#include "NDArray/IR/Scopes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

class Binder {
public:
  /// No symbol of the function has an index from `firstFree` on.
  explicit Binder(size_t firstFree) : nextIndex(firstFree) {}

  /// The regions around `op` must be gone already.
  void dissolve(nd::WithExtentsOp op) {
    for (auto [position, input] : llvm::enumerate(op.getInputs())) {
      const core::Atom *symbol = core::asAtom(op.getSymbols().extent(position));
      kernel::BindOp &earlier = bindings[{symbol, input}];
      if (!earlier || !earlier->getParentRegion()->isAncestor(op->getParentRegion()))
        earlier = bind(op, *symbol, input);
      if (const Extent name = earlier.getSymbol(); core::asAtom(name) != symbol)
        nd::substitute(op, [&](const core::Atom &atom) {
          return &atom == symbol ? std::optional(name) : std::nullopt;
        });
    }
    nd::inlineRegion(op);
  }

private:
  kernel::BindOp bind(Operation *before, const core::Atom &symbol, Value input) {
    ImplicitLocOpBuilder b(before->getLoc(), before);
    const Expr value(b, tensor::ExtractOp::create(b, input, ValueRange()));
    const Expr capped = min(value, {b, kernel::materialize(b, symbol.highest)});
    const Expr clamped = max(capped, {b, kernel::materialize(b, symbol.lowest)});
    const size_t index = taken.insert(symbol.index).second ? symbol.index : nextIndex++;
    return kernel::BindOp::create(b, clamped.type(), clamped,
                                  core::computedSymbol(index, symbol.lowest, symbol.highest));
  }

  size_t nextIndex;
  DenseSet<size_t> taken;
  /// The latest binding of a symbol to a tensor's element.
  DenseMap<std::pair<const core::Atom *, Value>, kernel::BindOp> bindings;
};

} // namespace

bool bindSymbols(func::FuncOp function) {
  // An open symbol stands for an axis at the function's boundary, so the signature has them all.
  // But of two axes that must agree, the types have one, and only the check of that has the other.
  Shape extents;
  for (const Type type :
       llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
    if (nd::hasExtents(type))
      extents.append(nd::shapeOf(type));
  for (nd::ExtentOp op : function.getOps<nd::ExtentOp>())
    extents.push_back(op.getExtent());
  for (nd::CheckOp op : function.getOps<nd::CheckOp>())
    extents.append(op.getShown());
  SmallVector<nd::WithExtentsOp> regions;
  function.walk<WalkOrder::PreOrder>([&](nd::WithExtentsOp op) {
    regions.push_back(op);
    extents.append(op.getSymbols());
  });
  const nd::Symbols symbols = nd::symbolsOf(extents);
  if (symbols.empty() || function.isExternal())
    return false;

  for (const core::Atom *symbol : symbols)
    if (symbol->kind == core::Atom::Kind::Open)
      kernel::addSymbolArgument(function, *symbol);
  Binder binder(symbols.back()->index + 1);
  for (const nd::WithExtentsOp op : regions)
    binder.dissolve(op);
  // A result may have an extent whose symbol is new.
  function.setType(function.getFunctionType().clone(
      function.getArgumentTypes(), function.back().getTerminator()->getOperandTypes()));
  return true;
}

} // namespace tnp::codegen
