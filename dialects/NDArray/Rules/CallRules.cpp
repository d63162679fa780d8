// The derivative and the batched form of a call, from what its target declares.
#include "NDArray/Rules/CallRules.h"

#include "NDArray/IR/Control.h"

using namespace mlir;

namespace tnp::nd {

const LinearTarget *linearTargetOf(CallOp op) {
  return dynamic_cast<const LinearTarget *>(core::Call(op.getTarget()).target);
}

bool isAlwaysTransposed(Operation *op) {
  const auto visit = [](CallOp call) {
    const LinearTarget *linear = linearTargetOf(call);
    return linear && linear->isAlwaysTransposed() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

static bool isFloat(Value value) { return core::isInexact(specOf(value).dtype); }

Tensors jvpOfCall(ImplicitLocOpBuilder &b, CallOp op, ArrayRef<Tensor> tangents) {
  const core::Call call = callOf(op);
  if (call.target->traits.stopsGradients || llvm::none_of(op.getResults(), isFloat) ||
      llvm::none_of(tangents, [](Tensor tangent) { return static_cast<bool>(tangent); }))
    return Tensors(op.getNumResults());
  const LinearTarget *linear = linearTargetOf(op);
  if (!linear)
    core::fail<Error>("cannot differentiate a call of ", call.target->nameOf(call),
                      "; give it a rule with custom_jvp, or pass it stop_gradient of its operands");
  // The operands that are no floats, such as indices, choose the linear map.
  Tensors operands = tensorsOf(b, op.getInputs());
  for (auto [operand, tangent] : llvm::zip_equal(operands, tangents))
    if (isFloat(operand.value()))
      operand = tangent.orZerosLike(operand);
  return createCall(b, linear->callOnTangents(call), operands);
}

/// A `for` that makes one call for each row, and writes the results into that row of its carries.
static Tensors loopOverRows(ImplicitLocOpBuilder &b, CallOp op, const Batch &batch, Tensor active) {
  const core::Call call = callOf(op);
  const auto zerosOf = [&](const Shape &leading) {
    return llvm::map_to_vector<4>(op.getResults(), [&](Value result) {
      return constant(b, 0, {core::concat(leading, specOf(result).shape), specOf(result).dtype});
    });
  };
  const auto callOnRow = [&](Tensor index) {
    return createCall(b, call, llvm::map_to_vector(batch.operands, [&](Batch::Operand operand) {
                        return operand.stacked ? operand.tensor.row(index) : operand.tensor;
                      }));
  };
  // To repeat an active row's call is harmless only if the call is pure.
  const bool skipsRows = active && call.hasEffect;
  const auto iteration = [&](unsigned, Tensors carries) {
    const Tensor index = carries.pop_back_val();
    const Tensors results =
        skipsRows ? createControl(b, core::Control::Kind::Cond, 0, {active.row(index)},
                                  [&](unsigned branch, const Tensors &) {
                                    return branch == 0 ? callOnRow(index) : zerosOf({});
                                  })
                  : callOnRow(index);
    for (auto [carry, result] : llvm::zip_equal(carries, results))
      carry = carry.withRow(index, result);
    return carries;
  };
  return createControl(b, core::Control::Kind::For, batch.size, zerosOf(batch.size), iteration);
}

Tensors batchCall(ImplicitLocOpBuilder &b, CallOp op, const Batch &batch, Tensor active) {
  const core::Call call = callOf(op);
  const auto *own = dynamic_cast<const BatchedTarget *>(call.target);
  if (own && own->takesBatch(call))
    return own->batch(call, batch);
  if (!call.target->traits.takesBatch)
    return loopOverRows(b, op, batch, active);
  const Tensors stacked = llvm::map_to_vector<4>(
      llvm::seq<unsigned>(op.getNumOperands()), [&](unsigned each) { return batch.stacked(each); });
  return createCall(b, call, stacked);
}

} // namespace tnp::nd
