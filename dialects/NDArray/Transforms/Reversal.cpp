// A `for` counts down. A `while` has no stacks, so its states are computed again.
#include "NDArray/Transforms/Reversal.h"

#include "NDArray/Transforms/Sum.h"

using namespace mlir;

namespace tnp::nd {

Tensors reverseRegions(ImplicitLocOpBuilder &b, Cloner &cloner, ControlOp op, size_t sums,
                       const Tensors &carries, RegionVisitor visit) {
  auto loop = dyn_cast<ForOp>(*op);
  if (!loop)
    return createLike(
        b, op, cloner.lookUp(op->getOperands()),
        [&](unsigned region, const Tensors &) { return visit(bodyOf(op, region), carries); });
  return loopInRuns(b, loop.getNumber(), sums, carries, [&](Tensor count, const Tensors &incoming) {
    cloner.define(loop.getInductionVar(), extentValue(b, loop.getNumber() - 1) - count);
    return visit(bodyOf(loop), incoming);
  });
}

//===--- While loops ---===//

// Binomial checkpointing (Griewank, "Achieving logarithmic growth of temporal and spatial
// complexity in reverse automatic differentiation"). A stack holds some earlier states, and the one
// that is wanted is computed from the top one, with more pushed on the way.
//
// All shapes stay static, so the result can be mapped and differentiated like any other loop.

/// With this many, each step is computed again once up to 31 iterations, twice up to 500, and on
/// average 4.4 times at 100,000.
constexpr int64_t kSlots = 32;

static Tensors after(const Tensors &all, size_t count) {
  return Tensors(ArrayRef(all).drop_front(count));
}

static Tensors rowsAt(const Tensors &stacks, Tensor slot) {
  return llvm::map_to_vector<4>(stacks, [&](Tensor stack) { return stack.row(slot); });
}

/// How far to go before the next push, with `distance` to cover and `free` slots. That many slots
/// and t repetitions suffice for (free + t choose t) steps, of which t / (free + t) come first.
static Tensor strideFor(Tensor distance, Tensor free) {
  const Tensor steps = distance.convert(float64), slots = free.convert(float64);
  const Tensor one = steps.filledWith(1);
  // The least t whose binomial coefficient covers the distance.
  const Tensor repetitions = whileLoop(1 < free, {one, slots + 1}, [&](const Tensors &carried) {
    const Tensor t = carried[0], reach = carried[1], more = reach < steps + 1;
    return Tensors{more, t + more.convert(float64), reach * (slots + t + 1) / (t + 1)};
  })[0];
  const Tensor stride =
      (steps * repetitions / (slots + repetitions)).apply(core::Opcode::Maximum, one);
  return select(1 < free, stride.convert(int64), distance);
}

/// Pushes until the state after `target` steps is on top. The first stack counts the steps.
/// Returns the top's slot, and then the stacks.
static Tensors advanceTo(Tensor target, Tensor top, const Tensors &stacks,
                         llvm::function_ref<Tensors(const Tensors &)> step) {
  return whileLoop(stacks[0].row(top) < target, join(top, stacks), [&](const Tensors &carried) {
    const Tensor slot = carried[0] + 1;
    const Tensors saved = rowsAt(after(carried, 1), carried[0]);
    const Tensor stop = saved[0] + strideFor(target - saved[0], kSlots - slot);
    const Tensors reached = whileLoop(saved[0] < stop, saved, [&](const Tensors &state) {
      const Tensor done = state[0] + 1;
      return join(done < stop, done, step(after(state, 1)));
    });
    Tensors next{stop < target, slot};
    for (auto [stack, value] : llvm::zip_equal(after(carried, 1), reached))
      next.push_back(stack.withRow(slot, value));
    return next;
  });
}

Tensors visitBackwards(const Tensors &initial, llvm::function_ref<Tensors(const Tensors &)> step,
                       const Tensors &carries,
                       llvm::function_ref<Tensors(const Tensors &, const Tensors &)> visit) {
  const Tensor zero = constant(initial[0].builder(), 0, {{}, int64});
  // A first run only counts the iterations.
  const Tensor iterations = whileLoop(initial[0], join(zero, initial), [&](const Tensors &state) {
    const Tensors next = step(after(state, 1));
    return join(next[0], state[0] + 1, next);
  })[0];

  // Each stack starts with the initial state in all of its slots.
  const Tensors stacks = llvm::map_to_vector<4>(join(zero, initial), [](Tensor value) {
    return value.repeatAlong(0, core::concat(kSlots, value.shape()));
  });
  const size_t ownCarries = 2 + stacks.size();
  // The carries are the steps that are left, the top slot, the stacks, and then those of `visit`.
  // Each iteration brings the state before the last step to the top, visits it and pops it.
  const auto iteration = [&](const Tensors &carried) {
    const Tensor target = carried[0] - 1;
    const Tensors pushed =
        advanceTo(target, carried[1], Tensors(ArrayRef(carried).slice(2, stacks.size())), step);
    const Tensors visited = visit(rowsAt(after(pushed, 2), pushed[0]), after(carried, ownCarries));
    return join(0 < target, target, pushed[0] - 1, after(pushed, 1), visited);
  };
  return after(whileLoop(initial[0], join(iterations, zero, stacks, carries), iteration),
               ownCarries);
}

} // namespace tnp::nd
