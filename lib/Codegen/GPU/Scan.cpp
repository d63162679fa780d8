// Emits a kernel that ends in a running combination: a thread for each line, or else a prefix scan.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/GPU/PrefixScan.h"

using namespace mlir;

namespace tnp::codegen {

/// Lines this short, or this many that lie side by side, get one thread each.
constexpr int64_t kMaxSerialLength = kBlockThreads, kManyLines = 8 << 10;
/// The loads of a longer term are a small part of its time, and copies of it are slow to compile.
constexpr int64_t kMaxUnrolledWork = 32;

void emitScan(GpuBuilder &b, const Evaluator &outside) {
  const KernelGraph &graph = outside.graph;
  const Node &node = *graph.stores().front();
  const LoopId loop = node.loops.front();
  const Int length = graph.extent(loop);
  const ThreadMapping lines(graph, graph.loops());
  const Int longestSerial = isCoalesced(node, loop)
                                ? Int(kMaxSerialLength)
                                : ifLess(lines.singles, kManyLines, kMaxSerialLength, length);
  b.branchIfBelow(longestSerial, length, [&](bool isLong) {
    if (!isLong)
      return b.forEachThread(lines.singles, [&](Int line) {
        Evaluator point = lines.singleAt(outside, line);
        emitStores(point);
      });
    const auto at = [&](Int line, Int index) {
      return lines.singleAt(outside, line).at(loop, index);
    };
    const auto combine = [&](Value term, Value sofar) {
      return Evaluator(outside).applyBody(node.op, {term, sofar}).front();
    };
    scanLines(b, {.lines = lines.singles,
                  .length = length,
                  .element = node.element(),
                  .combine = combine,
                  .read = [&](Int line, Int i) { return at(line, i).evaluate(node.operands[0]); },
                  .write = [&](Int line, Int i, Value value) { at(line, i).write(node, value); },
                  .unrollsReads = graph.work({}, operandsOf(node)).isAtMost(kMaxUnrolledWork)});
  });
}

} // namespace tnp::codegen
