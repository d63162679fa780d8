// Emits a sweep: tasks over tiles, which call a function of each stage for their rows.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Sweeps/Run.h"
#include "Codegen/Sweeps/VerifySweep.h"
#include "Core/Abi.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

class Sweep {
public:
  Sweep(LoopBuilder &builder, func::FuncOp kernel, SymbolTable &symbols, CpuTarget target)
      : b(builder), kernel(kernel), symbols(symbols), target(target),
        pointers(pointersOf(builder, kernel)) {
    this->target.threads = 1;
  }

  LogicalResult emitRun() {
    const std::optional<Run> found = Run::of(kernel, symbols, chooseTile);
    if (!found)
      return failure();
    const Run &run = *found;
    b.forEachTask(run.countTiles(), [&](Int task) {
      const SmallVector<Span, 2> rows = run.rowsOf(task);
      int64_t taken = 0;
      const Value scratch = workspace(b, abi::kScratchOffset);
      for (const auto &stage : run.stages) {
        for (const Value result : stage->call.getResults()) {
          const Type element = getElementTypeOrSelf(result);
          if (stage->reducesRows) {
            pointers[result] = b.advance(pointers.lookup(*result.user_begin()->result_begin()),
                                         element, task * sizeOf(result));
          } else if (!pointers.contains(result)) {
            pointers[result] =
                b.advance(scratch, b.getI8Type(), taken - run.bytesBefore(result, rows));
            taken += static_cast<int64_t>(llvm::alignTo(run.bytesInTile(result), abi::kAlignment));
          }
        }
        call(*stage, rows);
      }
    });
    return success();
  }

  LogicalResult emitLoop(scf::ForOp loop) {
    const std::optional<TiledLoop> found = TiledLoop::of(loop, symbols);
    if (!found)
      return kernel.emitOpError("must have a loop that can run band by band");
    const TiledLoop &tiled = *found;
    if (failed(verifyLoop(kernel, loop, tiled)))
      return failure();
    DenseMap<Value, Value> spares;
    auto empty = kernel.getOps<tensor::EmptyOp>().begin();
    for (const auto &level : tiled.levels)
      for (const Value result : level->call.getResults())
        spares[result] = pointers[result] = pointers.lookup(*empty++);

    const std::array<Int, 2> rounds{ceilDiv(tiled.iterations, tiled.iterationsAtOnce),
                                    tiled.reach > 0 ? 2 : 1};
    const int64_t bands = tiled.rows / tiled.height;
    b.forEach(rounds[0] * rounds[1], [&](Int round) {
      b.forEachTask(bands, [&](Int band) {
        const SmallVector<Int> position = delinearize(round, rounds);
        const Range iterations =
            Range{0, tiled.iterations}.run(tiled.iterationsAtOnce, position[0]);
        const Range rows{band * tiled.height,
                         ifLess(band, bands - 1, (band + 1) * tiled.height, tiled.rows)};
        b.forEach({iterations}, [&](Int iteration) {
          startIteration(loop, tiled, spares, iteration);
          for (auto [number, level] : llvm::enumerate(tiled.levels)) {
            const Int margin = ((iteration - iterations.begin) * std::ssize(tiled.levels) +
                                static_cast<int64_t>(number)) *
                               tiled.reach;
            emitLevel(tiled, *level,
                      {ifLess(position[1], 1, rows.begin + margin, rows.begin - margin),
                       ifLess(position[1], 1, rows.end - margin, rows.begin + margin)});
          }
        });
      });
    });
    return success();
  }

private:
  /// A carry goes back and forth between two buffers, so that its last value is in the result's.
  void startIteration(scf::ForOp loop, const TiledLoop &tiled, const DenseMap<Value, Value> &spares,
                      Int iteration) {
    const Value isFirst = b.isBelow(iteration, 1),
                isEven = b.isBelow((tiled.iterations - iteration) % 2, 1);
    for (auto [initial, carry, next, result] :
         llvm::zip_equal(loop.getInitArgs(), loop.getRegionIterArgs(), loop.getYieldedValues(),
                         loop.getResults())) {
      const Value own = pointers.lookup(result), spare = spares.lookup(next);
      const Value previous = arith::SelectOp::create(b, isEven, own, spare);
      pointers[carry] = arith::SelectOp::create(b, isFirst, pointers.lookup(initial), previous);
      pointers[next] = arith::SelectOp::create(b, isEven, spare, own);
    }
    for (auto index : loop.getOps<tensor::FromElementsOp>()) {
      pointers[index] = b.allocate(b.getI64Type(), 1);
      b.store(iteration.materialize(b), pointers.lookup(index));
    }
    for (const auto &stage : tiled.scalars) {
      for (const Value result : stage->call.getResults())
        pointers[result] = b.allocate(getElementTypeOrSelf(result), sizeOf(result));
      call(*stage, {});
    }
  }

