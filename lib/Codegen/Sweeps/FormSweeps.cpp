// Gathers runs of kernels, and loops over kernels, into sweeps.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Nesting.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"
#include "Codegen/Passes.h"
#include "Codegen/Sweeps/Tiling.h"

#include "mlir/IR/IRMapping.h"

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

/// Whether an op can be passed by the kernels before it, with no loss.
bool isMovable(Operation *op) {
  if (isa<func::CallOp>(op))
    return !op->hasAttr(kUpdatedAttribute);
  return op->getNumRegions() == 0 && isPure(op) && !op->hasTrait<OpTrait::IsTerminator>();
}

class Former {
public:
  Former(SymbolTable &symbols, bool forGpu) : symbols(symbols), forGpu(forGpu) {}

  void rewrite(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (swept.contains(op))
        continue;
      auto loop = dyn_cast<scf::ForOp>(op);
      if (const std::optional<TiledLoop> tiled =
              loop && !forGpu ? TiledLoop::of(loop, symbols) : std::nullopt) {
        outlineLoop(loop, *tiled);
        continue;
      }
      for (Region &region : op->getRegions())
        llvm::for_each(region, [&](Block &inner) { rewrite(inner); });
      if (isa<func::CallOp>(op) &&
          llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()), isLarge))
        growFrom(op);
    }
  }

