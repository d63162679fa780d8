// Applies the combiners of a reduction, and keeps long sums accurate.
#include "Codegen/Loops/Accumulator.h"

#include "Codegen/Loops/Expr.h"
#include "Core/Assert.h"

using namespace mlir;

namespace tnp::codegen {

/// Loops of this few iterations and this little work are unrolled away.
constexpr int64_t kUnrolledIterations = 4, kUnrolledWork = 64;

Accumulator::Accumulator(const Node &node, Evaluator &point)
    : node(node), point(point), b(point.b), work(point.graph.work(node.loops, operandsOf(node))) {
  for (const Use identity : node.identities)
    identities.push_back(point.evaluate(identity));
  // Only sums of floats are compensated, even where they share their loops with other reductions.
  for (Operation *combiner : node.combiners)
    isSum.append(combiner->getNumResults(), isFloatSum(combiner));
  TNP_ASSERT(isSum.size() == identities.size(), "each result of a combiner has an identity");
}

Values Accumulator::start(int64_t width) {
  return llvm::map_to_vector<2>(identities,
                                [&](Value identity) { return b.widen(identity, width); });
}

/// All that `apply` gives for each combiner, and for its own part of `terms` and of `sofar`.
template <class Term>
Values Accumulator::forEachCombiner(ArrayRef<Term> next, ArrayRef<Value> sofar, const auto &apply) {
  Values results;
  for (Operation *combiner : node.combiners) {
    const size_t first = results.size(), count = combiner->getNumResults();
    for (const Value result : apply(combiner, next.slice(first, count), sofar.slice(first, count)))
      results.push_back(b.widen(result, widthOf(sofar[first])));
  }
  return results;
}

Values Accumulator::combine(const Values &part, const Values &sofar) {
  return forEachCombiner<Value>(part, sofar, [&](Operation *op, auto next, auto before) {
    return point.applyBody(op, llvm::to_vector(llvm::concat<const Value>(next, before)));
  });
}

Values Accumulator::accumulate(Evaluator inner, const Values &sofar) {
  return forEachCombiner<Use>(node.operands, sofar, [&](Operation *op, auto next, auto before) {
    return inner.accumulate(op, next, before);
  });
}

Values Accumulator::foldPlainly(const Segment &segment, int64_t width, Step step) {
  return b.fold(segment, start(width), step,
                work.isAtMost(kUnrolledWork) ? kUnrolledIterations : 1);
}

// Knuth's two-sum recovers what adding each run to the total rounds away.
Values Accumulator::foldCompensated(const Segment &segment, int64_t width, Step step) {
  if (!llvm::is_contained(isSum, true))
    return foldPlainly(segment, width, step);
  const int64_t runLength = kPlainRun * segment.width;
  const size_t count = identities.size();
  // The loop carries the results, and after them one correction for each sum.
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

Values Accumulator::combineLanes(const Values &vectors) {
  const int64_t width = widthOf(vectors.front()), half = width / 2;
  if (width == 1)
    return vectors;
  // The upper half of the lanes is combined into the lower one. An odd lane out joins at the end.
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

} // namespace tnp::codegen
