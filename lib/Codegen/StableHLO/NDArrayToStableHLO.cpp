// Replaces `ndarray` ops by StableHLO, or by simpler ones of their own, until none is left.
#include "Codegen/Kernels/ExpandExtents.h"
#include "Codegen/Passes.h"
#include "Codegen/StableHLO/TranslatedTarget.h"
#include "Codegen/StableHLO/Translations.h"
#include "Core/Conditions.h"
#include "Core/Decompose.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Keywords.h"
#include "NDArray/Transforms/Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_NDARRAYTOSTABLEHLOPASS
#include "Codegen/Passes.h.inc"

using namespace hlo;
using core::Combiner;
using core::Dims;

namespace {

/// The axes of `shape` whose extent is 1, or with `wanted` false, the others.
Dims unitAxesOf(const Shape &shape, bool wanted) {
  Dims axes;
  for (auto [axis, extent] : llvm::enumerate(shape.extents()))
    if (core::areIdentical(extent, 1) == wanted)
      axes.push_back(axis);
  return axes;
}

/// A reshape that only adds and drops axes of extent 1, as `keepdims` does; or null. IREE has no
/// `dynamic_reshape`. The maximum of one element is that element, bit for bit.
Tensor changeUnitAxes(Tensor x, const Shape &shape) {
  const Dims dropped = unitAxesOf(x.shape(), true), kept = unitAxesOf(shape, false);
  if (!core::areIdentical(core::pick(x.shape(), unitAxesOf(x.shape(), false)),
                          core::pick(shape, kept)) ||
      (!dropped.empty() && core::isComplex(x.dtype())))
    return {};
  if (!dropped.empty())
    x = x.apply(core::Reduce{Combiner::Max, dropped, x.dtype()});
  return kept.size() == shape.size() ? x : x.apply(core::Broadcast{shape, kept});
}

/// One `operator()` for each primitive. Null means that StableHLO cannot express it.
struct Translation {
  Tensor operator()(const auto &p) const { return translate(p, in); }

  Tensor operator()(const core::Select &) const { return make("select", in); }
  Tensor operator()(const core::Bitcast &) const { return make("bitcast_convert", result, in); }
  Tensor operator()(const core::Part &p) const {
    return make(p.imaginary ? "imag" : "real", result, in);
  }
  Tensor operator()(const core::MakeComplex &) const { return make("complex", result, in); }
  Tensor operator()(const core::StopGradient &) const { return in[0]; }
  Tensor operator()(const core::Copy &) const { return in[0]; }
  Tensor operator()(const core::Reshape &p) const {
    if (core::areIdentical(p.shape, in[0].shape()))
      return in[0];
    if (const Tensor moved = p.shape.is_static() ? Tensor() : changeUnitAxes(in[0], p.shape))
      return moved;
    return shaped("reshape");
  }
  Tensor operator()(const core::ExtentValue &p) const { return valueOf(b, p.extent); }

  Tensor operator()(const core::Constant &p) const {
    if (!result.shape.is_static())
      return nd::constant(b, p.value, {{}, result.dtype}).apply(core::Broadcast{result.shape, {}});
    std::array<char, sizeof(std::complex<double>)> element{};
    core::storeScalar(element.data(), result.dtype, p.value);
    return {b, hlo::constant(b, result, StringRef(element.data(), itemsize(result.dtype)))};
  }

  Tensor operator()(const core::Iota &) const {
    return shaped("iota", {{"iota_dimension", b.getI64IntegerAttr(0)}});
  }

  Tensor operator()(const core::Broadcast &p) const {
    return shaped("broadcast_in_dim", {{"broadcast_dimensions", listOf(in[0], p.axes)}});
  }

  Tensor operator()(const core::Transpose &p) const {
    return make("transpose", result, in, {{"permutation", listOf(in[0], p.permutation)}});
  }

  Tensor operator()(const core::Concat &p) const {
    return make("concatenate", result, in, {{"dimension", b.getI64IntegerAttr(p.axis)}});
  }

  Tensor operator()(const core::Reduce &p) const {
    return combining("reduce", p.combiner, {{"dimensions", listOf(in[0], p.axes)}});
  }

  /// Each element's window reaches back to the start.
  Tensor operator()(const core::Cumulative &p) const {
    if (!result.shape.extent(p.axis).is_static())
      core::fail<Error>(
          "StableHLO needs a fixed extent for a running total such as cumsum, but axis ", p.axis,
          " is open; give that axis a number in the signature");
    const int64_t rank = in[0].rank();
    Dims window = core::repeated(1, rank), padding = core::repeated(0, 2 * rank);
    window[p.axis] = result.shape.extent(p.axis).value();
    padding[2 * p.axis] = window[p.axis] - 1;
    return combining("reduce_window", p.combiner,
                     {{"window_dimensions", listOf(in[0], window)},
                      {"padding", tableOf(in[0], {rank, 2}, padding)}});
  }

