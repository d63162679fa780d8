// The fusion policy. One backward pass: when an op is reached, every read of its result is known.
#include "Codegen/Fusion/Fusion.h"

#include "Codegen/Fusion/Ancestry.h"
#include "Codegen/Fusion/FusionGroup.h"
#include "Codegen/Fusion/InPlaceReads.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Assert.h"
#include "Kernel/Kernel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A store and a load cost about as much as this many instructions, so repeating them is no loss.
constexpr int64_t kRepeatBudget = 8;
/// A value that is broadcast this widely costs only its load, once the work is worth another
/// kernel.
constexpr int64_t kBroadcastBudget = 3;
constexpr double kWideBroadcast = 16, kManyEvaluations = 32 << 10;
/// Each distinct read gets its own copy of the op. These bounds keep compile time linear. The
/// second is for the ops whose point is not to be stored: insertions and expansions.
constexpr size_t kMaxCopies = 4, kMaxCopiesOfUnstored = 32;
/// Reads that overlap by this little, as at the edges of a stencil, are no repetition.
constexpr double kOverlap = 1.05;
/// A value looks among this many kernels for one to share, and takes none that is fuller than this.
constexpr size_t kSiblingReach = 8, kMaxSiblings = 8;
constexpr int64_t kMaxSiblingInstructions = 128;
/// Kernels of this few elements cost more to compile and to call than to run.
constexpr int64_t kFewElements = 256;
/// A reduction over this many rows and elements is worth running a few rows at a time.
constexpr int64_t kManyRows = 128, kManyElements = 16 << 10;

bool isView(Operation *op) {
  return isa_and_present<tensor::ExtractSliceOp>(op) ||
         (isa_and_present<linalg::GenericOp>(op) && op->getNumOperands() == 2 && isFree(op));
}

/// Whether `part` is likely to have fewer elements than `whole`. Estimates cannot tell for a slice
/// of a short run-time extent.
bool isSmaller(Value part, Value whole) {
  const Extent fewer = countOf(part), more = countOf(whole);
  return sizeOf(part) < sizeOf(whole) ||
         (!core::areIdentical(fewer, more) && surely(core::isAtMost(fewer, more)));
}

/// Such a reduction ends its kernel, whose result can then be combined from those of some rows.
bool crossesRows(Operation *op) {
  auto reduce = dyn_cast<linalg::ReduceOp>(op);
  // A computed extent may be ever so short, as that of a row of a sparse matrix is.
  if (!reduce || op->getNumResults() > 1 || sizeOf(op->getOperand(0)) < kManyElements ||
      core::isComputed(extentsOf(op->getOperand(0))))
    return false;
  int64_t rows = 1;
  for (auto [axis, extent] : llvm::enumerate(estimatedShapeOf(op->getOperand(0)))) {
    if (extent > 1 && !llvm::is_contained(reduce.getDimensions(), axis))
      break;
    rows *= extent;
  }
  return rows >= kManyRows;
}

/// Why `reader` cannot take its operand element by element.
StringRef whyInMemory(Operation *reader) {
  if (reader->hasTrait<OpTrait::IsTerminator>())
    return "its function, loop or branch returns it";
  if (isa<tensor::CollapseShapeOp>(reader))
    return "a reshape merges its axes";
  if (isa<kernel::ReshapeOp>(reader))
    return "a reshape splits an axis by an extent that is known only at run time";
  if (kernel::takesFusedOperands(reader))
    return "it is indexed by an array or a traced position, or is updated in place";
  if (reader->getNumRegions() > 0)
    return "it is used inside a loop or a branch";
  return "what reads it needs the whole array at once";
}

class Planner {
public:
  Planner(Block &block, const Nesting &nesting, bool forGpu)
      : block(block), nesting(nesting), forGpu(forGpu), expansions(findExpansions(block)) {}

