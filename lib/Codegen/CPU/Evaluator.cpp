// Evaluates nodes: loads become scalar, contiguous or strided accesses, and the bodies of linalg
// ops are cloned at the width of their operands.
#include "Codegen/CPU/Evaluator.h"

#include "Codegen/CPU/Emitters.h"
#include "Codegen/Expr.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {

Evaluator Evaluator::at(LoopId loop, Int index, int64_t lanes) const {
  Evaluator inner = *this;
  inner.counters[loop] = index;
  if (lanes > 1) {
    inner.vectorLoop = loop;
    inner.width = lanes;
  }
  return inner;
}

Value Evaluator::evaluate(Use use) {
  if (!emitted.contains(use.node)) {
    Values values = compute(*use.node);
    emitted[use.node] = std::move(values);
  }
  return emitted[use.node][use.result];
}

Values Evaluator::compute(const Node &node) {
  if (node.kind == Node::Kind::Load)
    return {read(node)};
  if (node.kind == Node::Kind::Reduce)
    return emitReduction(node, *this);
  return applyBody(node,
                   llvm::map_to_vector(node.operands, [&](Use use) { return evaluate(use); }));
}

Int Evaluator::locate(const Progression &progression) const {
  Int sum = progression.offset;
  for (const auto &[loop, counter] : counters)
    sum = sum + counter * progression.strideAlong(loop);
  return sum;
}

Int Evaluator::laneStride(const Progression &progression) const {
  return hasLanes() ? progression.strideAlong(vectorLoop) : 0;
}

Value Evaluator::pointerTo(const Node &access) {
  Int offset = locate(access.address);
  for (auto [start, stride] : llvm::zip_equal(access.starts(), access.startStrides))
    if (widthOf(*start.node) == 1)
      offset = offset + Int(b, evaluate(start)) * stride;
  return b.advance(access.buffer->pointer, access.buffer->element, offset);
}

SmallVector<Value> Evaluator::lanePointers(const Node &access) {
  const Value first = pointerTo(access);
  return llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
    Int offset = laneStride(access.address) * lane;
    for (auto [start, stride] : llvm::zip_equal(access.starts(), access.startStrides))
      if (widthOf(*start.node) > 1)
        offset = offset + Int(b, b.lane(evaluate(start), lane)) * stride;
    return b.advance(first, access.buffer->element, offset);
  });
}

Value Evaluator::read(const Node &access) {
  const Type element = access.buffer->element;
  if (hasLanes() && !access.isEvenAlong(vectorLoop))
    return b.loadEach(lanePointers(access), element);
  return b.load(pointerTo(access), element, widthOf(access), laneStride(access.address));
}

void Evaluator::write(const Node &store, Value value) {
  value = b.widen(value, width);
  b.store(value, pointerTo(store), laneStride(store.address));
}

void Evaluator::scatter(const Node &node, Value update) {
  if (!hasLanes() || (node.isEvenAlong(vectorLoop) && !laneStride(node.address).is(0)))
    return write(node, applyBody(node, {update, read(node)}).front());
  // Lanes may meet in one element, so each takes its turn.
  for (auto [lane, pointer] : llvm::enumerate(lanePointers(node))) {
    const Value old = b.load(pointer, node.buffer->element, 1);
    b.store(applyBody(node, {b.lane(update, lane), old}).front(), pointer);
  }
}

Value Evaluator::emitIndex(const Progression &index) {
  Expr value(b, locate(index).materialize(b));
  if (const int64_t step = laneStride(index).known().value_or(0)) {
    const auto steps =
        llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) { return lane * step; });
    value = Expr(b, b.widen(value, width));
    value = value + Expr(b, arith::ConstantOp::create(b, b.getI64VectorAttr(steps)));
  }
  return value.cast<arith::IndexCastOp>(typeAtWidth(b.getIndexType(), codegen::widthOf(value)));
}

static int64_t widestOf(ValueRange values) {
  int64_t widest = 1;
  for (Value value : values)
    widest = std::max(widest, widthOf(value));
  return widest;
}

Value Evaluator::emitExtract(Value tensor, ValueRange indices) {
  const Buffer &buffer = graph.bufferOf(tensor);
  const int64_t lanes = widestOf(indices);
  Expr offset(b, b.zeros(b.getI64Type(), lanes));
  for (auto [index, stride] : llvm::zip_equal(indices, buffer.strides)) {
    const Expr position = Expr(b, b.widen(index, lanes)).cast<arith::IndexCastOp>(offset.type());
    offset = offset + position * Expr(b, b.widen(stride.materialize(b), lanes));
  }
  return b.gather(buffer.pointer, buffer.element, offset);
}

Values Evaluator::applyBody(const Node &node, ValueRange arguments) {
  Block &body = node.op->getRegion(0).front();
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  const auto lookUp = [&](ValueRange values) {
    return llvm::map_to_vector<2>(values, [&](Value value) {
      // A constant that was hoisted out of the body goes away with the linalg ops.
      return mapping.contains(value) ? mapping.lookup(value)
                                     : b.clone(*value.getDefiningOp())->getResult(0);
    });
  };

  for (Operation &op : body.without_terminator()) {
    Value result;
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      result = emitIndex(node.indices.at(index.getDim()));
    } else if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
      result = emitExtract(extract.getTensor(), lookUp(extract.getIndices()));
    } else {
      Values operands = lookUp(op.getOperands());
      const int64_t lanes = widestOf(operands);
      for (Value &operand : operands)
        operand = b.widen(operand, lanes);
      Operation *copy = b.clone(op);
      copy->setOperands(operands);
      result = copy->getResult(0);
      result.setType(typeAtWidth(result.getType(), lanes));
    }
    mapping.map(op.getResult(0), result);
  }
  return lookUp(body.getTerminator()->getOperands());
}

} // namespace tnp::codegen