  Tensor operator()(const core::ArgReduce &p) const {
    const Tensor x = in[0], best = x.apply(core::Reduce{p.combiner, p.axis, x.dtype()})
                                       .repeatAlong(p.axis, x.shape());
    const Tensor positions = x.positionsAlong(p.axis),
                 none = positions.filledWithExtent(x.extent(p.axis));
    return select(isNan(x), positions, select(x == best, positions, none))
        .apply(core::Reduce{Combiner::Min, p.axis, int64});
  }

  Tensor operator()(const core::Sort &p) const {
    const Tensor x = in[0];
    const SmallVector<Value> sorted =
        nd::valuesOf(p.positions ? Tensors{x, x.positionsAlong(x.rank() - 1)} : in);
    Operation *sort = create(
        b, "sort", ValueRange(sorted).getTypes(), sorted,
        {{"dimension", b.getI64IntegerAttr(x.rank() - 1)}, {"is_stable", b.getBoolAttr(true)}}, 1);
    SmallVector<Type> elements;
    for (const Value each : sorted)
      elements.append(2, RankedTensorType::get({}, getElementTypeOrSelf(each)));
    define(b, sort->getRegion(0), elements, [](const Tensors &pair) {
      return select(isNan(pair[1]), isNan(pair[0]) == 0, pair[0] < pair[1]);
    });
    return {b, sort->getResults().back()};
  }

  /// A TPU would round float32 to bfloat16 otherwise.
  Tensor operator()(const core::DotGeneral &p) const {
    const Attribute highest = attribute(b.getContext(), "precision HIGHEST");
    const auto axes =
        llvm::formatv("dot<lhs_batching_dimensions = [{0}], rhs_batching_dimensions = [{1}], "
                      "lhs_contracting_dimensions = [{2}], rhs_contracting_dimensions = [{3}]>",
                      textOf(p.lhs.batch), textOf(p.rhs.batch), textOf(p.lhs.contracting),
                      textOf(p.rhs.contracting));
    return make("dot_general", result, in,
                {{"dot_dimension_numbers", attribute(b.getContext(), axes)},
                 {"precision_config", b.getArrayAttr({highest, highest})}});
  }

  /// StableHLO's goes along the last axis, and its inverse divides by the length.
  Tensor operator()(const core::Fourier &p) const {
    const int64_t last = in[0].rank() - 1;
    const Tensor x = (p.inverse ? in[0].conjugate() : in[0]).moveAxis(p.axis, last);
    const Tensor y = make("fft", nd::specOf(x.value()), {x},
                          {{"fft_type", attribute(b.getContext(), "fft_type FFT")},
                           {"fft_length", listOf(x, x.extent(last))}})
                         .moveAxis(last, p.axis);
    return p.inverse ? y.conjugate() : y;
  }

  /// An op that takes its result's shape from its type, or else its `dynamic_` form, which takes it
  /// as a last operand.
  Tensor shaped(StringRef name, Attributes attributes = {}) const {
    const bool isStatic = result.shape.is_static();
    const Tensors operands = isStatic ? in : nd::join(in, vectorOf(b, result.shape));
    return {b, create(b, ((isStatic ? "" : "dynamic_") + name).str(),
                      nd::typeOf(b.getContext(), result), nd::valuesOf(operands), attributes)
                   ->getResult(0)};
  }

  Tensor combining(StringRef name, Combiner combiner, Attributes attributes) const {
    const Tensor start =
        nd::constant(b, core::identityOf(combiner, result.dtype), {{}, result.dtype});
    return make(name, result, {in[0].convert(result.dtype), start}, attributes,
                [&](const Tensors &pair) { return combine(combiner, pair[0], pair[1]); });
  }

