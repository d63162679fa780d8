// Moves the code between kernels onto buffers: the caller's for results, and an arena for the rest.
#include "Codegen/Buffers/Lifetimes.h"
#include "Codegen/Buffers/Signature.h"
#include "Codegen/Buffers/Sizes.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Assert.h"
#include "Core/Conditions.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_PLANMEMORYPASS
#include "Codegen/Passes.h.inc"

namespace {

using Route = Lifetimes::Route;
using Buffers = SmallVector<Value>;
/// Gives the buffer in which a block is to leave the value that it yields at a position. It is
/// asked at most once for each, and only where the extents of that value are known.
using TargetOf = function_ref<Value(size_t)>;

/// Reads ops on tensors, and creates their forms on buffers.
class Planner {
public:
  Planner(ImplicitLocOpBuilder &builder, Storage &storage, const Nesting &nesting)
      : b(builder), storage(storage), nesting(nesting) {}

  /// Says where `values` are from now on: each tensor in a buffer, and each scalar in another.
  void define(ValueRange values, ValueRange theirs) {
    for (auto [value, replacement] : llvm::zip_equal(values, theirs))
      if (isa<TensorType>(value.getType()))
        buffers[value] = replacement;
      else
        scalars.map(value, replacement);
  }

  /// Leaves each value that `block` yields in its target.
  void rewrite(Block &block, const Lifetimes &life, TargetOf targetOf) {
    const ValueRange yielded = block.getTerminator()->getOperands();
    // The roots that are computed in a target, and its position.
    DenseMap<Value, size_t> direct;
    for (auto [position, route, value] : llvm::enumerate(life.routes, yielded))
      if (route == Route::Direct)
        direct[life.rootOf(value)] = position;

    DenseMap<Operation *, Buffers> expiring;
    for (Operation &op : block.without_terminator()) {
      b.setLoc(op.getLoc());
      // Results get their places before the operands give up theirs, so the two never overlap.
      for (OpResult result : op.getResults()) {
        if (!isa<TensorType>(result.getType()) || ownerOf(result) != result)
          continue;
        const Value root = life.rootOf(result), origin = nesting.originOf(result);
        if (const auto position = direct.find(result); position != direct.end())
          buffers[root] = targetOf(position->second);
        else if (!buffers.contains(root))
          expiring[life.endOf(root)].push_back(buffers[root] = allocate(result));
        define(result, buffers.lookup(root));
        // An update whose target is still needed works on a copy.
        if (origin && root == result && !isa<scf::IfOp>(op))
          copy(bufferOf(origin), bufferOf(result));
      }
      rewrite(&op, life);
      release(expiring.lookup(&op));
    }
    copyYielded(yielded, life, targetOf);
    release(expiring.lookup(block.getTerminator()));
  }

  /// Moves each choice between two buffers down to its first use, so that few are live at once.
  void sinkChoices() {
    // A move would void the block's order, so all places are found first. Inner loops choose among
    // what outer ones have chosen, and so go first.
    SmallVector<std::pair<Operation *, Operation *>> moves;
    for (Operation *choice : llvm::reverse(choices)) {
      Operation *first = choice->getBlock()->getTerminator();
      for (Operation *user : choice->getUsers())
        if (Operation *around = choice->getBlock()->findAncestorOpInBlock(*user);
            around->isBeforeInBlock(first))
          first = around;
      moves.emplace_back(choice, first);
    }
    for (auto [choice, first] : moves)
      if (choice->use_empty())
        choice->erase();
      else
        choice->moveBefore(first);
  }

private:
  void rewrite(Operation *source, const Lifetimes &life) {
    TypeSwitch<Operation *>(source)
        .Case([&](kernel::KernelOpInterface op) { rewriteKernel(op); })
        .Case([&](ordered::SortOp op) { callSort(b, op, bufferOf(op.getInput()), bufferOf(op)); })
        .Case([&](rt::CallOp op) {
          op.createOnBuffers(b, buffersOf(op.getInputs()), buffersOf(op.getResults()));
        })
        .Case([&](tensor::ExtractOp op) {
          scalars.map(op.getResult(), memref::LoadOp::create(b, bufferOf(op.getTensor()),
                                                             scalarsOf(op.getIndices())));
        })
        .Case([&](tensor::FromElementsOp op) {
          memref::StoreOp::create(b, scalarsOf(op.getElements())[0], bufferOf(op));
        })
        .Case([&](scf::IfOp op) { rewriteBranch(op, life); })
        .Case<scf::ForOp, scf::WhileOp>([&](auto op) { rewriteLoop(op); })
        .Case<tensor::EmptyOp, tensor::CollapseShapeOp, kernel::ReshapeOp>([](auto) {})
        .Default([&](Operation *op) { b.clone(*op, scalars); });
  }

