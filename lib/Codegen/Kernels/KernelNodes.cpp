// Makes the nodes of a kernel's graph, by following each of its results back to its arguments.
#include "Codegen/Kernels/KernelGraph.h"

#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;

namespace tnp::codegen {

static void addOperand(Node &node, Use operand) {
  node.operands.push_back(operand);
  llvm::set_union(node.varying, operand.node->varying);
}

static void addStart(Node &access, Use start, int64_t axis) {
  addOperand(access, start);
  access.startAxes.push_back(axis);
}

/// A `term` of a gather's index that is an extent, or a multiple of a loop's index.
static LinearIndex valueAt(Value term, const Position &position) {
  if (auto along = term.getDefiningOp<linalg::IndexOp>())
    return position[along.getDim()];
  auto multiple = term.getDefiningOp<arith::MulIOp>();
  if (!multiple)
    return {kernel::extentOf(term), {}};
  LinearIndex product;
  product.add(valueAt(multiple.getLhs(), position), kernel::extentOf(multiple.getRhs()).value());
  return product;
}

class KernelGraph::Builder {
public:
  explicit Builder(KernelGraph &graph) : graph(graph), nest(graph.nest) {}

  void addStores(size_t firstUnrolled) {
    const ValueRange results = graph.kernel.getYielded();
    const ArrayRef<Buffer> buffers = graph.buffers().take_back(results.size());
    if (auto scatter = results[0].getDefiningOp<ordered::ScatterOp>())
      return graph.storeNodes.push_back(addScatter(scatter, buffers[0]));
    if (auto cumulative = results[0].getDefiningOp<ordered::CumulativeOp>())
      return graph.storeNodes.push_back(addCumulative(cumulative, buffers[0]));

    const SmallVector<Position, 1> copies =
        nest.copiesOf(nest.addLoops(buffers[0].extents, firstUnrolled, graph.outerLoops));
    for (auto [result, buffer] : llvm::zip_equal(results, buffers))
      for (const Position &position : copies) {
        Node &store = addAccess(Node::Kind::Store, buffer, {position});
        store.operands = {useAt(result, {position})};
        graph.storeNodes.push_back(&store);
      }
  }

private:
  const Buffer &bufferOf(Value argument) const {
    return graph.buffers()[cast<BlockArgument>(argument).getArgNumber()];
  }

  /// Adds `index` times `stride` to `sum`, and notes the loops that it then varies along.
  void accumulate(Progression &sum, const LinearIndex &index, Int stride,
                  std::set<LoopId> &varying) const {
    if (stride.is(0))
      return;
    sum.offset = sum.offset + stride * graph.valueOf(index.offset);
    for (auto [loop, step] : index.steps) {
      sum.strides[loop] = sum.strideAlong(loop) + stride * step;
      varying.insert(loop);
    }
  }

  /// A run-time extent always goes back to one of a buffer.
  Int extentOf(Value tensor, unsigned axis) const {
    const auto type = cast<RankedTensorType>(tensor.getType());
    if (!type.isDynamicDim(axis))
      return type.getDimSize(axis);
    if (type.getEncoding())
      return graph.valueOf(extentsOf(type).extent(axis));
    if (auto op = tensor.getDefiningOp<linalg::LinalgOp>())
      return extentOf(op.getDpsInits()[0], axis);
    if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>()) {
      auto dim = empty.getDynamicSize(axis).getDefiningOp<tensor::DimOp>();
      return extentOf(dim.getSource(), dim.getConstantIndex().value_or(0));
    }
    return bufferOf(tensor).extents[axis];
  }

  LoopNest::Iteration enter(linalg::LinalgOp op, const Point &result) {
    SmallVector<unsigned> reduced;
    op.getReductionDims(reduced);
    const auto terms = llvm::map_to_vector(reduced, [&](unsigned loop) {
      Value operand;
      unsigned axis = 0;
      (void)op.mapIterationSpaceDimToOperandDim(loop, operand, axis);
      return extentOf(operand, axis);
    });
    return nest.enter(op, result, terms, heightOf(op));
  }

  /// The most reduction loops on any way from the arguments to `op`. Equals cannot need each other.
  int heightOf(Operation *op) {
    if (!isFusible(op))
      return 0;
    if (const auto found = heights.find(op); found != heights.end())
      return found->second;
    int below = 0;
    for (Value operand : op->getOperands())
      below = std::max(below, heightOf(operand.getDefiningOp()));
    return heights[op] = below + (reducesInLoop(op) ? 1 : 0);
  }

