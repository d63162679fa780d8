// Lowers each `ndarray` op to linalg: the loops and indexing around Elements.cpp's arithmetic.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/BindSymbols.h"
#include "Codegen/Lowering/CallsToRuntime.h"
#include "Codegen/Lowering/ControlToSCF.h"
#include "Codegen/Lowering/Gather.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Lowering/ScalarizeIndices.h"
#include "Codegen/Lowering/StartsInRange.h"
#include "Codegen/Lowering/Windows.h"
#include "Codegen/Passes.h"
#include "Kernel/Kernel.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "Core/Assert.h"
#include "Core/Radices.h"
#include "Core/Starts.h"
#include "NDArray/IR/NDArray.h"
#include "Ordered/Ordered.h"

#include "Codegen/Lowering/DecomposeOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_NDARRAYTOLINALGPASS
#include "Codegen/Passes.h.inc"

using core::Dims;
using core::rankOf;

namespace {

bool isEmpty(const Spec &spec) { return core::surelyEmpty(spec.shape); }
bool isOne(Extent extent) { return core::areIdentical(extent, 1); }

/// A bool from lent memory is true for any byte but 0, and moving it keeps that byte. What an op
/// has computed is 0 or 1.
bool isRawBool(Value value) {
  const auto computes = []<class P>(const P &) {
    return tnp::detail::OneOf<P, core::Arithmetic, core::Compare, core::Constant, core::Convert,
                              core::Reduce>;
  };
  auto producer = value.getDefiningOp<nd::PrimitiveOp>();
  return nd::specOf(value).dtype == bool_ &&
         !(producer && std::visit(computes, producer.getPrimitive()));
}

/// Lowers one op: one `operator()` for each primitive.
class Lowering : LinalgBuilder {
public:
  Lowering(ImplicitLocOpBuilder &builder, Operation *op, ValueRange operands,
           const OperandSet &startsInRange)
      : LinalgBuilder(builder), op(op), operands(operands), startsInRange(startsInRange),
        specs(llvm::map_to_vector<3>(op->getOperands(), nd::specOf)),
        result(nd::specOf(op->getResult(0))),
        areRawBools(llvm::map_to_vector<3>(op->getOperands(), isRawBool)) {}

  Value lower(const core::Primitive &primitive) {
    // No loop may touch a tensor that is always empty, so the results that have no elements to read
    // are fills.
    if (isEmpty(result))
      return empty(result);
    if (!std::holds_alternative<core::Concat>(primitive) && llvm::any_of(specs, isEmpty)) {
      if (std::holds_alternative<core::Scatter>(primitive))
        return operands[0];
      const auto *reduce = std::get_if<core::Reduce>(&primitive);
      return fill(result, reduce ? core::identityOf(reduce->combiner, result.dtype) : 0);
    }
    return std::visit(*this, primitive);
  }

  Value operator()(const core::Arithmetic &p) {
    return map(result, operands,
               [&](Elements in) { return emitArithmetic(p.opcode, result.dtype, valuesOf(in)); });
  }

  Value operator()(const core::Compare &p) {
    return map(result, operands, [&](Elements in) {
      const SmallVector<Expr> values = valuesOf(in);
      return emitComparison(p.comparison, specs[0].dtype, values[0], values[1])
          .cast<arith::ExtUIOp>(b.getI8Type());
    });
  }

  Value operator()(const core::Select &) {
    return map(result, operands,
               [](Elements in) { return select(in[0] != in[0].zero(), in[1], in[2]); });
  }

  Value operator()(const core::Convert &p) { return converted(p.dtype); }
  Value operator()(const core::Bitcast &p) {
    return map(result, operands, [&](Elements in) {
      return in[0].cast<arith::BitcastOp>(storageType(b.getContext(), p.dtype));
    });
  }

  Value operator()(const core::Part &p) {
    return map(result, operands, [&](Elements in) { return emitPart(in[0], p.imaginary); });
  }

  Value operator()(const core::MakeComplex &) {
    return map(result, operands, [](Elements in) { return emitComplex(in[0], in[1]); });
  }

  Value operator()(const core::StopGradient &) { return operands[0]; }
  Value operator()(const core::Copy &) { return operands[0]; }

  Value operator()(const core::Constant &p) { return fill(result, p.value); }
  Value operator()(const core::Iota &) { return positions(result.shape, 0); }
  Value operator()(const core::ExtentValue &p) { return fillWithExtent({}, p.extent); }

