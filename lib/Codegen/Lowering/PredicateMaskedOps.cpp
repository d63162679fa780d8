// Computes on all elements and selects, where the program lists the places of a mask to compute on.
#include "Codegen/Passes.h"
#include "Core/Conditions.h"
#include "NDArray/IR/Control.h"
#include "NDArray/IR/Scopes.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_PREDICATEMASKEDOPSPASS
#include "Codegen/Passes.h.inc"

namespace {
using namespace nd;
using core::surelyEqual;

/// Listing takes a few scalar instructions for each element, selected or not. That is as long as
/// this many vector instructions take, or two calls of the math library.
constexpr int64_t kMaxInstructions = 40, kInstructionsPerCall = 16;

Extent countOf(Value value) { return shapeOf(value).product(); }

template <class... Ops> Value behind(Value value) {
  while (isa_and_present<Ops...>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

//===--- The positions of a mask, as NumPy/Indexing/Masks.cpp lists them ---===//

/// The bools of which `places` counts the true ones before each; or null.
Value flagsCountedBy(Value places) {
  auto before = places.getDefiningOp<SubtractOp>();
  auto upTo = before ? before.getLhs().getDefiningOp<CumulativeOp>() : nullptr;
  if (!upTo || upTo.getCombiner() != core::Combiner::Sum || upTo.getInput() != before.getRhs())
    return nullptr;
  auto ones = upTo.getInput().getDefiningOp<ConvertOp>();
  return ones && specOf(ones.getInput()).dtype == bool_ ? ones.getInput() : Value();
}

/// Whether `count`, which is an extent of `op`, is the number of true `flags`.
bool isCountOf(Extent count, Value flags, Operation *op) {
  const core::Atom *clamped = core::asAtom(count);
  if (!clamped || clamped->kind != core::Atom::Kind::Clamped || !surelyEqual(clamped->lowest, 0) ||
      !surelyEqual(clamped->highest, countOf(flags)))
    return false;
  for (auto scope = op->getParentOfType<WithExtentsOp>(); scope;
       scope = scope->getParentOfType<WithExtentsOp>())
    for (auto [symbol, input] : llvm::zip_equal(scope.getSymbols().extents(), scope.getInputs())) {
      if (!core::areIdentical(symbol, clamped->operand))
        continue;
      auto widened = input.getDefiningOp<ConvertOp>();
      auto sum = (widened ? widened.getInput() : input).getDefiningOp<ReduceOp>();
      return sum && sum.getCombiner() == core::Combiner::Sum && sum.getInput() == flags &&
             (specOf(sum).dtype == int64 ||
              (specOf(sum).dtype == int32 && core::rangeOf(countOf(flags)).highest <= INT32_MAX));
    }
  return false;
}

/// The flags whose true positions `op` gives; or null.
Value flagsListedBy(SliceOp op) {
  auto scatter = op.getInput().getDefiningOp<ScatterOp>();
  if (!scatter || op.getType().getRank() != 1 || scatter.getStarts().size() != 1 ||
      scatter.getUpdate() != core::Update::Set || op.getSteps()[0] != 1 ||
      !surelyEqual(op.getStarts().extent(0), 0) ||
      !surelyEqual(countOf(scatter), countOf(op) + 1) ||
      !behind<ReshapeOp>(scatter.getUpdates()).getDefiningOp<IotaOp>())
    return nullptr;
  const Value flags = flagsCountedBy(scatter.getStarts()[0]);
  return flags && shapeOf(flags).size() == 1 &&
                 surelyEqual(countOf(scatter.getUpdates()), countOf(flags)) &&
                 isCountOf(countOf(op), flags, op)
             ? flags
             : Value();
}

//===--- Coordinates ---===//

/// `position % span / stride`, which is a coordinate of that position in a row-major array.
struct Digit {
  Extent stride, span;
};

/// Sees through the divisions that split `positions`, which lie below `size`, and the clamps that
/// do not change them.
std::optional<Digit> digitOf(Value start, Value positions, Extent size) {
  if (start == positions)
    return Digit{1, size};
  Operation *op = start.getDefiningOp();
  if (auto wrap = dyn_cast_if_present<SelectOp>(op)) {
    auto isNegative = wrap.getCondition().getDefiningOp<CompareOp>();
    return isNegative && isNegative.getComparison() == core::Comparison::Lt &&
                   isNegative.getLhs() == wrap.getOnFalse() && isZero(isNegative.getRhs())
               ? digitOf(wrap.getOnFalse(), positions, size)
               : std::nullopt;
  }
  if (!isa_and_present<MaximumOp, MinimumOp, FloorDivideOp, RemainderOp>(op))
    return std::nullopt;
  const std::optional<Extent> number = extentIn(op->getOperand(1));
  const std::optional<Digit> digit = number && core::surely(core::isAtMost(-1, *number)) &&
                                             core::surely(core::isAtMost(*number, size))
                                         ? digitOf(op->getOperand(0), positions, size)
                                         : std::nullopt;
  if (!number || !digit)
    return std::nullopt;
  if (isa<MaximumOp>(op))
    return surelyEqual(*number, 0) ? digit : std::nullopt;
  if (isa<MinimumOp>(op))
    return surelyEqual((*number + 1) * digit->stride, digit->span) ? digit : std::nullopt;
  const Extent middle = digit->stride * *number;
  if (!middle.is_static() || middle <= 0 || !surelyEqual(digit->span % middle, 0))
    return std::nullopt;
  return isa<RemainderOp>(op) ? Digit{digit->stride, middle} : Digit{middle, digit->span};
}

bool isUniform(Value value) {
  auto repeated = value.getDefiningOp<BroadcastOp>();
  return repeated ? surelyEqual(countOf(repeated.getInput()), 1)
                  : isa_and_present<ConstantOp>(value.getDefiningOp());
}

/// The part of its array that a gather or a scatter can reach: one row, for `a[i, mask]`.
template <class Op> Shape slabOf(Op op) {
  Shape shape = shapeOf(op.getInput());
  for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts()))
    if (isUniform(start))
      shape.set(axis, 1);
  return shape;
}

//===--- The rewrite ---===//

int64_t instructionsOf(Operation *op) {
  if (!hasTrait<Elementwise>(op))
    return 0;
  const bool isSimple = isa<AddOp, SubtractOp, MultiplyOp, DivideOp, NegativeOp, MaximumOp,
                            MinimumOp, AbsOp, SqrtOp, BitwiseAndOp, BitwiseOrOp, BitwiseXorOp,
                            CompareOp, SelectOp, ConvertOp, PartOp, ComplexOp>(op);
  return (isSimple ? 1 : kInstructionsPerCall) *
         (core::isComplex(specOf(op->getResult(0)).dtype) ? 4 : 1);
}

/// A *packed* value has one element for each true flag. Its *spread* has the shape of the mask,
/// and those elements where the flags are.
class Predication {
public:
  Predication(SliceOp positions, Value flags)
      : b(positions.getLoc(), positions), positions(positions), mask(b, behind<ReshapeOp>(flags)) {}

