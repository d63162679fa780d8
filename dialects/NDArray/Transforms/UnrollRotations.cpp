// Unrolls a loop whose carries change places, until each is back in its own and needs no copy.
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Window.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_UNROLLROTATIONSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// The body is compiled up to twice as many times.
constexpr int64_t kMaxPeriod = 4;

/// The position of the carry that `body` yields at `position`, with updates of a few elements at
/// most; or none.
std::optional<unsigned> sourceOf(Block &body, unsigned position) {
  Value next = yieldedBy(body)[position];
  for (ScatterOp op;
       (op = next.getDefiningOp<ScatterOp>()) && areFewOf(shapeOf(op.getUpdates()), next);)
    next = op.getInput();
  auto carry = dyn_cast<BlockArgument>(next);
  return carry && carry.getOwner() == &body ? std::optional(carry.getArgNumber()) : std::nullopt;
}

/// After how many iterations the carry at `position` is back there. 1 if it never is, or if it is
/// too small to matter.
int64_t periodOf(Block &body, unsigned position) {
  if (!areFewOf(1, body.getArgument(position)))
    return 1;
  std::optional<unsigned> at = position;
  for (int64_t iterations = 1; at && iterations <= kMaxPeriod; ++iterations)
    if (at = sourceOf(body, *at); at == position)
      return iterations;
  return 1;
}

void unroll(ForOp loop, int64_t period) {
  Block &body = bodyOf(loop);
  const Extent iterations = loop.getNumber();
  if (core::rangeOf(iterations).highest < period)
    return;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const auto number = [&](int64_t value) { return constant(b, value, {{}, int64}); };
  const auto run = [&](Tensors carries, Tensor first, int64_t count) {
    for (const int64_t iteration : llvm::seq(count))
      carries = Cloner(b).call(body, join(carries, first + number(iteration)));
    return carries;
  };
  Tensors results =
      createControl(b, core::Control::Kind::For, iterations / period,
                    tensorsOf(b, loop->getOperands()), [&](unsigned, Tensors carries) {
                      const Tensor round = carries.pop_back_val();
                      return run(carries, round * number(period), period);
                    });
  // The iterations that fill no round follow the loop.
  const Extent rest = core::clamped(iterations % period, 0, period - 1);
  if (rest != 0) {
    const Tensor first = extentValue(b, iterations / period * period);
    const auto iteration = [&](unsigned, Tensors carries) {
      const Tensor count = carries.pop_back_val();
      return Cloner(b).call(body, join(carries, first + count));
    };
    results = rest.is_static()
                  ? run(results, first, rest.value())
                  : createControl(b, core::Control::Kind::For, rest, results, iteration);
  }
  IRRewriter(b).replaceOp(loop, valuesOf(results));
}

/// Each buffer stays in one carry of the new loop, whichever iteration is its last. What rotates
/// instead is the carry in which each copy of the body finds its arguments.
void unroll(WhileOp loop, int64_t period) {
  Block &body = bodyOf(loop);
  const auto positions = llvm::seq(loop->getNumResults());
  // `places[turn][position]` is the carry that holds an argument after `turn` iterations.
  SmallVector<SmallVector<unsigned>> places{llvm::to_vector(positions)};
  while (std::ssize(places) < period)
    places.push_back(llvm::map_to_vector(positions, [&](unsigned position) {
      return periodOf(body, position) == 1
                 ? position
                 : places.back()[sourceOf(body, position).value_or(position)];
    }));

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  const auto number = [&](int64_t value) { return constant(b, value, {{}, int64}); };
  const auto iterate = [&](int64_t turn, Tensors carries) {
    const Tensors yielded = Cloner(b).call(body, pick(carries, places[turn]));
    const int64_t next = (turn + 1) % period;
    for (auto [place, value] : llvm::zip_equal(places[next], yielded))
      carries[place] = value;
    carries.back() = number(next);
    return carries;
  };
  const auto round = [&](unsigned, const Tensors &initial) {
    Tensors carries = iterate(0, initial);
    for (const int64_t turn : llvm::seq<int64_t>(1, period))
      carries = createControl(b, core::Control::Kind::Cond, 0, {carries[0]},
                              [&](unsigned region, const Tensors &) {
                                return region == 0 ? iterate(turn, carries) : carries;
                              });
    return carries;
  };
  const Tensors last = createLike(b, loop, join(tensorsOf(b, loop.getInputs()), number(0)), round);

  Tensors results = pick(last, places[0]);
  for (const int64_t turn : llvm::seq<int64_t>(1, period))
    for (auto [position, result] : llvm::enumerate(results))
      if (const unsigned place = places[turn][position]; place != position)
        result = select((last.back() == number(turn)).apply(core::Broadcast{result.shape(), {}}),
                        last[place], result);
  IRRewriter(b).replaceOp(loop, valuesOf(results));
}

struct UnrollRotationsPass : impl::UnrollRotationsPassBase<UnrollRotationsPass> {
  void runOnOperation() override {
    getOperation().walk([](LoopLikeOpInterface loop) {
      int64_t period = 1;
      for (const unsigned position : llvm::seq(loop->getNumResults()))
        period = std::lcm(period, periodOf(bodyOf(loop), position));
      if (period > 1 && period <= kMaxPeriod)
        TypeSwitch<Operation *>(loop).Case<ForOp, WhileOp>([&](auto op) { unroll(op, period); });
    });
  }
};

} // namespace
} // namespace tnp::nd
