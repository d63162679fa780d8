// A packed, register-tiled matrix product.
//
// The tile works only on the workspace: it reads a packed panel and a packed block, and writes a
// packed strip. So it has no edges and no strides. All of that, and the ops that were fused into
// the operands and the result, is left to the copies around it, whose cost is quadratic where its
// own is cubic.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/MatmulPlan.h"
#include "Codegen/CPU/Packing.h"
#include "Codegen/CPU/Traversal.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Loops/Expr.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {
namespace {

/// Packing one row of the right operand takes a fraction of the time that a line needs to arrive.
constexpr int64_t kRowsAhead = 4;

/// A matrix in the workspace.
struct Packed {
  Packed from(Value corner) const { return {corner, rowStride, columnStride}; }

  Value base;
  Int rowStride, columnStride;
};

class Matmul {
public:
  Matmul(LoopBuilder &builder, KernelGraph &graph, kernel::CpuMatmulAttr schedule)
      : schedule(schedule), plan(builder, graph, schedule), graph(graph),
        outside(builder, graph, /*reduce=*/nullptr), b(builder) {}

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
    return {b.advance(block, plan.element, column * (plan.blockK + 1)), plan.tileColumns, 1};
  }

  void divideWorkspace() {
    const int64_t bytes = plan.element.getIntOrFloatBitWidth() / 8;
    Value next = workspace(b, 0);
    const auto take = [&](int64_t count) {
      const auto size = static_cast<int64_t>(llvm::alignTo(count * bytes, abi::kAlignment));
      return std::exchange(next, b.advance(next, b.getI8Type(), size));
    };
    const int64_t depth = llvm::alignTo(plan.blockK, plan.lanes);
    const Value panelBase = take(plan.tileRows * depth);
    panel = schedule.getPacksAlongK() ? Packed{panelBase, depth, 1}
                                      : Packed{panelBase, 1, plan.tileRows};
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

  Evaluator enter(const Evaluator &point, ArrayRef<LoopId> loops, ArrayRef<Int> indices) const {
    return loops.empty() ? point
                         : enter(point.at(loops[0], graph.span(loops[0]).range.begin + indices[0]),
                                 loops.drop_front(), indices.drop_front());
  }

  /// The `index`th run of `length`, a multiple of `grain`, along `loop`.
  Span runOf(LoopId loop, Int length, int64_t grain, Int index) const {
    const Span &span = graph.span(loop);
    return {span.range.run(length, index), std::gcd(span.grain, grain), span.longest};
  }

  void emitUnit(ArrayRef<Int> indices) {
    const Evaluator matrix = enter(outside, plan.batchLoops, indices);
    const Span columns =
        runOf(plan.n, plan.unitColumns, plan.tileColumns, indices[indices.size() - 2]);
    const Span rows = runOf(plan.m, plan.unitRows, plan.tileRows, indices.back());
    const Int width = columns.range.length();
    if (!(graph.span(plan.n).range.length() % plan.tileColumns).is(0))
      clear(blockTile((width - 1) / plan.tileColumns * plan.tileColumns).base,
            plan.blockK * plan.tileColumns);

    // A sum of no terms still takes one pass, of depth 0, to store its zeros.
    const auto countSteps = [&](LoopId loop) {
      const Int length = graph.span(loop).range.length();
      return graph.extent(loop).isAtLeast(1) ? length : max(length, 1);
    };
    auto grid = llvm::map_to_vector(plan.outerKLoops, countSteps);
    Span whole = graph.span(plan.k);
    grid.push_back(whole.longest.value_or(plan.blockK + 1) <= plan.blockK
                       ? 1
                       : ceilDiv(countSteps(plan.k), plan.blockK));
    Int terms = graph.extent(plan.k);
    for (const LoopId loop : plan.outerKLoops) {
      whole.range.end = ifLess(0, graph.extent(loop), whole.range.end, whole.range.begin);
      terms = terms * graph.extent(loop);
    }
    const Int passes = llvm::product_of(grid, Int(1));
    b.forEach(passes, [&](Int pass) {
      const SmallVector<Int> position = delinearize(pass, grid);
      const Evaluator point = enter(matrix, plan.outerKLoops, position);
      const Span depth = whole.run(plan.blockK, position.back());
      b.ifBelow(0, terms, [&] { packBlock(point, depth, columns); });
      b.forEach(ceilDiv(rows.range.length(), plan.tileRows), [&](Int index) {
        const Span panelRows = rows.run(plan.tileRows, index);
        b.ifBelow(0, terms, [&] { packPanel(point, panelRows, depth); });
        b.forEach({{0, width}, plan.tileColumns}, [&](Int column) {
          prefetchRows(
              point.at(plan.n, columns.range.begin + column).at(plan.k, depth.range.begin + column),
              panelRows.range.begin);
          emitTile(column, depth.range.length());
        });
        unpackStrip(point, panelRows, columns, pass, passes);
      });
    });
  }

  /// Calls `body` at each index of the first loop and each vector of the second, with their
  /// distances from the starts of `spans`.
  void forEachVector(const Evaluator &point, std::array<LoopId, 2> loops, std::array<Span, 2> spans,
                     ArrayRef<int64_t> widths, Nodes roots,
                     function_ref<void(Evaluator &, Int, Int)> body) const {
    const Traversal traversal{vectorizeLast(graph, loops, widths, roots), llvm::to_vector(roots),
                              schedule.getVectorBytes()};
    traversal.emit(point, spans, [&](Evaluator &here) {
      const Int first = here.counter(loops[0]) - spans[0].range.begin;
      body(here, first, here.counter(loops[1]) - spans[1].range.begin);
    });
  }

  /// Operands of 16-bit floats are extended as they are packed, so the tile knows only one type.
  Value packedValue(Evaluator &point, Use operand) const {
    return b.widen(extendTo({b, point.evaluate(operand)}, plan.element), point.lanes());
  }

  void packBlock(const Evaluator &point, const Span &depth, const Span &columns) {
    forEachVector(
        point, {plan.k, plan.n}, {depth, columns}, plan.tileColumns, plan.rhs.node,
        [&](Evaluator &here, Int step, Int column) {
          const Int within = here.lanes() == plan.tileColumns ? 0 : column % plan.tileColumns;
          for (const Node &node : graph.nodes())
            if (node.buffer && here.lanes() == plan.tileColumns && isFar(node, plan.k, plan.n))
              prefetch(here, node, node.address.strideAlong(plan.k) * kRowsAhead);
          const Value value = packedValue(here, plan.rhs);
          b.store(value, addressOf(blockTile(column - within), step, within));
        });
  }

  void packPanel(const Evaluator &point, const Span &rows, const Span &depth) {
    const auto pack = [&](Evaluator &here, Int row, Int step) {
      const Value value = packedValue(here, plan.lhs);
      b.store(value, addressOf(panel, row, step));
    };
    if (schedule.getPacksAlongK())
      return forEachVector(point, {plan.m, plan.k}, {rows, depth}, 2 * plan.lanes, plan.lhs.node,
                           pack);
    forEachVector(point, {plan.k, plan.m}, {depth, rows}, plan.tileRows, plan.lhs.node,
                  [&](Evaluator &here, Int step, Int row) { pack(here, row, step); });
  }

  /// Whether `access` runs along `inner`, and its rows along `outer` are too many to be in the
  /// cache.
  bool isFar(const Node &access, LoopId outer, LoopId inner) const {
    const Int bytes =
        graph.maxTripCount(outer) * access.address.strideAlong(outer) * access.bytes();
    return access.starts().empty() && access.address.strideAlong(inner).is(1) &&
           bytes.estimate() > static_cast<double>(schedule.getPrefetchAbove());
  }

  /// Fetches the lines that a tile's width of `access` takes up.
  void prefetch(Evaluator point, const Node &access, Int offset) {
    const Value first = point.pointerTo(access);
    for (int64_t column = 0; column < plan.tileColumns; column += abi::kAlignment / access.bytes())
      b.prefetch(b.advance(first, access.element(), offset + column));
  }

  /// While a tile computes, its share of what the next copies need arrives: these rows of the
  /// results and the epilogue's operands, and the following ones of the left operand.
  void prefetchRows(const Evaluator &point, Int firstRow) {
    for (const Node &node : graph.nodes()) {
      if (!node.buffer || !(isFar(node, plan.m, plan.n) || isFar(node, plan.m, plan.k)))
        continue;
      const int64_t ahead = node.variesAlong(plan.n) ? 0 : plan.tileRows;
      for (const int64_t row : llvm::seq(ahead, ahead + plan.tileRows))
        prefetch(point.at(plan.m, firstRow), node, node.address.strideAlong(plan.m) * row);
    }
  }

  void emitTile(Int column, Int depth) {
    const Packed tile = blockTile(column);
    const auto multiply = [&](Int first, int64_t count, Values sums) {
      const Value lefts = addressOf(panel, 0, first), rights = addressOf(tile, first, 0);
      for (const int64_t step : llvm::seq(count)) {
        const Expr right(
            b, b.load(addressOf(tile.from(rights), step, 0), plan.element, plan.tileColumns));
        for (auto [row, sum] : llvm::enumerate(sums)) {
          const Value address = addressOf(panel.from(lefts), static_cast<int64_t>(row), step);
          const Expr left(b, b.widen(b.load(address, plan.element, 1), plan.tileColumns));
          sum =
              left.isFloat() ? left.apply<vector::FMAOp>(right, sum) : left * right + Expr(b, sum);
        }
      }
      return sums;
    };
    Values sums(plan.tileRows, b.zeros(plan.element, plan.tileColumns));
    // No step is left over if the unrolling divides each block of K, the last one too.
    const Int all = graph.span(plan.k).range.length();
    const bool isEven = (all % schedule.getUnroll()).is(0) &&
                        (all.isAtMost(plan.blockK) || plan.blockK % schedule.getUnroll() == 0);
    const Int middle = isEven ? depth : depth - depth % schedule.getUnroll();
    const auto segments =
        std::to_array<Segment>({{{0, middle}, schedule.getUnroll()}, {{middle, depth}}});
    for (const Segment &steps : ArrayRef(segments).take_front(isEven ? 1 : 2))
      sums = b.fold(steps, sums, [&](Int first, const Values &sofar) {
        return multiply(first, steps.width, sofar);
      });
    for (auto [row, sum] : llvm::enumerate(sums))
      b.store(sum, addressOf(strip, static_cast<int64_t>(row), column));
  }

  /// The passes over the depth add up in a result's buffer. The last one goes on to the epilogue.
  void unpackStrip(const Evaluator &point, const Span &rows, const Span &columns, Int pass,
                   Int passes) {
    const auto unpack = [&](bool isLast) {
      forEachVector(
          point, {plan.m, plan.n}, {rows, columns}, plan.tileColumns,
          isLast ? graph.stores() : Nodes(), [&](Evaluator &here, Int row, Int column) {
            Expr sum(b, b.load(addressOf(strip, row, column), plan.element, here.lanes()));
            if (!pass.is(0))
              sum = Expr(b, b.branch(b.isBelow(pass, 1), sum.type(), [&](bool isFirst) {
                               return Values{isFirst ? sum : sum + Expr(b, here.read(plan.store))};
                             }).front());
            here.define(plan.contraction, Value(sum));
            if (isLast)
              emitStores(here);
            else
              here.write(plan.store, sum);
          });
    };
    if (passes.is(1) ||
        (graph.stores().size() == 1 && plan.store.operands[0].node == &plan.contraction))
      unpack(true);
    else
      b.branch(b.isBelow(passes - pass, 2), unpack);
  }

  kernel::CpuMatmulAttr schedule;
  const MatmulPlan plan;
  const KernelGraph &graph;
  const Evaluator outside;
  LoopBuilder &b;
  /// A tile's rows of the left operand, and the same rows of the result.
  Packed panel, strip;
  /// The right operand, tile after tile.
  Value block;
};

} // namespace

void emitMatmul(LoopBuilder &builder, KernelGraph &graph, kernel::CpuMatmulAttr schedule) {
  Matmul(builder, graph, schedule).emit();
}

} // namespace tnp::codegen