  Node &addNode(Node::Kind kind, Operation *op, const Point &point) {
    Node &node = graph.allNodes.emplace_back();
    node.kind = kind;
    node.op = op;
    node.isGuarded = point.branch != 0;
    return node;
  }

  Node &addAccess(Node::Kind kind, const Buffer &buffer, const Point &point) {
    Node &node = addNode(kind, nullptr, point);
    node.buffer = &buffer;
    node.position = point.position;
    for (auto [index, stride] : llvm::zip_equal(point.position, buffer.strides))
      accumulate(node.address, index, stride, node.varying);
    return node;
  }

  /// Its loops run over the updates: first from window to window, and then within one.
  const Node *addScatter(ordered::ScatterOp op, const Buffer &buffer) {
    Position all;
    for (const int64_t axis : llvm::seq(op.getUpdates().getType().getRank()))
      all.push_back(nest.addLoop(extentOf(op.getUpdates(), axis), graph.outerLoops));
    const auto window = all.begin() + op.getStartRank();
    Node &node = addAccess(Node::Kind::Scatter, buffer, {Position(window, all.end())});
    node.op = op;
    node.operands = {useAt(op.getUpdates(), {all})};
    for (auto [axis, starts] : llvm::zip_equal(op.getAxes(), op.getStarts()))
      addStart(node, useAt(starts, {Position(all.begin(), window)}), axis);
    return &node;
  }

  /// Along an axis of extent 1 there is nothing to combine, and it is a plain store.
  const Node *addCumulative(ordered::CumulativeOp op, const Buffer &buffer) {
    SmallVector<LoopId> along;
    Point all;
    for (auto [axis, extent] : llvm::enumerate(buffer.extents))
      all.position.push_back(nest.addLoop(extent, axis == op.getAxis() ? along : graph.outerLoops));
    Node &node = addAccess(along.empty() ? Node::Kind::Store : Node::Kind::Cumulative, buffer, all);
    node.op = op;
    node.loops = along;
    node.operands = {useAt(op.getInput(), all)};
    return &node;
  }

  Use useAt(Value tensor, const Point &point) {
    // A view only moves the position.
    if (auto view = viewAt(tensor, point.position))
      return useAt(view->first, point.at(std::move(view->second)));
    Operation *op = tensor.getDefiningOp();
    TNP_ASSERT(!op || isFusible(op), "a kernel reads only its arguments and its fusible ops");
    Use &first = known[{op ? op : tensor.getAsOpaquePointer(), point.position}];
    if (!first.node)
      first = op ? addOp(op, point) : Use{&addAccess(Node::Kind::Load, bufferOf(tensor), point)};
    return {first.node, first.result + (op ? cast<OpResult>(tensor).getResultNumber() : 0)};
  }

  void addInputs(Node &node, linalg::LinalgOp op, const Point &iteration) {
    for (OpOperand *input : op.getDpsInputOperands())
      addOperand(node, useAt(input->get(), iteration.at(operandAt(op, input, iteration.position))));
  }

  Use addOp(Operation *op, const Point &point) {
    if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
      return addInsert(insert, point);
    if (auto reduce = dyn_cast<linalg::ReduceOp>(op); reduce && !reducesInLoop(op))
      return addUnrolledReduction(reduce, point);
    auto structured = cast<linalg::LinalgOp>(op);
    if (!isa<linalg::GenericOp>(op))
      return addReduction(structured, point);
    if (const Node *gather = addGather(structured, point))
      return {gather};
    Node &node = addNode(Node::Kind::Map, op, point);
    addInputs(node, structured, point);
    for (auto index : structured.getBlock()->getOps<linalg::IndexOp>())
      if (auto [slot, isNew] = node.indices.try_emplace(index.getDim()); isNew)
        accumulate(slot->second, point.position[index.getDim()], 1, node.varying);
    return {&node};
  }

  /// A load, if `op` reads windows at the starts that its operands give.
  const Node *addGather(linalg::LinalgOp op, const Point &point) {
    auto extract = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp<tensor::ExtractOp>();
    if (!extract)
      return nullptr;
    // Each index is a part that is linear in the loops, plus starts that are data.
    Position window(extract.getIndices().size());
    SmallVector<std::pair<Use, int64_t>> starts;
    for (auto [axis, index] : llvm::enumerate(extract.getIndices())) {
      SmallVector<Value> terms;
      kernel::collectTerms(index, terms);
      for (Value term : terms) {
        if (auto argument = dyn_cast<BlockArgument>(term)) {
          OpOperand *start = op.getMatchingOpOperand(argument);
          starts.emplace_back(useAt(start->get(), point.at(operandAt(op, start, point.position))),
                              axis);
        } else {
          window[axis].add(valueAt(term, point.position));
        }
      }
    }
    Node &node = addAccess(Node::Kind::Load, bufferOf(extract.getTensor()), point.at(window));
    for (auto [start, axis] : starts)
      addStart(node, start, axis);
    // Only a gather that has elements is sure to read inside its source. So it stays in the loop of
    // a reduction that may have no terms, even if its starts are the same for all of them.
    for (const LoopId loop : nest.loopsOf(point.position))
      if (!llvm::is_contained(graph.outerLoops, loop) && !graph.extent(loop).isAtLeast(1))
        node.varying.insert(loop);
    return &node;
  }

