// Lets a kernel compute the next value of a carry or of a tied argument over the old one.
#include "Codegen/Buffers/Lifetimes.h"
#include "Codegen/Buffers/Overwrites.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Passes.h"
#include "Kernel/Fusible.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Programs.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_TIEOPERANDSPASS
#include "Codegen/Passes.h.inc"

using Route = Lifetimes::Route;

/// One thread copies less than this before a second would be worth waking.
constexpr double kMinThreadedCopyBytes = 512 << 10;

//===--- Rewrites of one kernel ---===//

/// A kernel with the operands and the body of `op`, in front of it, that yields `values`.
template <class Op> static Op withResults(Op op, ValueRange values) {
  auto changed = cast<Op>(OpBuilder(op).insert(Operation::create(
      op.getLoc(), op->getName(), values.getTypes(), op->getOperands(), op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), BlockRange(), /*numRegions=*/1)));
  changed.getRegion().takeBody(op.getRegion());
  changed.getBody()->getTerminator()->setOperands(values);
  return changed;
}

/// Moves the inputs of `overwrites` to the `outs` of `op`, and their results to the front.
template <class Op> static Op tie(Op op, ArrayRef<Overwrite> overwrites) {
  Block &body = *op.getBody();
  SetVector<unsigned> order;
  SmallVector<Value> inputs, tied;
  BitVector isTied(op.getInputs().size() + overwrites.size());
  for (const auto [input, result] : overwrites) {
    order.insert(result);
    tied.push_back(op.getInputs()[input]);
    isTied.set(input);
    BlockArgument old = body.getArgument(input);
    old.replaceAllUsesWith(body.addArgument(old.getType(), old.getLoc()));
  }
  body.eraseArguments(isTied);
  for (auto [position, input] : llvm::enumerate(op.getInputs()))
    if (!isTied[position])
      inputs.push_back(input);
  order.insert_range(llvm::seq(op.getNumResults()));

  Op changed = withResults(op, llvm::map_to_vector(order, [&](unsigned result) -> Value {
                             return op.getYielded()[result];
                           }));
  changed.getInputsMutable().assign(inputs);
  changed.getOutputsMutable().assign(tied);
  for (auto [old, result] : llvm::zip_equal(order, changed.getResults()))
    op.getResult(old).replaceAllUsesWith(result);
  op.erase();
  return changed;
}

/// The insertion into its operand at `position` that is all that `dispatch` yields; or null.
static tensor::InsertSliceOp insertionInto(kernel::DispatchOp dispatch, unsigned position) {
  auto insert = dispatch.getYielded().front().getDefiningOp<tensor::InsertSliceOp>();
  return dispatch.getNumResults() == 1 && insert &&
                 insert.getDest() == dispatch.getBody()->getArgument(position)
             ? insert
             : nullptr;
}

/// Erases `insert`, and the ops that gave it its offsets and sizes.
static void erase(tensor::InsertSliceOp insert) {
  const SetVector<Value> numbers(llvm::from_range, insert->getOperands().drop_front(2));
  insert.erase();
  for (const Value number : numbers)
    if (number.use_empty())
      number.getDefiningOp()->erase();
}

/// Makes `dispatch` store only the source of `insert`, and gives a new kernel that inserts that.
/// The new kernel's inputs are the destination and the source.
static kernel::DispatchOp splitOff(kernel::DispatchOp dispatch, tensor::InsertSliceOp insert) {
  const Value whole = dispatch.getOperand(cast<BlockArgument>(insert.getDest()).getArgNumber());
  const kernel::DispatchOp first = withResults(dispatch, Value(insert.getSource()));
  const Value slice = first->getResult(0);
  ImplicitLocOpBuilder b(insert.getLoc(), dispatch);
  auto second = kernel::DispatchOp::create(b, whole.getType(), ValueRange{whole, slice},
                                           ValueRange(), nullptr);
  Block &body = addBody(second, second.getOperandTypes());
  b.setInsertionPointToEnd(&body);
  const auto offsets = kernel::materializeMixed(b, offsetsOf(insert));
  const auto sizes = kernel::materializeMixed(b, extentsOf(slice));
  kernel::YieldOp::create(
      b, Value(tensor::InsertSliceOp::create(b, body.getArgument(1), body.getArgument(0), offsets,
                                             sizes, insert.getMixedStrides())));
  erase(insert);
  IRRewriter(b).replaceOp(dispatch, second);
  kernel::captureSymbols(first);
  kernel::captureSymbols(second);
  return second;
}

