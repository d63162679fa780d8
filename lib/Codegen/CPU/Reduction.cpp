// The loops of a reduction. The order in which it combines its terms depends on shapes alone.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/Segments.h"
#include "Codegen/CPU/Workspace.h"
#include "Codegen/Loops/Accumulator.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A long reduction is cut into at most this many tasks, whose results wait on the stack.
constexpr int64_t kMaxChunks = 32;

class Reduction : Accumulator {
public:
  Reduction(const Node &node, Evaluator &point, kernel::CpuAttr all)
      : Accumulator(node, point), terms(operandsOf(node)), resultWidth(point.widthOf(node)),
        taskWork(all.getTaskWork()), schedule{node.loops} {
    // Only one loop can be in the lanes.
    if (point.hasLanes())
      return;
    const SmallVector<const Node *> reductions = point.graph.reductions();
    const Attribute own = all.getReductions()[llvm::find(reductions, &node) - reductions.begin()];
    schedule = NestSchedule::of(cast<kernel::NestAttr>(own), node.loops);
  }

  Values emit() {
    if (node.loops.empty())
      return accumulate(point, start(resultWidth));
    SmallVector<Span> spans = point.graph.spansOf(schedule.loops);
    const Int extent = point.graph.extent(schedule.loops.front());
    const int64_t grain = schedule.widthsOf(schedule.loops.front()).front();
    const Int wanted = countTasks(work * resultWidth, taskWork, kMaxChunks);
    if (wanted.is(1) || extent.isAtMost(grain))
      return reduce(spans);
    const Int length = roundUp(ceilDiv(max(extent, 1), wanted), grain),
              chunks = ceilDiv(extent, length);

    // Each task leaves its result in a slot of its own, and the slots are combined in their order.
    const auto partials = llvm::map_to_vector(identities, [&](Value identity) {
      return b.allocate(identity.getType(), kMaxChunks * resultWidth);
    });
    const auto slot = [&](size_t result, Int chunk) {
      return b.advance(partials[result], identities[result].getType(), chunk * resultWidth);
    };
    b.forEachTask(chunks, [&](Int chunk) {
      spans[0] = {spans[0].range.run(length, chunk), grain, length.known()};
      for (auto [result, value] : llvm::enumerate(reduce(spans)))
        b.store(value, slot(result, chunk));
    });
    return foldPlainly({{0, chunks}}, resultWidth, [&](Int chunk, const Values &sofar) {
      return combine(llvm::map_to_vector<2>(llvm::seq(identities.size()),
                                            [&](size_t result) {
                                              return b.load(slot(result, chunk),
                                                            identities[result].getType(),
                                                            resultWidth);
                                            }),
                     sofar);
    });
  }

private:
  /// Each segment of the innermost loop gets the other loops around it, so that its lanes are
  /// combined only once.
  Values reduce(ArrayRef<Span> spans) {
    const LoopId innermost = schedule.loops.back();
    Values total;
    for (const Segment &segment :
         cover(point.graph, innermost, spans.back(), schedule.widthsOf(innermost))) {
      const auto extended = [&] {
        Values part = reduceLoops(point, spans, segment, total.empty());
        if (segment.width > 1)
          part = combineLanes(part);
        return total.empty() ? part : combine(part, total);
      };
      if (segment.width == 1 || point.graph.extent(innermost).known()) {
        total = extended();
        continue;
      }
      // A short row would spend most of its time on combining lanes that hold nothing.
      const Values before = total.empty() ? start(resultWidth) : total;
      total = b.branchIfBelow(0, segment.range.length(), ValueRange(before).getTypes(),
                              [&](bool hasTerms) { return hasTerms ? extended() : before; });
    }
    return total;
  }

  Values reduceLoops(Evaluator outer, ArrayRef<Span> spans, const Segment &innermost,
                     bool isFirst) {
    const LoopId loop = schedule.loops[schedule.loops.size() - spans.size()];
    const Segment segment = spans.size() == 1 ? innermost : Segment{spans[0].range};
    const int64_t width = std::max(innermost.width, resultWidth);
    hoistOutOf(outer, loop, terms);
    const auto step = [&](Int index, const Values &sofar) {
      const Evaluator inner = outer.at(loop, index, segment);
      return spans.size() == 1
                 ? accumulate(inner, sofar)
                 : combine(reduceLoops(inner, spans.drop_front(), innermost, isFirst), sofar);
    };
    // Of a loop that has no parts, only the first segment can be long.
    const int64_t run = kPlainRun * segment.width;
    const bool isShort = spans[0].longest.value_or(run + 1) <= run ||
                         (segment.counters ? Int(segment.counters->length()).isAtMost(run)
                                           : spans.size() == 1 && !isFirst) ||
                         segment.range.length().isAtMost(run);
    return isShort ? foldPlainly(segment, width, step) : foldCompensated(segment, width, step);
  }

  SmallVector<const Node *> terms;
  int64_t resultWidth, taskWork;
  NestSchedule schedule;
};

} // namespace

Values emitReduction(const Node &node, Evaluator &point, kernel::CpuAttr schedule) {
  return Reduction(node, point, schedule).emit();
}

} // namespace tnp::codegen