  void emitLevel(const TiledLoop &tiled, const Stage &level, Range rows) {
    const int64_t extent = level.rows.front();
    const auto emit = [&](Range part) {
      b.ifBelow(part.begin, part.end, [&] {
        call(level, Span{part, tiled.reach > 0 ? 1 : tiled.height, 2 * tiled.height});
      });
    };
    emit({max(rows.begin, 0), min(rows.end, extent)});
    if (tiled.reach > 0)
      emit({min(rows.begin, 0) + tiled.rows, extent});
  }

  /// Calls the function that runs `stage` on `rows`, which it makes the first time.
  void call(const Stage &stage, ArrayRef<Span> rows) {
    auto arguments =
        llvm::map_to_vector(llvm::concat<Value>(stage.call.getOperands(), stage.call.getResults()),
                            [&](Value tensor) { return pointers.lookup(tensor); });
    for (const Span &span : rows)
      arguments.append({span.range.begin.materialize(b), span.range.end.materialize(b)});
    func::FuncOp &function = functions[&stage];
    if (!function)
      function = define(stage, rows, ValueRange(arguments).getTypes());
    func::CallOp::create(b, function, arguments);
  }

  func::FuncOp define(const Stage &stage, ArrayRef<Span> rows, TypeRange types) {
    LoopBuilder inner(b.getUnknownLoc(), b.getContext());
    auto function = func::FuncOp::create(inner, (stage.kernel.getName() + "_rows").str(),
                                         b.getFunctionType(types, {}));
    function.setPrivate();
    function->setLoc(stage.kernel.getLoc());
    symbols.insert(function, kernel->getIterator());
    inner.setInsertionPointToEnd(function.addEntryBlock());
    GraphOptions options{.rows = llvm::to_vector<2>(rows), .reducesRows = stage.reducesRows};
    const ValueRange bounds = function.getArguments().take_back(2 * rows.size());
    for (auto [depth, span] : llvm::enumerate(options.rows))
      span.range = {Int(inner, bounds[2 * depth]), Int(inner, bounds[2 * depth + 1])};
    KernelGraph graph(stage.kernel, denseBuffersOf(stage.kernel, function.getArguments()), options);
    emitKernel(inner, graph, target, /*isTask=*/true);
    func::ReturnOp::create(inner);
    return function;
  }

  LoopBuilder &b;
  func::FuncOp kernel;
  SymbolTable &symbols;
  CpuTarget target;
  /// Where each tensor would start, were all of it there.
  DenseMap<Value, Value> pointers;
  DenseMap<const Stage *, func::FuncOp> functions;
};

} // namespace

LogicalResult emitSweep(LoopBuilder &builder, func::FuncOp kernel, SymbolTable &symbols,
                        CpuTarget target) {
  const auto loops = llvm::to_vector(kernel.getOps<scf::ForOp>());
  Sweep sweep(builder, kernel, symbols, target);
  return loops.empty() ? sweep.emitRun() : sweep.emitLoop(loops.front());
}

} // namespace tnp::codegen
