// Emits loops segment by segment, and in cache tiles where a load runs across the lanes.
#include "Codegen/CPU/Traversal.h"

#include "Codegen/CPU/Packing.h"
#include "Codegen/CPU/Segments.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Loops/Expr.h"
#include "Core/Abi.h"
#include "Core/Assert.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// x86 shuffles cheaply only within blocks of this size.
constexpr int64_t kBlockBytes = 16;
/// A loop this long is worth a second copy.
constexpr int64_t kMinVersionedExtent = 64;

/// Within each block of `side` lanes, swaps the number of the vector with that of the lane.
Values transposeBlocks(LoopBuilder &b, Values vectors) {
  const int64_t side = std::ssize(vectors), width = widthOf(vectors[0]);
  for (int64_t done = 1; done < side; done *= 2)
    vectors = llvm::map_to_vector<2>(llvm::seq(side), [&](int64_t row) {
      return b.shuffle({vectors[row / 2], vectors[row / 2 + side / 2]}, width, [&](int64_t lane) {
        const int64_t within = lane % side;
        return within % 2 * width + lane - within + row % 2 * side / 2 + within / 2;
      });
    });
  return vectors;
}

class NestEmitter {
public:
  NestEmitter(const Evaluator &outside, const Traversal &traversal,
              function_ref<void(Evaluator &)> body)
      : b(outside.b), graph(outside.graph), traversal(traversal), schedule(traversal.nest),
        transposed(transposedLoads(graph, schedule, traversal.roots)), body(body) {}

  void emit(Evaluator point, ArrayRef<Span> spans, bool isTiled = false) {
    if (spans.empty())
      return body(point);
    const LoopId loop = schedule.loops[schedule.loops.size() - spans.size()];
    hoistOutOf(point, loop, traversal.roots);
    if (spans.size() == 2 && !transposed.empty() && !isTiled)
      return emitTiles(point, spans[0], spans[1]);
    if (spans.size() == 1 && loop == schedule.vectorLoop && isLikelyLong(loop, spans[0]))
      return emitVersions(point, spans[0]);
    emitLoop(point, spans, isTiled);
  }

private:
  bool isLikelyLong(LoopId loop, const Span &span) const {
    if (span.longest && *span.longest < kMinVersionedExtent)
      return false;
    return span.longest || graph.likelyTripCount(loop) >= kMinVersionedExtent;
  }

  void emitLoop(const Evaluator &point, ArrayRef<Span> spans, bool isTiled) {
    const LoopId loop = schedule.loops[schedule.loops.size() - spans.size()];
    for (const Segment &segment :
         cover(graph, loop, spans[0], schedule.widthsOf(loop), traversal.mayRepeat))
      b.forEach(segment, [&](Int index) {
        emit(point.at(loop, index, segment), spans.drop_front(), isTiled);
      });
  }

  /// Where each outer loop is in its longest part, the innermost one needs no branch.
  void emitVersions(const Evaluator &point, const Span &span) {
    Evaluator interior = point;
    Value isInterior;
    for (const LoopId loop : ArrayRef(schedule.loops).drop_back()) {
      const std::optional<Segment> longest = longestPartOf(graph, loop);
      if (!longest)
        continue;
      const Expr inside(
          b, b.isBelow(point.counter(loop) - longest->range.begin, longest->range.length()));
      isInterior = isInterior ? Expr(b, isInterior) & inside : inside;
      interior.narrow(loop, *longest);
    }
    if (!isInterior)
      return emitLoop(point, span, true);
    b.branch(isInterior, [&](bool holds) { emitLoop(holds ? interior : point, span, true); });
  }

  void emitTiles(const Evaluator &point, const Span &rows, const Span &columns) {
    const auto pitch =
        static_cast<int64_t>(llvm::alignTo(2 * kTransposedTile, schedule.widths.front()));
    b.forEach(ceilDiv(rows.range.length(), kTransposedTile), [&](Int down) {
      b.forEach(ceilDiv(columns.range.length(), pitch), [&](Int across) {
        const std::array tile{rows.run(kTransposedTile, down), columns.run(pitch, across)};
        Evaluator inside = point;
        for (const Node *load : transposed)
          transpose(inside, *load, tile[0].range, tile[1].range, pitch);
        emit(inside, tile, /*isTiled=*/true);
      });
    });
  }

  /// Moves what `load` reads in a tile into a packed buffer, whose rows lie `pitch` apart.
  void transpose(Evaluator &point, const Node &load, Range rows, Range columns, int64_t pitch) {
    const LoopId rowLoop = schedule.loops[schedule.loops.size() - 2],
                 vectorLoop = schedule.loops.back();
    const Type element = load.element();
    const Value source =
        point.at(rowLoop, rows.begin).at(vectorLoop, columns.begin).pointerTo(load);
    const Value packed = point.moveToPacked(
        load, workspace(b, abi::kPackedOffset), kTransposedTile * pitch,
        {0 - rows.begin * pitch - columns.begin, {{rowLoop, pitch}, {vectorLoop, 1}}});
    const auto from = [&](Int row, Int column) {
      return b.advance(source, element, row + column * load.address.strideAlong(vectorLoop));
    };
    const auto to = [&](Int row, Int column) {
      return b.advance(packed, element, row * pitch + column);
    };

    const int64_t side = kBlockBytes / load.bytes(), width = traversal.vectorBytes / load.bytes();
    const Int height = rows.length(), length = columns.length();
    const Int wholeRows = height - height % side, wholeColumns = length - length % width;
    // Whole squares go through shuffles, and what is left at the edges one element at a time.
    b.forEach({{0, wholeColumns}, width}, [&](Int column) {
      b.forEach({{0, wholeRows}, side}, [&](Int row) {
        const Values loaded = llvm::map_to_vector<2>(llvm::seq(side), [&](int64_t first) {
          const auto blocks = llvm::map_to_vector(llvm::seq(width / side), [&](int64_t block) {
            return b.load(from(row, column + (block * side + first)), element, side);
          });
          return b.shuffle(blocks, width, std::identity());
        });
        for (auto [below, vector] : llvm::enumerate(transposeBlocks(b, loaded)))
          b.store(vector, to(row + static_cast<int64_t>(below), column));
      });
    });
    b.forEach({{ifLess(wholeRows, height, 0, wholeColumns), length}}, [&](Int column) {
      b.forEach({{ifLess(column, wholeColumns, wholeRows, 0), height}}, [&](Int row) {
        const Value value = b.load(from(row, column), element, 1);
        b.store(value, to(row, column));
      });
    });
  }

  LoopBuilder &b;
  const KernelGraph &graph;
  const Traversal &traversal;
  const NestSchedule &schedule;
  SmallVector<const Node *> transposed;
  function_ref<void(Evaluator &)> body;
};

} // namespace

void Traversal::emit(const Evaluator &outside, ArrayRef<Span> spans,
                     function_ref<void(Evaluator &)> body) const {
  TNP_ASSERT(spans.size() == nest.loops.size(), "each loop has a span");
  NestEmitter(outside, *this, body).emit(outside, spans);
}

} // namespace tnp::codegen
