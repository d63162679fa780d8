// Builds the graph by following each of a kernel's results back to its arguments.
#include "Codegen/Kernels/KernelGraph.h"

#include "Codegen/CPU/Tasks.h"
#include "Codegen/Kernels/Kernel.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;

namespace tnp::codegen {

static bool isArgument(Value tensor) {
  auto wrapper = tensor.getDefiningOp<ToTensorOp>();
  return wrapper && isa<BlockArgument>(wrapper.getBuffer());
}

static bool isZero(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::GenericOp>();
  const Value element = fill ? fill.getBody()->getTerminator()->getOperand(0) : Value();
  return element && (matchPattern(element, m_AnyZeroFloat()) || matchPattern(element, m_Zero()));
}

static LogicalResult verifyOp(Operation *op, size_t storeCount) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op); extract && !isArgument(extract.getTensor()))
    return op->emitOpError("must read an argument of the kernel");
  if (isa<linalg::ContractOp, ordered::ScatterOp, ordered::CumulativeOp>(op) &&
      (storeCount != 1 || !llvm::all_of(op->getUsers(), llvm::IsaPred<MaterializeInDestinationOp>)))
    return op->emitOpError("must give the kernel's only result");
  if (auto contract = dyn_cast<linalg::ContractOp>(op);
      contract && !isZero(contract.getOutputs()[0]))
    return op->emitOpError("must start from zero");
  SmallVector<Value> read;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    if (failed(verifyFusible(structured)))
      return failure();
    read = isa<linalg::GenericOp>(op) ? structured.getDpsInputs()
                                      : SmallVector<Value>(op->getOperands());
  } else if (goesIntoKernel(op)) {
    read = op->getOperands();
  } else if (auto store = dyn_cast<MaterializeInDestinationOp>(op)) {
    if (!isa<BlockArgument>(store.getDest()))
      return op->emitOpError("must write to an argument of the kernel");
    read = {store.getSource()};
  }
  for (Value tensor : read)
    if (!isArgument(tensor) && !(tensor.getDefiningOp() && goesIntoKernel(tensor.getDefiningOp())))
      return op->emitOpError("must read arguments of the kernel or results of linalg ops");
  return success();
}

LogicalResult KernelGraph::verify(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock() || !llvm::all_of(kernel.getArgumentTypes(), isBufferType))
    return kernel.emitOpError("must be one block, on buffers");
  const auto shapes =
      llvm::map_to_vector(kernel.getOps<MaterializeInDestinationOp>(), [](auto store) {
        return cast<ShapedType>(store.getDest().getType()).getShape();
      });
  if (shapes.empty() || !llvm::all_equal(shapes))
    return kernel.emitOpError("must store results of one shape");
  return failure(kernel.walk([&](Operation *op) { return WalkResult(verifyOp(op, shapes.size())); })
                     .wasInterrupted());
}

static Buffer describe(ImplicitLocOpBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  const auto asInt = [&](Value index) {
    return Int(b, arith::IndexCastOp::create(b, b.getI64Type(), index));
  };
  Buffer buffer{pointerOf(b, memref), type.getElementType(), {}, {}};
  memref::ExtractStridedMetadataOp metadata;
  const auto describeAll = [&](ArrayRef<int64_t> values, bool areStrides) {
    return llvm::map_to_vector(llvm::seq(values.size()), [&](size_t axis) -> Int {
      if (ShapedType::isStatic(values[axis]))
        return values[axis];
      if (!metadata)
        metadata = memref::ExtractStridedMetadataOp::create(b, memref);
      return asInt((areStrides ? metadata.getStrides() : metadata.getSizes())[axis]);
    });
  };
  buffer.extents = describeAll(type.getShape(), false);
  buffer.strides = describeAll(type.getStridesAndOffset().first, true);
  return buffer;
}

KernelGraph::KernelGraph(ImplicitLocOpBuilder &builder, func::FuncOp kernel) {
  for (Value argument : kernel.getArguments())
    buffers.push_back(describe(builder, argument));

  Position output;
  for (auto store : kernel.getOps<MaterializeInDestinationOp>()) {
    const Buffer &buffer = buffers[cast<BlockArgument>(store.getDest()).getArgNumber()];
    if (auto scatter = store.getSource().getDefiningOp<ordered::ScatterOp>()) {
      storeNodes = {addScatter(scatter, buffer)};
      break;
    }
    if (auto cumulative = store.getSource().getDefiningOp<ordered::CumulativeOp>()) {
      storeNodes = {addCumulative(cumulative, buffer)};
      break;
    }
    if (storeNodes.empty())
      for (Int extent : buffer.extents)
        output.push_back(addLoop(extent, outerLoops));
    Node &node = addAccess(Node::Kind::Store, buffer, output);
    node.operands = {useAt(store.getSource(), output)};
    storeNodes.push_back(&node);
  }

  mergeLoops(outerLoops);
  for (Node &node : nodes)
    mergeLoops(node.loops);
}

const Buffer &KernelGraph::bufferOf(Value tensor) const {
  return buffers[cast<BlockArgument>(tensor.getDefiningOp<ToTensorOp>().getBuffer())
                     .getArgNumber()];
}

LoopId KernelGraph::addUnitLoop() {
  extents.emplace_back(1);
  return extents.size() - 1;
}

LinearIndex KernelGraph::addLoop(Int extent, SmallVectorImpl<LoopId> &nest) {
  if (extent.is(1))
    return {};
  extents.push_back(extent);
  return LinearIndex::along(nest.emplace_back(extents.size() - 1));
}

