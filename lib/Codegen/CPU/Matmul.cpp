// A packed, register-tiled matrix product.
//
// The tile works only on the workspace: it reads a packed panel and a packed block, and writes a
// packed strip. So it has no edges and no strides. All of that, and the ops that were fused into
// the operands, is left to the copies around it, whose cost is quadratic where its own is cubic.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/MatmulPlan.h"
#include "Codegen/CPU/Tasks.h"
#include "Codegen/Expr.h"
#include "Core/Abi.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A matrix in the workspace.
struct Packed {
  Value base;
  Int rowStride, columnStride;
};

class Matmul {
public:
  Matmul(KernelGraph &graph, const Evaluator &outside, CpuTarget target)
      : plan(graph, target), graph(graph), outside(outside), b(outside.b),
        panelSchedule(outside.costs.schedule({plan.m, plan.k}, plan.lhs.node, false)) {}

  void emit() {
    b.forEachTask(plan.tasks, [&](Int task) {
      divideWorkspace();
      const Range units{plan.units * task / plan.tasks, plan.units * (task + 1) / plan.tasks};
      b.forEach({units}, [&](Int unit) { emitUnit(delinearize(unit, plan.unitGrid)); });
    });
  }

private:
  Value addressOf(const Packed &matrix, Int row, Int column) {
    return b.advance(matrix.base, plan.element,
                     row * matrix.rowStride + column * matrix.columnStride);
  }

  /// The tiles of the block are one row apart, so that they fall into different cache sets.
  Packed blockTile(Int column) {
    return {b.advance(block, plan.element, column * (plan.blockDepth + 1)), plan.tileColumns, 1};
  }

  void divideWorkspace() {
    const int64_t bytes = plan.element.getIntOrFloatBitWidth() / 8;
    Value next =
        callRuntime(b, abi::kWorkspaceName, b.getType<LLVM::LLVMPointerType>(), {}).front();
    const auto take = [&](int64_t count) {
      const auto size = static_cast<int64_t>(llvm::alignTo(count * bytes, abi::kAlignment));
      return std::exchange(next, b.advance(next, b.getI8Type(), size));
    };
    // The panel keeps the orientation in which the left operand is cheaper to read.
    const int64_t depth = llvm::alignTo(plan.blockDepth, plan.lanes);
    const Value panelBase = take(plan.tileRows * depth);
    panel = packsAlongDepth() ? Packed{panelBase, depth, 1} : Packed{panelBase, 1, plan.tileRows};
    strip = {take(plan.tileRows * plan.blockColumns), plan.blockColumns, 1};
    block = next;
    clear(panel.base, plan.tileRows * depth);
  }

  /// What lies beyond an edge is multiplied and thrown away. Were it a subnormal, that would be
  /// slow.
  void clear(Value pointer, int64_t count) {
    const Value zeros = b.zeros(plan.element, plan.lanes);
    b.forEach({{0, count}, plan.lanes},
              [&](Int offset) { b.store(zeros, b.advance(pointer, plan.element, offset)); });
  }

  bool packsAlongDepth() const { return panelSchedule.loops.back() == plan.k; }

  static Evaluator enter(const Evaluator &point, ArrayRef<LoopId> loops, ArrayRef<Int> indices) {
    return loops.empty()
               ? point
               : enter(point.at(loops[0], indices[0]), loops.drop_front(), indices.drop_front());
  }

  void emitUnit(ArrayRef<Int> indices) {
    const Evaluator matrix = enter(outside, plan.batchLoops, indices);
    const Range columns =
        runOf({0, graph.extent(plan.n)}, plan.unitColumns, indices[indices.size() - 2]);
    const Range rows = runOf({0, graph.extent(plan.m)}, plan.unitRows, indices.back());
    if (!(graph.extent(plan.n) % plan.tileColumns).is(0))
      clear(blockTile((columns.end - columns.begin - 1) / plan.tileColumns * plan.tileColumns).base,
            plan.blockDepth * plan.tileColumns);

    auto grid =
        llvm::map_to_vector(plan.outerDepthLoops, [&](LoopId loop) { return graph.extent(loop); });
    grid.push_back(ceilDiv(graph.extent(plan.k), plan.blockDepth));
    b.forEach(llvm::product_of(grid, Int(1)), [&](Int pass) {
      const SmallVector<Int> position = delinearize(pass, grid);
      const Evaluator point = enter(matrix, plan.outerDepthLoops, position);
      const Range depth = runOf({0, graph.extent(plan.k)}, plan.blockDepth, position.back());
      packBlock(point, depth, columns);
      b.forEach({rows, plan.tileRows}, [&](Int firstRow) {
        const Range panelRows{firstRow, min(firstRow + plan.tileRows, rows.end)};
        packPanel(point, panelRows, depth);
        b.forEach({{0, columns.end - columns.begin}, plan.tileColumns},
                  [&](Int column) { emitTile(column, depth.end - depth.begin); });
        unpackStrip(point, panelRows, columns, pass);
      });
    });
  }

