// The loops of a reduction. The order in which it combines its terms depends on shapes alone.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/CPU/Segments.h"
#include "Codegen/Expr.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A float sum adds this many terms in a row, and then adds up those sums with compensation. So
/// its error does not grow with its length, at almost no cost.
constexpr int64_t kPlainRun = 64;
/// A long reduction is cut into at most this many tasks, whose results wait on the stack.
constexpr int64_t kMostChunks = 32;
/// Loops of this few trips and this little work are unrolled away.
constexpr int64_t kUnrolledTrips = 4, kUnrolledWork = 64;

class Reduction {
public:
  Reduction(const Node &node, Evaluator &point)
      : node(node), point(point), b(point.b), terms(operandsOf(node)),
        resultWidth(point.widthOf(node)), work(point.costs.work(node.loops, terms)),
        schedule(point.hasLanes() ? Schedule{node.loops}
                                  : point.costs.schedule(node.loops, terms, true)) {
    for (const Use identity : node.identities)
      identities.push_back(point.evaluate(identity));
    for (Operation *combiner : node.combiners)
      isSum.append(combiner->getNumResults(), isFloatSum(combiner));
  }

  Values emit() {
    if (node.loops.empty())
      return accumulate(point, start(resultWidth));
    SmallVector<Span> spans = point.graph.spansOf(schedule.loops);
    const Int extent = point.graph.extent(schedule.loops.front());
    const int64_t grain = schedule.widthsOf(schedule.loops.front()).front();
    const Int wanted = point.costs.taskCount(work * resultWidth, kMostChunks);
    if (wanted.is(1) || extent.isAtMost(grain))
      return reduce(spans);
    const Int length = roundUp(ceilDiv(extent, wanted), grain), chunks = ceilDiv(extent, length);

    const auto partials = llvm::map_to_vector(identities, [&](Value identity) {
      return b.allocate(identity.getType(), kMostChunks * resultWidth);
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
  using Step = function_ref<Values(Int, const Values &)>;

  Values start(int64_t width) {
    return llvm::map_to_vector<2>(identities,
                                  [&](Value identity) { return b.widen(identity, width); });
  }

  /// All that `apply` gives for each combiner, and for its own part of `terms` and of `sofar`.
  template <class Term>
  Values forEachCombiner(ArrayRef<Term> next, ArrayRef<Value> sofar, const auto &apply) {
    Values results;
    for (Operation *combiner : node.combiners) {
      const size_t first = results.size(), count = combiner->getNumResults();
      for (const Value result :
           apply(combiner, next.slice(first, count), sofar.slice(first, count)))
        results.push_back(b.widen(result, widthOf(sofar[first])));
    }
    return results;
  }

  Values combine(const Values &part, const Values &sofar) {
    return forEachCombiner<Value>(part, sofar, [&](Operation *op, auto next, auto before) {
      return point.applyBody(op, llvm::to_vector(llvm::concat<const Value>(next, before)));
    });
  }

  Values accumulate(Evaluator inner, const Values &sofar) {
    return forEachCombiner<Use>(node.operands, sofar, [&](Operation *op, auto next, auto before) {
      return inner.accumulate(op, next, before);
    });
  }

  /// Each segment of the innermost loop gets the other loops around it, so that its lanes are
  /// combined only once.
  Values reduce(ArrayRef<Span> spans) {
    const LoopId innermost = schedule.loops.back();
    Values total;
    for (const Segment &segment :
         cover(point.graph, innermost, spans.back(), schedule.widthsOf(innermost))) {
      Values part = reduceLoops(point, spans, segment, total.empty());
      if (segment.width > 1)
        part = combineLanes(part);
      total = total.empty() ? part : combine(part, total);
    }
    return total;
  }

  Values reduceLoops(Evaluator outer, ArrayRef<Span> spans, const Segment &innermost,
                     bool isFirst) {
    const LoopId loop = schedule.loops[schedule.loops.size() - spans.size()];
    const Segment segment = spans.size() == 1 ? innermost : Segment{spans[0].range};
    const int64_t width = std::max(innermost.width, resultWidth);
    outer.prepareFor(loop, terms);
    const auto step = [&](Int index, const Values &sofar) {
      const Evaluator inner = outer.at(loop, index, segment);
      return spans.size() == 1
                 ? accumulate(inner, sofar)
                 : combine(reduceLoops(inner, spans.drop_front(), innermost, isFirst), sofar);
    };
    // Of a loop that has no parts, only the first segment can be long.
    const int64_t run = kPlainRun * segment.width;
    const bool isShort =
        spans[0].longest.value_or(run + 1) <= run ||
        (segment.counters ? segment.counters->length() <= run : spans.size() == 1 && !isFirst) ||
        segment.range.length().isAtMost(run);
    return isShort || !llvm::is_contained(isSum, true) ? foldPlainly(segment, width, step)
                                                       : foldCompensated(segment, width, step);
  }

  Values foldPlainly(const Segment &segment, int64_t width, Step step) {
    return b.fold(segment, start(width), step, work.isAtMost(kUnrolledWork) ? kUnrolledTrips : 1);
  }

  /// Knuth's two-sum recovers what adding each run to the total rounds away.
  Values foldCompensated(const Segment &segment, int64_t width, Step step) {
    const int64_t runLength = kPlainRun * segment.width;
    const size_t count = identities.size();
    Values state = start(width);
    for (auto [identity, sums] : llvm::zip_equal(identities, isSum))
      if (sums)
        state.push_back(b.zeros(identity.getType(), width));
    const auto forEachSum = [&](const auto &visit) {
      for (size_t result = 0, lost = count; result < count; ++result)
        if (isSum[result])
          visit(result, lost++);
    };

    state = b.fold({segment.range, runLength}, state, [&](Int begin, const Values &carried) {
      const Range run{begin, min(begin + runLength, segment.range.end)};
      const Values part = foldPlainly({run, segment.width}, width, step);
      Values next = combine(part, carried);
      forEachSum([&](size_t result, size_t lost) {
        const Expr before(b, carried[result]), addend(b, part[result]), after(b, next[result]);
        const Expr added = after - before, lostOfBefore = before - (after - added);
        next.push_back(Expr(b, carried[lost]) + (lostOfBefore + (addend - added)));
      });
      return next;
    });
    // An infinite total makes the correction NaN.
    forEachSum([&](size_t result, size_t lost) {
      const Expr sum(b, state[result]), correction(b, state[lost]), corrected = sum + correction;
      state[result] = select(correction.isNan(), sum, corrected);
    });
    state.truncate(count);
    return state;
  }

  /// Halves the vectors until one lane is left.
  Values combineLanes(const Values &vectors) {
    const int64_t width = widthOf(vectors.front()), half = width / 2;
    if (width == 1)
      return vectors;
    const auto lanes = [&](int64_t first, int64_t count) {
      return llvm::map_to_vector<2>(vectors, [&](Value vector) {
        return count == 1 ? b.lane(vector, first)
                          : b.shuffle(vector, count, [&](int64_t index) { return first + index; });
      });
    };
    const Values upper = lanes(half, half);
    const Values paired = combineLanes(combine(upper, lanes(0, half)));
    return width % 2 == 0 ? paired : combine(lanes(width - 1, 1), paired);
  }

  const Node &node;
  Evaluator &point;
  LoopBuilder &b;
  SmallVector<const Node *> terms;
  int64_t resultWidth;
  Int work;
  Schedule schedule;
  Values identities;
  /// For each result, whether it is a sum of floats.
  SmallVector<bool> isSum;
};

} // namespace

Values emitReduction(const Node &node, Evaluator &point) { return Reduction(node, point).emit(); }

} // namespace tnp::codegen
