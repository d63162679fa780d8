// Lowers branches and loops to `scf` on tensors, and a check to a reduction and a `raise`.
#include "Codegen/Lowering/ControlToSCF.h"

#include "Codegen/Lowering/LinalgBuilder.h"
#include "NDArray/IR/Control.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

Expr elementOf(ImplicitLocOpBuilder &b, Value tensor) {
  return {b, tensor::ExtractOp::create(b, tensor, ValueRange())};
}

Value holds(ImplicitLocOpBuilder &b, Value predicate) {
  const Expr byte = elementOf(b, predicate);
  return byte != byte.zero();
}

/// One `operator()` for each op. It gives the values that replace the op's results.
struct Lowering {
  ValueRange operator()(nd::CondOp op) {
    SmallVector<Type> results;
    (void)types.convertTypes(op.getResultTypes(), results);
    auto branch = scf::IfOp::create(b, results, holds(b, operands[0]), /*addThenBlock=*/false,
                                    /*addElseBlock=*/false);
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), branch->getRegions()))
      rewriter.inlineRegionBefore(from, to, to.end());
    return branch.getResults();
  }

  ValueRange operator()(nd::ForOp op) {
    const Value first = number(0), iterations = number(nd::numberOf(op));
    auto loop = scf::ForOp::create(b, first, iterations, number(1), operands,
                                   [](OpBuilder &, Location, Value, ValueRange) {});
    b.setInsertionPointToEnd(loop.getBody());
    SmallVector<Value> arguments(loop.getRegionIterArgs());
    arguments.push_back(tensor::FromElementsOp::create(b, RankedTensorType::get({}, b.getI64Type()),
                                                       loop.getInductionVar()));
    rewriter.mergeBlocks(&nd::bodyOf(op), loop.getBody(), arguments);
    return loop.getResults();
  }

  ValueRange operator()(nd::WhileOp op) {
    const auto test = [&](OpBuilder &nested, Location location, ValueRange carries) {
      ImplicitLocOpBuilder inner(location, nested);
      scf::ConditionOp::create(inner, holds(inner, carries[0]), carries);
    };
    auto loop = scf::WhileOp::create(b, operands.getTypes(), operands, test, nullptr);
    rewriter.mergeBlocks(&nd::bodyOf(op), loop.getAfterBody(), loop.getAfterArguments());
    return loop.getResults();
  }

  ValueRange operator()(nd::YieldOp) { return scf::YieldOp::create(b, operands)->getResults(); }

  ValueRange operator()(nd::CheckOp op) {
    const Shape shape = nd::specOf(op.getInput()).shape;
    if (core::surelyEmpty(shape))
      return {};
    const Extent lowest = op.getLowest(), highest = op.getHighest();
    const auto isOutside = [&](Expr x) {
      const Expr below = x < number(lowest);
      return below | (x > number(highest));
    };
    const Expr suspect =
        elementOf(b, shape.empty() ? operands[0] : firstWhere(isOutside, shape, lowest));
    Expr fails = isOutside(suspect);
    // An empty range does not even hold `lowest`, but an empty array passes.
    if (!shape.is_static() && !surely(core::isAtMost(lowest, highest))) {
      const Expr count = number(shape.product());
      fails = fails & (count != count.zero());
    }
    const auto shown = llvm::map_to_vector(op.getShown().extents(),
                                           [&](Extent extent) -> Value { return number(extent); });
    rt::RaiseOp::create(b, fails, static_cast<abi::ErrorKind>(op.getError()), op.getMessage(),
                        suspect, shown);
    return {};
  }

  Expr number(Extent extent) { return LinalgBuilder(b).number(extent); }

  /// The operand's first element that passes `test`, or else `otherwise`.
  Value firstWhere(function_ref<Expr(Expr)> test, const Shape &shape, Extent otherwise) {
    using Elements = LinalgBuilder::Elements;
    LinalgBuilder linalg(b);
    const Scalar never = core::highest(int64);
    const core::Dims axes = core::range(0, core::rankOf(shape));
    const Value ranks =
        linalg.map({shape, int64}, {operands[0], linalg.positions(shape, axes)}, [&](Elements in) {
          const Expr passes = test(in[0]);
          return select(passes, in[1], emitConstant(b, never, int64));
        });
    const Value none = linalg.fill({{}, int64}, never);
    return linalg.reduce({ranks, operands[0]}, {none, linalg.fillWithExtent({}, otherwise)}, axes,
                         [](Elements in) -> SmallVector<Value> {
                           const Expr earlier = in[0] < in[2];
                           return {select(earlier, in[0], in[2]), select(earlier, in[1], in[3])};
                         });
  }

  ConversionPatternRewriter &rewriter;
  const TypeConverter &types;
  ImplicitLocOpBuilder b;
  ValueRange operands;
};

template <class Op> struct Lower : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult matchAndRewrite(Op op, Op::Adaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Lowering lower{
        rewriter,
        *this->getTypeConverter(),
        {NameLoc::get(rewriter.getStringAttr(op->getName().stripDialect()), op.getLoc()), rewriter},
        adaptor.getOperands()};
    rewriter.replaceOp(op, lower(op));
    return success();
  }
};

} // namespace

void populateControlToSCFPatterns(const TypeConverter &types, RewritePatternSet &patterns) {
  patterns.add<Lower<nd::CondOp>, Lower<nd::ForOp>, Lower<nd::WhileOp>, Lower<nd::YieldOp>,
               Lower<nd::CheckOp>>(types, patterns.getContext());
}

} // namespace tnp::codegen