  /// It leaves no node where its bounds hold everywhere, or nowhere.
  Use addInsert(tensor::InsertSliceOp op, const Point &point) {
    auto [source, bounds] = sourceAt(op, point.position);
    const auto valuesAt = [&](const Bound &bound) {
      return valuesOf(bound.index, [&](LoopId loop) { return graph.counters(loop); });
    };
    const bool isOutside = llvm::any_of(
        bounds, [&](const Bound &bound) { return !valuesAt(bound).overlaps({0, bound.size}); });
    const bool hasRest = !op.getDest().getDefiningOp<tensor::EmptyOp>();
    if (isOutside && hasRest)
      return useAt(op.getDest(), point);
    llvm::erase_if(bounds, [&](const Bound &bound) {
      return Interval{0, bound.size}.contains(valuesAt(bound));
    });
    if (bounds.empty())
      return useAt(op.getSource(), point.at(source));

    Node &node = addNode(Node::Kind::Insert, op, point);
    addOperand(node, useAt(op.getSource(), nest.branchOff(point.at(source))));
    if (hasRest)
      addOperand(node, useAt(op.getDest(), nest.branchOff(point)));
    for (const Bound &bound : bounds)
      llvm::set_union(node.varying, llvm::make_first_range(bound.index.steps));
    node.bounds.assign(bounds);
    return {&node};
  }

  /// A chain of maps, each of which takes one term and what the one before has given.
  Use addUnrolledReduction(linalg::ReduceOp op, const Point &point) {
    auto sofar =
        llvm::map_to_vector(op.getInits(), [&](Value identity) { return useAt(identity, point); });
    for (const Position &term : nest.copiesOf(enter(op, point).point.position)) {
      Node &step = addNode(Node::Kind::Map, op, point);
      addInputs(step, op, point.at(term));
      for (auto [result, use] : llvm::enumerate(sofar))
        addOperand(step, std::exchange(use, {&step, static_cast<unsigned>(result)}));
    }
    return sofar.front();
  }

  /// Reductions that share their loops share one node too, which has the results of them all.
  Use addReduction(linalg::LinalgOp op, const Point &point) {
    const bool isContraction = isa<linalg::ContractOp>(op);
    const auto [inside, loops, isShared] = enter(op, point);
    Node *node = isShared ? sharers.lookup(loops.front()) : nullptr;
    if (!node) {
      node = &addNode(isContraction ? Node::Kind::Contract : Node::Kind::Reduce, op, point);
      node->loops = loops;
      node->isOutermost = point.reductionDepth == 0;
      if (isShared)
        sharers[loops.front()] = node;
    }
    const Use first{node, static_cast<unsigned>(node->identities.size())};
    addInputs(*node, op, inside);
    node->combiners.push_back(op);
    if (!isContraction)
      for (Value identity : op.getDpsInits())
        node->identities.push_back(useAt(identity, inside.at(point.position)));
    // Its users have taken note of these loops, so a sibling that comes later must add none.
    if (isShared)
      llvm::set_union(node->varying, nest.loopsOf(point.position));
    for (const LoopId loop : loops)
      node->varying.erase(loop);
    return first;
  }

  KernelGraph &graph;
  LoopNest &nest;
  /// The first result of each op, at each position.
  std::map<std::pair<const void *, Position>, Use> known;
  /// The node of the reductions that share some loops, by the first of those.
  DenseMap<LoopId, Node *> sharers;
  DenseMap<Operation *, int> heights;
};

void KernelGraph::build(size_t firstUnrolled) {
  nest = {};
  outerLoops.clear();
  allNodes.clear();
  storeNodes.clear();
  Builder(*this).addStores(firstUnrolled);

  confine();
  if (!options.simplifies)
    return;
  mergeLoops(outerLoops);
  for (Node &node : allNodes)
    mergeLoops(node.loops);
}

} // namespace tnp::codegen
