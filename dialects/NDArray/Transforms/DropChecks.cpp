// Bounds each int64 value, and drops the checks that its bounds prove.
#include "NDArray/Transforms/Intervals.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_DROPCHECKSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

using Range = ConstantIntRanges;

Range between(int64_t lowest, int64_t highest) {
  return Range::fromSigned(APInt(64, lowest, true), APInt(64, highest, true));
}

Range indicesBelow(Extent count) {
  return between(0, std::max<int64_t>(core::rangeOf(count).highest, 1) - 1);
}

/// The indices of the last axis of `value`, or of another.
Range indicesOf(Value value, std::optional<uint64_t> axis = {}) {
  const Shape shape = shapeOf(value);
  return indicesBelow(shape.extent(axis.value_or(shape.size() - 1)));
}

/// The bounds that are numbers.
class Ranges {
public:
  void visit(Operation *op) {
    if (auto loop = dyn_cast<ForOp>(op))
      known.try_emplace(loop.getInductionVar(), indicesBelow(loop.getNumber()));
    else if (isa<PrimitiveOp>(op) && specOf(op->getResult(0)).dtype == int64)
      known.try_emplace(op->getResult(0), infer(op));
  }

  Range of(Value value) const {
    const auto found = known.find(value);
    return found == known.end() ? Range::maxRange(64) : found->second;
  }

private:
  Range infer(Operation *op) const {
    const auto in = llvm::map_to_vector(op->getOperands(), [&](Value value) { return of(value); });
    return TypeSwitch<Operation *, Range>(op)
        .Case([](ConstantOp constant) {
          return Range::constant(cast<IntegerAttr>(constant.getValue()).getValue());
        })
        .Case([](ExtentOp extent) {
          const auto [lowest, highest] = core::rangeOf(extent.getExtent());
          return cannotWrap(extent.getExtent()) ? between(lowest, highest) : Range::maxRange(64);
        })
        .Case([](IotaOp iota) { return indicesOf(iota); })
        .Case([](ArgReduceOp best) { return indicesOf(best.getInput(), best.getAxis()); })
        .Case([&](SortOp sort) { return sort.getPositions() ? indicesOf(sort) : in[0]; })
        .Case([&](AddOp) { return intrange::inferAdd(in); })
        .Case([&](SubtractOp) { return intrange::inferSub(in); })
        .Case([&](MultiplyOp) { return intrange::inferMul(in); })
        .Case([&](MaximumOp) { return intrange::inferMaxS(in); })
        .Case([&](MinimumOp) { return intrange::inferMinS(in); })
        .Case([&](RemainderOp) {
          return in[1].smin().isStrictlyPositive() ? between(0, in[1].smax().getSExtValue() - 1)
                                                   : Range::maxRange(64);
        })
        .Case([&](SelectOp) { return in[1].rangeUnion(in[2]); })
        .Case([&](StopGradientOp) { return in[0]; })
        .Default(hasTrait<View, PartialRead>(op) ? in[0] : Range::maxRange(64));
  }

  DenseMap<Value, Range> known;
};

struct DropChecksPass : impl::DropChecksPassBase<DropChecksPass> {
  void runOnOperation() override {
    Ranges ranges;
    const auto numbersOf = [&](Value value) {
      const Range range = ranges.of(value);
      return core::NumberRange{range.smin().getSExtValue(), range.smax().getSExtValue()};
    };
    Intervals intervals(numbersOf);
    // One walk in program order suffices, since a carry is given no bounds.
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      ranges.visit(op);
      auto check = dyn_cast<CheckOp>(op);
      if (!check)
        return WalkResult::advance();
      const Extent lowest = check.getLowest(), highest = check.getHighest();
      const core::NumberRange numbers = numbersOf(check.getInput());
      const bool hasNumbers = lowest.is_static() && highest.is_static();
      // Numbers do not show that `k + j` is below `n` in a loop whose count is `n - k`.
      if ((hasNumbers && lowest <= numbers.lowest && numbers.highest <= highest) ||
          ((!hasNumbers || check->getParentOfType<WithExtentsOp>()) &&
           intervals.isWithin(check.getInput(), lowest, highest, check)))
        check.erase();
      return WalkResult::skip();
    });
  }
};

} // namespace
} // namespace tnp::nd
