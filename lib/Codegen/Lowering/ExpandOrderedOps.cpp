// The plain pipeline's form of the `ordered` ops: scalar loops on tensors.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_EXPANDORDEREDOPSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// The results of `op`, which `compute` writes to new buffers from those of its operands.
SmallVector<Value> throughBuffers(ImplicitLocOpBuilder &b, Operation *op,
                                  function_ref<void(ValueRange, ValueRange)> compute) {
  const auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) -> Value {
    return bufferization::ToBufferOp::create(b, bufferType(input.getType()), input,
                                             /*read_only=*/true);
  });
  SmallVector<Value> outputs = llvm::map_to_vector(op->getResultTypes(), [&](Type type) -> Value {
    return memref::AllocOp::create(b, bufferType(type));
  });
  compute(inputs, outputs);
  for (auto [output, type] : llvm::zip_equal(outputs, op->getResultTypes()))
    output = bufferization::ToTensorOp::create(b, type, output, /*restrict=*/true);
  return outputs;
}

/// One `operator()` for each op. It gives the op's result.
struct Expansion {
  Value operator()(ordered::ScatterOp op) {
    return forEachIndex(op.getUpdates(), op.getTarget(), [&](ValueRange indices, Value target) {
      SmallVector<Value> place = indices.drop_front(op.getStartRank());
      for (auto [axis, starts] : llvm::zip_equal(op.getAxes(), op.getStarts())) {
        const Value start = at(starts, indices.take_front(op.getStartRank()));
        place[axis] = arith::AddIOp::create(b, place[axis],
                                            arith::IndexCastOp::create(b, b.getIndexType(), start));
      }
      const Value combined = combine(op, {at(op.getUpdates(), indices), at(target, place)});
      return tensor::InsertOp::create(b, combined, target, place);
    });
  }

  Value operator()(ordered::CumulativeOp op) {
    return forEachIndex(op.getInput(), op.getInput(), [&](ValueRange indices, Value running) {
      const Value step = indices[op.getAxis()];
      SmallVector<Value> previous = indices;
      previous[op.getAxis()] =
          arith::MaxSIOp::create(b, arith::SubIOp::create(b, step, index(1)), index(0));
      const Value term = at(running, indices), next = combine(op, {term, at(running, previous)});
      const Value isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, step, index(0));
      return tensor::InsertOp::create(b, arith::SelectOp::create(b, isFirst, term, next), running,
                                      indices);
    });
  }

  Value operator()(ordered::SortOp op) {
    return onBuffers(op,
                     [&](ValueRange inputs, Value output) { callSort(b, op, inputs[0], output); });
  }

  Value operator()(ordered::FourierPassOp op) {
    return onBuffers(op, [&](ValueRange inputs, Value output) {
      LoopBuilder loops(op.getLoc(), op);
      const Value input = pointerOf(b, inputs[0]);
      const FourierPass pass(loops, op, input, pointerOf(b, output));
      loops.forEach(pass.steps(), [&](Int step) { pass.emit(step); });
    });
  }

  Value onBuffers(Operation *op, function_ref<void(ValueRange, Value)> call) {
    return throughBuffers(
        b, op, [&](ValueRange inputs, ValueRange outputs) { call(inputs, outputs[0]); })[0];
  }

  Value index(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value at(Value tensor, ValueRange indices) {
    return tensor::ExtractOp::create(b, tensor, indices);
  }

  Value combine(Operation *op, ValueRange arguments) {
    Block &body = op->getRegion(0).front();
    IRMapping mapping;
    mapping.map(body.getArguments(), arguments);
    for (Operation &inner : body.without_terminator())
      b.clone(inner, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  }

  /// Carries `initial` through `step` at each index of `domain`, in row-major order.
  Value forEachIndex(Value domain, Value initial, function_ref<Value(ValueRange, Value)> step) {
    const auto ends = llvm::map_to_vector(cast<ShapedType>(domain.getType()).getShape(),
                                          [&](int64_t extent) { return index(extent); });
    const SmallVector<Value> zeros(ends.size(), index(0)), ones(ends.size(), index(1));
    const auto body = [&](OpBuilder &, Location, ValueRange indices, ValueRange carried) {
      return scf::ValueVector{step(indices, carried[0])};
    };
    return scf::buildLoopNest(b, b.getLoc(), zeros, ends, ones, initial, body).results[0];
  }

  ImplicitLocOpBuilder b;
};

/// Upstream's deallocation can free a buffer too soon if a region yields it twice.
void copyRepeats(scf::YieldOp yield) {
  ImplicitLocOpBuilder b(yield.getLoc(), yield);
  DenseSet<Value> seen;
  for (OpOperand &operand : yield->getOpOperands())
    if (auto type = dyn_cast<RankedTensorType>(operand.get().getType());
        type && !seen.insert(operand.get()).second)
      operand.set(bufferization::AllocTensorOp::create(b, type, ValueRange(), operand.get()));
}

struct ExpandOrderedOpsPass : impl::ExpandOrderedOpsPassBase<ExpandOrderedOpsPass> {
  void runOnOperation() override {
    // Or bufferization would update the caller's arrays in place.
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      for (const unsigned argument :
           llvm::seq(function.isExternal() ? 0 : function.getNumArguments()))
        function.setArgAttr(argument, bufferization::BufferizationDialect::kWritableAttrName,
                            BoolAttr::get(&getContext(), false));
    getOperation().walk(copyRepeats);
    getOperation().walk([](ordered::PrecedesOp op) {
      IRRewriter(op).replaceOpWithNewOp<arith::CmpIOp>(op, arith::CmpIPredicate::slt, op.getTerm(),
                                                       op.getCombined());
    });
    getOperation().walk([](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<ordered::ScatterOp, ordered::CumulativeOp, ordered::SortOp, ordered::FourierPassOp>(
              [](auto source) {
                IRRewriter(source).replaceOp(source, Expansion{{source.getLoc(), source}}(source));
              })
          .Case([](rt::CallOp call) {
            ImplicitLocOpBuilder b(call.getLoc(), call);
            const auto compute = [&](ValueRange inputs, ValueRange outputs) {
              call.createOnBuffers(b, inputs, outputs);
            };
            IRRewriter(call).replaceOp(call, throughBuffers(b, call, compute));
          });
    });
  }
};

} // namespace
} // namespace tnp::codegen
