// Moves the code between kernels onto buffers: the caller's for results, and an arena for the rest.
#include "Codegen/Buffers/Lifetimes.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Assert.h"
#include "NDArray/IR/Programs.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_PLANMEMORYPASS
#include "Codegen/Passes.h.inc"

namespace {

using Route = Lifetimes::Route;
using Buffers = SmallVector<Value>;

/// Reads ops on tensors, and creates their forms on buffers.
class Planner {
public:
  Planner(ImplicitLocOpBuilder &builder, Storage &storage, const Nesting &nesting)
      : b(builder), storage(storage), nesting(nesting) {}

  void define(ValueRange tensors, ValueRange theirs) {
    for (auto [tensor, buffer] : llvm::zip_equal(tensors, theirs))
      buffers[tensor] = buffer;
  }

  /// Leaves each value that `block` yields in its one of `targets`.
  void rewrite(Block &block, const Lifetimes &life, ArrayRef<Value> targets) {
    const ValueRange yielded = block.getTerminator()->getOperands();
    for (auto [route, value, target] : llvm::zip_equal(life.routes, yielded, targets))
      if (route == Route::Direct)
        buffers[life.rootOf(value)] = target;

    DenseMap<Operation *, Buffers> expiring;
    for (Operation &op : block.without_terminator()) {
      b.setLoc(op.getLoc());
      // Results get their places before the operands give up theirs, so the two never overlap.
      for (OpResult result : op.getResults()) {
        if (!isa<TensorType>(result.getType()) || ownerOf(result) != result)
          continue;
        const Value root = life.rootOf(result), origin = nesting.originOf(result);
        if (!buffers.contains(root))
          expiring[life.endOf(root)].push_back(buffers[root] = allocate(result));
        define(result, buffers.lookup(root));
        // An update whose target is still needed works on a copy.
        if (origin && root == result && !isa<scf::IfOp>(op))
          copy(bufferOf(origin), bufferOf(result));
      }
      rewrite(&op, life);
      release(expiring.lookup(&op));
    }
    copyYielded(yielded, life, targets);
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
        .Case<tensor::EmptyOp, tensor::CollapseShapeOp>([](auto) {})
        .Default([&](Operation *op) { b.clone(*op, scalars); });
  }

  /// The body stays as it is. A tied operand needs no buffer but its result's, which holds it by
  /// now.
  void rewriteKernel(kernel::KernelOpInterface op) {
    const Buffers operands = buffersOf(op->getOperands()), results = buffersOf(op->getResults());
    Operation *onBuffers = b.insert(Operation::create(
        op.getLoc(), op->getName(), TypeRange(), operands, op->getRawDictionaryAttrs(),
        op->getPropertiesStorage(), BlockRange(), /*numRegions=*/1));
    cast<kernel::KernelOpInterface>(onBuffers).getOutputsMutable().assign(results);
    onBuffers->getRegion(0).takeBody(op->getRegion(0));
  }

  /// The copies that overwrite a carry come last, in their order. A value that one of them would
  /// overwrite before it is read moves out of the way first.
  void copyYielded(ValueRange yielded, const Lifetimes &life, ArrayRef<Value> targets) {
    Buffers sources(yielded.size()), staged;
    DenseSet<Value> overwritten;
    for (auto [route, carry, value, source, target] :
         llvm::zip_equal(life.routes, life.carries, yielded, sources, targets)) {
      if (route == Route::InPlace || route == Route::Direct)
        continue;
      const Value buffer = bufferOf(value);
      if (!carry) {
        copy(buffer, reshaped(target, buffer));
        continue;
      }
      source = buffer;
      if (overwritten.contains(life.rootOf(value)))
        copy(buffer, source = staged.emplace_back(allocate(value)));
      overwritten.insert(carry);
    }
    for (auto [source, target] : llvm::zip_equal(sources, targets))
      if (source)
        copy(source, reshaped(target, source));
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
        rewrite(body, Lifetimes(body, carries, nesting), targets);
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
      rewrite(body, life, currentOf(next));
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

  Value allocate(Value like) {
    return storage.allocate(b, bufferType(like.getType()), loopDepth > 0);
  }

  void release(ArrayRef<Value> done) {
    for (Value buffer : done)
      storage.release(buffer);
  }

  void copy(Value from, Value to) {
    TNP_ASSERT(sizeOf(from) == sizeOf(to), "a copy fills its target");
    if (cast<MemRefType>(from.getType()).getNumElements() > 0)
      memref::CopyOp::create(b, from, to);
  }

  Value reshaped(Value buffer, Value like) {
    const MemRefType type = bufferType(like.getType());
    if (buffer.getType() == type)
      return buffer;
    return memref::ReinterpretCastOp::create(b, type, buffer, 0, type.getShape(),
                                             computeStrides(type.getShape()));
  }

  Value bufferOf(Value tensor) {
    TNP_ASSERT(buffers.contains(ownerOf(tensor)), "a tensor gets its buffer before it is used");
    return reshaped(buffers.at(ownerOf(tensor)), tensor);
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

void plan(func::FuncOp function) {
  const Nesting nesting(function);
  const Lifetimes life = Lifetimes::of(function, nesting);
  Block &old = function.front(), &body = function.getBody().emplaceBlock();
  const auto addBuffer = [&](Value tensor) -> Value {
    return body.addArgument(bufferType(tensor.getType()), tensor.getLoc());
  };
  const Buffers inputs = llvm::map_to_vector(old.getArguments(), addBuffer);
  Buffers outputs;
  for (auto [result, tied] : llvm::zip_equal(old.getTerminator()->getOperands(), life.carries))
    outputs.push_back(tied ? inputs[cast<BlockArgument>(tied).getArgNumber()] : addBuffer(result));
  Storage storage(body);
  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &body);
  Planner planner(b, storage, nesting);
  planner.define(old.getArguments(), inputs);
  planner.rewrite(old, life, outputs);
  func::ReturnOp::create(b);
  planner.sinkChoices();

  if (!nd::tiesOf(function).empty())
    function->setAttr(kWritesArgumentsAttribute, b.getUnitAttr());
  old.erase();
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  function.setArgAttr(body.getNumArguments() - 1, kArenaAttribute, b.getUnitAttr());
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
  void runOnOperation() override {
    // Planning declares the runtime's functions, which are not to be planned themselves.
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (failed(verifyFused(function)))
        return signalPassFailure();
      plan(function);
    }
  }
};

} // namespace
} // namespace tnp::codegen