  /// Whether nothing needs the list afterwards. If anything does, it might as well be used.
  bool plan() {
    SetVector<Value> packed;
    packed.insert(positions);
    for (size_t next = 0; next < packed.size(); ++next)
      for (Operation *user : packed[next].getUsers()) {
        if (!isa<PrimitiveOp>(user))
          return false;
        if (isa<ReduceOp, ScatterOp>(user))
          consumers.insert(user);
        else
          packed.insert(user->getResult(0));
      }
    return llvm::all_of(consumers, [&](Operation *op) { return canPredicate(op); }) &&
           instructions <= kMaxInstructions;
  }

  /// Gives the ops that it has replaced.
  SetVector<Operation *> apply() {
    for (Operation *op : consumers) {
      const Tensor values = spreadOf(op->getOperand(isa<ScatterOp>(op) ? 1 : 0));
      b.setInsertionPoint(op);
      b.setLoc(op->getLoc());
      const Tensor result = isa<ScatterOp>(op) ? update(cast<ScatterOp>(op), values)
                                               : reduce(cast<ReduceOp>(op), values);
      // The mask may have been flattened with the array, which then gets its axes back.
      for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
        if (isa<ReshapeOp>(user))
          user->setOperand(0, result.value());
      op->getResult(0).replaceAllUsesWith(result.reshape(shapeOf(op->getResult(0))).value());
    }
    return consumers;
  }

private:
  bool isPacked(Value value) const { return surelyEqual(countOf(value), countOf(positions)); }

