// A matrix product in tiles of shared memory. The ops that were fused into its operands run as a
// tile is filled, and the epilogue as the sums leave.
#include "Codegen/GPU/Matmul.h"

#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/Tiles.h"
#include "Codegen/Loops/Expr.h"

using namespace mlir;

namespace tnp::codegen {

/// With fewer tiles than this, blocks share K; but each takes at least so many steps.
constexpr int64_t kEnoughTiles = 256, kMinChunkK = 256;
/// An odd pitch spreads a column of sums over the banks.
constexpr int64_t kSumPitch = kTileSide + 1;

GpuMatmul::GpuMatmul(GpuBuilder &builder, KernelGraph &graph)
    : MatmulLoops(graph), b(builder), outside(builder, graph, reduceSerially),
      element(contraction.element()),
      operandElement(getElementTypeOrSelf(contraction.op->getOperand(0))), batch(graph, batchLoops),
      outerK(graph, outerKLoops), rows(graph.extent(m)), columns(graph.extent(n)),
      sizeK(graph.extent(k)) {}

bool GpuMatmul::isContiguousAlong(Use operand, LoopId side) const {
  return llvm::any_of(reachable(operand.node, false), [&](const Node *load) {
    return load->buffer && load->variesAlong(k) && load->address.strideAlong(side).is(1);
  });
}

void GpuMatmul::forEachVector(ArrayRef<LoopId> loops, Nodes roots,
                              function_ref<void(Evaluator &, Int)> body) const {
  const KernelGraph &graph = outside.graph;
  ThreadMapping mapping(b, graph, vectorizeForThreads(graph, loops, roots), roots);
  // The dense buffer is aligned only if each of its rows is whole vectors.
  if (!mapping.singles.is(0))
    mapping = ThreadMapping(graph, loops);
  b.forEachThread(mapping.vectors + mapping.singles, [&](Int index) {
    Evaluator point =
        mapping.width > 1 ? mapping.vectorAt(outside, index) : mapping.singleAt(outside, index);
    body(point, index * mapping.width);
  });
}

void GpuMatmul::finish(Value sums, Int chunks) const {
  const Int count = batch.singles * rows * columns;
  SmallVector<LoopId> loops = batchLoops;
  loops.append({m, n});
  forEachVector(loops, outside.graph.stores(), [&](Evaluator &point, Int place) {
    const auto sumsOf = [&](Int chunk) {
      return Expr(b, b.load(b.advance(sums, element, chunk * count + place), element, point.lanes(),
                            /*stride=*/1, /*alignment=*/point.lanes()));
    };
    point.define(contraction,
                 b.fold({{1, chunks}}, {sumsOf(0)}, [&](Int chunk, const Values &sofar) {
                   return Values{Expr(b, sofar[0]) + sumsOf(chunk)};
                 }));
    emitStores(point);
  });
}

namespace {

class TiledMatmul {
public:
  TiledMatmul(const GpuMatmul &matmul, bool onTensorCores)
      : p(matmul), b(p.b), tiles(b, p.element, onTensorCores ? p.operandElement : p.element) {}