  std::vector<FusedKernel> plan() {
    for (Operation &op : llvm::reverse(block)) {
      if (isFusible(&op))
        place(&op);
      else if (kernel::takesFusedOperands(&op))
        placeRoot(&op);
      else
        for (Value value : nesting.valuesUsedBy(&op))
          noteReadFromMemory(value, &op);
      for (OpResult result : op.getResults())
        if (const Value origin = nesting.originOf(result))
          nextUpdate[ownerOf(origin)] = &op;
    }
    TNP_ASSERT(llvm::is_sorted(groups,
                               [](const FusionGroup &a, const FusionGroup &b) {
                                 return b.root()->isBeforeInBlock(a.root());
                               }),
               "groups are made from the last to the first");
    std::vector<FusedKernel> planned;
    planned.reserve(groups.size());
    for (FusionGroup &group : groups)
      planned.push_back(std::move(group.fused));
    return planned;
  }

private:
  void place(Operation *op) {
    const SmallVector<Read> opReads = std::move(reads[op]);
    Refusal refusal = refusesInlining(op, opReads);
    FusionGroup *group = refusal ? findGroupToJoin(op, opReads) : findGroupOverSameRow(op, opReads);
    if (group && !refusal)
      refusal = "it shares its loop with another reduction";
    if (!refusal) {
      const bool repeats = !opReads.empty() && isRepeated(op, opReads);
      for (Read read : opReads) {
        read.repeatedInstructions += repeats ? instructionsPerPoint(op) : 0;
        add(op, std::move(read));
      }
      return;
    }
    // What only the function returns was never a candidate.
    if (!opReads.empty() || !isa<func::ReturnOp>(firstMemoryReader.lookup(op)))
      remarkStored(op, *refusal);
    if (!group)
      group = &groups.emplace_back(groups.size(), op->getResult(0), /*unrolls=*/true, forGpu);
    group->fused.stored.push_back(op);
    add(op, group->output());
  }

  /// It ends a kernel, which runs over the elements that it combines.
  void placeRoot(Operation *op) {
    if (llvm::any_of(op->getUsers(), isFusible))
      remarkStored(
          op,
          "an indexed update, or a running total such as cumsum, must finish before it is read");
    const unsigned targets = nesting.originOf(op->getOpResult(0)) ? 1 : 0;
    FusionGroup &group = groups.emplace_back(groups.size(), op->getOperand(targets),
                                             /*unrolls=*/false, forGpu);
    group.fused.stored.push_back(op);
    group.fused.ops.insert(op);
    if (targets > 0)
      noteReadFromMemory(op->getOperand(0), op);
    for (Value operand : op->getOperands().drop_front(targets)) {
      group.fused.needsOldTarget |= operand == targetOf(group);
      Read read = group.output();
      read.point.position.resize(extentsOf(operand).size());
      read.iterations = static_cast<double>(sizeOf(operand));
      noteRead(operand, read);
    }
  }

  /// The array that `group` updates, or null.
  Value targetOf(const FusionGroup &group) const {
    return nesting.originOf(group.root()->getOpResult(0));
  }

  /// A GPU's threads may each compute a single element, and see what another has stored.
  bool readsInPlace(Operation *op, const FusionGroup &group, const Point &point) const {
    auto update = dyn_cast<ordered::ScatterOp>(group.root());
    return update && !forGpu && canReadInPlace(update, group.output().point.position, op, point);
  }

  /// Whether running `op` as late as `group`, at `point`, would keep an array from being updated in
  /// place. Storing its result instead must cost less than the copy.
  bool outlivesOperand(Operation *op, const FusionGroup &group, const Point &point) const {
    return llvm::any_of(nesting.valuesUsedBy(op), [&](Value value) {
      // A view of a view reads the memory at the start of their chain.
      while (isView(op) && isView(value.getDefiningOp()))
        value = value.getDefiningOp()->getOperand(0);
      Operation *update = nextUpdate.lookup(ownerOf(value));
      if (update == group.root() && value == targetOf(group) && readsInPlace(op, group, point))
        return false;
      return update && !group.root()->isBeforeInBlock(update) && isSmaller(op->getResult(0), value);
    });
  }

  /// The same for the terms of `reduction`. It is better to store their sum than to store them.
  bool termsOutliveOperand(Operation *reduction, const FusionGroup &group) const {
    const Point amongTerms{{}, /*reductionDepth=*/1};
    return !nextUpdate.empty() && llvm::any_of(largeAncestorsOf(reduction), [&](Value terms) {
      Operation *producer = terms.getDefiningOp();
      return isFusible(producer) && isSmaller(reduction->getResult(0), terms) &&
             outlivesOperand(producer, group, amongTerms);
    });
  }

