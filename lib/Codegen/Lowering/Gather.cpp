// A gather loads from memory, so its source would have to be stored, however little of it is read.
// But any chain of views is only an offset and strides into the tensor at its start. For a
// 9 by 4 matrix `x`:
//
//   x[1:].T[i, 0:8]   reads   ravel(x)[i + 4 + 4 * j]   for j below 8
#include "Codegen/Lowering/Gather.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

using Elements = LinalgBuilder::Elements;

/// Where the elements of a tensor lie among those of `base`, which are in row-major order.
struct Layout {
  Value base;
  int64_t offset;
  SmallVector<int64_t> strides;
};

ArrayRef<int64_t> shapeOf(Value tensor) { return cast<ShapedType>(tensor.getType()).getShape(); }

Layout throughView(const Layout &source, linalg::GenericOp view) {
  Position axes;
  for (const LoopId axis : llvm::seq(view.getNumLoops()))
    axes.push_back(LinearIndex::along(axis));
  LinearIndex address{source.offset, {}};
  for (auto [index, stride] :
       llvm::zip_equal(operandAt(view, viewedBy(view.getResult(0)), axes), source.strides))
    address.add(index, stride);
  Layout layout{source.base, address.offset, SmallVector<int64_t>(axes.size())};
  for (auto [axis, step] : address.steps)
    layout.strides[axis] = step;
  return layout;
}

/// Axes merge if each continues the next in memory, which is when NumPy's `reshape` gives a view.
Layout throughCollapse(const Layout &source, tensor::CollapseShapeOp collapse) {
  const ArrayRef<int64_t> extents = collapse.getSrcType().getShape();
  Layout layout{source.base, source.offset, {}};
  for (const ReassociationIndices &group : collapse.getReassociationIndices()) {
    int64_t stride = 0, merged = 1;
    for (const int64_t axis : llvm::reverse(group)) {
      if (merged == 1)
        stride = source.strides[axis];
      // Otherwise the reshape copies, and its operand is the base from here on.
      else if (extents[axis] > 1 && source.strides[axis] != stride * merged)
        return {collapse.getSrc(), 0, computeStrides(shapeOf(collapse))};
      merged *= extents[axis];
    }
    layout.strides.push_back(stride);
  }
  return layout;
}

Layout layoutOf(Value tensor) {
  SmallVector<Operation *> chain;
  while (viewedBy(tensor) || tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = chain.emplace_back(tensor.getDefiningOp())->getOperand(0);
  // From the base outwards, each view changes only the offset and the strides.
  Layout layout{tensor, 0, computeStrides(shapeOf(tensor))};
  for (Operation *op : llvm::reverse(chain))
    layout = isa<linalg::GenericOp>(op)
                 ? throughView(layout, cast<linalg::GenericOp>(op))
                 : throughCollapse(layout, cast<tensor::CollapseShapeOp>(op));
  return layout;
}

bool isIota(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  auto cast = op ? op.getBody()->getTerminator()->getOperand(0).getDefiningOp<arith::IndexCastOp>()
                 : nullptr;
  return cast && cast.getIn().getDefiningOp<linalg::IndexOp>() && op.getNumLoops() == 1;
}

class Gather : LinalgBuilder {
public:
  Gather(ImplicitLocOpBuilder &builder, const Spec &result, Value source, const core::Dims &axes,
         ValueRange starts)
      : LinalgBuilder(builder), result(result), source(source), axes(axes), starts(starts),
        rank(std::ssize(shapeOf(source))), startRank(core::rankOf(result.shape) - rank) {}

  Value lower() {
    const Layout layout = layoutOf(source);
    // Every window of a constant is that constant, and an element of an iota is its own address.
    // Neither has to be stored.
    if (const TypedAttr element = fillOf(layout.base))
      return fill(RankedTensorType::get(result.shape, element.getType()), element);
    if (isIota(layout.base))
      return map(result, distanceOf(layout), [&](Elements distance) {
        return addressIn(layout, distance).cast<arith::IndexCastOp>(b.getI64Type());
      });
    return layout.base == ownerOf(source) || isWorthStoring(layout) ? readSource()
                                                                    : readBase(layout);
  }

private:
  Expr index(int64_t number) { return {b, arith::ConstantIndexOp::create(b, number)}; }
  Expr windowIndex(int64_t axis) { return {b, linalg::IndexOp::create(b, startRank + axis)}; }

  /// A view that is read many times over gains dense windows. And of a base that has yet to be
  /// computed, a small view needs only its own elements.
  bool isWorthStoring(const Layout &layout) const {
    Operation *producer = layout.base.getDefiningOp();
    return core::elementCount(result.shape) > sizeOf(source) ||
           (isFusible(producer) && producer->getBlock() == b.getInsertionBlock() &&
            !isMuchOf(sizeOf(source), sizeOf(layout.base)));
  }

  Value readSource() {
    return map(result, starts, [&](Elements first) {
      SmallVector<Value> indices;
      for (const int64_t axis : llvm::seq(rank))
        indices.push_back(windowIndex(axis));
      for (auto [axis, start] : llvm::zip_equal(axes, first))
        indices[axis] = start.cast<arith::IndexCastOp>(b.getIndexType()) + Expr(b, indices[axis]);
      return tensor::ExtractOp::create(b, source, indices);
    });
  }

  Value readBase(const Layout &layout) {
    const int64_t baseRank = std::ssize(shapeOf(layout.base));
    const ReassociationIndices all = llvm::to_vector<2>(llvm::seq(baseRank));
    const Value flat =
        baseRank > 1 ? tensor::CollapseShapeOp::create(b, layout.base, all) : layout.base;
    return map(result, distanceOf(layout), [&](Elements distance) {
      SmallVector<Value> indices;
      if (baseRank > 0)
        indices.push_back(addressIn(layout, distance));
      return tensor::ExtractOp::create(b, flat, indices);
    });
  }

  /// How far each window lies from the one at the origin. Nothing, if no start moves it.
  SmallVector<Value> distanceOf(const Layout &layout) {
    if (llvm::all_of(axes, [&](int64_t axis) { return layout.strides[axis] == 0; }))
      return {};
    const Shape shape(result.shape.begin(), result.shape.begin() + startRank);
    return {map({shape, int64}, starts, [&](Elements first) {
      Expr sum = first[0].zero();
      for (auto [axis, start] : llvm::zip_equal(axes, first))
        sum = sum + start * start.integer(layout.strides[axis]);
      return sum;
    })};
  }

  /// Inside a body: the place in the base of the current element.
  Expr addressIn(const Layout &layout, Elements distance) {
    Expr address = index(layout.offset);
    for (const Expr each : distance)
      address = address + each.cast<arith::IndexCastOp>(b.getIndexType());
    for (const int64_t axis : llvm::seq(rank))
      if (result.shape[startRank + axis] > 1) {
        const Expr along = windowIndex(axis);
        address = address + along * index(layout.strides[axis]);
      }
    return address;
  }

  const Spec &result;
  Value source;
  const core::Dims &axes;
  ValueRange starts;
  int64_t rank, startRank;
};

} // namespace

Value lowerGather(ImplicitLocOpBuilder &b, const Spec &result, Value source, const core::Dims &axes,
                  ValueRange starts) {
  TNP_ASSERT(axes.size() == starts.size(), "each start belongs to one axis");
  return Gather(b, result, source, axes, starts).lower();
}

} // namespace tnp::codegen
