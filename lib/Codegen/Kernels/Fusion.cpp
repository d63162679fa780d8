// The fusion policy. One backward sweep: when an op is reached, every read of its result is known.
#include "Codegen/Kernels/Fusion.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Kernel.h"
#include "Ordered/Ordered.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A store and a load cost about as much as this many instructions, so repeating them is no loss.
constexpr int64_t kRepeatBudget = 8;
/// Each distinct read gets its own copy of the op. This bound keeps compile time linear.
constexpr size_t kMostCopies = 4;
/// LLVM's time grows faster than a loop body's length, and long bodies spill.
constexpr int64_t kMostInstructions = 512;
/// Views cost nothing, but the emitter recurses through them.
constexpr int kLongestChain = 256;
/// Each level is emitted once for each vector width of the level around it.
constexpr int kMostNestedReductions = 2;

/// One way in which a kernel reads an op's result.
struct Read {
  unsigned kernel;
  Position position;
  /// How often the kernel evaluates it.
  double count;
  /// What it took to get here from the kernel's results.
  int chain = 0, reductions = 0;
  int64_t repeatedInstructions = 0;
};

struct KernelState {
  FusedKernel fused;
  /// Where its results are written.
  Position output;
  LoopId loops = 0;
  int64_t instructions = 0;
};

ArrayRef<int64_t> shapeOf(linalg::LinalgOp op) { return op.getShape(op.getDpsInitOperand(0)); }
double sizeOf(linalg::LinalgOp op) {
  return static_cast<double>(ShapedType::getNumElements(shapeOf(op)));
}

class Planner {
public:
  std::vector<FusedKernel> plan(Block &block) {
    for (Operation &op : llvm::reverse(block)) {
      if (auto structured = dyn_cast<linalg::LinalgOp>(op))
        place(structured);
      else if (isOpTriviallyDead(&op))
        continue;
      else if (goesIntoKernel(&op))
        placeOrdered(&op);
      else
        for (Value value : valuesUsedBy(&op))
          noteReadFromMemory(value, &op);
      for (OpResult result : op.getResults())
        if (const Value origin = originOf(result))
          nextUpdate[ownerOf(origin)] = &op;
    }
    std::vector<FusedKernel> planned;
    planned.reserve(kernels.size());
    for (KernelState &kernel : kernels)
      planned.push_back(std::move(kernel.fused));
    return planned;
  }

private:
  void place(linalg::LinalgOp op) {
    const SmallVector<Read> opReads = std::move(reads[op]);
    if (!firstMemoryReader.contains(op) && canInline(op, opReads)) {
      for (Read read : opReads) {
        if (isRepeated(op, opReads))
          read.repeatedInstructions += instructionsPerPoint(op);
        add(op, std::move(read));
      }
      return;
    }
    const unsigned kernel = findHost(op, opReads).value_or(kernels.size());
    if (kernel == kernels.size())
      addKernel(shapeOf(op));
    kernels[kernel].fused.stored.push_back(op);
    add(op, {kernel, kernels[kernel].output, sizeOf(op)});
  }

  /// It ends a kernel, which runs over the elements that it combines.
  void placeOrdered(Operation *op) {
    const unsigned targets = isa<ordered::ScatterOp>(op) ? 1 : 0;
    KernelState &kernel = addKernel(cast<ShapedType>(op->getOperand(targets).getType()).getShape());
    kernel.fused.stored.push_back(op);
    kernel.fused.ops.insert(op);
    if (targets > 0)
      noteReadFromMemory(op->getOperand(0), op);
    for (Value operand : op->getOperands().drop_front(targets)) {
      auto type = cast<ShapedType>(operand.getType());
      noteRead(operand, {static_cast<unsigned>(kernels.size() - 1),
                         {kernel.output.begin(), kernel.output.begin() + type.getRank()},
                         static_cast<double>(type.getNumElements())});
    }
  }

  KernelState &addKernel(ArrayRef<int64_t> shape) {
    KernelState &state = kernels.emplace_back();
    for (int64_t extent : shape)
      state.output.push_back(newLoop(state, extent));
    return state;
  }

  /// Whether running `op` as late as `kernel` would keep an array from being updated in place.
  /// Storing its result instead must cost less than the copy.
  bool outlivesOperand(linalg::LinalgOp op, unsigned kernel) const {
    return llvm::any_of(valuesUsedBy(op), [&](Value value) {
      Operation *update = nextUpdate.lookup(ownerOf(value));
      return update && !kernels[kernel].fused.stored.front()->isBeforeInBlock(update) &&
             sizeOf(op) < static_cast<double>(cast<ShapedType>(value.getType()).getNumElements());
    });
  }

  static bool isRepeated(linalg::LinalgOp op, ArrayRef<Read> opReads) {
    return opReads.size() > 1 || opReads.front().count > sizeOf(op);
  }