  /// The body stays as it is. A tied operand needs no buffer but its result's, which holds it by
  /// now.
  void rewriteKernel(kernel::KernelOpInterface op) {
    SmallVector<Value> operands = buffersOf(op.getArrays());
    operands.append(scalarsOf(op.getSymbols()));
    const Buffers results = buffersOf(op->getResults());
    Operation *onBuffers = b.insert(Operation::create(
        op.getLoc(), op->getName(), TypeRange(), operands, op->getRawDictionaryAttrs(),
        op->getPropertiesStorage(), BlockRange(), /*numRegions=*/1));
    cast<kernel::KernelOpInterface>(onBuffers).getOutputsMutable().assign(results);
    onBuffers->getRegion(0).takeBody(op->getRegion(0));
  }

  /// The copies that overwrite a carry come last, in their order. A value that one of them would
  /// overwrite before it is read moves out of the way first.
  void copyYielded(ValueRange yielded, const Lifetimes &life, TargetOf targetOf) {
    Buffers sources(yielded.size()), staged;
    DenseSet<Value> overwritten;
    for (auto [position, route, carry, value, source] :
         llvm::enumerate(life.routes, life.carries, yielded, sources)) {
      if (route == Route::InPlace || route == Route::Direct)
        continue;
      const Value buffer = bufferOf(value);
      if (!carry) {
        copy(buffer, targetOf(position));
        continue;
      }
      source = buffer;
      if (overwritten.contains(life.rootOf(value)))
        copy(buffer, source = staged.emplace_back(allocate(value)));
      overwritten.insert(carry);
    }
    for (auto [position, source] : llvm::enumerate(sources))
      if (source)
        copy(source, targetOf(position));
    release(staged);
  }