  /// Whether a gather or a scatter touches just the selected elements of a slab like the mask.
  template <class Op> bool isAtPositions(Op op, Value windows) const {
    const Shape shape = slabOf(op), strides = core::denseStrides(shape);
    Extent reached = 1;
    for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts())) {
      if (isUniform(start))
        continue;
      const std::optional<Digit> digit = digitOf(start, positions, mask.shape().product());
      if (!digit || !surelyEqual(digit->stride, strides.extent(axis)) ||
          !surelyEqual(digit->span, strides.extent(axis) * shape.extent(axis)))
        return false;
      reached *= shape.extent(axis);
    }
    return !op.getStarts().empty() && isPacked(op.getStarts().front()) && isPacked(windows) &&
           surelyEqual(reached, mask.shape().product()) && surelyEqual(reached, shape.product());
  }

  /// The axes along which the slab of `op` is one element thick, and where it lies along those.
  template <class Op> std::pair<core::Dims, Tensors> placeOfSlab(Op op) {
    core::Dims axes;
    Tensors starts;
    for (auto [axis, start] : llvm::zip_equal(op.getAxes(), op.getStarts()))
      if (isUniform(start)) {
        axes.push_back(axis);
        starts.push_back(elementOf(start));
      }
    return {axes, starts};
  }

  /// The one element that a uniform `value` repeats.
  Tensor elementOf(Value value) {
    if (auto number = value.getDefiningOp<ConstantOp>())
      return constant(b, scalarOf(number.getValue()), {{}, specOf(value).dtype});
    return Tensor(b, value.getDefiningOp()->getOperand(0)).reshape({});
  }

  bool canPredicate(Operation *op) {
    if (auto scatter = dyn_cast<ScatterOp>(op))
      return (scatter.getUpdate() == core::Update::Set ||
              (scatter.getUpdate() == core::Update::Sum && specOf(scatter).dtype != bool_)) &&
             isAtPositions(scatter, scatter.getUpdates()) && canSpread(scatter.getUpdates());
    // A complex 1 is no identity, since its zero part meets infinities.
    auto reduce = cast<ReduceOp>(op);
    return surelyEqual(countOf(reduce), 1) &&
           (!core::isComplex(specOf(reduce).dtype) ||
            reduce.getCombiner() == core::Combiner::Sum) &&
           canSpread(reduce.getInput());
  }

  bool canSpread(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || !isPacked(value) || instructions > kMaxInstructions)
      return false;
    if (!planned.insert(value).second || isUniform(value))
      return true;
    instructions += instructionsOf(op);
    if (auto gather = dyn_cast<GatherOp>(op))
      return isAtPositions(gather, gather);
    return (hasTrait<Elementwise>(op) || isa<BroadcastOp, ReshapeOp>(op)) &&
           llvm::all_of(op->getOperands(), [&](Value operand) { return canSpread(operand); });
  }

  /// The slab of `op`, in the shape of the mask.
  template <class Op> Tensor readSlab(Op op) {
    const auto [axes, starts] = placeOfSlab(op);
    return (axes.empty()
                ? Tensor(b, behind<ReshapeOp>(op.getInput()))
                : Tensor(b, op.getInput()).apply(core::Gather{axes, slabOf(op), true}, starts))
        .reshape(mask.shape());
  }

  Tensor spreadOf(Value value) {
    if (const Tensor known = spreads.lookup(value))
      return known;
    auto op = value.getDefiningOp<PrimitiveOp>();
    Tensors operands;
    for (const Value operand : op->getOperands())
      if (!isa<GatherOp>(op) && isPacked(operand))
        operands.push_back(spreadOf(operand));
    // An array is read no later than before, since it may be updated in place.
    b.setInsertionPoint(op);
    b.setLoc(op.getLoc());
    const auto create = [&] {
      if (isUniform(value))
        return elementOf(value).apply(core::Broadcast{mask.shape(), {}});
      if (auto gather = dyn_cast<GatherOp>(*op))
        return readSlab(gather);
      return hasTrait<View>(op)
                 ? operands[0]
                 : operands[0].apply(op.getPrimitive(), ArrayRef(operands).drop_front());
    };
    return spreads[value] = create();
  }

  Tensor update(ScatterOp op, Tensor values) {
    const Tensor old = readSlab(op),
                 slab =
                     select(mask, op.getUpdate() == core::Update::Sum ? old + values : values, old);
    const auto [axes, starts] = placeOfSlab(op);
    return axes.empty() ? slab
                        : Tensor(b, op.getInput())
                              .apply(core::Scatter{core::Update::Set, axes, true},
                                     join(slab.reshape(slabOf(op)), starts));
  }

  Tensor reduce(ReduceOp op, Tensor values) const {
    const DType dtype = specOf(op).dtype;
    const Tensor terms = values.convert(dtype);
    return select(mask, terms, terms.filledWith(core::identityOf(op.getCombiner(), dtype)))
        .apply(core::Reduce{op.getCombiner(), core::range(0, mask.rank()), dtype});
  }

  ImplicitLocOpBuilder b;
  Value positions;
  Tensor mask;
  SetVector<Operation *> consumers;
  DenseSet<Value> planned;
  int64_t instructions = 0;
  DenseMap<Value, Tensor> spreads;
};

struct PredicateMaskedOpsPass : impl::PredicateMaskedOpsPassBase<PredicateMaskedOpsPass> {
  void runOnOperation() override {
    SetVector<Operation *> lists;
    getOperation().walk([&](SliceOp op) {
      if (flagsListedBy(op))
        lists.insert(op);
    });
    // From the last, since a mask of selected elements needs the list of those until it is gone.
    while (!lists.empty()) {
      auto positions = cast<SliceOp>(lists.pop_back_val());
      Predication predication(positions, flagsListedBy(positions));
      if (!predication.plan())
        continue;
      for (SetVector<Operation *> unused = predication.apply(); !unused.empty();) {
        Operation *op = unused.pop_back_val();
        if (!isa<PrimitiveOp>(op) || !op->use_empty())
          continue;
        for (const Value operand : op->getOperands())
          if (Operation *producer = operand.getDefiningOp())
            unused.insert(producer);
        lists.remove(op);
        op->erase();
      }
    }
  }
};

} // namespace
} // namespace tnp::codegen