private:
  std::optional<Tile> tileFor(const Stages &stages) const {
    return forGpu ? chooseBlockTile(stages) : chooseTile(stages);
  }

  std::shared_ptr<const Stage> stageOf(Operation *op) {
    const auto [entry, isNew] = known.try_emplace(op);
    return isNew ? entry->second = Stage::of(op, symbols) : entry->second;
  }

  /// The sweep will stand in the place of its last stage. What lies between and needs a stage's
  /// result is deferred.
  void growFrom(Operation *first) {
    Stages stages;
    SmallVector<Operation *> deferred;
    DenseSet<Value> shared, made, late;
    const auto uses = [](Operation *op, const DenseSet<Value> &values) {
      return llvm::any_of(op->getOperands(), [&](Value value) { return values.contains(value); });
    };
    const auto join = [&](Operation *op) {
      if (!stages.emplace_back(stageOf(op)) || !tileFor(stages)) {
        stages.pop_back();
        return false;
      }
      shared.insert_range(llvm::make_filter_range(op->getOperands(), isLarge));
      (stages.back()->reducesRows ? late : made).insert_range(op->getResults());
      return true;
    };
    if (!join(first))
      return;
    size_t skipped = 0;
    for (Operation *op = first->getNextNode();
         isMovable(op) && skipped < kMaxSkipped && stages.size() < kMaxStages;
         op = op->getNextNode()) {
      if (!uses(op, late) && (uses(op, made) || uses(op, shared)) && join(op))
        continue;
      ++skipped;
      if (uses(op, late) || uses(op, made)) {
        deferred.push_back(op);
        late.insert_range(op->getResults());
      }
    }

    const bool readsColumns =
        stages[0]->reducesRows && cast<ShapedType>(first->getResultTypes()[0]).getNumElements() > 1;
    const std::optional<Tile> tile = tileFor(stages);
    if (!tile || (stages.size() == 1 && !readsColumns) || footprintOf(stages, {}) < kMinBytes)
      return;
    Operation *last = stages.back()->call;
    for (Operation *op : llvm::reverse(deferred))
      if (op->isBeforeInBlock(last))
        op->moveAfter(last);
    outlineRun(stages, stages[0]->countTiles(*tile));
  }

  using Results = function_ref<SmallVector<Value>(ImplicitLocOpBuilder &, const IRMapping &)>;

  /// Copies `ops` into a new kernel that returns `results`, and calls that after the last of them.
  func::CallOp outline(ArrayRef<Operation *> ops, const Stages &stages, Results results) {
    func::FuncOp sweep = createKernel(symbols, ops.back()->getLoc(), "sweep" + Twine(sweepCount++));
    auto b = ImplicitLocOpBuilder::atBlockEnd(sweep.getLoc(), sweep.addEntryBlock());
    sweep->setAttr(kSweepAttribute, b.getUnitAttr());
    for (const auto &stage : stages) {
      stage->kernel->removeAttr(kKernelAttribute);
      stage->kernel->setAttr(kStageAttribute, b.getUnitAttr());
    }
    IRMapping mapping;
    SmallVector<Value> arguments;
    for (Operation *op : ops) {
      for (const Value value : Nesting(op).valuesUsedBy(op)) {
        if (mapping.contains(value))
          continue;
        if (value.getDefiningOp<arith::ConstantOp>())
          b.clone(*value.getDefiningOp(), mapping);
        else
          mapping.map(arguments.emplace_back(value),
                      sweep.front().addArgument(value.getType(), value.getLoc()));
      }
      b.clone(*op, mapping);
    }
    const SmallVector<Value> returned = results(b, mapping);
    func::ReturnOp::create(b, returned);
    sweep.setFunctionType(b.getFunctionType(ValueRange(arguments), ValueRange(returned)));
    b.setInsertionPointAfter(ops.back());
    return func::CallOp::create(b, sweep, arguments);
  }

  void outlineRun(const Stages &stages, int64_t tiles) {
    const auto calls =
        llvm::map_to_vector(stages, [](const auto &stage) { return stage->call.getOperation(); });
    const auto isOutside = [&](OpOperand &use) {
      return !llvm::is_contained(calls, use.getOwner());
    };
    SmallVector<std::pair<OpResult, Operation *>> leaving;
    for (const auto &stage : stages)
      for (const OpResult result : stage->call.getResults())
        if (stage->reducesRows || llvm::any_of(result.getUses(), isOutside))
          leaving.emplace_back(
              result, stage->reducesRows ? stage->combinerOf(result.getResultNumber()) : nullptr);
    func::CallOp sweep =
        outline(calls, stages, [&](ImplicitLocOpBuilder &b, const IRMapping &mapping) {
          return llvm::map_to_vector(leaving, [&](auto entry) {
            const Value value = mapping.lookup(entry.first);
            const auto type = cast<RankedTensorType>(value.getType());
            const auto shape =
                llvm::to_vector(llvm::concat<const int64_t>(ArrayRef(tiles), type.getShape()));
            return entry.second ? ordered::ByTileOp::create(b, type.clone(shape), value).getResult()
                                : value;
          });
        });
    for (auto [entry, result] : llvm::zip_equal(leaving, sweep.getResults()))
      entry.first.replaceUsesWithIf(entry.second ? combineTiles(result, entry.second) : result,
                                    isOutside);
    for (Operation *call : llvm::reverse(calls))
      retire(call);
  }

  /// Calls a new kernel that combines the tiles' results as `like` combines its terms.
  Value combineTiles(Value partials, Operation *like) {
    const auto all = cast<RankedTensorType>(partials.getType());
    const RankedTensorType type = all.clone(all.getShape().drop_front());
    func::FuncOp kernel = createKernel(symbols, like->getLoc(), "combine" + Twine(combineCount++));
    kernel.setFunctionType(FunctionType::get(like->getContext(), all, type));
    auto b = ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), kernel.addEntryBlock());
    const Value identity = LinalgBuilder(b).fill(type, fillOf(like->getOperands().back()));
    func::ReturnOp::create(
        b, LinalgBuilder(b).reduce(
               kernel.getArgument(0), identity, 0, [&](auto in) -> SmallVector<Value> {
                 if (isa<linalg::ContractOp>(like))
                   return {in[0] + in[1]};
                 Block &body = like->getRegion(0).front();
                 IRMapping mapping;
                 mapping.map(body.getArguments(), llvm::to_vector_of<Value>(in));
                 for (Operation &op : body.without_terminator())
                   b.clone(op, mapping);
                 return {mapping.lookup(body.getTerminator()->getOperand(0))};
               }));
    b.setInsertionPointAfterValue(partials);
    return func::CallOp::create(b, kernel, partials).getResult(0);
  }

  /// Each result of a level needs one more buffer, which is an empty result.
  void outlineLoop(scf::ForOp loop, const TiledLoop &tiled) {
    func::CallOp sweep =
        outline({loop}, tiled.all(), [&](ImplicitLocOpBuilder &b, const IRMapping &mapping) {
          auto results = llvm::map_to_vector(loop.getResults(),
                                             [&](Value result) { return mapping.lookup(result); });
          for (const auto &level : tiled.levels)
            for (const Type type : level->call.getResultTypes())
              results.push_back(tensor::EmptyOp::create(b, type, ValueRange()));
          return results;
        });
    loop->replaceAllUsesWith(sweep.getResults().take_front(loop.getNumResults()));
    retire(loop);
  }

  /// The op lives on outside any block, so that no other gets its address.
  void retire(Operation *op) {
    op->dropAllReferences();
    op->remove();
    swept.try_emplace(op, op);
  }

  SymbolTable &symbols;
  bool forGpu;
  DenseMap<Operation *, std::shared_ptr<const Stage>> known;
  std::map<Operation *, OwningOpRef<Operation *>> swept;
  size_t sweepCount = 0, combineCount = 0;
};

struct FormSweepsPass : impl::FormSweepsPassBase<FormSweepsPass> {
  using FormSweepsPassBase::FormSweepsPassBase;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    DenseSet<StringRef> called;
    const WalkResult once = getOperation().walk([&](func::CallOp call) -> WalkResult {
      if (called.insert(call.getCallee()).second)
        return WalkResult::advance();
      return call.emitOpError("must be the only call of its kernel");
    });
    const auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    if (once.wasInterrupted() || failed(verifyStages(getOperation())) ||
        llvm::any_of(functions,
                     [](func::FuncOp function) { return failed(verifyOnTensors(function)); }))
      return signalPassFailure();
    Former former(symbols, forGpu);
    for (func::FuncOp function : functions)
      if (!isKernel(function) && !function->hasAttr(kStageAttribute))
        former.rewrite(function.front());
  }
};

} // namespace
} // namespace tnp::codegen