  void rewriteBranch(scf::IfOp op, const Lifetimes &outer) {
    const SmallVector<Value> carries = outer.carriesOf(op, nesting);
    const Buffers targets = buffersOf(op.getResults());
    auto branch = scf::IfOp::create(b, scalarsOf(op.getCondition())[0], /*withElseRegion=*/true);
    const OpBuilder::InsertionGuard guard(b);
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), branch->getRegions()))
      for (Block &body : from) {
        b.setInsertionPointToStart(&to.front());
        rewrite(body, Lifetimes(body, carries, nesting),
                [&](size_t position) { return targets[position]; });
      }
  }

  /// A small carry gets a buffer that nothing outside the loop sees. A large one that is still
  /// needed when its successor is computed gets a second buffer, and the two take turns.
  /// The loop then carries one flag, which says whether the second ones hold the carries.
  void rewriteLoop(LoopLikeOpInterface op) {
    Block &body = op.getLoopRegions().back()->front();
    const SmallVector<Value> carries(body.getArguments().take_back(op->getNumResults()));
    Lifetimes life(body, carries, nesting);
    const Buffers results = buffersOf(op->getResults());
    ++loopDepth;
    Buffers homes = results, spares(results.size()), extra;
    for (auto [position, home] : llvm::enumerate(homes)) {
      if (Storage::isSmall(cast<MemRefType>(home.getType()))) {
        copy(home, extra.emplace_back(allocate(home)));
        home = extra.back();
      } else if (life.routes[position] == Route::Blocked) {
        life.routes[position] = Route::Direct;
        spares[position] = extra.emplace_back(allocate(home));
      }
    }
    const auto flag = [&](bool value) { return arith::ConstantIntOp::create(b, value, 1); };
    SmallVector<Value, 1> unswapped;
    if (llvm::count(spares, Value()) < std::ssize(spares))
      unswapped.push_back(flag(false));
    const auto currentOf = [&](ValueRange swapped) {
      Buffers current = homes;
      for (auto [buffer, spare] : llvm::zip_equal(current, spares))
        if (spare)
          buffer = choices.emplace_back(arith::SelectOp::create(b, swapped[0], spare, buffer));
      return current;
    };
    const auto iteration = [&](ValueRange swapped) {
      const auto next = llvm::map_to_vector(
          swapped, [&](Value now) -> Value { return arith::XOrIOp::create(b, now, flag(true)); });
      define(carries, currentOf(swapped));
      const Buffers targets = currentOf(next);
      rewrite(body, life, [&](size_t position) { return targets[position]; });
      scf::YieldOp::create(b, next);
    };
    ValueRange last;
    if (auto counted = dyn_cast<scf::ForOp>(*op)) {
      const Buffers bounds = scalarsOf(op->getOperands().take_front(3));
      auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], unswapped,
                                     [](OpBuilder &, Location, Value, ValueRange) {});
      scalars.map(counted.getInductionVar(), loop.getInductionVar());
      b.setInsertionPointToEnd(loop.getBody());
      iteration(loop.getRegionIterArgs());
      b.setInsertionPointAfter(loop);
      last = loop.getResults();
    } else {
      Block &test = op.getLoopRegions().front()->front();
      auto loop =
          scf::WhileOp::create(b, ValueRange(unswapped).getTypes(), unswapped, nullptr, nullptr);
      b.setInsertionPointToEnd(loop.getBeforeBody());
      define(test.getArguments(), currentOf(loop.getBeforeArguments()));
      for (Operation &inner : test.without_terminator())
        rewrite(&inner, life);
      scf::ConditionOp::create(b, scalars.lookupOrDefault(test.getTerminator()->getOperand(0)),
                               loop.getBeforeArguments());
      b.setInsertionPointToEnd(loop.getAfterBody());
      iteration(loop.getAfterArguments());
      b.setInsertionPointAfter(loop);
      last = loop.getResults();
    }
    for (auto [home, result] : llvm::zip_equal(homes, results))
      if (home != result)
        copy(home, result);
    for (const Value swapped : last) {
      const OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToStart(scf::IfOp::create(b, swapped).thenBlock());
      for (auto [spare, result] : llvm::zip_equal(spares, results))
        if (spare)
          copy(spare, result);
    }
    --loopDepth;
    release(extra);
  }

  /// `like` is a tensor or a buffer.
  Value allocate(Value like) {
    return storage.allocate(
        b, isa<TensorType>(like.getType()) ? extentsOf(like) : extentsOfBuffer(like),
        getElementTypeOrSelf(like), loopDepth > 0);
  }

  void release(ArrayRef<Value> done) {
    for (Value buffer : done)
      storage.release(buffer);
  }

  /// `to` has room for the elements of `from`, in any shape.
  void copy(Value from, Value to) {
    const Shape shape = extentsOfBuffer(from);
    TNP_ASSERT(!shape.is_static() || !extentsOfBuffer(to).is_static() || sizeOf(from) == sizeOf(to),
               "a copy fills its target");
    if (!core::surelyEmpty(shape))
      memref::CopyOp::create(b, from, reshaped(b, to, shape));
  }

  Value bufferOf(Value tensor) {
    TNP_ASSERT(buffers.contains(ownerOf(tensor)), "a tensor gets its buffer before it is used");
    return reshaped(b, buffers.at(ownerOf(tensor)), extentsOf(tensor));
  }
  Buffers buffersOf(ValueRange tensors) {
    return llvm::map_to_vector(tensors, [&](Value tensor) { return bufferOf(tensor); });
  }
  SmallVector<Value> scalarsOf(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) { return scalars.lookupOrDefault(value); });
  }

  ImplicitLocOpBuilder &b;
  Storage &storage;
  const Nesting &nesting;
  DenseMap<Value, Value> buffers;
  IRMapping scalars;
  SmallVector<arith::SelectOp> choices;
  int loopDepth = 0;
};

LogicalResult plan(func::FuncOp function, bool standalone) {
  const Nesting nesting(function);
  const Lifetimes life = Lifetimes::of(function, nesting);
  Block &old = function.front();
  const Signature signature(function, life.carries, standalone);
  Storage storage(function, standalone);
  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &function.front());
  Planner planner(b, storage, nesting);
  planner.define(old.getArguments(), function.getArguments().take_front(old.getNumArguments()));
  planner.rewrite(old, life, [&](size_t position) { return signature.output(b, position); });
  signature.storeComputedExtents(b);
  func::ReturnOp::create(b);
  planner.sinkChoices();
  old.erase();
  return storage.finish();
}

LogicalResult verifyFused(func::FuncOp function) {
  const auto verify = [](Operation *op) -> WalkResult {
    if (auto kernel = dyn_cast<kernel::KernelOpInterface>(op))
      return kernel.isOnBuffers() ? op->emitOpError("must be on tensors") : WalkResult::skip();
    if (isa<func::FuncOp, func::ReturnOp>(op) || staysBetweenKernels(op))
      return WalkResult::advance();
    return op->emitOpError("is outside any kernel");
  };
  return failure(failed(verifyOnTensors(function)) ||
                 function.walk<WalkOrder::PreOrder>(verify).wasInterrupted());
}

struct PlanMemoryPass : impl::PlanMemoryPassBase<PlanMemoryPass> {
  using PlanMemoryPassBase::PlanMemoryPassBase;

  void runOnOperation() override {
    // Planning declares the runtime's functions, which are not to be planned themselves.
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (failed(verifyFused(function)) || failed(plan(function, standalone)))
        return signalPassFailure();
    }
  }
};

} // namespace
} // namespace tnp::codegen
