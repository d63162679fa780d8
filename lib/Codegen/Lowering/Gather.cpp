// A gather loads from memory, so its source would have to be stored, however little of it is read.
// But any chain of views is only an offset and strides into the tensor at its start. For a
// 9 by 4 matrix `x`:
//
//   x[1:].T[i, 0:8]   reads   ravel(x)[i + 4 + 4 * j]   for j below 8
#include "Codegen/Lowering/Gather.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Types.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

using Elements = LinalgBuilder::Elements;

/// Where the elements of a tensor lie in `base`. The loops of `position` are the tensor's axes.
///
/// It has one index, which counts all of `base` in row-major order. But a step is a number, so if
/// the strides of `base` are not, it has an index for each of its axes.
struct Layout {
  Value base;
  Position position;
};

int64_t stepOf(const LinearIndex &index, int64_t axis) {
  const auto found = index.steps.find(axis);
  return found == index.steps.end() ? 0 : found->second;
}

Position axesOf(Value tensor) {
  Position axes;
  for (const LoopId axis : llvm::seq(extentsOf(tensor).size()))
    axes.push_back(LinearIndex::along(axis));
  return axes;
}

/// That of a `tensor` in memory, which is `base` or a reshape of it.
Layout denseLayoutOf(Value tensor, Value base) {
  const core::Dims strides = core::denseStrides(extentsOf(tensor));
  if (!strides.is_static())
    return {tensor, axesOf(tensor)};
  LinearIndex address;
  for (auto [axis, stride] : llvm::zip_equal(axesOf(tensor), strides))
    address.add(axis, stride);
  return {base, {address}};
}

Layout throughView(const Layout &source, const Position &inSource) {
  Layout layout{source.base, {}};
  for (const LinearIndex &index : source.position) {
    LinearIndex &composed = layout.position.emplace_back(LinearIndex{index.offset, {}});
    for (auto [axis, step] : index.steps)
      composed.add(inSource[axis], step);
  }
  return layout;
}

/// Axes merge if each continues the next in memory, which is when NumPy's `reshape` gives a view.
Layout throughCollapse(const Layout &source, tensor::CollapseShapeOp collapse) {
  const Shape extents = extentsOf(collapse.getSrc());
  Layout layout{source.base, {}};
  for (const LinearIndex &index : source.position) {
    LinearIndex &composed = layout.position.emplace_back(LinearIndex{index.offset, {}});
    for (auto [result, group] : llvm::enumerate(collapse.getReassociationIndices())) {
      int64_t step = 0;
      Extent merged = 1;
      for (const int64_t axis : llvm::reverse(group)) {
        if (core::areIdentical(merged, 1))
          step = stepOf(index, axis);
        // Otherwise the reshape copies, and its operand is the base from here on.
        else if (!core::areIdentical(extents.extent(axis), 1) &&
                 !core::areIdentical(stepOf(index, axis), step * merged))
          return denseLayoutOf(collapse, collapse.getSrc());
        merged *= extents.extent(axis);
      }
      composed.add(LinearIndex::along(result), step);
    }
  }
  return layout;
}

Layout layoutOf(Value tensor) {
  SmallVector<Value> chain;
  while (viewedBy(tensor) || tensor.getDefiningOp<tensor::CollapseShapeOp>())
    tensor = chain.emplace_back(tensor).getDefiningOp()->getOperand(0);
  // From the base outwards, each view changes only the offsets and the steps.
  Layout layout = denseLayoutOf(tensor, tensor);
  for (const Value link : llvm::reverse(chain)) {
    const auto view = viewAt(link, axesOf(link));
    layout = view ? throughView(layout, view->second)
                  : throughCollapse(layout, link.getDefiningOp<tensor::CollapseShapeOp>());
  }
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
        rank(core::rankOf(extentsOf(source))), startRank(core::rankOf(result.shape) - rank) {}

  Value lower() {
    const Layout layout = layoutOf(source);
    // Every window of a constant is that constant, and an element of an iota is its own address.
    // Neither has to be stored.
    if (const TypedAttr element = fillOf(layout.base))
      return fill(nd::tensorType(result.shape, element.getType()), element);
    if (isIota(layout.base))
      return map(result, distancesIn(layout), [&](Elements distances) {
        return Expr(b, indicesIn(layout, distances)[0]).cast<arith::IndexCastOp>(b.getI64Type());
      });
    return ownerOf(layout.base) == ownerOf(source) || isWorthStoring(layout) ? readSource()
                                                                             : readBase(layout);
  }

private:
  Expr index(Extent number) { return {b, kernel::materialize(b, number, b.getIndexType())}; }
  Expr windowIndex(int64_t axis) { return {b, linalg::IndexOp::create(b, startRank + axis)}; }

  /// A view that is read many times over gains dense windows. And of a base that has yet to be
  /// computed, a small view needs only its own elements.
  bool isWorthStoring(const Layout &layout) const {
    Operation *producer = layout.base.getDefiningOp();
    return sizeOf(result.shape) > sizeOf(source) ||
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
    const Shape shape = extentsOf(layout.base);
    Value base = layout.base;
    if (shape.size() > layout.position.size()) {
      const ReassociationIndices all = llvm::to_vector<2>(llvm::seq(core::rankOf(shape)));
      base = tensor::CollapseShapeOp::create(
          b, nd::tensorType(shape.product(), getElementTypeOrSelf(base)), base, all);
    }
    return map(result, distancesIn(layout), [&](Elements distances) {
      return tensor::ExtractOp::create(
          b, base, shape.empty() ? SmallVector<Value>() : indicesIn(layout, distances));
    });
  }

  bool isMovedByStarts(const LinearIndex &index) const {
    return llvm::any_of(axes, [&](int64_t axis) { return stepOf(index, axis) != 0; });
  }

  /// For each index of the base that the starts move: how far each window lies from the one at the
  /// origin.
  SmallVector<Value> distancesIn(const Layout &layout) {
    SmallVector<Value> distances;
    for (const LinearIndex &index : layout.position)
      if (isMovedByStarts(index))
        distances.push_back(
            map({core::takeFront(result.shape, startRank), int64}, starts, [&](Elements first) {
              Expr sum = first[0].zero();
              for (auto [axis, start] : llvm::zip_equal(axes, first))
                sum = sum + start * start.integer(stepOf(index, axis));
              return sum;
            }));
    return distances;
  }

  /// Inside a body: the place in the base of the current element.
  SmallVector<Value> indicesIn(const Layout &layout, Elements distances) {
    SmallVector<Value> indices;
    for (const LinearIndex &linear : layout.position) {
      Expr sum = index(linear.offset);
      if (isMovedByStarts(linear))
        sum = sum + distances.consume_front().cast<arith::IndexCastOp>(b.getIndexType());
      for (const int64_t axis : llvm::seq(rank))
        if (!core::areIdentical(result.shape.extent(startRank + axis), 1)) {
          const Expr along = windowIndex(axis);
          sum = sum + along * index(stepOf(linear, axis));
        }
      indices.push_back(sum);
    }
    return indices;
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
