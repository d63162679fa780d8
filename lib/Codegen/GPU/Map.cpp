// Launches whose threads do not wait for each other, but to turn a tile around.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Core/GpuAbi.h"

using namespace mlir;

namespace tnp::codegen {

/// One thread does this much sooner than a block meets at a barrier, and can keep it in registers.
constexpr int64_t kMaxSerialWork = 256, kMaxSerialBytes = 128;
/// A warp reads a row of a tile, and then a column of its table, whose odd pitch spreads that over
/// all banks.
constexpr int64_t kTile = kWarpThreads, kPitch = kTile + 1;
/// Over fewer elements either way, most threads of a tile would idle.
constexpr int64_t kMinTransposedExtent = 16;
/// These keep the tables within shared memory.
constexpr size_t kMaxTransposed = 2;

/// The loads that are contiguous along `across`, and far from it along `along`.
static SmallVector<const Node *> findTransposed(const KernelGraph &graph, LoopId across,
                                                LoopId along) {
  if (graph.extent(across).isAtMost(kMinTransposedExtent - 1) ||
      graph.extent(along).isAtMost(kMinTransposedExtent - 1))
    return {};
  auto loads = llvm::filter_to_vector(reachable(graph.stores(), false), [&](const Node *node) {
    return node->kind == Node::Kind::Load && !node->isGuarded && node->starts().empty() &&
           node->variesAlong(along) && !isCoalesced(*node, along) &&
           node->address.strideAlong(across).is(1);
  });
  loads.truncate(std::min(loads.size(), kMaxTransposed));
  return loads;
}

static void emitTiles(GpuBuilder &b, const Evaluator &outside, LoopId across, Nodes transposed) {
  const KernelGraph &graph = outside.graph;
  const LoopId along = graph.loops().back();
  const Walk others(graph, llvm::filter_to_vector(graph.loops().drop_back(),
                                                  [&](LoopId loop) { return loop != across; }));
  const std::array<Int, 3> grid{others.singles, ceilDiv(graph.extent(across), kTile),
                                ceilDiv(graph.extent(along), kTile)};
  b.forEachBlock(grid[0] * grid[1] * grid[2], [&](Int block) {
    const SmallVector<Int> position = delinearize(block, grid);
    Evaluator matrix = others.singleAt(outside, position[0]);
    const Int firstRow = position[1] * kTile, firstColumn = position[2] * kTile;
    const auto forEachElement = [&](bool byRows, function_ref<void(Evaluator &, Int)> body) {
      b.forEach({{0, kTile}, kBlockWarps}, [&](Int first) {
        const Int lane = b.thread() % kTile, line = first + b.thread() / kTile;
        const Int row = byRows ? line : lane, column = byRows ? lane : line;
        b.ifBelow(firstRow + row, graph.extent(across), [&] {
          b.ifBelow(firstColumn + column, graph.extent(along), [&] {
            Evaluator point = matrix.at(across, firstRow + row).at(along, firstColumn + column);
            body(point, row * kPitch + column);
          });
        });
      });
    };
    const auto tables = llvm::map_to_vector(
        transposed, [&](const Node *load) { return b.shared(load->element(), kTile * kPitch); });
    forEachElement(/*byRows=*/false, [&](Evaluator &point, Int place) {
      for (auto [load, table] : llvm::zip_equal(transposed, tables))
        b.storeAt(point.read(*load), table, place);
    });
    b.barrier();
    forEachElement(/*byRows=*/true, [&](Evaluator &point, Int place) {
      for (auto [load, table] : llvm::zip_equal(transposed, tables))
        point.define(*load, b.loadAt(table, load->element(), place));
      emitStores(point);
    });
  });
}

void emitMap(GpuBuilder &b, const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const ArrayRef<LoopId> loops = graph.loops();
  if (!b.isInLaunch() && loops.size() > 1)
    for (const LoopId across : llvm::reverse(loops.drop_back()))
      if (const auto transposed = findTransposed(graph, across, loops.back()); !transposed.empty())
        return emitTiles(b, outside, across, transposed);

  const Walk walk(b, graph, loops, graph.stores());
  b.forEachThread(walk.vectors + walk.singles, [&](Int index) {
    const auto emit = [&](bool isVector) {
      Evaluator point =
          isVector ? walk.vectorAt(outside, index) : walk.singleAt(outside, index - walk.vectors);
      emitStores(point);
    };
    if (walk.vectors.is(0) || walk.singles.is(0))
      emit(walk.singles.is(0));
    else
      b.branchIfBelow(index, walk.vectors, emit);
  });
}

void emitLaunches(GpuBuilder &b, const KernelGraph &graph) {
  const Evaluator outside(b, graph, reduceSerially);
  const Node &store = *graph.stores().front();
  const auto allLoops = llvm::to_vector(llvm::concat<const LoopId>(graph.loops(), store.loops));
  if (!b.isInLaunch() && graph.work(allLoops, graph.stores()).isAtMost(kMaxSerialWork))
    return b.alone([&] {
      const Walk walk(graph, graph.loops());
      b.forEach(walk.singles, [&](Int index) {
        Evaluator point = walk.singleAt(outside, index);
        emitStores(point);
      });
    });
  if (store.kind == Node::Kind::Cumulative)
    return emitScan(b, outside);
  if (auto scatter = dyn_cast_if_present<ordered::ScatterOp>(store.op);
      scatter && !scatter.getUnique() && scatter.getStartRank() > 0)
    return emitOrderedScatter(b, outside);
  const auto reductions =
      llvm::filter_to_vector(reachable(graph.stores(), false), [](const Node *node) {
        return node->kind == Node::Kind::Reduce && !node->isGuarded;
      });
  if (reductions.empty())
    return emitMap(b, outside);
  emitReductions(b, outside, reductions);
}

void emitCopy(GpuBuilder &b, Value from, Value to) {
  const Type element = getElementTypeOrSelf(from);
  const Value source = pointerOf(b, from), target = pointerOf(b, to);
  const auto copy = [&](Int first, int64_t width) {
    b.store(b.load(b.advance(source, element, first), element, width, 1, width),
            b.advance(target, element, first), 1, width);
  };
  if (bytesOf(from.getType()) <= kMaxSerialBytes)
    return b.alone([&] { b.forEach(sizeOf(from), [&](Int index) { copy(index, 1); }); });
  const int64_t width = abi::kGpuAlignment * 8 / element.getIntOrFloatBitWidth(),
                vectors = sizeOf(from) / width;
  b.forEachThread(vectors + sizeOf(from) % width, [&](Int index) {
    b.branchIfBelow(index, vectors, [&](bool isVector) {
      copy(isVector ? index * width : index + vectors * (width - 1), isVector ? width : 1);
    });
  });
}

} // namespace tnp::codegen
