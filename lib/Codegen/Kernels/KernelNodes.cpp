// Makes the nodes of a kernel's graph, by following each of its results back to its arguments.
#include "Codegen/Kernels/KernelGraph.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tnp::codegen {

/// More accumulators than this would not stay in registers.
constexpr size_t kMaxSiblingResults = 9;

const Buffer &KernelGraph::bufferOf(Value tensor) const {
  auto wrapper = tensor.getDefiningOp<bufferization::ToTensorOp>();
  return allBuffers[cast<BlockArgument>(wrapper ? wrapper.getBuffer() : tensor).getArgNumber()];
}

Int KernelGraph::extentOf(Value tensor, unsigned axis) const {
  if (auto type = cast<ShapedType>(tensor.getType()); !type.isDynamicDim(axis))
    return type.getDimSize(axis);
  if (auto op = tensor.getDefiningOp<linalg::LinalgOp>())
    return extentOf(op.getDpsInits()[0], axis);
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>()) {
    auto dim = empty.getDynamicSize(axis).getDefiningOp<memref::DimOp>();
    return bufferOf(dim.getSource()).extents[dim.getConstantIndex().value_or(0)];
  }
  return bufferOf(tensor).extents[axis];
}

/// Adds `index` times `stride` to `sum`, and notes the loops that it then varies along.
static void accumulate(Progression &sum, const LinearIndex &index, Int stride,
                       std::set<LoopId> &varying) {
  if (stride.is(0))
    return;
  sum.offset = sum.offset + stride * index.offset;
  for (auto [loop, step] : index.steps) {
    sum.strides[loop] = sum.strideAlong(loop) + stride * step;
    varying.insert(loop);
  }
}

static void addOperand(Node &node, Use operand) {
  node.operands.push_back(operand);
  llvm::set_union(node.varying, operand.node->varying);
}

static void addStart(Node &access, Use start, int64_t axis) {
  addOperand(access, start);
  access.startAxes.push_back(axis);
}

Node &KernelGraph::addNode(Node::Kind kind, Operation *op) {
  Node &node = allNodes.emplace_back();
  node.kind = kind;
  node.op = op;
  node.isGuarded = pieceDepth > 0;
  return node;
}

Node &KernelGraph::addAccess(Node::Kind kind, const Buffer &buffer, const Position &position) {
  Node &node = addNode(kind, nullptr);
  node.buffer = &buffer;
  node.position = position;
  for (auto [index, stride] : llvm::zip_equal(position, buffer.strides))
    accumulate(node.address, index, stride, node.varying);
  return node;
}

const Node *KernelGraph::addScatter(ordered::ScatterOp op, const Buffer &buffer) {
  Position all;
  for (const int64_t axis : llvm::seq(op.getUpdates().getType().getRank()))
    all.push_back(addLoop(extentOf(op.getUpdates(), axis), outerLoops));
  const auto window = all.begin() + op.getStartRank();
  Node &node = addAccess(Node::Kind::Scatter, buffer, {window, all.end()});
  node.op = op;
  node.operands = {useAt(op.getUpdates(), all)};
  for (auto [axis, starts] : llvm::zip_equal(op.getAxes(), op.getStarts()))
    addStart(node, useAt(starts, {all.begin(), window}), axis);
  return &node;
}

const Node *KernelGraph::addCumulative(ordered::CumulativeOp op, const Buffer &buffer) {
  SmallVector<LoopId> along;
  Position all;
  for (auto [axis, extent] : llvm::enumerate(buffer.extents))
    all.push_back(addLoop(extent, axis == op.getAxis() ? along : outerLoops));
  Node &node = addAccess(along.empty() ? Node::Kind::Store : Node::Kind::Cumulative, buffer, all);
  node.op = op;
  node.loops = along;
  node.operands = {useAt(op.getInput(), all)};
  return &node;
}

