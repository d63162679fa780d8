// Running combinations. A block takes a chunk of a long line, once it knows what comes before.
#include "Codegen/GPU/Emitters.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// Lines this short, or this many that lie side by side, get one thread each.
constexpr int64_t kMaxSerialLength = kBlockThreads, kManyLines = 8 << 10;
/// Two more launches cost about as much as a block takes for this many elements.
constexpr int64_t kMinChunkLength = 8 * kBlockThreads;

class Scan {
public:
  Scan(GpuBuilder &builder, const Evaluator &outside)
      : b(builder), outside(outside), node(*outside.graph.stores().front()),
        element(node.element()), loop(node.loops.front()), length(outside.graph.extent(loop)),
        lines(outside.graph, outside.graph.loops()) {}

  void emit() {
    const Int longest = isCoalesced(node, loop)
                            ? Int(kMaxSerialLength)
                            : ifLess(lines.singles, kManyLines, kMaxSerialLength, length);
    b.branchIfBelow(longest, length, [&](bool isLong) {
      if (isLong)
        return emitBlocks();
      b.forEachThread(lines.singles, [&](Int line) {
        Evaluator point = lines.singleAt(outside, line);
        emitStores(point);
      });
    });
  }

private:
  using Reader = function_ref<Value(Int)>;
  using Writer = function_ref<void(Int, Value)>;

  void emitBlocks() {
    const Int wanted = max(min(kEnoughBlocks / lines.singles, length / kMinChunkLength), 1);
    const Int chunkLength = roundUp(ceilDiv(length, wanted), kBlockThreads),
              chunks = ceilDiv(length, chunkLength);
    const Value totals = chunks.is(1) ? Value() : b.scratch(element, lines.singles * chunks),
                none = b.zeros(element, 1);
    const auto forEachChunk = [&](function_ref<void(Int, const Evaluator &, Range, Reader)> body) {
      b.forEachBlock(lines.singles * chunks, [&](Int block) {
        const Evaluator line = lines.singleAt(outside, block / chunks);
        body(block, line, Range{0, length}.run(chunkLength, block % chunks),
             [&](Int index) { return line.at(loop, index).evaluate(node.operands[0]); });
      });
    };
    b.ifBelow(1, chunks, [&] {
      forEachChunk([&](Int block, const Evaluator &, Range range, Reader read) {
        scan(range, range.begin, none, read, [&](Int index, Value value) {
          b.ifBelow(range.end - 1 - index, 1, [&] { b.storeAt(value, totals, block); });
        });
      });
      b.forEachBlock(lines.singles, [&](Int line) {
        const Range range{line * chunks, (line + 1) * chunks};
        scan(
            range, range.begin, none, [&](Int index) { return b.loadAt(totals, element, index); },
            [&](Int index, Value value) { b.storeAt(value, totals, index); });
      });
    });
    forEachChunk([&](Int block, const Evaluator &line, Range range, Reader read) {
      const Value before = b.branchIfBelow(0, range.begin, element, [&](bool isLater) {
                              return Values{isLater ? b.loadAt(totals, element, block - 1) : none};
                            }).front();
      scan(range, 0, before, read,
           [&](Int index, Value value) { line.at(loop, index).write(node, value); });
    });
  }

  /// `term` after `sofar`, if `at` is beyond `origin`; else `term` alone. So no identity is needed.
  Value follow(Value term, Value sofar, Int origin, Int at) {
    const Value combined = Evaluator(outside).applyBody(node.op, {term, sofar}).front();
    return arith::SelectOp::create(b, b.isBelow(origin, at), combined, term);
  }

  /// One block scans `range`. All from `origin` up to there has given `before`.
  void scan(Range range, Int origin, Value before, Reader read, Writer write) {
    const Int lane = b.thread() % kWarpThreads, warp = b.thread() / kWarpThreads;
    b.fold({range, kBlockThreads}, {before}, [&](Int first, Values carried) {
      const Int index = first + b.thread();
      Value value = read(min(index, range.end - 1));
      for (int32_t distance = 1; distance < kWarpThreads; distance *= 2)
        value = follow(value, b.fromBelow(value, distance), distance - 1, lane);
      b.borrowingShared([&] {
        const Value totals = b.shared(element, kBlockWarps);
        b.ifBelow(kWarpThreads - 1 - lane, 1, [&] { b.storeAt(value, totals, warp); });
        b.barrier();
        Value earlier = carried[0];
        for (const int64_t other : llvm::seq(kBlockWarps)) {
          carried[0] = follow(b.loadAt(totals, element, other), carried[0], origin, first + other);
          earlier = arith::SelectOp::create(b, b.isBelow(other, warp), carried[0], earlier);
        }
        value = follow(value, earlier, origin, first + warp);
      });
      b.ifBelow(index, range.end, [&] { write(index, value); });
      return carried;
    });
  }

  GpuBuilder &b;
  const Evaluator &outside;
  const Node &node;
  Type element;
  LoopId loop;
  Int length;
  const ThreadMapping lines;
};

} // namespace

void emitScan(GpuBuilder &builder, const Evaluator &outside) { Scan(builder, outside).emit(); }

} // namespace tnp::codegen