  Value operator()(const core::Broadcast &p) {
    return view(result, operands[0], [&](int64_t axis) {
      return isOne(specs[0].shape.extent(axis)) ? b.getAffineConstantExpr(0) : loop(p.axes[axis]);
    });
  }

  Value operator()(const core::Transpose &p) {
    const Dims inverse = core::inversePermutation(p.permutation);
    return view(result, operands[0], [&](int64_t axis) { return loop(inverse[axis]); });
  }

  /// Linalg takes an axis that a bare loop indexes to be as long as that loop. So a prefix of an
  /// axis is read backwards and then turned around, which fusion composes to nothing. An indexing
  /// map holds only numbers, so other bounds need an op of their own.
  Value operator()(const core::StridedSlice &p) {
    const Shape &whole = specs[0].shape;
    const auto isFromFront = [&](int64_t axis) {
      return core::areIdentical(p.starts.extent(axis), 0) && p.steps[axis] == 1;
    };
    const auto isWhole = [&](int64_t axis) {
      return isFromFront(axis) && core::areIdentical(p.shape.extent(axis), whole.extent(axis));
    };
    const auto hasNumbers = [&](int64_t axis) {
      return isWhole(axis) || (p.starts.extent(axis).is_static() &&
                               p.shape.extent(axis).is_static() && whole.extent(axis).is_static());
    };
    if (!llvm::all_of(llvm::seq(rankOf(whole)), hasNumbers))
      return slice(operands[0], p);
    const auto isPrefix = [&](int64_t axis) {
      return isFromFront(axis) && !isWhole(axis) && p.shape[axis] > 1;
    };
    const auto turned = [&](int64_t axis) {
      return isPrefix(axis) ? p.shape[axis] - 1 - loop(axis) : loop(axis);
    };
    const Value window = view(result, operands[0], [&](int64_t axis) {
      return turned(axis) * (isOne(p.shape.extent(axis)) ? 0 : p.steps[axis]) + p.starts[axis];
    });
    return llvm::any_of(core::range(0, rankOf(p.shape)), isPrefix) ? view(result, window, turned)
                                                                   : window;
  }

  /// Splitting an axis is linear indexing. Merging axes would need a division for each element,
  /// so it is a `collapse_shape` instead: free, once its operand is in memory. So is a
  /// `kernel.reshape`, for a split whose indexing would have to multiply by a run-time extent.
  Value operator()(const core::Reshape &p) {
    const Shape &from = specs[0].shape;
    const Shape::Extents strides = core::denseStrides(p.shape).extents();
    const Shape fromStrides = core::denseStrides(from);
    // An axis ends a group if an axis of the result ends at the same place in memory.
    SmallVector<ReassociationIndices> groups(1);
    bool merges = false;
    int64_t wideAxes = 0;
    for (int64_t axis = 0; axis < rankOf(from); ++axis) {
      groups.back().push_back(axis);
      wideAxes += isOne(from.extent(axis)) ? 0 : 1;
      merges |= wideAxes > 1;
      const auto endsHere = [&](Extent stride) {
        return core::areIdentical(stride, fromStrides.extent(axis));
      };
      if (axis + 1 == rankOf(from) || llvm::any_of(strides, endsHere)) {
        groups.emplace_back();
        wideAxes = 0;
      }
    }
    groups.pop_back();

    Shape merged = merges ? Shape() : from;
    if (merges)
      for (const ReassociationIndices &group : groups)
        merged.push_back(core::pick(from, nd::dimsOf(group)).product());
    const std::optional<AffineMap> split = splitOf(merged, p.shape);
    if (!split)
      return kernel::ReshapeOp::create(b, storedType(), operands[0]);
    const Value source =
        merges ? tensor::CollapseShapeOp::create(
                     b, nd::tensorType(merged, storedType().getElementType()), operands[0], groups)
               : operands[0];
    return core::areIdentical(merged, p.shape) ? source : view(p.shape, source, *split);
  }

  Value operator()(const core::Pad &p) {
    const auto starts = llvm::map_to_vector(
        p.starts.extents(), [&](Extent start) { return fillWithExtent({}, start); });
    return scatter({core::Update::Set, core::range(0, rankOf(p.shape)), true}, fill(result, 0),
                   operands[0], starts);
  }