Use KernelGraph::useAt(Value tensor, const Position &position) {
  if (auto view = tensor.getDefiningOp<linalg::GenericOp>())
    if (auto copied = dyn_cast<BlockArgument>(view.getBody()->getTerminator()->getOperand(0))) {
      OpOperand *source = view.getMatchingOpOperand(copied);
      return useAt(source->get(), operandAt(view, source, position));
    }
  Operation *op = tensor.getDefiningOp();
  const bool isLoad = !isFusible(op);
  Use &first = known[{isLoad ? tensor.getAsOpaquePointer() : op, position}];
  if (!first.node)
    first = isLoad ? Use{&addAccess(Node::Kind::Load, bufferOf(tensor), position)}
                   : addOp(op, position);
  return {first.node, first.result + (isLoad ? 0 : cast<OpResult>(tensor).getResultNumber())};
}

void KernelGraph::addInputs(Node &node, linalg::LinalgOp op, const Position &iteration) {
  for (OpOperand *input : op.getDpsInputOperands())
    addOperand(node, useAt(input->get(), operandAt(op, input, iteration)));
}

Use KernelGraph::addOp(Operation *op, const Position &position) {
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
    return addPiece(insert, position);
  if (auto reduce = dyn_cast<linalg::ReduceOp>(op); reduce && !reducesInLoop(op))
    return addUnrolledReduction(reduce, position);
  auto structured = cast<linalg::LinalgOp>(op);
  if (!isa<linalg::GenericOp>(op))
    return addReduction(structured, position);
  if (const Node *gather = addGather(structured, position))
    return {gather};
  Node &node = addNode(Node::Kind::Map, op);
  addInputs(node, structured, position);
  for (auto index : structured.getBlock()->getOps<linalg::IndexOp>())
    if (auto [slot, isNew] = node.indices.try_emplace(index.getDim()); isNew)
      accumulate(slot->second, position[index.getDim()], 1, node.varying);
  return {&node};
}

/// A `term` of a gather's index that is a constant, or a multiple of a loop's index.
static LinearIndex valueAt(Value term, const Position &position) {
  if (auto along = term.getDefiningOp<linalg::IndexOp>())
    return position[along.getDim()];
  auto multiple = term.getDefiningOp<arith::MulIOp>();
  if (!multiple)
    return {getConstantIntValue(term).value_or(0), {}};
  LinearIndex product;
  product.add(valueAt(multiple.getLhs(), position), valueAt(multiple.getRhs(), position).offset);
  return product;
}

/// A load, if `op` reads windows at the starts that its operands give.
const Node *KernelGraph::addGather(linalg::LinalgOp op, const Position &position) {
  auto extract = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp<tensor::ExtractOp>();
  if (!extract)
    return nullptr;
  Position window(extract.getIndices().size());
  SmallVector<std::pair<Use, int64_t>> starts;
  for (auto [axis, index] : llvm::enumerate(extract.getIndices())) {
    SmallVector<Value> terms;
    collectTerms(index, terms);
    for (Value term : terms) {
      if (auto argument = dyn_cast<BlockArgument>(term)) {
        OpOperand *start = op.getMatchingOpOperand(argument);
        starts.emplace_back(useAt(start->get(), operandAt(op, start, position)), axis);
      } else {
        window[axis].add(valueAt(term, position));
      }
    }
  }
  Node &node = addAccess(Node::Kind::Load, bufferOf(extract.getTensor()), window);
  for (auto [start, axis] : starts)
    addStart(node, start, axis);
  return &node;
}