  ImplicitLocOpBuilder &b;
  Tensors in;
  Spec result;
};

Tensor translatePrimitive(ImplicitLocOpBuilder &b, nd::PrimitiveOp op) {
  const core::Primitive primitive = op.getPrimitive();
  const Tensors in = nd::tensorsOf(b, op->getOperands());
  const Spec result = nd::specOf(op->getResult(0));
  const auto isEmpty = [](Tensor x) { return core::surelyEmpty(x.shape()); };
  if (!isa<nd::ConstantOp, nd::ConcatOp>(op) &&
      (core::surelyEmpty(result.shape) || llvm::any_of(in, isEmpty))) {
    const auto *reduce = std::get_if<core::Reduce>(&primitive);
    return isa<nd::ScatterOp>(op)
               ? in[0]
               : nd::constant(b, reduce ? core::identityOf(reduce->combiner, result.dtype) : 0,
                              result);
  }
  // Products of 16-bit floats stay whole, for a TPU's matrix unit.
  if (core::isHalf(result.dtype) && isa<nd::ReduceOp, nd::CumulativeOp>(op))
    if (const std::optional<Tensor> wide =
            core::decompose(primitive, result.dtype, in[0], in[0],
                            [](const core::Primitive &step, Tensor x, auto... rest) {
                              return x.apply(step, {rest...});
                            }))
      return *wide;
  return std::visit(Translation{b, in, result}, primitive);
}

/// The results of `op` in StableHLO; or nothing if that cannot express it.
std::optional<Tensors> translateOp(ImplicitLocOpBuilder &b, Operation *op) {
  if (auto primitive = dyn_cast<nd::PrimitiveOp>(op)) {
    const Tensor result = translatePrimitive(b, primitive);
    return result ? std::optional(Tensors{result}) : std::nullopt;
  }
  if (auto call = dyn_cast<nd::CallOp>(op)) {
    const core::CallSite site = nd::siteOf(call);
    if (const auto *target = dynamic_cast<const TranslatedTarget *>(site.call.target))
      return target->translate(site, nd::tensorsOf(b, call.getInputs()));
  }
  return std::nullopt;
}

/// A `for` counts in one more carry, which is its index.
ValueRange translateControl(ImplicitLocOpBuilder &b, nd::ControlOp op) {
  if (isa<nd::CondOp>(op)) {
    Operation *branch = create(b, "if", op->getResultTypes(), op->getOperands(), {}, 2);
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), branch->getRegions()))
      to.takeBody(from);
    return branch->getResults();
  }
  SmallVector<Value> carries = op->getOperands();
  const bool counts = isa<nd::ForOp>(op);
  if (counts) {
    carries.push_back(nd::constant(b, 0, {{}, int64}).value());
    Operation *end = nd::bodyOf(op).getTerminator();
    ImplicitLocOpBuilder inside(b.getLoc(), end);
    end->insertOperands(end->getNumOperands(),
                        (Tensor(inside, nd::bodyOf(op).getArguments().back()) + 1).value());
  }
  Operation *loop = create(b, "while", ValueRange(carries).getTypes(), carries, {}, 2);
  define(b, loop->getRegion(0), loop->getResultTypes(), [&](const Tensors &state) {
    return counts ? state.back() < state.back().filledWithExtent(nd::numberOf(op)) : state.front();
  });
  loop->getRegion(1).takeBody(op->getRegion(0));
  return loop->getResults().take_front(op->getNumResults());
}

LogicalResult replace(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (isa<nd::YieldOp>(op)) {
    create(b, "return", {}, op->getOperands());
  } else if (isa<nd::CondOp, nd::ForOp, nd::WhileOp>(op)) {
    op->replaceAllUsesWith(translateControl(b, cast<nd::ControlOp>(op)));
  } else if (!isOpTriviallyDead(op)) {
    const std::optional<Tensors> results = translateOp(b, op);
    if (!results) {
      InFlightDiagnostic error = emitError(op->getLoc(), "StableHLO cannot express ")
                                 << op->getName().getStringRef();
      if (auto call = dyn_cast<nd::CallOp>(op))
        error << " " << call.getTarget();
      return error;
    }
    op->replaceAllUsesWith(nd::valuesOf(*results));
  }
  op->erase();
  return success();
}

LogicalResult refuseComputedExtents(func::FuncOp function) {
  const auto refuse = [](nd::WithExtentsOp op) -> WalkResult {
    return emitError(
        op.getLoc(),
        "StableHLO needs each extent to follow from the shapes of the arguments, but one "
        "depends on an array's elements or a loop's index, as in x[:i] or x[mask]; use "
        "where() on the whole array instead");
  };
  return failure(function.walk<WalkOrder::PreOrder>(refuse).wasInterrupted());
}

struct NDArrayToStableHLOPass : impl::NDArrayToStableHLOPassBase<NDArrayToStableHLOPass> {
  void runOnOperation() override {
    if (failed(nd::verifyTransformable(getOperation())) ||
        failed(nd::reportingErrors(getOperation(), [&] { return replaceAll(); })))
      signalPassFailure();
  }

  LogicalResult replaceAll() {
    getOperation().walk([](nd::ControlOp op) {
      if (isa<nd::CustomOp, nd::CheckpointOp>(op))
        nd::inlineRegion(op);
    });
    if (failed(refuseComputedExtents(getOperation())))
      return failure();
    showFailuresInResults(getOperation());
    while (true) {
      SmallVector<Operation *> ops;
      getOperation().walk([&](Operation *op) {
        if (isa_and_present<nd::NDArrayDialect>(op->getDialect()))
          ops.push_back(op);
      });
      if (ops.empty()) {
        dropEncodings(getOperation());
        return success();
      }
      // Users go first, so that what only a dead op needed is dead in its turn.
      for (Operation *op : llvm::reverse(ops))
        if (failed(replace(op)))
          return failure();
    }
  }
};

} // namespace
} // namespace tnp::codegen
