// Lowers each `ndarray` op to linalg: the loops and indexing around Elements.cpp's arithmetic.
#include "Codegen/Lowering/Elements.h"
#include "Codegen/Passes.h"
#include "NDArray/IR/NDArray.h"

#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_NDARRAYTOLINALGPASS
#include "Codegen/Passes.h.inc"

using core::Dims;
using core::rankOf;

namespace {

/// Lowers one op: one `operator()` for each primitive.
class Lowering {
public:
  Lowering(ImplicitLocOpBuilder &builder, Operation *op, ValueRange operands)
      : b(builder), operands(operands),
        specs(llvm::map_to_vector<3>(op->getOperands(), nd::specOf)),
        result(nd::specOf(op->getResult(0))) {}

  Value lower(const core::Primitive &primitive) {
    // No loop may touch an empty tensor, so the results that have no elements to read are fills.
    if (core::elementCount(result.shape) == 0)
      return empty(result);
    if (llvm::any_of(specs, [](const Spec &spec) { return core::elementCount(spec.shape) == 0; })) {
      const auto *reduce = std::get_if<core::Reduce>(&primitive);
      return fill(result, reduce ? core::identityOf(reduce->combiner, result.dtype) : 0);
    }
    return std::visit(*this, primitive);
  }

  Value operator()(const core::Arithmetic &p) {
    return map(result, operands,
               [&](Elements in) { return emitArithmetic(p.opcode, result.dtype, in); });
  }

  Value operator()(const core::Compare &p) {
    return map(result, operands, [&](Elements in) {
      return emitComparison(p.comparison, specs[0].dtype, in[0], in[1])
          .cast<arith::ExtUIOp>(b.getI8Type());
    });
  }

  Value operator()(const core::Select &) {
    return map(result, operands,
               [](Elements in) { return select(in[0] != in[0].zero(), in[1], in[2]); });
  }

  Value operator()(const core::Convert &p) { return converted(p.dtype); }
  Value operator()(const core::Constant &p) { return fill(result, p.value); }
  Value operator()(const core::Iota &) { return positions(result.shape, 0); }

  Value operator()(const core::Broadcast &p) {
    return view(operands[0], [&](int64_t axis) {
      return specs[0].shape[axis] == 1 ? b.getAffineConstantExpr(0) : loop(p.axes[axis]);
    });
  }

  Value operator()(const core::Transpose &p) {
    const Dims inverse = core::inversePermutation(p.permutation);
    return view(operands[0], [&](int64_t axis) { return loop(inverse[axis]); });
  }

  /// Linalg takes an axis that a bare loop indexes to be as long as that loop. So a prefix of an
  /// axis is read backwards and then turned around, which fusion composes to nothing.
  Value operator()(const core::StridedSlice &p) {
    const auto isPrefix = [&](int64_t axis) {
      return p.starts[axis] == 0 && p.steps[axis] == 1 && p.shape[axis] > 1 &&
             p.shape[axis] < specs[0].shape[axis];
    };
    const auto turned = [&](int64_t axis) {
      return isPrefix(axis) ? p.shape[axis] - 1 - loop(axis) : loop(axis);
    };
    const Value window = view(operands[0], [&](int64_t axis) {
      return turned(axis) * (p.shape[axis] == 1 ? 0 : p.steps[axis]) + p.starts[axis];
    });
    return llvm::any_of(core::range(0, rankOf(p.shape)), isPrefix) ? view(window, turned) : window;
  }

  /// Splitting an axis is linear indexing. Merging axes would need a division for each element,
  /// so it is a `collapse_shape` instead: free, once its operand is in memory.
  Value operator()(const core::Reshape &p) {
    const Shape &from = specs[0].shape;
    const Dims strides = core::denseStrides(p.shape), fromStrides = core::denseStrides(from);
    // An axis ends a group if an axis of the result ends at the same place in memory.
    SmallVector<ReassociationIndices> groups(1);
    Dims groupStrides;
    bool merges = false;
    int64_t wideAxes = 0;
    for (int64_t axis = 0; axis < rankOf(from); ++axis) {
      groups.back().push_back(axis);
      wideAxes += from[axis] > 1 ? 1 : 0;
      merges |= wideAxes > 1;
      if (axis + 1 == rankOf(from) || core::contains(strides, fromStrides[axis])) {
        groupStrides.push_back(fromStrides[axis]);
        groups.emplace_back();
        wideAxes = 0;
      }
    }
    groups.pop_back();

    const Value source =
        merges ? tensor::CollapseShapeOp::create(b, operands[0], groups) : operands[0];
    const ArrayRef<int64_t> extents = cast<ShapedType>(source.getType()).getShape();
    if (nd::dimsOf(extents) == p.shape)
      return source;
    return view(source, [&](int64_t group) {
      const int64_t unit = merges ? groupStrides[group] : fromStrides[group];
      AffineExpr index = b.getAffineConstantExpr(0);
      for (int64_t axis = 0; axis < rankOf(p.shape); ++axis)
        if (p.shape[axis] > 1 && strides[axis] >= unit && strides[axis] < unit * extents[group])
          index = index + loop(axis) * (strides[axis] / unit);
      return index;
    });
  }

