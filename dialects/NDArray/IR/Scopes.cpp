// Finds and replaces the symbols in types and attributes, and checks their scopes.
#include "NDArray/IR/Scopes.h"

#include "NDArray/IR/Control.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;

namespace tnp::nd {

static void collect(const Shape &extents, Symbols &symbols) {
  if (!extents.is_static())
    for (const Extent extent : extents.extents())
      core::collectSymbols(extent, symbols, /*inRanges=*/true);
}

Symbols symbolsOf(const Shape &extents) {
  Symbols symbols;
  collect(extents, symbols);
  return symbols;
}

Symbols symbolsOf(Operation *op) {
  Symbols symbols;
  for (const Type type :
       llvm::concat<Type>(TypeRange(op->getOperands()), TypeRange(op->getResults())))
    collect(shapeOf(type), symbols);
  op->getAttrDictionary().walk([&](ExtentAttr each) { collect(each.getValue(), symbols); },
                               [&](ExtentsAttr each) { collect(each.getValue(), symbols); });
  return symbols;
}

Symbols symbolsBoundBy(WithExtentsOp op) {
  Symbols symbols;
  for (const Extent symbol : op.getSymbols().extents())
    symbols.push_back(core::asAtom(symbol));
  return symbols;
}

static bool intersect(const Symbols &some, const Symbols &others) {
  return llvm::any_of(some,
                      [&](const core::Atom *symbol) { return llvm::is_contained(others, symbol); });
}

bool mentions(const Shape &extents, const Symbols &symbols) {
  return intersect(symbolsOf(extents), symbols);
}

bool mentions(Operation *op, const Symbols &symbols) {
  const auto visit = [&](Operation *each) {
    return intersect(symbolsOf(each), symbols) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

bool hasComputedSymbol(Operation *op) {
  const auto isComputed = [](const core::Atom *symbol) {
    return symbol->kind == core::Atom::Kind::Computed;
  };
  const auto visit = [&](Operation *each) {
    return llvm::any_of(symbolsOf(each), isComputed) ? WalkResult::interrupt()
                                                     : WalkResult::advance();
  };
  return op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

bool escapes(Value value) {
  auto op = value.getDefiningOp<WithExtentsOp>();
  return op && (mentions(shapeOf(value), symbolsBoundBy(op)) ||
                escapes(yieldedBy(bodyOf(op))[cast<OpResult>(value).getResultNumber()]));
}

void substitute(Operation *op, const core::Replacement &replace) {
  MLIRContext *context = op->getContext();
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ExtentAttr extent) {
    return std::pair<Attribute, WalkResult>(
        ExtentAttr::get(context, core::substitute(extent.getValue(), replace)), WalkResult::skip());
  });
  replacer.addReplacement([&](ExtentsAttr extents) {
    return std::pair<Attribute, WalkResult>(
        ExtentsAttr::get(context, core::substitute(extents.getValue(), replace)),
        WalkResult::skip());
  });
  replacer.addReplacement([&](RankedTensorType type) {
    return std::pair<Type, WalkResult>(
        tensorType(core::substitute(shapeOf(type), replace), type.getElementType()),
        WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

size_t firstUnusedIndex(Operation *op) {
  size_t unused = 0;
  op->getParentOfType<func::FuncOp>().walk([&](Operation *each) {
    for (const core::Atom *symbol : symbolsOf(each))
      unused = std::max(unused, symbol->index + 1);
  });
  return unused;
}

void renameBoundSymbols(Operation *op) {
  const size_t unused = firstUnusedIndex(op);
  DenseSet<size_t> bound;
  op->walk([&](WithExtentsOp scope) {
    for (const core::Atom *symbol : symbolsBoundBy(scope))
      bound.insert(symbol->index);
  });
  const core::Replacement rename = [&](const core::Atom &atom) -> std::optional<Extent> {
    if (atom.kind != core::Atom::Kind::Computed || !bound.contains(atom.index))
      return std::nullopt;
    return core::computedSymbol(unused + atom.index, core::substitute(atom.lowest, rename),
                                core::substitute(atom.highest, rename));
  };
  substitute(op, rename);
}

LogicalResult verifyScope(WithExtentsOp op) {
  const Symbols bound = symbolsBoundBy(op);
  for (auto [position, symbol] : llvm::enumerate(bound)) {
    if (!symbol || symbol->kind != core::Atom::Kind::Computed)
      return op.emitOpError("can bind only computed symbols");
    if (mentions(core::takeFront(op.getSymbols(), position), {symbol}))
      return op.emitOpError("must list each symbol once, and before those whose ranges have it");
  }
  for (auto outer = op->getParentOfType<WithExtentsOp>(); outer;
       outer = outer->getParentOfType<WithExtentsOp>())
    if (intersect(symbolsBoundBy(outer), bound))
      return op.emitOpError("binds a symbol that is bound already");
  // An op that has been hoisted out of its scope leaves this trace, even if its type is static.
  for (const Value capture : capturesOf(op)) {
    Operation *source = capture.getDefiningOp();
    if (mentions(shapeOf(capture), bound) ||
        (isa_and_present<PrimitiveOp>(source) && mentions(source, bound)))
      return op.emitOpError("takes a value from above that mentions one of its symbols");
  }
  const auto returns = [](Operation *user) {
    return isa<func::ReturnOp>(user) ||
           (isa<YieldOp>(user) && isa<WithExtentsOp>(user->getParentOp()));
  };
  for (const OpResult result : op.getResults())
    if (escapes(result) && !llvm::all_of(result.getUsers(), returns))
      return op.emitOpError("result ") << result.getResultNumber()
                                       << " has an extent that is computed inside, so it can only "
                                          "be returned";
  return success();
}

} // namespace tnp::nd
