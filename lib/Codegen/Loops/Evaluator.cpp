// Evaluates nodes: the bodies of linalg ops are cloned at the width of their operands.
#include "Codegen/Loops/Evaluator.h"

#include "Codegen/Loops/Expr.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {

Evaluator Evaluator::at(LoopId loop, Int index, const Segment &segment) const {
  TNP_ASSERT(segment.width == 1 || !hasLanes() || vectorLoop == loop,
             "only one loop is in the lanes");
  Evaluator inner = *this;
  const std::optional<int64_t> known = index.known();
  inner.counters[loop] = {index, known ? Interval{*known, *known + segment.width}
                                       : segment.counters.value_or(graph.counters(loop))};
  inner.sides.append(segment.sides);
  if (segment.width > 1) {
    inner.vectorLoop = loop;
    inner.width = segment.width;
  }
  return inner;
}

void Evaluator::narrow(LoopId loop, const Segment &segment) {
  if (segment.counters)
    counters.at(loop).values = *segment.counters;
  sides.append(segment.sides);
}

Value Evaluator::evaluate(Use use) {
  if (!emitted.contains(use.node)) {
    // `compute` adds to the map, so no reference into it may be held meanwhile.
    Values values = compute(*use.node);
    emitted[use.node] = std::move(values);
  }
  return emitted[use.node][use.result];
}

Values Evaluator::compute(const Node &node) {
  const auto evaluateAll = [&](ArrayRef<Use> uses) {
    return llvm::map_to_vector(uses, [&](Use use) { return evaluate(use); });
  };
  if (node.kind == Node::Kind::Load)
    return {read(node)};
  if (node.kind == Node::Kind::Insert)
    return {chooseSide(node)};
  if (node.kind == Node::Kind::Reduce)
    return reduce(node, *this);
  if (!isa<linalg::ReduceOp>(node.op))
    return applyBody(node.op, evaluateAll(node.operands), false, node.indices);
  // One step of an unrolled reduction: its terms, and then what the step before has given.
  const ArrayRef<Use> operands = node.operands;
  const size_t count = node.op->getNumResults();
  return accumulate(node.op, operands.take_front(count), evaluateAll(operands.take_back(count)));
}

/// Whether `bound` holds here, if that is sure.
std::optional<bool> Evaluator::decide(const Bound &bound) const {
  for (const auto [decided, holds] : sides)
    if (decided == &bound)
      return holds;
  const Interval values =
      valuesOf(bound.index, [&](LoopId loop) { return counters.at(loop).values; });
  if (!values.overlaps({0, bound.size}))
    return false;
  return Interval{0, bound.size}.contains(values) ? std::optional(true) : std::nullopt;
}

Value Evaluator::chooseSide(const Node &node) {
  const auto side = [&](Evaluator &point, bool isInside) {
    if (!isInside && node.operands.size() == 1)
      return b.zeros(node.element(), widthOf(node));
    return b.widen(point.evaluate(node.operands[isInside ? 0 : 1]), widthOf(node));
  };
  // The loops are split at the bounds where they can be, so most bounds are decided here, and only
  // the others are tested at run time.
  Value holds;
  for (const Bound &bound : node.bounds) {
    const std::optional<bool> decided = decide(bound);
    if (decided == false)
      return side(*this, false);
    if (decided)
      continue;
    TNP_ASSERT(!hasLanes() || !bound.index.steps.contains(vectorLoop),
               "all lanes are on one side of an insertion's edge");
    const Progression index{Int(b, bound.index.offset),
                            {bound.index.steps.begin(), bound.index.steps.end()}};
    const Expr inside(b, b.isBelow(locate(index), {b, bound.size}));
    holds = holds ? Expr(b, holds) & inside : inside;
  }
  if (!holds)
    return side(*this, true);
  return b
      .branch(holds, typeAtWidth(node.element(), widthOf(node)),
              [&](bool isInside) {
                Evaluator point = *this;
                return Values{side(point, isInside)};
              })
      .front();
}

// LLVM would hoist neither a load, which a store might change, nor a loop.
void Evaluator::hoist(Nodes roots, function_ref<bool(const Node &, ArrayRef<LoopId>)> preloads) {
  // An epilogue's ops must wait for the product.
  const bool isEpilogue = graph.contraction() != nullptr;
  SetVector<const Node *> pending(roots.begin(), roots.end());
  for (size_t next = 0; next < pending.size(); ++next) {
    const Node &node = *pending[next];
    if (emitted.contains(&node) || packed.contains(&node) || node.kind == Node::Kind::Contract)
      continue;
    const auto inner =
        llvm::filter_to_vector(node.varying, [&](LoopId each) { return !counters.contains(each); });
    const bool isReady = !isEpilogue || node.operands.empty();
    if (inner.empty() && !node.isGuarded && !node.isStore() && isReady)
      evaluate({&node});
    else if (!preloads || !preloads(node, inner))
      pending.insert_range(operandsOf(node));
  }
}