/// In place, the elements around the slice are right already, and a scatter leaves them alone.
static void turnIntoScatter(tensor::InsertSliceOp insert) {
  ImplicitLocOpBuilder b(insert.getLoc(), insert);
  LinalgBuilder linalg(b);
  const Spec index{{}, int64};
  SmallVector<Value> starts;
  for (const Extent start : offsetsOf(insert).extents())
    starts.push_back(start.is_static() ? linalg.fill(index, start.value())
                                       : linalg.map(index, {}, [&](LinalgBuilder::Elements) {
                                           return kernel::materialize(b, start);
                                         }));
  auto scatter = ordered::ScatterOp::create(
      b, insert.getType(), insert.getDest(), insert.getSource(), starts,
      llvm::to_vector(llvm::seq(insert.getType().getRank())), /*unique=*/true);
  insert.replaceAllUsesWith(
      linalg.withCombiner(scatter, [](LinalgBuilder::Elements in) { return in[0]; }));
  erase(insert);
}

static void updateInPlace(kernel::DispatchOp dispatch, ArrayRef<Overwrite> overwrites) {
  const bool isStage = isa<kernel::SweepOp>(dispatch->getParentOp());
  const tensor::InsertSliceOp insert = insertionInto(dispatch, overwrites.front().input);
  tie(dispatch, overwrites);
  if (insert && !isStage)
    turnIntoScatter(insert);
}

//===--- Which kernels to rewrite ---===//

/// Moves `writer`, and the ops that need its results, behind the later op `reader`. Nothing moves
/// if one of those has an effect, or is the reader itself.
static void sinkBehind(Operation *writer, Operation *reader, const Nesting &nesting) {
  SetVector<Operation *> sunk;
  for (Operation &op : llvm::make_range(writer->getIterator(), ++reader->getIterator())) {
    const bool needsWriter = llvm::any_of(nesting.valuesUsedBy(&op), [&](Value value) {
      return sunk.contains(value.getDefiningOp());
    });
    if (&op != writer && !needsWriter)
      continue;
    if (&op == reader || !isMemoryEffectFree(&op))
      return;
    sunk.insert(&op);
  }
  for (Operation *op : llvm::reverse(sunk))
    op->moveAfter(reader);
}

namespace {

/// A value that a block yields, and that cannot start out in the buffer where it is wanted.
struct Conflict {
  /// The first of its chain of updates.
  OpResult root;
  /// What that buffer held at first, and the last op that needs what it holds.
  Value carry;
  Operation *lastReader;
};

/// It first decides for the whole function, and then rewrites, so that one `Nesting` serves.
class TiePlan {
public:
  explicit TiePlan(func::FuncOp function) : nesting(function) {}

  void decide(Block &block, ArrayRef<Value> carries, bool inLoop) {
    // A loop has a cheaper way out, which is to alternate between two buffers.
    if (!inLoop)
      for (const auto [root, carry, lastReader] : conflictsOf(block, {block, carries, nesting}))
        if (root.getOwner()->isBeforeInBlock(lastReader) && lastReader != block.getTerminator())
          sinkBehind(root.getOwner(), lastReader, nesting);

    const Lifetimes life(block, carries, nesting);
    // For a result of a branch: the value that it should be an update of.
    DenseMap<Value, Value> wanted;
    for (const auto [root, carry, lastReader] : conflictsOf(block, life)) {
      if (root.getOwner() != lastReader)
        continue;
      const SmallVector<Value> used = nesting.valuesUsedBy(lastReader);
      const auto old = llvm::filter_to_vector(llvm::seq<unsigned>(used.size()), [&](unsigned use) {
        return life.rootOf(used[use]) == carry;
      });
      if (old.size() != 1 || used[old[0]].getType() != root.getType())
        continue;
      if (isa<scf::IfOp>(lastReader))
        wanted[root] = ownerOf(used[old[0]]);
      else
        consider(lastReader, {old[0], root.getResultNumber()}, inLoop);
    }

    for (Operation &op : block)
      if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
        Block &body = loop.getLoopRegions().back()->front();
        decide(body, SmallVector<Value>(body.getArguments().take_back(op.getNumResults())), true);
      } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
        SmallVector<Value> updated = life.carriesOf(branch, nesting);
        for (auto [result, carry] : llvm::zip_equal(op.getResults(), updated))
          carry = wanted.lookup_or(result, carry);
        for (Region &region : op.getRegions())
          for (Block &body : region)
            decide(body, updated, inLoop);
      }
  }

  void rewrite() {
    for (auto &[op, overwrites] : ties)
      if (auto sweep = dyn_cast<kernel::SweepOp>(op))
        tie(sweep, overwrites);
      else
        updateInPlace(cast<kernel::DispatchOp>(op), overwrites);
    for (auto [dispatch, insert] : splits)
      updateInPlace(splitOff(dispatch, insert), {{0, 0}});
  }