  /// Each piece is computed straight into its place.
  Value operator()(const core::Concat &p) {
    Value whole = empty(result);
    Extent start = 0;
    for (auto [piece, spec] : llvm::zip_equal(operands, specs)) {
      if (!isEmpty(spec))
        whole = scatter({core::Update::Set, p.axis, true}, whole, piece, fillWithExtent({}, start));
      start += spec.shape.extent(p.axis);
    }
    return whole;
  }

  /// An array may turn out too short for any window, as an empty one is. The windows then shrink to
  /// fit, and zeros stand for the rest.
  Value operator()(const core::Gather &p) {
    Shape window = p.window;
    for (const int64_t axis : p.axes)
      if (!surelyFits(p.window, axis, result.shape))
        window.set(axis, min(window.extent(axis), specs[0].shape.extent(axis)));
    const Spec fitted{core::concat(core::dropBack(result.shape, window.size()), window),
                      result.dtype};
    const Value windows = lowerGather(b, fitted, operands[0], p.axes, startsOf(p.axes, window));
    return core::areIdentical(window, p.window)
               ? windows
               : insert(windows, fill(result, 0), core::repeated(0, rankOf(result.shape)));
  }

  /// Nothing is written to an array that turns out too short for any window. The outermost loop
  /// over the updates sees to that, so that those inside keep their extents.
  Value operator()(const core::Scatter &p) {
    Shape shape = specs[1].shape;
    const Shape window = core::takeBack(shape, result.shape.size());
    SmallVector<Value> starts = startsOf(p.axes, window);
    for (const int64_t axis : p.axes)
      if (!surelyFits(window, axis, specs[1].shape))
        shape.set(0, shape.extent(0) * core::clamped(placesOf(window, axis), 0, 1));
    if (core::areIdentical(shape, specs[1].shape))
      return scatter(p, operands[0], operands[1], starts);
    if (shape.size() > window.size())
      for (Value &start : starts)
        start = prefix(start, core::dropBack(shape, window.size()));
    return scatter(p, operands[0], prefix(operands[1], shape), starts);
  }

  Value operator()(const core::Cumulative &p) {
    return withCombiner(
        ordered::CumulativeOp::create(b, operands[0].getType(), operands[0], p.axis),
        [&](Elements in) { return emitCombination(p.combiner, result.dtype, in[1], in[0]); });
  }

  Value operator()(const core::Sort &p) {
    using ordered::SortKey;
    const DType dtype = specs[0].dtype;
    const SortKey key = core::isFloat(dtype)                        ? SortKey::Float
                        : core::kindOf(dtype) == core::Kind::Signed ? SortKey::Signed
                                                                    : SortKey::Unsigned;
    return ordered::SortOp::create(b, storedType(), operands[0], key, p.positions);
  }

  Value operator()(const core::Reduce &p) {
    const Dims axes = unflatten(p.axes);
    const Value terms = converted(p.accumulator);
    const Value start = fill(result, core::identityOf(p.combiner, p.accumulator));
    return reduce(terms, start, axes, [&](Elements in) -> SmallVector<Value> {
      return {emitCombination(p.combiner, p.accumulator, in[0], in[1])};
    });
  }

  Value operator()(const core::ArgReduce &p) {
    const DType dtype = specs[0].dtype;
    const Dims axes = unflatten(p.axis);
    const SmallVector<Value> candidates{converted(dtype), positions(specs[0].shape, axes)};
    const SmallVector<Value> loser{fill({result.shape, dtype}, core::identityOf(p.combiner, dtype)),
                                   fill(result, 0)};
    return reduce(candidates, loser, axes, [&](Elements in) -> SmallVector<Value> {
      const auto [element, where] =
          emitArgSelect(p.combiner, dtype, {in[0], in[1]}, {in[2], in[3]});
      return {element, where};
    });
  }

  /// The loops are the result's axes, then the contracting ones.
  Value operator()(const core::DotGeneral &p) {
    const int64_t rank = rankOf(result.shape), loops = rank + rankOf(p.lhs.contracting);
    int64_t nextFree = rankOf(p.lhs.batch);
    const auto mapOf = [&](const core::DotGeneral::Side &side, const Shape &shape) {
      const Dims free = side.freeAxes(rankOf(shape));
      const Dims loopOf =
          core::concat(core::range(0, rankOf(side.batch)),
                       core::range(nextFree, nextFree + rankOf(free)), core::range(rank, loops));
      nextFree += rankOf(free);
      return core::pick(loopOf,
                        core::inversePermutation(core::concat(side.batch, free, side.contracting)));
    };
    SmallVector<AffineMap> maps;
    for (const Dims &axes :
         {mapOf(p.lhs, specs[0].shape), mapOf(p.rhs, specs[1].shape), core::range(0, rank)})
      maps.push_back(AffineMap::getMultiDimMapWithTargets(
          loops, SmallVector<unsigned>(axes.begin(), axes.end()), b.getContext()));
    // linalg.contract needs an axis to sum over. A sum of one term still starts from zero.
    if (loops == rank)
      return generic(result, operands, {maps[0], maps[1]}, [](Elements in) {
        const Expr product = in[0] * in[1];
        return product + product.zero();
      });
    const Value zeros = fill(result, 0);
    return linalg::ContractOp::create(b, zeros.getType(), operands, zeros,
                                      b.getAffineMapArrayAttr(maps))
        .getResult(0);
  }