  void emit() {
    const Int stretches = ceilDiv(p.sizeK, tiles.sizeK()), steps = p.outerK.singles * stretches;
    std::array<Int, 4> grid{1, p.batch.singles, ceilDiv(p.rows, kTileSide),
                            ceilDiv(p.columns, kTileSide)};
    const Int squares = llvm::product_of(grid, Int(1)),
              count = p.batch.singles * p.rows * p.columns;
    const Int most = steps * tiles.sizeK() / kMinChunkK,
              wanted = most.isAtMost(1) ? 1 : max(min(kEnoughTiles / squares, most), 1);
    // Without any steps there is still a chunk, which gives zeros.
    const Int chunkSteps = max(ceilDiv(steps, wanted), 1);
    const Int chunks = grid[0] = wanted.is(1) ? 1 : max(ceilDiv(steps, chunkSteps), 1);
    const Value partials =
        chunks.is(1) ? Value() : b.scratch(p.element, ifLess(1, chunks, chunks * count, 0));

    b.forEachBlock(chunks * squares, [&](Int block) {
      const SmallVector<Int> position = delinearize(block, grid);
      const Evaluator matrix = p.batch.singleAt(p.outside, position[1]);
      const Int firstRow = position[2] * kTileSide, firstColumn = position[3] * kTileSide;
      Values sums(kSumVectors, b.zeros(p.element, kSumLanes));
      sums =
          b.fold({Range{0, steps}.run(chunkSteps, position[0])}, sums, [&](Int step, Values next) {
            const Evaluator point = p.outerK.singleAt(matrix, step / stretches);
            const Int firstStep = step % stretches * tiles.sizeK();
            b.borrowingShared([&] {
              const Value lhs = fill(point, p.lhs, p.m, firstRow, firstStep),
                          rhs = fill(point, p.rhs, p.n, firstColumn, firstStep);
              b.barrier();
              next = tiles.multiply(lhs, rhs, next);
            });
            return next;
          });
      forEachSum(sums, firstRow, firstColumn, [&](Int row, Int column, Value sum) {
        b.branchIfBelow(1, chunks, [&](bool isPartial) {
          if (isPartial)
            return b.storeAt(sum, partials,
                             position[0] * count + (position[1] * p.rows + row) * p.columns +
                                 column);
          Evaluator point = matrix.at(p.m, row).at(p.n, column);
          point.define(p.contraction, sum);
          emitStores(point);
        });
      });
    });
    b.ifBelow(1, chunks, [&] { p.finish(partials, chunks); });
  }

private:
  /// A tile of `operand`, with zeros beyond its edges. Neighbouring threads read along K,
  /// unless its loads are contiguous along `side`.
  Value fill(const Evaluator &point, Use operand, LoopId side, Int firstLine, Int firstStep) {
    const bool alongSide = p.isContiguousAlong(operand, side);
    const Value tile = tiles.allocate(), zero = b.zeros(p.operandElement, 1);
    b.forEach({{0, kTileSide * tiles.sizeK()}, kBlockThreads}, [&](Int first) {
      const Int index = first + b.thread();
      const Int line = alongSide ? index % kTileSide : index / tiles.sizeK(),
                step = alongSide ? index / kTileSide : index % tiles.sizeK();
      const Expr isInside = Expr(b, b.isBelow(firstLine + line, point.graph.extent(side))) &
                            Expr(b, b.isBelow(firstStep + step, p.sizeK));
      const Values value = b.branch(isInside, p.operandElement, [&](bool holds) {
        return Values{
            holds ? point.at(side, firstLine + line).at(p.k, firstStep + step).evaluate(operand)
                  : zero};
      });
      tiles.put(value[0], tile, line, step);
    });
    return tile;
  }

  /// The sums pass through shared memory, so that `body` is emitted once, and runs along the rows.
  void forEachSum(const Values &sums, Int firstRow, Int firstColumn,
                  function_ref<void(Int, Int, Value)> body) {
    const Value square = b.shared(p.element, kTileSide * kSumPitch);
    for (const int64_t vector : llvm::seq(kSumVectors))
      for (const int64_t lane : llvm::seq(kSumLanes)) {
        const auto [row, column] = tiles.placeOf(vector, lane);
        b.storeAt(b.lane(sums[vector], lane), square, row * kSumPitch + column);
      }
    b.barrier();
    const Int column = b.thread() % kTileSide;
    b.ifBelow(firstColumn + column, p.columns, [&] {
      b.forEach(
          {{b.thread() / kTileSide, min(p.rows - firstRow, kTileSide)}, kBlockThreads / kTileSide},
          [&](Int row) {
            body(firstRow + row, firstColumn + column,
                 b.loadAt(square, p.element, row * kSumPitch + column));
          });
    });
  }

  const GpuMatmul &p;
  GpuBuilder &b;
  const Tiles tiles;
};

} // namespace

void emitMatmul(GpuBuilder &builder, KernelGraph &graph, kernel::GpuAttr schedule) {
  const GpuMatmul matmul(builder, graph);
  const bool onTensorCores = schedule.getStrategy() == kernel::GpuStrategy::TensorCoreMatmul;
  builder.ifBelow(schedule.getTriesLibrary() ? tryLibrary(matmul) : 0, 1,
                  [&] { TiledMatmul(matmul, onTensorCores).emit(); });
}

} // namespace tnp::codegen
