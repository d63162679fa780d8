// Works backwards from the values that are asked about, so a static program pays nothing.
#include "NDArray/Transforms/Intervals.h"

#include "Core/Conditions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tnp::nd {
using core::Atom;
using core::rangeOf;

/// How far the analysis follows a chain of ops. An index takes a few for each loop around it.
constexpr int kMaxDepth = 64;
/// The symbols that it makes up are numbered from here, far beyond those of any function.
constexpr size_t kFirstOwnSymbol = size_t{1} << 24;

/// Whether the sum or the product of two such extents is small, and has coefficients that fit.
static bool isModest(Extent extent) {
  constexpr size_t kMaxTerms = 8, kMaxDegree = 4;
  constexpr int64_t kMaxCoefficient = 1 << 28;
  const auto isSmall = [](int64_t number) {
    return -kMaxCoefficient <= number && number <= kMaxCoefficient;
  };
  const std::span<const core::Term> terms = core::termsOf(extent);
  return isSmall(core::constantOf(extent)) && terms.size() <= kMaxTerms &&
         llvm::all_of(terms, [&](const core::Term &term) {
           return isSmall(term.coefficient) && term.factors.size() <= kMaxDegree;
         });
}

bool cannotWrap(Extent extent) {
  const auto [lowest, highest] = rangeOf(extent);
  return extent.is_static() || (lowest > -INT64_MAX && highest < INT64_MAX);
}

/// `surely`, for operands of any size.
static bool isSurelyAtMost(Extent a, Extent b) {
  return (cannotWrap(a) && cannotWrap(b) && rangeOf(a).highest <= rangeOf(b).lowest) ||
         (isModest(a) && isModest(b) && core::surely(core::isAtMost(a, b)));
}

/// `max(a, b)` or `min(a, b)`, if that can be written down.
static std::optional<Extent> extremeOf(Extent a, Extent b, bool isMax) {
  if (isSurelyAtMost(a, b))
    return isMax ? b : a;
  if (isSurelyAtMost(b, a))
    return isMax ? a : b;
  return isModest(a) && isModest(b) ? std::optional(isMax ? max(a, b) : min(a, b)) : std::nullopt;
}

Extent whereNotZero(Extent count) {
  for (const core::Term &term : core::termsOf(count)) {
    const Atom *clipped = term.factors.back();
    if (clipped->kind != Atom::Kind::Positive)
      continue;
    const auto with = [&](Extent value) {
      return core::substitute(count, [&](const Atom &atom) {
        return &atom == clipped ? std::optional(value) : std::nullopt;
      });
    };
    const Extent first = with(0), second = with(clipped->operand);
    if (core::surelyEqual(first, 0) || core::surelyEqual(second, 0))
      return whereNotZero(first + second);
  }
  return count;
}

bool Intervals::isWithin(Value value, Extent lowest, Extent highest, Operation *user) {
  const Interval interval = of(value);
  return isAtMostAt(resolve(lowest, user), interval.lowest, user) &&
         isAtMostAt(interval.highest, resolve(highest, user), user);
}

bool Intervals::isAtMostAt(Extent a, Extent b, Operation *op) {
  if (isSurelyAtMost(a, b))
    return true;
  // Each loop around it has a last index that is not negative. So `n` is positive in `i % n`.
  for (auto loop = op->getParentOfType<ForOp>(); loop; loop = loop->getParentOfType<ForOp>())
    if (const Extent last = indicesBelow(loop.getNumber(), loop).highest;
        isModest(a) && isModest(last) && isSurelyAtMost(a + last, b))
      return true;
  return false;
}

Intervals::Interval Intervals::of(Value value) {
  if (const auto found = intervals.find(value); found != intervals.end())
    return found->second;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const core::NumberRange numbers = numbersOf(value);
  Interval interval = (depth < kMaxDepth ? infer(value) : std::nullopt)
                          .value_or(Interval{numbers.lowest, numbers.highest});
  if (shapeOf(value).empty() && !core::areIdentical(interval.lowest, interval.highest) &&
      isSurelyAtMost(-core::kMaxExtent, interval.lowest) &&
      isSurelyAtMost(interval.highest, core::kMaxExtent))
    interval.lowest = interval.highest = newSymbol(interval);
  return intervals[value] = interval;
}