  double evaluationsOf(ArrayRef<Read> opReads) const {
    double evaluations = 0;
    for (const Read &read : opReads)
      evaluations += groups[read.group].evaluationsOf(read);
    return evaluations;
  }

  bool isRepeated(Operation *op, ArrayRef<Read> opReads) const {
    return evaluationsOf(opReads) > kOverlap * static_cast<double>(sizeOf(op->getResult(0)));
  }

  /// Why `op` should not be evaluated at each of its reads.
  Refusal refusesInlining(Operation *op, ArrayRef<Read> opReads) const {
    if (Operation *reader = firstMemoryReader.lookup(op))
      return whyInMemory(reader);
    for (const Read &read : opReads) {
      if (const Refusal refusal = groups[read.group].refuses(op, read))
        return refusal;
      if (outlivesOperand(op, groups[read.group], read.point) ||
          (reducesInLoop(op) && termsOutliveOperand(op, groups[read.group])))
        return "computing it later would need a copy of an array that is updated in place";
    }
    const int64_t instructions = instructionsPerPoint(op);
    if (opReads.empty() || isFree(op))
      return {};
    if (isa<linalg::ContractOp>(op) || reducesInLoop(op)) {
      // Two copies of these might even order their terms differently.
      if (opReads.size() > 1 || isRepeated(op, opReads))
        return "it is read more than once, and a reduction or a matrix product is not computed "
               "twice";
      return crossesRows(op) ? "it combines many rows, which is faster a few rows at a time"
                             : Refusal();
    }
    const bool expands = expansions.contains(op);
    if (opReads.size() >
        (expands || isa<tensor::InsertSliceOp>(op) ? kMaxCopiesOfUnstored : kMaxCopies))
      return "too many different slices or shifts of it are read";
    if (expands)
      return {};
    // The work of a short reduction lies in its terms.
    const int64_t work = isa<linalg::ReduceOp>(op) ? kRepeatBudget + 1 : instructions;
    const auto size = static_cast<double>(sizeOf(op->getResult(0)));
    // A single value is hoisted out of every loop.
    if (size > 1 && work > kBroadcastBudget &&
        evaluationsOf(opReads) >= std::max(kWideBroadcast * size, kManyEvaluations))
      return "a broadcast or a matrix product reads each element many times";
    if (isRepeated(op, opReads) && llvm::any_of(opReads, [&](const Read &read) {
          return read.repeatedInstructions + work > kRepeatBudget;
        }))
      return "it is read more than once, and computing it again would cost more";
    return {};
  }

  /// Whether `group` can store `op` beside its other results, before that is read from memory.
  bool canStore(const FusionGroup &group, Operation *op) const {
    Operation *root = group.root(), *memoryReader = firstMemoryReader.lookup(op);
    return isFusible(root) &&
           core::areIdentical(extentsOf(root->getResult(0)), extentsOf(op->getResult(0))) &&
           crossesRows(root) == crossesRows(op) && !group.refuses(op, group.output()) &&
           !outlivesOperand(op, group, group.output().point) &&
           (!memoryReader || root->isBeforeInBlock(memoryReader));
  }

  /// For a reduction of a computed number of terms: a group before its reader that reduces as many.
  /// Such a row may be short, and then most of the time goes to the branches of its loops.
  FusionGroup *findGroupOverSameRow(Operation *op, ArrayRef<Read> opReads) {
    if (opReads.empty() || !reducesInLoop(op) || !core::isComputed(extentsOf(op->getOperand(0))))
      return nullptr;
    const auto reducesSameRow = [&](Operation *other) {
      return reducesInLoop(other) &&
             core::areIdentical(countOf(other->getOperand(0)), countOf(op->getOperand(0)));
    };
    for (FusionGroup &group : llvm::reverse(siblingsFrom(opReads.front().group + 1)))
      if (llvm::any_of(group.fused.ops, reducesSameRow) && canStore(group, op) &&
          areSiblings(op, group))
        return &group;
    return nullptr;
  }

  /// The groups from the number `first` on that are within reach.
  MutableArrayRef<FusionGroup> siblingsFrom(size_t first) {
    return MutableArrayRef<FusionGroup>(groups).drop_front(first).take_back(kSiblingReach);
  }