Int KernelGraph::extentOf(Value tensor, unsigned axis) const {
  if (auto type = cast<ShapedType>(tensor.getType()); !type.isDynamicDim(axis))
    return type.getDimSize(axis);
  if (auto op = tensor.getDefiningOp<linalg::LinalgOp>())
    return extentOf(op.getDpsInits()[0], axis);
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>()) {
    auto dim = empty.getDynamicSize(axis).getDefiningOp<memref::DimOp>();
    return buffers[cast<BlockArgument>(dim.getSource()).getArgNumber()]
        .extents[dim.getConstantIndex().value_or(0)];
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

Node &KernelGraph::addAccess(Node::Kind kind, const Buffer &buffer, const Position &position) {
  Node &node = nodes.emplace_back(kind);
  node.buffer = &buffer;
  for (auto [index, stride] : llvm::zip_equal(position, buffer.strides))
    accumulate(node.address, index, stride, node.varying);
  return node;
}

void KernelGraph::addStart(Node &access, Use start, Int stride) {
  access.operands.push_back(start);
  access.startStrides.push_back(stride);
  llvm::set_union(access.varying, start.node->varying);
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
    addStart(node, useAt(starts, {all.begin(), window}), buffer.strides[axis]);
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

/// Appends the operands and the loop indices that `index` is the sum of. Fails for anything else.
static bool collectTerms(Value index, SmallVectorImpl<Value> &terms) {
  if (isa<BlockArgument>(index) || index.getDefiningOp<linalg::IndexOp>()) {
    terms.push_back(index);
    return true;
  }
  Operation *op = index.getDefiningOp();
  return isa<arith::AddIOp, arith::IndexCastOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value part) { return collectTerms(part, terms); });
}

/// A load, if all that `op` does is read windows at the starts that its operands give.
const Node *KernelGraph::addGather(linalg::LinalgOp op, const Position &position) {
  auto extract = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp<tensor::ExtractOp>();
  if (!extract || !isa<linalg::GenericOp>(op))
    return nullptr;
  SmallVector<SmallVector<Value>> sums(extract.getIndices().size());
  for (auto [index, terms] : llvm::zip_equal(extract.getIndices(), sums))
    if (!collectTerms(index, terms))
      return nullptr;
  Node &node = nodes.emplace_back(Node::Kind::Load);
  node.buffer = &bufferOf(extract.getTensor());
  for (auto [terms, stride] : llvm::zip_equal(sums, node.buffer->strides))
    for (Value term : terms) {
      if (auto index = term.getDefiningOp<linalg::IndexOp>()) {
        accumulate(node.address, position[index.getDim()], stride, node.varying);
        continue;
      }
      OpOperand *starts = op.getMatchingOpOperand(cast<BlockArgument>(term));
      addStart(node, useAt(starts->get(), operandAt(op, starts, position)), stride);
    }
  return &node;
}

Use KernelGraph::useAt(Value tensor, const Position &position) {
  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  if (op && isa<linalg::GenericOp>(op))
    if (auto copied = dyn_cast<BlockArgument>(op.getBlock()->getTerminator()->getOperand(0))) {
      OpOperand *source = op.getMatchingOpOperand(copied);
      return useAt(source->get(), operandAt(op, source, position));
    }
  const Node *&node = nodeAt[{tensor.getDefiningOp(), position}];
  if (!node)
    node = op ? addOp(op, position) : &addAccess(Node::Kind::Load, bufferOf(tensor), position);
  return {node, cast<OpResult>(tensor).getResultNumber()};
}

const Node *KernelGraph::addOp(linalg::LinalgOp op, const Position &position) {
  if (const Node *gather = addGather(op, position))
    return gather;
  Node &node = nodes.emplace_back(isa<linalg::GenericOp>(op)  ? Node::Kind::Map
                                  : isa<linalg::ReduceOp>(op) ? Node::Kind::Reduce
                                                              : Node::Kind::Contract);
  node.op = op;
  const Position iteration = iterationAt(op, position, [&](unsigned loop) {
    Value operand;
    unsigned axis = 0;
    (void)op.mapIterationSpaceDimToOperandDim(loop, operand, axis);
    return addLoop(extentOf(operand, axis), node.loops);
  });

  for (OpOperand *input : op.getDpsInputOperands()) {
    node.operands.push_back(useAt(input->get(), operandAt(op, input, iteration)));
    llvm::set_union(node.varying, node.operands.back().node->varying);
  }
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
    if (auto [slot, isNew] = node.indices.try_emplace(index.getDim()); isNew)
      accumulate(slot->second, iteration[index.getDim()], 1, node.varying);
  if (node.kind == Node::Kind::Reduce)
    for (Value identity : op.getDpsInits())
      node.identities.push_back(useAt(identity, position));
  for (LoopId loop : node.loops)
    node.varying.erase(loop);
  return &node;
}

bool KernelGraph::canMerge(LoopId outer, LoopId inner) const {
  const auto continues = [&](const Progression &progression) {
    const auto step = progression.strideAlong(inner).known(), extent = extents[inner].known();
    const Int outerStep = progression.strideAlong(outer);
    return step == 0 ? outerStep.is(0) : step && extent && outerStep.is(*step * *extent);
  };
  return llvm::all_of(nodes, [&](const Node &node) {
    return continues(node.address) &&
           llvm::all_of(llvm::make_second_range(node.indices), continues);
  });
}

// The inner loop simply runs on past its extent. Nothing counts along the outer one any more.
void KernelGraph::mergeLoops(SmallVectorImpl<LoopId> &nest) {
  for (size_t inner = nest.size(); inner-- > 1;) {
    if (!canMerge(nest[inner - 1], nest[inner]))
      continue;
    extents[nest[inner]] = extents[nest[inner]] * extents[nest[inner - 1]];
    nest.erase(nest.begin() + inner - 1);
  }
}

} // namespace tnp::codegen
