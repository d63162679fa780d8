// Substitutes from the outside in, since that may make an inner operand an `extent` of fewer
// symbols. Then it hoists from the inside out, so that an op leaves a whole nest at once.
#include "NDArray/Transforms/SimplifyScopes.h"

#include "Core/Conditions.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Dependence.h"
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {

static void unbind(WithExtentsOp op, unsigned position) {
  const Shape symbols = op.getSymbols();
  op.setSymbols(core::pick(symbols, core::otherAxes(position, core::rankOf(symbols))));
  op.getInputsMutable().erase(position);
}

//===--- Substitution ---===//

/// The value that `symbol` gets from `input`, if that is an extent.
static std::optional<Extent> valueFrom(Value input, const core::Atom &symbol) {
  Extent value;
  if (auto extent = input.getDefiningOp<ExtentOp>())
    value = extent.getExtent();
  else if (auto number = input.getDefiningOp<ConstantOp>())
    value =
        std::clamp(scalarOf(number.getValue()).as<int64_t>(), -core::kMaxExtent, core::kMaxExtent);
  else
    return std::nullopt;
  // The range of a loop's index is empty if the loop does not run, and no proof may then use it.
  return core::surely(core::isAtMost(symbol.lowest, symbol.highest))
             ? core::clamped(value, symbol.lowest, symbol.highest)
             : max(min(value, symbol.highest), symbol.lowest);
}

/// A type rule refuses a number that is sure to be wrong, such as the extent 0 under a gather. With
/// a symbol in its place it is a check that fails, and only if it runs.
static bool satisfiesTypeRules(WithExtentsOp whole) {
  const auto satisfies = [](Operation *op) {
    if (auto scope = dyn_cast<WithExtentsOp>(op))
      return llvm::all_of(symbolsBoundBy(scope),
                          [](const core::Atom *atom) { return atom && atom->isSymbol(); });
    if (auto call = dyn_cast<CallOp>(op))
      return llvm::equal(siteOf(call).results, llvm::map_range(op->getResults(), specOf));
    auto primitive = dyn_cast<PrimitiveOp>(op);
    const auto specs = llvm::map_to_vector(op->getOperands(), specOf);
    return !primitive || core::inferSpec(primitive.getPrimitive(),
                                         llvm::to_vector(llvm::make_pointer_range(specs))) ==
                             specOf(op->getResult(0));
  };
  const auto visit = [&](Operation *op) {
    try {
      return satisfies(op) ? WalkResult::advance() : WalkResult::interrupt();
    } catch (const Error &) {
      return WalkResult::interrupt();
    }
  };
  return !whole->walk(visit).wasInterrupted();
}

/// Returns whether the symbol at `position` is gone.
static bool dissolve(WithExtentsOp op, unsigned position) {
  const core::Atom *symbol = symbolsBoundBy(op)[position];
  const std::optional<Extent> value = valueFrom(op.getInputs()[position], *symbol);
  if (!value)
    return false;
  const auto replaceIn = [&](WithExtentsOp target) {
    unbind(target, position);
    substitute(target,
               [&](const core::Atom &atom) { return &atom == symbol ? value : std::nullopt; });
  };
  const OwningOpRef<WithExtentsOp> trial = op.clone();
  replaceIn(*trial);
  if (!satisfiesTypeRules(*trial))
    return false;
  replaceIn(op);
  return true;
}

static void dissolveSymbols(WithExtentsOp op) {
  // The type of a result that escapes is a part of the function's.
  if (llvm::any_of(op.getResults(), escapes))
    return;
  for (unsigned position = 0; position < op.getNumOperands();)
    if (!dissolve(op, position))
      ++position;
}

//===--- Hoisting ---===//

static void hoistOps(WithExtentsOp op) {
  Block &body = bodyOf(op);
  const Symbols bound = symbolsBoundBy(op);
  Captures captures;
  UpdateChains chains;
  // What the ops that stay have read so far, and whether one of them can fail.
  ValueSet read;
  bool isBehindEffect = false;
  const auto isInside = [&](Value value) { return value.getParentBlock() == &body; };
  // To update an array before it is read would take a copy.
  const auto overwritesRead = [&](Value result) { return read.contains(chains.targetOf(result)); };
  for (Operation &inner : llvm::make_early_inc_range(body.without_terminator())) {
    const SmallVector<Value> inputs = captures.inputsOf(&inner);
    if (llvm::none_of(inputs, isInside) && !mentions(&inner, bound) &&
        llvm::none_of(inner.getResults(), overwritesRead) &&
        (!isBehindEffect || (isPure(&inner) && !hasComputedSymbol(&inner)))) {
      inner.moveBefore(op);
      continue;
    }
    read.insert_range(inputs);
    isBehindEffect |= !isPure(&inner);
  }
  for (auto [result, yielded] : llvm::zip_equal(op.getResults(), yieldedBy(body)))
    if (!isInside(yielded))
      result.replaceAllUsesWith(yielded);
}

/// From the last, since only later symbols have a range that depends on it.
static void unbindUnused(WithExtentsOp op) {
  for (const unsigned position : llvm::reverse(llvm::seq(op.getNumOperands()))) {
    const Symbols symbol{symbolsBoundBy(op)[position]};
    if (!mentions(core::dropFront(op.getSymbols(), position + 1), symbol) &&
        llvm::none_of(bodyOf(op), [&](Operation &inner) { return mentions(&inner, symbol); }))
      unbind(op, position);
  }
}

void simplifyScopes(func::FuncOp function) {
  function.walk<WalkOrder::PreOrder>(dissolveSymbols);
  function.walk([](WithExtentsOp op) {
    unbindUnused(op);
    if (op.getInputs().empty())
      inlineRegion(op);
    else
      hoistOps(op);
  });
}

} // namespace tnp::nd
