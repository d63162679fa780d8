// Gives loops that can become sweeps a `for` over some of their iterations: enough to hide a pass
// over memory, and few enough that the application can interrupt.
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "NDArray/Transforms/Cloner.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_BLOCKCOUNTEDLOOPSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// With this many iterations to a pass over memory, the pass no longer shows.
constexpr int64_t kIterationsAtOnce = 16;
/// Smaller carries stay in the cache anyway, and are not worth compiling the body twice.
constexpr int64_t kMinElements = 8 << 10;
/// In elements times iterations: a second's work, and some milliseconds'.
constexpr int64_t kLongWork = 1 << 29, kWorkAtOnce = 1 << 22;
/// A loop over no more than these is no sweep.
constexpr int64_t kFewElements = 64;

struct Count {
  /// The carry that goes up by one while, added to `start` if there is one, it is less than `end`.
  unsigned carry;
  Value start, end;
};

std::optional<Count> countOf(nd::WhileOp loop) {
  // It matches a body that yields `[start +] (carry + 1) < end` as its condition, and `carry + 1`
  // as that carry.
  Block &body = nd::bodyOf(loop);
  auto test = nd::yieldedBy(body)[0].getDefiningOp<nd::CompareOp>();
  auto next = test ? test.getLhs().getDefiningOp<nd::AddOp>() : nullptr;
  Value start;
  if (next && next->getOperand(0).getParentBlock() != &body) {
    start = next->getOperand(0);
    next = next->getOperand(1).getDefiningOp<nd::AddOp>();
  }
  if (!next || nd::primitiveOf<core::Compare>(test).comparison != core::Comparison::Lt ||
      test.getRhs().getParentBlock() == &body || nd::specOf(next).dtype != int64 ||
      !matchPattern(next->getOperand(1), m_One()) || !body.getArgument(0).use_empty())
    return std::nullopt;
  auto carry = dyn_cast<BlockArgument>(next->getOperand(0));
  if (!carry || carry.getOwner() != &body || nd::yieldedBy(body)[carry.getArgNumber()] != next)
    return std::nullopt;
  return Count{carry.getArgNumber(), start, test.getRhs()};
}

/// Whether each element depends only on a fixed few others.
bool isLocal(Operation &op) {
  if (isa<nd::ScatterOp>(op))
    return llvm::all_of(op.getOperands().drop_front(2), [](Value start) {
      return matchPattern(start, m_Constant()) || start.getDefiningOp<nd::ExtentOp>();
    });
  return isa<nd::PrimitiveOp>(op) && !isa<nd::GatherOp>(op) && !op.hasTrait<nd::NonLocal>();
}

bool mayBeSweep(nd::WhileOp loop, Count count) {
  const auto isLarge = [&](OpResult result) {
    return llvm::is_contained({0U, count.carry}, result.getResultNumber()) ||
           sizeOf(result) >= kMinElements;
  };
  return loop->getNumResults() > 2 && llvm::all_of(loop->getResults(), isLarge) &&
         llvm::all_of(nd::bodyOf(loop).without_terminator(), isLocal);
}

/// The loop itself stays, for the iterations that are left over.
void runInBlocks(nd::WhileOp loop, Count count) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const nd::Tensor start(b, count.start), end(b, count.end),
      no = nd::constant(b, false, {{}, bool_});
  const auto hasBlock = [&](nd::Tensor holds, nd::Tensor index) {
    // `end - index` may wrap unless the index is known to be below the end.
    index = start + index;
    const nd::Tensor isAhead = select(holds, index < end, no);
    return select(isAhead, kIterationsAtOnce - 1 < end - index, no);
  };
  const auto runBlock = [&](nd::Tensors carries) {
    const nd::Tensor first = carries[count.carry];
    // The inner loop carries neither the condition nor the count, which follow from its index. So
    // all that it carries is large.
    const auto others = [&](nd::Tensors all) {
      all.erase(all.begin() + count.carry);
      all.erase(all.begin());
      return all;
    };
    const auto withCount = [&](nd::Tensors rest, nd::Tensor index) {
      rest.insert(rest.begin(), start + index < end);
      rest.insert(rest.begin() + count.carry, index);
      return rest;
    };
    const auto iteration = [&](unsigned, nd::Tensors arguments) {
      const nd::Tensor index = first + arguments.pop_back_val();
      return others(nd::Cloner(b).call(nd::bodyOf(loop), withCount(arguments, index)));
    };
    const nd::Tensors after = nd::createControl(b, core::Control::Kind::For, kIterationsAtOnce,
                                                others(carries), iteration);
    carries = withCount(after, first + kIterationsAtOnce);
    return nd::join(hasBlock(carries[0], carries[count.carry]), carries);
  };
  const nd::Tensors initial = nd::tensorsOf(b, loop->getOperands());
  loop->setOperands(
      nd::valuesOf(nd::whileLoop(hasBlock(initial[0], initial[count.carry]), initial, runBlock)));
}

/// A sweep does not poll, so a long `for` becomes a loop over short ones, and one for the rest.
/// `tnp-form-sweeps` does that itself where the number of iterations is known only at run time.
void cutIfLong(nd::ForOp loop) {
  int64_t elements = 0;
  for (const Value carry : loop->getResults())
    elements = std::max(elements, sizeOf(carry));
  const int64_t iterations = core::staticValueOf(loop.getNumber()).value_or(0);
  if (elements <= kFewElements || iterations < kLongWork / elements)
    return;
  // The inner loops stay long enough for time tiling.
  const int64_t each = std::max(kIterationsAtOnce, kWorkAtOnce / elements);
  if (iterations < 2 * each ||
      !llvm::all_of(nd::bodyOf(loop).without_terminator(), llvm::IsaPred<nd::PrimitiveOp>))
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const auto run = [&](int64_t count, const nd::Tensors &carries, const auto &indexOf) {
    return nd::createControl(b, core::Control::Kind::For, count, carries,
                             [&](unsigned, nd::Tensors arguments) {
                               arguments.back() = indexOf(arguments.back());
                               return nd::Cloner(b).call(nd::bodyOf(loop), arguments);
                             });
  };
  nd::Tensors carries = nd::createControl(
      b, core::Control::Kind::For, iterations / each, nd::tensorsOf(b, loop->getOperands()),
      [&](unsigned, nd::Tensors arguments) {
        const nd::Tensor first = arguments.pop_back_val() * each;
        return run(each, arguments, [&](nd::Tensor index) { return first + index; });
      });
  if (const int64_t rest = iterations % each; rest > 0)
    carries = run(rest, carries, [&](nd::Tensor index) { return index + (iterations - rest); });
  IRRewriter(loop).replaceOp(loop, nd::valuesOf(carries));
}

struct BlockCountedLoopsPass : impl::BlockCountedLoopsPassBase<BlockCountedLoopsPass> {
  void runOnOperation() override {
    getOperation().walk(cutIfLong);
    getOperation().walk([](nd::WhileOp loop) {
      if (const std::optional<Count> count = countOf(loop); count && mayBeSweep(loop, *count))
        runInBlocks(loop, *count);
    });
  }
};

} // namespace
} // namespace tnp::codegen