  bool canInline(linalg::LinalgOp op, ArrayRef<Read> opReads) const {
    const int64_t instructions = instructionsPerPoint(op);
    const bool reduces = !isa<linalg::GenericOp>(op);
    return llvm::all_of(opReads, [&](const Read &read) {
      if (outlivesOperand(op, read.kernel))
        return false;
      if (!reduces && instructions == 0)
        return op.getNumDpsInputs() == 0 || read.chain < kLongestChain;
      if (isa<linalg::ContractOp>(op) || read.chain >= kLongestChain ||
          kernels[read.kernel].instructions + instructions > kMostInstructions)
        return false;
      if (reduces)
        return !isRepeated(op, opReads) && read.reductions < kMostNestedReductions;
      return !isRepeated(op, opReads) ||
             (opReads.size() <= kMostCopies &&
              read.repeatedInstructions + instructions <= kRepeatBudget);
    });
  }

  /// A kernel that can store `op` beside its other results: it computes each element once anyway,
  /// and runs before every other reader.
  std::optional<unsigned> findHost(linalg::LinalgOp op, ArrayRef<Read> opReads) const {
    if (opReads.empty() || !isa<linalg::GenericOp>(op))
      return std::nullopt;
    const unsigned earliest = llvm::max_element(opReads, [](const Read &a, const Read &b) {
                                return a.kernel < b.kernel;
                              })->kernel;
    const KernelState &host = kernels[earliest];
    auto root = dyn_cast<linalg::LinalgOp>(host.fused.stored.front());
    Operation *memoryReader = firstMemoryReader.lookup(op);
    const bool readsInStep = llvm::all_of(opReads, [&](const Read &read) {
      return read.kernel != earliest ||
             (read.position == host.output && read.reductions == 0 && read.chain < kLongestChain);
    });
    if (!root || !readsInStep || outlivesOperand(op, earliest) || shapeOf(root) != shapeOf(op) ||
        isa<linalg::ContractOp>(root) ||
        host.instructions + instructionsPerPoint(op) > kMostInstructions ||
        (memoryReader && !root->isBeforeInBlock(memoryReader)))
      return std::nullopt;
    return earliest;
  }

  static LinearIndex newLoop(KernelState &kernel, int64_t extent) {
    return extent == 1 ? LinearIndex() : LinearIndex::along(kernel.loops++);
  }

  /// Puts `op` into the kernel of `read`, which then reads its operands.
  void add(linalg::LinalgOp op, Read read) {
    KernelState &kernel = kernels[read.kernel];
    kernel.fused.ops.insert(op);
    kernel.instructions += instructionsPerPoint(op);
    ++read.chain;

    const Position iteration = iterationAt(op, read.position, [&](unsigned loop) {
      const int64_t extent = op.getStaticLoopRanges()[loop];
      read.count *= static_cast<double>(extent);
      return newLoop(kernel, extent);
    });
    // A product packs its operands, perhaps more than once, and cannot reduce while it does.
    if (isa<linalg::ContractOp>(op))
      read.reductions = kMostNestedReductions;
    else if (isa<linalg::ReduceOp>(op))
      ++read.reductions;

    for (OpOperand &operand : op->getOpOperands()) {
      read.position = operandAt(op, &operand, iteration);
      noteRead(operand.get(), read);
    }
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *captured) {
      noteReadFromMemory(captured->get(), kernel.fused.stored.front());
    });
  }

  void noteRead(Value value, const Read &read) {
    if (!value.getDefiningOp<linalg::LinalgOp>())
      return;
    SmallVector<Read> &known = reads[value.getDefiningOp()];
    auto *same = llvm::find_if(known, [&](const Read &other) {
      return other.kernel == read.kernel && other.position == read.position;
    });
    if (same == known.end()) {
      known.push_back(read);
      return;
    }
    same->count = std::max(same->count, read.count);
    same->chain = std::max(same->chain, read.chain);
    same->reductions = std::max(same->reductions, read.reductions);
    same->repeatedInstructions = std::max(same->repeatedInstructions, read.repeatedInstructions);
  }

  void noteReadFromMemory(Value value, Operation *reader) {
    if (!value.getDefiningOp())
      return;
    Operation *&first = firstMemoryReader[value.getDefiningOp()];
    if (!first || reader->isBeforeInBlock(first))
      first = reader;
  }

  std::vector<KernelState> kernels;
  DenseMap<Operation *, SmallVector<Read>> reads;
  /// For a result that must be in memory: the earliest place where it is read from there.
  DenseMap<Operation *, Operation *> firstMemoryReader;
  /// The next op that can take over the memory of a value.
  DenseMap<Value, Operation *> nextUpdate;
};

} // namespace

std::vector<FusedKernel> planKernels(Block &block) { return Planner().plan(block); }

} // namespace tnp::codegen