  Value operator()(const core::Pad &p) {
    return map(result, {}, [&](Elements) {
      Expr inside(b, arith::ConstantOp::create(b, b.getBoolAttr(true)));
      SmallVector<Value> indices;
      for (auto [axis, extent] : llvm::enumerate(specs[0].shape)) {
        Expr index = position(axis);
        if (extent != p.shape[axis] || p.steps[axis] != 1) {
          const Expr offset = index - index.integer(p.starts[axis]);
          const Expr step = index.integer(extent == 1 ? 1 : p.steps[axis]);
          index = offset / step;
          const Expr exists = (index * step == offset) &
                              index.compare(arith::CmpIPredicate::ult, index.integer(extent));
          index = select(exists, index, index.zero());
          inside = inside & exists;
        }
        indices.push_back(index.cast<arith::IndexCastOp>(b.getIndexType()));
      }
      const Expr element(b, tensor::ExtractOp::create(b, operands[0], indices));
      return select(inside, element, element.zero());
    });
  }

  Value operator()(const core::Reduce &p) {
    const Value terms = converted(p.accumulator);
    const Value start = fill(result, core::identityOf(p.combiner, p.accumulator));
    return reduce(terms, start, p.axes, [&](Elements in) -> SmallVector<Value> {
      return {emitCombination(p.combiner, p.accumulator, in[0], in[1])};
    });
  }

  Value operator()(const core::ArgReduce &p) {
    const DType dtype = specs[0].dtype;
    const SmallVector<Value> candidates{operands[0], positions(specs[0].shape, p.axis)};
    const SmallVector<Value> loser{fill({result.shape, dtype}, core::identityOf(p.combiner, dtype)),
                                   fill(result, core::highest(int64))};
    return reduce(candidates, loser, p.axis, [&](Elements in) -> SmallVector<Value> {
      const auto [element, where] = emitContest(p.combiner, dtype, {in[0], in[1]}, {in[2], in[3]});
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

private:
  using Elements = ArrayRef<Expr>;

  AffineExpr loop(int64_t axis) { return b.getAffineDimExpr(axis); }
  Expr position(uint64_t axis) {
    return Expr(b, linalg::IndexOp::create(b, axis)).cast<arith::IndexCastOp>(b.getI64Type());
  }

  Value empty(const Spec &spec) {
    return tensor::EmptyOp::create(b, ArrayRef<int64_t>(spec.shape),
                                   storageType(b.getContext(), spec.dtype));
  }

  /// Adapts `body`, a function of elements, to build the region of a linalg op.
  auto region(const auto &body) {
    return [&](OpBuilder &nested, Location, ValueRange arguments) {
      const OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToEnd(nested.getInsertionBlock());
      const auto elements =
          llvm::map_to_vector<4>(arguments, [&](Value value) { return Expr(b, value); });
      linalg::YieldOp::create(b, SmallVector<Value>{body(Elements(elements))});
    };
  }

  Value generic(const Spec &spec, ValueRange inputs, SmallVector<AffineMap> maps,
                const auto &body) {
    const Value output = empty(spec);
    maps.push_back(b.getMultiDimIdentityMap(spec.shape.size()));
    const SmallVector iterators(spec.shape.size(), utils::IteratorType::parallel);
    const auto withoutOutput = [&](Elements all) -> Value { return body(all.drop_back()); };
    return linalg::GenericOp::create(b, output.getType(), inputs, output, maps, iterators,
                                     region(withoutOutput))
        .getResult(0);
  }

  Value map(const Spec &spec, ValueRange inputs, const auto &body) {
    const SmallVector<AffineMap> maps(inputs.size(), b.getMultiDimIdentityMap(spec.shape.size()));
    return generic(spec, inputs, maps, body);
  }

  /// A copy of `source` that reads each of its axes at `indexOf(axis)`.
  Value view(Value source, function_ref<AffineExpr(int64_t)> indexOf) {
    const auto indices =
        llvm::map_to_vector(llvm::seq(cast<ShapedType>(source.getType()).getRank()), indexOf);
    return generic(result, source,
                   {AffineMap::get(result.shape.size(), 0, indices, b.getContext())},
                   [](Elements in) { return in[0]; });
  }

  Value fill(const Spec &spec, Scalar value) {
    return map(spec, {}, [&](Elements) { return emitConstant(b, value, spec.dtype); });
  }

  Value positions(const Shape &shape, int64_t axis) {
    return map({shape, int64}, {}, [&](Elements) { return position(axis); });
  }

  Value converted(DType dtype) {
    if (dtype == specs[0].dtype)
      return operands[0];
    return map({specs[0].shape, dtype}, operands,
               [&](Elements in) { return emitConversion(in[0], specs[0].dtype, dtype); });
  }

  Value reduce(ValueRange terms, ValueRange starts, const Dims &axes, const auto &body) {
    return linalg::ReduceOp::create(b, terms, starts, ArrayRef<int64_t>(axes), region(body))
        .getResults()
        .back();
  }

  ImplicitLocOpBuilder &b;
  ValueRange operands;
  SmallVector<Spec, 3> specs;
  Spec result;
};

struct LowerPrimitive : OpInterfaceConversionPattern<nd::PrimitiveOp> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult matchAndRewrite(nd::PrimitiveOp op, ArrayRef<Value> operands,
                                ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    rewriter.replaceOp(op, Lowering(builder, op, operands).lower(op.getPrimitive()));
    return success();
  }
};

struct NDArrayToLinalgPass : impl::NDArrayToLinalgPassBase<NDArrayToLinalgPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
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
    patterns.add<LowerPrimitive>(types, context);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
    populateReturnOpTypeConversionPattern(patterns, types);
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyFullConversion(getOperation(), target, std::move(patterns), config)))
      signalPassFailure();
  }
};

} // namespace
} // namespace tnp::codegen
