// Launches whose threads do not wait for each other, but to turn a tile around.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Loops/Calls.h"
#include "Core/GpuAbi.h"

using namespace mlir;

namespace tnp::codegen {

/// One thread can keep this much in registers, and copies it sooner than a block meets.
constexpr int64_t kMaxSerialBytes = 128;
/// A warp reads a row of a tile, and then a column of its buffer, whose odd pitch spreads that over
/// all banks.
constexpr int64_t kTile = kWarpThreads, kPitch = kTile + 1;

static void emitTransposed(GpuBuilder &b, const Evaluator &outside, ArrayRef<LoopId> loops) {
  const KernelGraph &graph = outside.graph;
  const LoopId across = loops[loops.size() - 2], along = loops.back();
  const SmallVector<const Node *> transposed = transposedLoads(graph, across, along);
  const ThreadMapping others(graph, loops.drop_back(2));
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
    const auto buffers = llvm::map_to_vector(
        transposed, [&](const Node *load) { return b.shared(load->element(), kTile * kPitch); });
    forEachElement(/*byRows=*/false, [&](Evaluator &point, Int place) {
      for (auto [load, buffer] : llvm::zip_equal(transposed, buffers))
        b.storeAt(point.read(*load), buffer, place);
    });
    b.barrier();
    forEachElement(/*byRows=*/true, [&](Evaluator &point, Int place) {
      for (auto [load, buffer] : llvm::zip_equal(transposed, buffers))
        point.define(*load, b.loadAt(buffer, load->element(), place));
      emitStores(point);
    });
  });
}

void emitMap(GpuBuilder &b, const Evaluator &outside, const NestSchedule &results) {
  if (results.transposes)
    return emitTransposed(b, outside, results.loops);
  const ThreadMapping mapping(b, outside.graph, results, outside.graph.stores());
  b.forEachThread(mapping.vectors + mapping.singles, [&](Int index) {
    const auto emit = [&](bool isVector) {
      Evaluator point = isVector ? mapping.vectorAt(outside, index)
                                 : mapping.singleAt(outside, index - mapping.vectors);
      emitStores(point);
    };
    if (mapping.vectors.is(0) || mapping.singles.is(0))
      emit(mapping.singles.is(0));
    else
      b.branchIfBelow(index, mapping.vectors, emit);
  });
}

void emitSerially(GpuBuilder &b, const Evaluator &outside) {
  b.alone([&] {
    const ThreadMapping mapping(outside.graph, outside.graph.loops());
    b.forEach(mapping.singles, [&](Int index) {
      Evaluator point = mapping.singleAt(outside, index);
      emitStores(point);
    });
  });
}

void emitCopy(GpuBuilder &b, Value from, Value to) {
  const Type element = getElementTypeOrSelf(from);
  const Value source = pointerOf(b, from), target = pointerOf(b, to);
  const auto copy = [&](Int first, int64_t width) {
    b.store(b.load(b.advance(source, element, first), element, width, 1, width),
            b.advance(target, element, first), 1, width);
  };
  const Int count = llvm::product_of(sizesOf(b, from), Int(1));
  const int64_t bytes = element.getIntOrFloatBitWidth() / 8, width = abi::kGpuAlignment / bytes;
  if (count.isAtMost(kMaxSerialBytes / bytes))
    return b.alone([&] { b.forEach(count, [&](Int index) { copy(index, 1); }); });
  const Int vectors = count / width;
  b.forEachThread(vectors + count % width, [&](Int index) {
    b.branchIfBelow(index, vectors, [&](bool isVector) {
      copy(isVector ? index * width : index + vectors * (width - 1), isVector ? width : 1);
    });
  });
}

} // namespace tnp::codegen