std::optional<Intervals::Interval> Intervals::infer(Value value) {
  Operation *op = ownerOf(value);
  if (auto loop = dyn_cast<ForOp>(op); loop && value == loop.getInductionVar())
    return indicesBelow(loop.getNumber(), op);
  if (auto extent = dyn_cast<ExtentOp>(op)) {
    const Extent exact = resolve(extent.getExtent(), op);
    return Interval{exact, exact};
  }
  if (auto best = dyn_cast<ArgReduceOp>(op))
    return indicesBelow(shapeOf(best.getInput()).extent(best.getAxis()), op);
  if (isa<IotaOp>(op) || (isa<SortOp>(op) && cast<SortOp>(op).getPositions()))
    return indicesBelow(shapeOf(value).extents().back(), op);
  if (isa<SortOp, StopGradientOp>(op) || hasTrait<View, PartialRead>(op))
    return of(op->getOperand(0));
  return isa<AddOp, SubtractOp, MultiplyOp, FloorDivideOp, RemainderOp, MaximumOp, MinimumOp,
             SelectOp>(op)
             ? inferArithmetic(op)
             : std::nullopt;
}

std::optional<Intervals::Interval> Intervals::inferArithmetic(Operation *op) {
  const ValueRange operands = op->getOperands().take_back(2);
  const Interval a = of(operands[0]), b = of(operands[1]);
  const Shape ends{a.lowest, a.highest, b.lowest, b.highest};
  const auto between = [](std::optional<Extent> lowest, std::optional<Extent> highest) {
    return lowest && highest ? std::optional(Interval{*lowest, *highest}) : std::nullopt;
  };
  if (isa<SelectOp>(op))
    return between(extremeOf(a.lowest, b.lowest, /*isMax=*/false),
                   extremeOf(a.highest, b.highest, /*isMax=*/true));

  // Whether their operands have wrapped makes no difference to sums and products. To these it does.
  if (isa<MaximumOp, MinimumOp, RemainderOp, FloorDivideOp>(op) &&
      !llvm::all_of(ends.extents(), cannotWrap))
    return std::nullopt;
  if (isa<MaximumOp, MinimumOp>(op))
    return between(extremeOf(a.lowest, b.lowest, isa<MaximumOp>(op)),
                   extremeOf(a.highest, b.highest, isa<MaximumOp>(op)));
  if (isa<RemainderOp>(op))
    return isAtMostAt(1, b.lowest, op) ? between(0, b.highest - 1) : std::nullopt;

  if (!llvm::all_of(ends.extents(), isModest))
    return std::nullopt;
  if (isa<AddOp>(op))
    return between(a.lowest + b.lowest, a.highest + b.highest);
  if (isa<SubtractOp>(op))
    return between(a.lowest - b.highest, a.highest - b.lowest);
  // By one exact operand whose sign is known, the other's ends go to the ends of the result.
  const auto scale = [&](const Interval &x, const Interval &by) -> std::optional<Interval> {
    if (!core::areIdentical(by.lowest, by.highest))
      return std::nullopt;
    const auto apply = [&](Extent end) {
      return isa<MultiplyOp>(op) ? end * by.lowest : end / by.lowest;
    };
    if (core::areIdentical(x.lowest, x.highest) || isSurelyAtMost(0, by.lowest))
      return Interval{apply(x.lowest), apply(x.highest)};
    return isSurelyAtMost(by.lowest, 0) ? between(apply(x.highest), apply(x.lowest)) : std::nullopt;
  };
  const std::optional<Interval> scaled = scale(a, b);
  return scaled || isa<FloorDivideOp>(op) ? scaled : scale(b, a);
}

Intervals::Interval Intervals::indicesBelow(Extent count, Operation *op) {
  return {0, whereNotZero(resolve(count, op)) - 1};
}

Extent Intervals::resolve(Extent extent, Operation *op) {
  return core::substitute(extent, [&](const Atom &atom) -> std::optional<Extent> {
    if (atom.kind == Atom::Kind::Computed)
      for (auto scope = op->getParentOfType<WithExtentsOp>(); scope;
           scope = scope->getParentOfType<WithExtentsOp>())
        for (const unsigned position : llvm::seq(scope->getNumOperands()))
          if (core::asAtom(scope.getSymbols().extent(position)) == &atom)
            return meaningOf(scope, position);
    return std::nullopt;
  });
}

Extent Intervals::meaningOf(WithExtentsOp scope, unsigned position) {
  OpOperand *operand = &scope->getOpOperand(position);
  if (const auto found = meanings.find(operand); found != meanings.end())
    return found->second;
  // The range may mention earlier symbols of the same op, so it is read from inside.
  const Atom &symbol = *core::asAtom(scope.getSymbols().extent(position));
  Operation *inside = bodyOf(scope).getTerminator();
  const Interval range{resolve(symbol.lowest, inside), resolve(symbol.highest, inside)};
  const Interval given = of(operand->get());
  const bool isUnclamped = core::areIdentical(given.lowest, given.highest) &&
                           isWithin(operand->get(), range.lowest, range.highest, inside);
  return meanings[operand] = isUnclamped ? given.lowest : newSymbol(range);
}

Extent Intervals::newSymbol(const Interval &range) {
  return core::computedSymbol(kFirstOwnSymbol + symbols++, range.lowest, range.highest);
}

} // namespace tnp::nd