  /// Calls `body` at each index of `outer`, and each vector of `inner`.
  void forEachVector(const Evaluator &point, LoopId outer, Range outerRange, LoopId inner,
                     Range innerRange, ArrayRef<int64_t> widths,
                     function_ref<void(Evaluator &, Int, Int, int64_t)> body) {
    b.forEach({outerRange}, [&](Int i) {
      for (const Segment &segment : cover(innerRange, graph.extent(inner), widths))
        b.forEach(segment, [&](Int j) {
          Evaluator here = point.at(outer, i).at(inner, j, segment.width);
          body(here, i - outerRange.begin, j - innerRange.begin, segment.width);
        });
    });
  }

  void packBlock(const Evaluator &point, Range depth, Range columns) {
    forEachVector(point, plan.k, depth, plan.n, columns, plan.tileColumns,
                  [&](Evaluator &here, Int step, Int column, int64_t width) {
                    const Int within = width == plan.tileColumns ? 0 : column % plan.tileColumns;
                    const Value value = b.widen(here.evaluate(plan.rhs), width);
                    b.store(value, addressOf(blockTile(column - within), step, within));
                  });
  }

  void packPanel(const Evaluator &point, Range rows, Range depth) {
    const auto pack = [&](Evaluator &here, Int row, Int step, int64_t width) {
      const Value value = b.widen(here.evaluate(plan.lhs), width);
      b.store(value, addressOf(panel, row, step));
    };
    if (packsAlongDepth())
      return forEachVector(point, plan.m, rows, plan.k, depth, 2 * plan.lanes, pack);
    forEachVector(
        point, plan.k, depth, plan.m, rows, plan.tileRows,
        [&](Evaluator &here, Int step, Int row, int64_t width) { pack(here, row, step, width); });
  }

  void emitTile(Int column, Int depth) {
    const Packed tile = blockTile(column);
    const Values zeros(plan.tileRows, b.zeros(plan.element, plan.tileColumns));
    const Values sums = b.fold({{0, depth}}, zeros, [&](Int step, Values next) {
      const Expr right(b, b.load(addressOf(tile, step, 0), plan.element, plan.tileColumns));
      const Value first = addressOf(panel, 0, step);
      for (auto [row, sum] : llvm::enumerate(next)) {
        const Value address =
            b.advance(first, plan.element, panel.rowStride * static_cast<int64_t>(row));
        const Expr left(b, b.widen(b.load(address, plan.element, 1), plan.tileColumns));
        sum = left.isFloat() ? left.apply<vector::FMAOp>(right, sum) : left * right + Expr(b, sum);
      }
      return next;
    });
    for (auto [row, sum] : llvm::enumerate(sums))
      b.store(sum, addressOf(strip, static_cast<int64_t>(row), column));
  }

  /// The first pass over the depth sets the result, and the others add to it.
  void unpackStrip(const Evaluator &point, Range rows, Range columns, Int pass) {
    forEachVector(point, plan.m, rows, plan.n, columns, plan.tileColumns,
                  [&](Evaluator &here, Int row, Int column, int64_t width) {
                    Expr sum(b, b.load(addressOf(strip, row, column), plan.element, width));
                    if (!pass.is(0)) {
                      const Expr passes(b, pass.materialize(b));
                      const Expr total = sum + Expr(b, here.read(plan.store));
                      sum = select(passes == passes.zero(), sum, total);
                    }
                    here.write(plan.store, sum);
                  });
  }

  const MatmulPlan plan;
  const KernelGraph &graph;
  const Evaluator &outside;
  LoopBuilder &b;
  const Schedule panelSchedule;
  /// A tile's rows of the left operand, and the same rows of the result.
  Packed panel, strip;
  /// The right operand, tile after tile.
  Value block;
};

} // namespace

void emitMatmul(KernelGraph &graph, const Evaluator &outside, CpuTarget target) {
  Matmul(graph, outside, target).emit();
}

} // namespace tnp::codegen
