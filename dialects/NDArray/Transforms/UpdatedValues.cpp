// Follows chains of updates backwards, from each link that is also read.
#include "NDArray/Transforms/UpdatedValues.h"

using namespace mlir;

namespace tnp::nd {

using Links = SmallVector<Value, 2>;

/// The arrays of which `value` is an update, or as which it has come.
static Links updatedBy(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || isa<ControlOp>(op))
    return predecessorsOf(value);
  if (isa<ScatterOp>(op) || (hasTrait<InjectiveView>(op) && !hasTrait<PartialRead>(op)))
    return {op->getOperand(0)};
  if (isa<SelectOp>(op))
    return {op->getOperand(1), op->getOperand(2)};
  // Elsewhere these make short chains of large arrays, as between the layers of a network.
  if (isa<AddOp, SubtractOp>(op) && isInLoop(op))
    return {op->getOperand(0), op->getOperand(1)};
  return {};
}

/// Those, or the operands of any op whose transpose can as well work in float32. That leaves out
/// the matrix products, which would lose their 16-bit units.
static Links computedFrom(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<LinearOp, StopGradientOp>(op))
    return updatedBy(value);
  const bool canWiden = isPure(op) && !(hasTrait<Product>(op) && hasTrait<NonLocal>(op));
  return canWiden && isInLoop(op) ? Links(op->getOperands()) : Links();
}

/// `seeds`, and all of `within` that `links` lead to from them.
static ValueSet closureOf(SmallVector<Value> seeds, const ValueSet &within,
                          function_ref<Links(Value)> links) {
  ValueSet found;
  while (!seeds.empty())
    if (const Value value = seeds.pop_back_val();
        within.contains(value) && found.insert(value).second)
      seeds.append(links(value));
  return found;
}

static ValueSet findRecurrent(const ValueSet &linear) {
  SmallVector<Value> carries;
  for (const Value value : linear)
    if (isa<BlockArgument>(value) && isa<LoopLikeOpInterface>(ownerOf(value)) &&
        core::isHalf(specOf(value).dtype))
      carries.push_back(value);
  // Of what leads to a carry, keep what also comes from one. The layers beside a residual
  // connection do not, since a matrix product lies on each side of them.
  const ValueSet sources = closureOf(carries, linear, computedFrom);
  DenseMap<Value, Links> laterLinks;
  for (const Value value : sources)
    for (const Value earlier : computedFrom(value))
      laterLinks[earlier].push_back(value);
  return closureOf(carries, sources, [&](Value value) { return laterLinks.lookup(value); });
}

Links UpdatedValues::earlierLinks(Value value) const {
  Links links = updatedBy(value);
  if (recurrent.contains(value))
    for (const Value operand : computedFrom(value))
      if (recurrent.contains(operand) && !llvm::is_contained(links, operand))
        links.push_back(operand);
  return links;
}

UpdatedValues::UpdatedValues(const ValueSet &linear) : recurrent(findRecurrent(linear)) {
  // A link that has a second use gets a term besides what is handed on to it.
  SmallVector<Value> sums;
  for (const Value value : linear)
    if (core::isHalf(specOf(value).dtype) || recurrent.contains(value))
      for (const Value earlier : earlierLinks(value))
        if (linear.contains(earlier) && !earlier.hasOneUse() && !earlierLinks(earlier).empty())
          sums.push_back(earlier);
  found = closureOf(std::move(sums), linear, [&](Value value) { return earlierLinks(value); });
}

} // namespace tnp::nd
