// Creates linalg ops from functions of single elements.
#include "Codegen/Lowering/LinalgBuilder.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tnp::codegen {

template <class Yield> void LinalgBuilder::fillBlock(Block *block, const auto &body) {
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(block);
  Yield::create(b, body(llvm::map_to_vector<4>(block->getArguments(),
                                               [&](Value value) { return Expr(b, value); })));
}

Expr LinalgBuilder::position(uint64_t axis) {
  return Expr(b, linalg::IndexOp::create(b, axis)).cast<arith::IndexCastOp>(b.getI64Type());
}

Expr LinalgBuilder::number(Extent extent) { return {b, kernel::materialize(b, extent)}; }

Value LinalgBuilder::empty(const Spec &spec) {
  return createEmpty(b, spec.shape, storageType(b.getContext(), spec.dtype));
}

Value LinalgBuilder::generic(const Spec &spec, ValueRange inputs, SmallVector<AffineMap> maps,
                             Body body) {
  return generic(empty(spec), inputs, std::move(maps), body);
}

Value LinalgBuilder::generic(Value output, ValueRange inputs, SmallVector<AffineMap> maps,
                             Body body) {
  const int64_t rank = cast<ShapedType>(output.getType()).getRank();
  TNP_ASSERT(maps.size() == inputs.size(), "each input has an indexing map");
  maps.push_back(b.getMultiDimIdentityMap(rank));
  const SmallVector iterators(rank, utils::IteratorType::parallel);
  // The op is in its place before it has a body, which can then find the values of symbols.
  auto op = linalg::GenericOp::create(b, output.getType(), inputs, output, maps, iterators);
  Block &payload = op.getRegion().emplaceBlock();
  for (const Value operand : op->getOperands())
    payload.addArgument(getElementTypeOrSelf(operand), operand.getLoc());
  fillBlock<linalg::YieldOp>(&payload, [&](Elements all) { return body(all.drop_back()); });
  return op.getResult(0);
}

Value LinalgBuilder::map(const Spec &spec, ValueRange inputs, Body body) {
  const auto maps = llvm::map_to_vector(inputs.getTypes(), [&](Type input) {
    const int64_t rank = core::rankOf(spec.shape);
    return b.getMultiDimIdentityMap(rank).getSliceMap(0, cast<ShapedType>(input).getRank());
  });
  return generic(spec, inputs, maps, body);
}

Value LinalgBuilder::view(const Spec &spec, Value source,
                          function_ref<AffineExpr(int64_t)> indexOf) {
  const auto indices =
      llvm::map_to_vector(llvm::seq(cast<ShapedType>(source.getType()).getRank()), indexOf);
  return view(spec.shape, source, AffineMap::get(spec.shape.size(), 0, indices, b.getContext()));
}

Value LinalgBuilder::view(const Shape &shape, Value source, AffineMap map) {
  return generic(createEmpty(b, shape, getElementTypeOrSelf(source)), source, {map},
                 [](Elements in) { return in[0]; });
}

Value LinalgBuilder::slice(Value source, const core::StridedSlice &slice) {
  const auto offsets = kernel::materializeMixed(b, slice.starts),
             sizes = kernel::materializeMixed(b, slice.shape);
  return tensor::ExtractSliceOp::create(
      b, nd::tensorType(slice.shape, getElementTypeOrSelf(source)), source, offsets, sizes,
      kernel::materializeMixed(b, slice.steps));
}

Value LinalgBuilder::prefix(Value source, const Shape &shape) {
  const int64_t rank = core::rankOf(shape);
  return slice(source, {shape, core::repeated(0, rank), core::repeated(1, rank)});
}

Value LinalgBuilder::insert(Value part, Value whole, const Shape &offsets) {
  const auto starts = kernel::materializeMixed(b, offsets),
             sizes = kernel::materializeMixed(b, extentsOf(part));
  const SmallVector<OpFoldResult> steps(offsets.size(), b.getIndexAttr(1));
  return tensor::InsertSliceOp::create(b, part, whole, starts, sizes, steps);
}

Value LinalgBuilder::fill(const Spec &spec, Scalar value) {
  return map(spec, {}, [&](Elements) { return emitConstant(b, value, spec.dtype); });
}

Value LinalgBuilder::fill(RankedTensorType type, TypedAttr element) {
  return generic(createEmpty(b, extentsOf(type), type.getElementType()), {}, {},
                 [&](Elements) { return arith::ConstantOp::create(b, element); });
}

Value LinalgBuilder::fillWithExtent(const Shape &shape, Extent extent) {
  return map({shape, int64}, {}, [&](Elements) { return number(extent); });
}

Value LinalgBuilder::positions(const Shape &shape, const core::Dims &axes) {
  return map({shape, int64}, {}, [&](Elements) {
    // Horner's rule.
    Expr sum = position(axes[0]);
    for (const int64_t axis : llvm::drop_begin(axes)) {
      const Expr outer = sum * number(shape.extent(axis));
      sum = outer + position(axis);
    }
    return sum;
  });
}

Value LinalgBuilder::reduce(ValueRange terms, ValueRange starts, const core::Dims &axes,
                            function_ref<SmallVector<Value>(Elements)> body) {
  TNP_ASSERT(terms.size() == starts.size(), "each result of a reduction has terms and a start");
  const auto region = [&](OpBuilder &nested, Location, ValueRange) {
    fillBlock<linalg::YieldOp>(nested.getInsertionBlock(), body);
  };
  return linalg::ReduceOp::create(b, terms, starts, ArrayRef<int64_t>(axes), region)
      .getResults()
      .back();
}

Value LinalgBuilder::withCombiner(Operation *op, Body body) {
  const OpBuilder::InsertionGuard guard(b);
  const Type element = getElementTypeOrSelf(op->getResult(0));
  fillBlock<ordered::YieldOp>(
      b.createBlock(&op->getRegion(0), {}, {element, element}, {b.getLoc(), b.getLoc()}), body);
  return op->getResult(0);
}

std::optional<Extent> extentIn(Value tensor) {
  if (const auto constant = dyn_cast_if_present<IntegerAttr>(fillOf(tensor)))
    return constant.getInt();
  auto fill = tensor.getDefiningOp<linalg::GenericOp>();
  auto extent =
      fill ? fill.getBody()->getTerminator()->getOperand(0).getDefiningOp<kernel::ExtentOp>()
           : nullptr;
  return extent ? std::optional(extent.getExtent()) : std::nullopt;
}

} // namespace tnp::codegen