private:
  /// A small value is copied for nothing, and a loop keeps it in registers.
  static SmallVector<Conflict> conflictsOf(Block &block, const Lifetimes &life) {
    SmallVector<Conflict> conflicts;
    for (auto [route, carry, yielded] :
         llvm::zip_equal(life.routes, life.carries, block.getTerminator()->getOperands()))
      if (route == Route::Blocked && !Storage::isSmall(bufferType(carry.getType())))
        conflicts.push_back({cast<OpResult>(life.rootOf(yielded)), carry, life.endOf(carry)});
    return conflicts;
  }

  void consider(Operation *op, Overwrite overwrite, bool inLoop) {
    if (auto sweep = dyn_cast<kernel::SweepOp>(op);
        sweep && sweep.getOutputs().empty() && canOverwrite(sweep, overwrite)) {
      ties[sweep].push_back(overwrite);
      const auto written = cast<OpResult>(sweep.getYielded()[overwrite.result]);
      for (OpOperand &use : sweep.getBody()->getArgument(overwrite.input).getUses())
        if (use.getOwner() == written.getOwner())
          ties[use.getOwner()].push_back({use.getOperandNumber(), written.getResultNumber()});
    }
    auto dispatch = dyn_cast<kernel::DispatchOp>(op);
    if (!dispatch || !dispatch.getOutputs().empty())
      return;
    if (canOverwrite(dispatch, overwrite.input))
      ties[dispatch].push_back(overwrite);
    else if (auto insert = insertionInto(dispatch, overwrite.input); insert && !inLoop)
      splits.emplace_back(dispatch, insert);
  }

  const Nesting nesting;
  llvm::MapVector<Operation *, SmallVector<Overwrite>> ties;
  /// The kernels that read other elements of an array than those of the slice that they replace.
  SmallVector<std::pair<kernel::DispatchOp, tensor::InsertSliceOp>> splits;
};

/// A tied result that still needs a temporary gets to its buffer by a kernel, which has all threads
/// where a copy has one.
void copyByKernels(func::FuncOp function) {
  const Lifetimes life = Lifetimes::of(function, Nesting(function));
  Operation *end = function.front().getTerminator();
  for (auto [route, argument, result] :
       llvm::zip_equal(life.routes, life.carries, end->getOpOperands())) {
    const Value value = result.get();
    if (route != Route::Blocked || life.endOf(argument) == end ||
        bytesOf(value.getType()) < kMinThreadedCopyBytes)
      continue;
    ImplicitLocOpBuilder b(value.getLoc(), end);
    auto copy = kernel::DispatchOp::create(b, value.getType(), value, ValueRange(), nullptr);
    Block &body = addBody(copy, value.getType());
    b.setInsertionPointToEnd(&body);
    kernel::YieldOp::create(b, body.getArgument(0));
    kernel::captureSymbols(copy);
    result.set(copy.getResult(0));
  }
}

struct TieOperandsPass : impl::TieOperandsPassBase<TieOperandsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyOnTensors(function)))
      return signalPassFailure();
    TiePlan plan(function);
    plan.decide(function.front(), tiedArgumentsOf(function), /*inLoop=*/false);
    plan.rewrite();
    if (!nd::tiesOf(function).empty())
      copyByKernels(function);
  }
};

} // namespace
} // namespace tnp::codegen