  Value operator()(const core::Fourier &p) {
    Value x = operands[0];
    const Dims radices = core::radicesOf(result.shape[p.axis]).value();
    for (int64_t done = 1; const int64_t radix : radices)
      x = ordered::FourierPassOp::create(b, x, p.axis, radix, std::exchange(done, done * radix),
                                         p.inverse);
    return x;
  }

  Value operator()(const core::Solve &p) {
    SmallVector<Value> inputs;
    std::vector<Spec> inputSpecs;
    for (const int64_t position : p.operandsOfCall()) {
      inputs.push_back(operands[position]);
      inputSpecs.push_back(specs[position]);
    }
    return createRuntimeCall(b, {p.call(), std::move(inputSpecs)}, inputs, storedType())[0];
  }

private:
  RankedTensorType storedType() const {
    return nd::tensorType(result.shape, storageType(b.getContext(), result.dtype));
  }

  /// The map from an index of `to` to one of `from`, each of whose axes is a run of those of `to`.
  /// Nothing, if it would not be linear.
  std::optional<AffineMap> splitOf(const Shape &from, const Shape &to) {
    const Shape strides = core::denseStrides(to), units = core::denseStrides(from);
    SmallVector<AffineExpr> indices(from.size(), b.getAffineConstantExpr(0));
    size_t next = 0;
    for (auto [axis, index] : llvm::enumerate(indices))
      for (bool isOver = isOne(from.extent(axis)); !isOver && next < to.size(); ++next) {
        // Horner's rule, but for an axis of 1, which has no index.
        const Extent extent = to.extent(next);
        const bool isFirst = isa<AffineConstantExpr>(index);
        if (!isFirst && !extent.is_static())
          return std::nullopt;
        if (!isOne(extent))
          index = isFirst ? loop(next) : index * extent.value() + loop(next);
        isOver = core::areIdentical(strides.extent(next), units.extent(axis));
      }
    return simplifyAffineMap(AffineMap::get(to.size(), 0, indices, b.getContext()));
  }

  /// At how many places `window` can start along `axis` of the first operand.
  Extent placesOf(const Shape &window, int64_t axis) const {
    return specs[0].shape.extent(axis) - window.extent(axis) + 1;
  }

  /// Whether there is such a place whenever the op gets to an element of `windows`.
  bool surelyFits(const Shape &window, int64_t axis, const Shape &windows) const {
    return isPositiveAt(placesOf(window, axis), op, windows);
  }

  /// A reduction of all of a flattened array takes that array itself, which then need not be
  /// stored. Gives its axes.
  Dims unflatten(const Dims &axes) {
    Operation *flat = operands[0].getDefiningOp();
    if (!isReshape(flat) || axes.size() != specs[0].shape.size())
      return axes;
    operands[0] = flat->getOperand(0);
    specs[0].shape = extentsOf(operands[0]);
    return core::range(0, rankOf(specs[0].shape));
  }

  /// An element of each operand, with every true byte as 1.
  SmallVector<Expr> valuesOf(Elements in) const {
    SmallVector<Expr> values;
    for (auto [element, isRaw] : llvm::zip_equal(in, areRawBools))
      values.push_back(isRaw ? emitConversion(element, bool_, bool_) : element);
    return values;
  }

  Value converted(DType dtype) {
    if (dtype == specs[0].dtype && !areRawBools[0])
      return operands[0];
    return map({specs[0].shape, dtype}, operands,
               [&](Elements in) { return emitConversion(valuesOf(in)[0], specs[0].dtype, dtype); });
  }