/// It leaves no node where its bounds hold everywhere, or nowhere.
Use KernelGraph::addPiece(tensor::InsertSliceOp op, const Position &position) {
  auto [source, bounds] = sourceAt(op, position);
  const auto valuesAt = [&](const Bound &bound) {
    return valuesOf(bound.index, [&](LoopId loop) { return counters(loop); });
  };
  const bool isOutside = llvm::any_of(
      bounds, [&](const Bound &bound) { return !valuesAt(bound).overlaps({0, bound.size}); });
  const bool hasRest = !op.getDest().getDefiningOp<tensor::EmptyOp>();
  if (isOutside && hasRest)
    return useAt(op.getDest(), position);
  llvm::erase_if(bounds, [&](const Bound &bound) {
    return Interval{0, bound.size}.contains(valuesAt(bound));
  });
  if (bounds.empty())
    return useAt(op.getSource(), source);

  Node &node = addNode(Node::Kind::Piece, op);
  const llvm::SaveAndRestore deeper(pieceDepth, pieceDepth + 1);
  addOperand(node, useAt(op.getSource(), source));
  if (hasRest)
    addOperand(node, useAt(op.getDest(), position));
  for (const Bound &bound : bounds)
    llvm::set_union(node.varying, llvm::make_first_range(bound.index.steps));
  node.bounds.assign(bounds);
  return {&node};
}

Use KernelGraph::addUnrolledReduction(linalg::ReduceOp op, const Position &position) {
  auto sofar =
      llvm::map_to_vector(op.getInits(), [&](Value identity) { return useAt(identity, position); });
  const SmallVector<int64_t> reduced = reducedExtentsOf(op);
  for (const int64_t term : llvm::seq(ShapedType::getNumElements(reduced))) {
    const SmallVector<int64_t> indices = mlir::delinearize(term, computeStrides(reduced));
    Node &step = addNode(Node::Kind::Map, op);
    addInputs(step, op, iterationAt(op, position, [&, next = 0](unsigned) mutable {
                return LinearIndex{indices[next++], {}};
              }));
    for (auto [result, use] : llvm::enumerate(sofar))
      addOperand(step, std::exchange(use, {&step, static_cast<unsigned>(result)}));
  }
  return sofar.front();
}

/// The most reduction loops on any way from the arguments to `op`. Equals do not need each other.
int KernelGraph::heightOf(Operation *op) {
  if (!isFusible(op))
    return 0;
  if (const auto found = heights.find(op); found != heights.end())
    return found->second;
  int below = 0;
  for (Value operand : op->getOperands())
    below = std::max(below, heightOf(operand.getDefiningOp()));
  return heights[op] = below + (reducesInLoop(op) ? 1 : 0);
}

/// Outermost reductions of the same extents share one node, and so their loops and their terms.
Use KernelGraph::addReduction(linalg::LinalgOp op, const Position &position) {
  std::set<LoopId> around;
  for (const LinearIndex &index : position)
    llvm::set_union(around, llvm::make_first_range(index.steps));
  const bool isProduct = isa<linalg::ContractOp>(op), isOutermost = reductionDepth == 0;
  Node *own = nullptr;
  Node *&node = isOutermost && pieceDepth == 0 && !isProduct && !op.hasDynamicShape()
                    ? siblings[{heightOf(op), around, reducedExtentsOf(op)}]
                    : own;
  if (!node || node->identities.size() >= kMaxSiblingResults)
    node = &addNode(isProduct ? Node::Kind::Contract : Node::Kind::Reduce, op);

  const Position iteration =
      iterationAt(op, position, [&, next = size_t{0}](unsigned loop) mutable {
        Value operand;
        unsigned axis = 0;
        (void)op.mapIterationSpaceDimToOperandDim(loop, operand, axis);
        const Int extent = extentOf(operand, axis);
        return node->combiners.empty() || extent.is(1) ? addLoop(extent, node->loops)
                                                       : LinearIndex::along(node->loops[next++]);
      });
  if (isOutermost)
    confine(node->loops, /*reduces=*/true);
  const Use first{node, static_cast<unsigned>(node->identities.size())};
  const llvm::SaveAndRestore deeper(reductionDepth, reductionDepth + 1);
  addInputs(*node, op, iteration);
  node->combiners.push_back(op);
  if (!isProduct)
    for (Value identity : op.getDpsInits())
      node->identities.push_back(useAt(identity, position));
  // Its users have taken note of these loops, so a sibling that comes later must add none.
  if (&node != &own)
    llvm::set_union(node->varying, around);
  for (const LoopId loop : node->loops)
    node->varying.erase(loop);
  return first;
}

} // namespace tnp::codegen