  /// A group that can store `op`, and that runs before every other reader: one that computes each
  /// element once anyway, or else one that reads the same.
  FusionGroup *findGroupToJoin(Operation *op, ArrayRef<Read> opReads) {
    // Groups are numbered from the last kernel to the first, so the highest reader runs first.
    size_t first = 0;
    for (const Read &read : opReads)
      first = std::max<size_t>(first, read.group + 1);
    if (first > 0 && canStore(groups[first - 1], op) &&
        llvm::all_of(opReads, [&](const Read &read) {
          const FusionGroup &group = groups[first - 1];
          return read.group + 1 != first || (read.point.position == group.output().point.position &&
                                             read.point.reductionDepth == 0 &&
                                             read.point.branch == 0 && !group.refuses(op, read));
        }))
      return &groups[first - 1];

    for (FusionGroup &group : llvm::reverse(siblingsFrom(first)))
      if (canStore(group, op) && areSiblings(op, group))
        return &group;
    return nullptr;
  }

  bool areSiblings(Operation *op, const FusionGroup &group) const {
    if (group.hasContraction || isa<linalg::ContractOp>(op) ||
        group.fused.stored.size() >= kMaxSiblings || group.instructions > kMaxSiblingInstructions)
      return false;
    const auto ancestors = largeAncestorsOf(op);
    if (llvm::any_of(ancestors, [&](Value ancestor) {
          Operation *update = nextUpdate.lookup(ownerOf(ancestor));
          return update && update->isBeforeInBlock(group.root());
        }))
      return false;
    const auto isFew = [](Value tensor) { return sizeOf(tensor) <= kFewElements; };
    if (isFew(op->getResult(0)) && llvm::all_of(ancestors, isFew))
      return true;
    return llvm::any_of(group.fused.stored, [&](Operation *sibling) {
      return llvm::any_of(largeAncestorsOf(sibling),
                          [&](Value ancestor) { return ancestors.contains(ancestor); });
    });
  }

  void add(Operation *op, Read read) {
    FusionGroup &group = groups[read.group];
    const SmallVector<Value> used = nesting.valuesUsedBy(op);
    if (!isFusible(group.root()) && llvm::is_contained(used, targetOf(group)))
      group.fused.needsOldTarget |= !readsInPlace(op, group, read.point);
    group.add(op, std::move(read), [&](Value value, const Read &at) { noteRead(value, at); });
    for (const Value captured : llvm::drop_begin(used, op->getNumOperands()))
      noteReadFromMemory(captured, group.root());
  }

  void noteRead(Value value, const Read &read) {
    if (!isFusible(value.getDefiningOp()))
      return;
    SmallVector<Read> &known = reads[value.getDefiningOp()];
    auto *same = llvm::find_if(known, [&](const Read &other) {
      return other.group == read.group && other.point.branch == read.point.branch &&
             other.point.position == read.point.position;
    });
    if (same == known.end()) {
      known.push_back(read);
      return;
    }
    same->iterations = std::max(same->iterations, read.iterations);
    same->chain = std::max(same->chain, read.chain);
    same->point.reductionDepth = std::max(same->point.reductionDepth, read.point.reductionDepth);
    same->repeatedInstructions = std::max(same->repeatedInstructions, read.repeatedInstructions);
  }

  void noteReadFromMemory(Value value, Operation *reader) {
    if (!value.getDefiningOp())
      return;
    Operation *&first = firstMemoryReader[value.getDefiningOp()];
    if (!first || reader->isBeforeInBlock(first))
      first = reader;
  }

  Block &block;
  const Nesting &nesting;
  const bool forGpu;
  const DenseSet<Operation *> expansions;
  std::vector<FusionGroup> groups;
  DenseMap<Operation *, SmallVector<Read>> reads;
  /// For a result that must be in memory: the earliest place where it is read from there.
  DenseMap<Operation *, Operation *> firstMemoryReader;
  /// The next op that can take over the memory of a value.
  DenseMap<Value, Operation *> nextUpdate;
};

} // namespace

std::vector<FusedKernel> planKernels(Block &block, const Nesting &nesting, bool forGpu) {
  return Planner(block, nesting, forGpu).plan();
}

} // namespace tnp::codegen