  /// The last operands, wrapped and then clamped so that each window lies inside the first.
  SmallVector<Value> startsOf(const Dims &axes, const Shape &window) {
    SmallVector<Value> starts(ArrayRef(operands).take_back(axes.size()));
    for (auto [axis, start, use] :
         llvm::zip_equal(axes, starts, op->getOpOperands().take_back(axes.size()))) {
      if (startsInRange.contains(&use))
        continue;
      const Extent extent = specs[0].shape.extent(axis), last = extent - window.extent(axis);
      TNP_ASSERT(!surely(core::isBelow(last, 0)), "a window can fit into its array");
      // An extent stays one, so that `tnp-expose-slices` can see where the window lies.
      if (const std::optional<Extent> known = extentIn(start)) {
        start =
            fillWithExtent(specs.back().shape, clampedStart(*known, specs[0].shape, window, axis));
        continue;
      }
      start = map(specs.back(), start, [&](Elements in) {
        const Expr zero = in[0].zero(), whole = number(extent);
        if (!isOne(window.extent(axis)) || !specs.back().shape.empty())
          return core::clampStart(in[0], zero, whole, number(last));
        // The same for one element, in an order in which LLVM drops the clamp after a check.
        const Expr above = max(in[0], number(-extent)), near = min(above, number(last));
        const Expr isNegative = near < zero;
        return select(isNegative, near + whole, near);
      });
    }
    return starts;
  }

  Value scatter(const core::Scatter &p, Value target, Value updates, ValueRange starts) {
    return withCombiner(ordered::ScatterOp::create(b, target.getType(), target, updates, starts,
                                                   ArrayRef<int64_t>(p.axes), p.unique),
                        [&](Elements in) {
                          return p.update == core::Update::Set
                                     ? in[0]
                                     : emitCombination(static_cast<core::Combiner>(p.update),
                                                       result.dtype, in[1], in[0]);
                        });
  }

  Operation *op;
  SmallVector<Value> operands;
  const OperandSet &startsInRange;
  SmallVector<Spec, 3> specs;
  Spec result;
  SmallVector<bool, 3> areRawBools;
};

struct LowerPrimitive : OpInterfaceConversionPattern<nd::PrimitiveOp> {
  LowerPrimitive(const TypeConverter &types, MLIRContext *context, const OperandSet &startsInRange)
      : OpInterfaceConversionPattern(types, context), startsInRange(startsInRange) {}

  LogicalResult matchAndRewrite(nd::PrimitiveOp op, ArrayRef<Value> operands,
                                ConversionPatternRewriter &rewriter) const override {
    if (needsDecomposing(op))
      return op->emitOpError("must pass tnp-decompose-ops first");
    const core::Primitive primitive = op.getPrimitive();
    ImplicitLocOpBuilder builder(
        NameLoc::get(rewriter.getStringAttr(core::nameOf(primitive)), op.getLoc()), rewriter);
    rewriter.replaceOp(op, Lowering(builder, op, operands, startsInRange).lower(primitive));
    return success();
  }

  const OperandSet &startsInRange;
};

struct NDArrayToLinalgPass : impl::NDArrayToLinalgPassBase<NDArrayToLinalgPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    const OperandSet startsInRange = findStartsInRange(getOperation());
    SmallVector<func::FuncOp> withSymbols;
    llvm::copy_if(getOperation().getOps<func::FuncOp>(), std::back_inserter(withSymbols),
                  bindSymbols);

    TypeConverter types;
    types.addConversion([&](Type type) -> Type {
      if (!nd::isArrayType(type))
        return type;
      auto tensor = cast<RankedTensorType>(type);
      return tensor.clone(storageType(context, nd::dtypeOf(tensor.getElementType())));
    });

    ConversionTarget target(*context);
    target.addIllegalDialect<nd::NDArrayDialect>();
    target.addDynamicallyLegalOp<func::FuncOp>(
        [&](func::FuncOp function) { return types.isSignatureLegal(function.getFunctionType()); });
    target.markUnknownOpDynamicallyLegal([&](Operation *op) { return types.isLegal(op); });

    RewritePatternSet patterns(context);
    patterns.add<LowerPrimitive>(types, context, startsInRange);
    populateControlToSCFPatterns(types, patterns);
    populateCallsToRuntimePatterns(types, patterns);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
    populateReturnOpTypeConversionPattern(patterns, types);
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyFullConversion(getOperation(), target, std::move(patterns), config)))
      return signalPassFailure();
    llvm::for_each(withSymbols, scalarizeIndices);
  }
};

} // namespace
} // namespace tnp::codegen
