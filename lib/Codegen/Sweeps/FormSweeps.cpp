// Finds the runs of kernels, and the loops over kernels, that can become sweeps.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Remarks.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/CreateSweeps.h"
#include "Codegen/Sweeps/Tiling.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_FORMSWEEPSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// Kernels that touch less than this stay in the cache, and on one core, as they are.
constexpr double kMinBytes = 128 << 10;
/// A kernel that touches this much can start a sweep, and an operand of this size is worth sharing.
constexpr double kLargeBytes = 16 << 10;
/// These keep compile time linear.
constexpr size_t kMaxStages = 24, kMaxSkipped = 12;

bool isLarge(Value tensor) { return bytesOf(tensor.getType()) >= kLargeBytes; }

/// Whether an op can be passed by the kernels before it, with no loss. An update cannot: a kernel
/// that read its target afterwards would force a copy.
bool isMovable(Operation *op) {
  if (auto kernel = dyn_cast<kernel::KernelOpInterface>(op))
    return kernel.getOutputs().empty();
  return op->getNumRegions() == 0 && isPure(op) && !op->hasTrait<OpTrait::IsTerminator>();
}

bool usesAny(Operation *op, const DenseSet<Value> &values) {
  return llvm::any_of(op->getOperands(), [&](Value value) { return values.contains(value); });
}

class SweepFormer {
public:
  explicit SweepFormer(bool forGpu) : forGpu(forGpu) {}

  void rewrite(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (isa<kernel::KernelOpInterface>(op)) {
        const bool isStageAlready = op->getBlock() != &block;
        if (!isStageAlready &&
            llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()), isLarge))
          growFrom(op);
        continue;
      }
      auto loop = dyn_cast<scf::ForOp>(op);
      if (const auto tiling = loop && !forGpu ? TimeTiling::of(loop) : std::nullopt) {
        createTimeSweep(loop, *tiling);
        continue;
      }
      if (isa<scf::WhileOp>(op) && !forGpu)
        remarkMissed(op, "tiling", "NotTiledInTime",
                     "its condition is tested after each iteration");
      for (Region &region : op->getRegions())
        llvm::for_each(region, [&](Block &inner) { rewrite(inner); });
    }
  }

private:
  std::shared_ptr<const Stage> stageOf(Operation *op) {
    if (!isa<kernel::DispatchOp>(op))
      return nullptr;
    const auto [entry, isNew] = known.try_emplace(op);
    return isNew ? entry->second = Stage::of(op) : entry->second;
  }

  /// Takes in each later kernel that shares data with those so far, if a tile still suits them all.
  void growFrom(Operation *first) {
    Stages stages;
    Tile tile;
    // The stages' large operands, their results, and what is not there until all tiles are done.
    DenseSet<Value> shared, made, late;
    const auto join = [&](Operation *op) {
      const std::optional<Tile> found = !stages.emplace_back(stageOf(op)) ? std::nullopt
                                        : forGpu                          ? chooseBlockTile(stages)
                                                                          : chooseTile(stages);
      if (!found) {
        stages.pop_back();
        return false;
      }
      tile = *found;
      shared.insert_range(llvm::make_filter_range(op->getOperands(), isLarge));
      (stages.back()->reducesRows ? late : made).insert_range(op->getResults());
      return true;
    };
    if (!join(first))
      return;
    SmallVector<Operation *> deferred;
    size_t skipped = 0;
    for (Operation *op = first->getNextNode();
         isMovable(op) && skipped < kMaxSkipped && stages.size() < kMaxStages;
         op = op->getNextNode()) {
      if (!usesAny(op, late) && (usesAny(op, made) || usesAny(op, shared)) && join(op))
        continue;
      skipped += isa<kernel::ExtentOp>(op) ? 0 : 1;
      if (usesAny(op, late) || usesAny(op, made)) {
        deferred.push_back(op);
        late.insert_range(op->getResults());
      }
    }

    // A kernel alone gains only if it sums columns, which it then reads a few rows at a time.
    const bool sumsColumns = stages[0]->reducesRows && sizeOf(first->getResult(0)) > 1;
    if (stages.size() == 1 && !sumsColumns)
      return;
    if (footprintOf(stages, {}) < kMinBytes)
      return remarkMissed(first, "tiling", "NotTiled", "its data stays in cache anyway");
    // The sweep stands in the place of its last stage, so what needs its results must come after.
    Operation *last = stages.back()->op;
    for (Operation *op : llvm::reverse(deferred))
      if (op->isBeforeInBlock(last))
        op->moveAfter(last);
    if (forGpu)
      createSweep(stages, Shape(tile.begin(), tile.end()));
    else
      addSpill(createSweep(stages, scaleWithRows(stages, tile)));
  }

  bool forGpu;
  /// No dispatch is ever erased, so none can take the address of another.
  DenseMap<Operation *, std::shared_ptr<const Stage>> known;
};

struct FormSweepsPass : impl::FormSweepsPassBase<FormSweepsPass> {
  using FormSweepsPassBase::FormSweepsPassBase;

  void runOnOperation() override {
    if (failed(verifyOnTensors(getOperation())))
      return signalPassFailure();
    SweepFormer(forGpu).rewrite(getOperation().front());
  }
};

} // namespace
} // namespace tnp::codegen