Int Evaluator::locate(const Progression &progression) const {
  Int sum = progression.offset;
  for (const auto &[loop, counter] : counters)
    sum = sum + counter.index * progression.strideAlong(loop);
  return sum;
}

Int Evaluator::laneStride(const Progression &progression) const {
  return hasLanes() ? progression.strideAlong(vectorLoop) : 0;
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

/// Gives all of `values` the lanes of the widest, and returns their number.
static int64_t widenAll(LoopBuilder &b, Values &values) {
  int64_t widest = 1;
  for (const Value value : values)
    widest = std::max(widest, widthOf(value));
  for (Value &value : values)
    value = b.widen(value, widest);
  return widest;
}

/// `op` has no operands. An extent needs them once it leaves its kernel.
Value Evaluator::copyConstant(Operation *op) {
  if (auto extent = dyn_cast<kernel::ExtentOp>(op))
    return kernel::materialize(b, extent.getExtent(), extent.getType());
  return b.clone(*op)->getResult(0);
}

Values Evaluator::applyBody(Operation *op, ValueRange arguments, bool isInOrder,
                            const std::map<uint64_t, Progression> &indices) {
  Block &body = op->getRegion(0).front();
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  const auto lookUp = [&](ValueRange values) {
    return llvm::map_to_vector<2>(values, [&](Value value) {
      // A constant that was hoisted out of the body goes away with the linalg ops.
      return mapping.contains(value) ? mapping.lookup(value) : copyConstant(value.getDefiningOp());
    });
  };

  for (Operation &inner : body.without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner)) {
      mapping.map(index.getResult(), emitIndex(indices.at(index.getDim())));
      continue;
    }
    if (isa<kernel::ExtentOp>(inner)) {
      mapping.map(inner.getResult(0), copyConstant(&inner));
      continue;
    }
    // When the terms come in order, no new one precedes those that are combined already. LLVM then
    // drops the half of an arg-reduction that would break ties the other way.
    auto precedes = dyn_cast<ordered::PrecedesOp>(inner);
    if (precedes && isInOrder) {
      mapping.map(precedes.getResult(), b.zeros(b.getI1Type(), 1));
      continue;
    }
    // An op stays scalar unless one of its operands has lanes.
    Values operands = lookUp(inner.getOperands());
    const int64_t count = widenAll(b, operands);
    if (precedes) {
      mapping.map(precedes.getResult(), Value(Expr(b, operands[0]) < Expr(b, operands[1])));
      continue;
    }
    Operation *copy = b.clone(inner);
    copy->setOperands(operands);
    for (Value result : copy->getResults())
      result.setType(typeAtWidth(result.getType(), count));
    mapping.map(inner.getResults(), copy->getResults());
  }
  return lookUp(body.getTerminator()->getOperands());
}

/// Whether the region of `op` only applies `Op` to its first two arguments.
template <class Op> static bool onlyApplies(Operation *op) {
  Block &body = op->getRegion(0).front();
  return llvm::hasSingleElement(body.without_terminator()) && isa<Op>(body.front()) &&
         body.getTerminator()->getOperands() == body.front().getResults() &&
         std::ranges::is_permutation(llvm::to_vector(body.front().getOperands()),
                                     llvm::to_vector_of<Value>(body.getArguments().take_front(2)));
}

bool isFloatSum(Operation *op) { return onlyApplies<arith::AddFOp>(op); }
bool isIntegerSum(Operation *op) { return onlyApplies<arith::AddIOp>(op); }

Values Evaluator::accumulate(Operation *op, ArrayRef<Use> terms, ValueRange sofar) {
  // A sum of products may round once for each step, and not twice: reductions may use FMA.
  const Node &first = *terms.front().node;
  const bool fuses = isFloatSum(op) && first.kind == Node::Kind::Map &&
                     isa<linalg::GenericOp>(first.op) && onlyApplies<arith::MulFOp>(first.op);
  Values arguments = llvm::map_to_vector<2>(fuses ? ArrayRef(first.operands).take_front(2) : terms,
                                            [&](Use use) { return evaluate(use); });
  llvm::append_range(arguments, sofar);
  if (!fuses)
    return applyBody(op, arguments, /*isInOrder=*/true);
  widenAll(b, arguments);
  return {LLVM::FMulAddOp::create(b, arguments[0], arguments[1], arguments[2])};
}

} // namespace tnp::codegen
