// The plain pipeline's form of the `ordered` ops and of slices: scalar loops on tensors.
#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/FourierPass.h"
#include "Codegen/Passes.h"
#include "Kernel/Symbols.h"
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

/// An index for each `?` of the tensor's `type`.
SmallVector<Value> dynamicSizesOf(ImplicitLocOpBuilder &b, Type type) {
  return decomposeMixedValues(kernel::materializeMixed(b, extentsOf(type))).second;
}

/// The results of `op`, which `compute` writes to new buffers from those of its operands.
SmallVector<Value> throughBuffers(ImplicitLocOpBuilder &b, Operation *op,
                                  function_ref<void(ValueRange, ValueRange)> compute) {
  const auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) -> Value {
    return bufferization::ToBufferOp::create(b, bufferType(input.getType()), input,
                                             /*read_only=*/true);
  });
  SmallVector<Value> outputs = llvm::map_to_vector(op->getResultTypes(), [&](Type type) -> Value {
    return memref::AllocOp::create(b, bufferType(type), dynamicSizesOf(b, type));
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

  // Upstream would copy a slice with a call of a library of its own.
  Value operator()(tensor::ExtractSliceOp op) {
    const Value empty = createEmpty(b, extentsOf(op.getResult()), op.getType().getElementType());
    return forEachIndex(empty, empty, [&](ValueRange indices, Value part) {
      return tensor::InsertOp::create(b, at(op.getSource(), placeOf(op, indices)), part, indices);
    });
  }

  Value operator()(tensor::InsertSliceOp op) {
    return forEachIndex(op.getSource(), op.getDest(), [&](ValueRange indices, Value whole) {
      const Value element = at(op.getSource(), indices);
      return tensor::InsertOp::create(b, element, whole, placeOf(op, indices));
    });
  }

  /// Where in the whole the element of `slice` at `indices` lies.
  SmallVector<Value> placeOf(OffsetSizeAndStrideOpInterface slice, ValueRange indices) {
    SmallVector<Value> place;
    for (auto [offset, step, counter] :
         llvm::zip_equal(offsetsOf(slice).extents(), slice.getStaticStrides(), indices)) {
      const Expr distance = Expr(b, counter) * Expr(b, index(step));
      place.push_back(distance + Expr(b, index(offset)));
    }
    return place;
  }

  Value onBuffers(Operation *op, function_ref<void(ValueRange, Value)> call) {
    return throughBuffers(
        b, op, [&](ValueRange inputs, ValueRange outputs) { call(inputs, outputs[0]); })[0];
  }

  Value index(Extent value) { return kernel::materialize(b, value, b.getIndexType()); }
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
    const auto ends = llvm::map_to_vector(extentsOf(domain).extents(),
                                          [&](Extent extent) { return index(extent); });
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

/// Gives `function` what its entry point needs: the extents of each buffer that its caller passes,
/// and no result whose extents only the function knows. That goes to a buffer which it asks for.
void declareExtents(func::FuncOp function) {
  const auto encodingOf = [](Value value) {
    const auto tensor = dyn_cast<RankedTensorType>(value.getType());
    return tensor ? tensor.getEncoding() : Attribute();
  };
  for (auto [position, argument] : llvm::enumerate(arrayArgumentsOf(function))) {
    // Or bufferization would update the caller's arrays in place.
    function.setArgAttr(position, bufferization::BufferizationDialect::kWritableAttrName,
                        BoolAttr::get(function.getContext(), false));
    if (const Attribute extents = encodingOf(argument))
      function.setArgAttr(position, "tnp.extents", extents);
  }
  Operation *end = function.back().getTerminator();
  ImplicitLocOpBuilder b(end->getLoc(), end);
  BitVector computed(end->getNumOperands());
  for (auto [position, result] : llvm::enumerate(end->getOperands())) {
    if (core::isComputed(extentsOf(result))) {
      computed.set(position);
      const MemRefType type = bufferType(result.getType());
      const Value buffer =
          rt::AllocateResultOp::create(b, type, position, dynamicSizesOf(b, result.getType()));
      memref::CopyOp::create(
          b, bufferization::ToBufferOp::create(b, type, result, /*read_only=*/true), buffer);
    } else if (const Attribute extents = encodingOf(result)) {
      function.setResultAttr(position, "tnp.extents", extents);
    }
  }
  end->eraseOperands(computed);
  std::ignore = function.eraseResults(computed);
}

struct ExpandOrderedOpsPass : impl::ExpandOrderedOpsPassBase<ExpandOrderedOpsPass> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal())
        declareExtents(function);
    getOperation().walk(copyRepeats);
    getOperation().walk([](ordered::PrecedesOp op) {
      IRRewriter(op).replaceOpWithNewOp<arith::CmpIOp>(op, arith::CmpIPredicate::slt, op.getTerm(),
                                                       op.getCombined());
    });
    getOperation().walk([](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<ordered::ScatterOp, ordered::CumulativeOp, ordered::SortOp, ordered::FourierPassOp,
                tensor::ExtractSliceOp, tensor::InsertSliceOp>([](auto source) {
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
