// The loops of a reduction. The order in which it combines its terms depends on shapes alone.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/Expr.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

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
      : node(node), point(point), b(point.b), resultWidth(point.widthOf(node)),
        work(point.costs.work(node.loops, operandsOf(node))),
        schedule(point.hasLanes() ? Schedule{node.loops}
                                  : point.costs.schedule(node.loops, operandsOf(node), true)) {
    for (Use identity : node.identities)
      identities.push_back(point.evaluate(identity));
  }

  Values emit() {
    if (node.loops.empty())
      return combine(termAt(point, 0, resultWidth), start(resultWidth));
    const Range whole{0, point.graph.extent(schedule.loops.front())};
    const Int wanted = CostModel::taskCount(work * resultWidth, kMostChunks);
    const Int length = roundUp(ceilDiv(whole.end, wanted), schedule.widthsAt(0).front());
    const Int chunks = ceilDiv(whole.end, length);
    if (chunks.is(1))
      return reduceLoop(point, 0, whole);

    const auto partials = llvm::map_to_vector(identities, [&](Value identity) {
      return b.allocate(identity.getType(), kMostChunks * resultWidth);
    });
    const auto slot = [&](size_t result, Int chunk) {
      return b.advance(partials[result], identities[result].getType(), chunk * resultWidth);
    };
    b.forEachTask(chunks, [&](Int chunk) {
      for (auto [result, value] :
           llvm::enumerate(reduceLoop(point, 0, runOf(whole, length, chunk))))
        b.store(value, slot(result, chunk));
    });
    return foldPlainly({{0, chunks}}, resultWidth, [&](Int chunk) {
      return llvm::map_to_vector<2>(llvm::seq(identities.size()), [&](size_t result) {
        return b.load(slot(result, chunk), identities[result].getType(), resultWidth);
      });
    });
  }

private:
  using Term = function_ref<Values(Int)>;

  Values start(int64_t width) {
    return llvm::map_to_vector<2>(identities,
                                  [&](Value identity) { return b.widen(identity, width); });
  }

  Values combine(const Values &term, const Values &sofar) {
    return point.applyBody(node, llvm::to_vector(llvm::concat<const Value>(term, sofar)));
  }

  /// What the loops from `depth` inwards reduce to at `inner`.
  Values termAt(Evaluator inner, size_t depth, int64_t width) {
    if (depth < schedule.loops.size())
      return reduceLoop(inner, depth, {0, point.graph.extent(schedule.loops[depth])});
    return llvm::map_to_vector<2>(node.operands,
                                  [&](Use use) { return b.widen(inner.evaluate(use), width); });
  }

  Values reduceLoop(const Evaluator &outer, size_t depth, Range range) {
    const LoopId loop = schedule.loops[depth];
    Values total;
    for (const Segment &segment :
         cover(range, point.graph.extent(loop), schedule.widthsAt(depth))) {
      const int64_t width = std::max(segment.width, resultWidth);
      const auto term = [&](Int index) {
        return termAt(outer.at(loop, index, segment.width), depth + 1, width);
      };
      // Only the first segment can be long.
      Values part = total.empty() && needsCompensation(segment, point.graph.extent(loop))
                        ? foldCompensated(segment, width, term)
                        : foldPlainly(segment, width, term);
      if (segment.width > 1)
        part = combineLanes(part);
      total = total.empty() ? part : combine(part, total);
    }
    return total;
  }

  Values foldPlainly(Segment segment, int64_t width, Term term) {
    const auto step = [&](Int index, const Values &sofar) { return combine(term(index), sofar); };
    return b.fold(segment, start(width), step, work.isAtMost(kUnrolledWork) ? kUnrolledTrips : 1);
  }

  bool needsCompensation(Segment segment, Int extent) const {
    Block &body = node.op->getRegion(0).front();
    return llvm::hasSingleElement(body.without_terminator()) && isa<arith::AddFOp>(body.front()) &&
           !extent.isAtMost(kPlainRun * segment.width);
  }

  /// Knuth's two-sum recovers what adding each run to the total rounds away.
  Values foldCompensated(Segment segment, int64_t width, Term term) {
    const int64_t runLength = kPlainRun * segment.width;
    const Value zero = start(width).front();
    const Values state =
        b.fold({segment.range, runLength}, {zero, zero}, [&](Int begin, const Values &carried) {
          const Range run{begin, min(begin + runLength, segment.range.end)};
          const Expr before(b, carried[0]), lost(b, carried[1]);
          const Expr addend(b, foldPlainly({run, segment.width}, width, term).front());
          const Expr after = before + addend, added = after - before;
          const Expr lostOfBefore = before - (after - added);
          return Values{after, lost + (lostOfBefore + (addend - added))};
        });
    // An infinite total makes the correction NaN.
    const Expr sum(b, state[0]), lost(b, state[1]);
    const Expr corrected = sum + lost;
    return {select(lost.isNan(), sum, corrected)};
  }

  /// Halves the vectors until one lane is left.
  Values combineLanes(const Values &vectors) {
    const int64_t width = widthOf(vectors.front()), half = width / 2;
    if (width == 1)
      return vectors;
    const auto lanes = [&](int64_t first, int64_t count) {
      return llvm::map_to_vector<2>(vectors, [&](Value vector) -> Value {
        if (count == 1)
          return vector::ExtractOp::create(b, vector, first);
        return vector::ShuffleOp::create(b, vector, vector,
                                         llvm::to_vector(llvm::seq(first, first + count)));
      });
    };
    const Values upper = lanes(half, half);
    const Values paired = combineLanes(combine(upper, lanes(0, half)));
    return width % 2 == 0 ? paired : combine(lanes(width - 1, 1), paired);
  }

  const Node &node;
  Evaluator &point;
  LoopBuilder &b;
  int64_t resultWidth;
  Int work;
  Schedule schedule;
  Values identities;
};

} // namespace

Values emitReduction(const Node &node, Evaluator &point) { return Reduction(node, point).emit(); }

} // namespace tnp::codegen
