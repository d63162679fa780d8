// The steps of a reduction, for emitters that decide their order.
#pragma once

#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// A float sum adds this many terms in a row, and then adds up those sums with compensation. So
/// its error does not grow with its length, at almost no cost.
inline constexpr int64_t kPlainRun = 64;

/// Its functions take and give a value for each result of the reduction.
class Accumulator {
public:
  using Step = llvm::function_ref<Values(Int, const Values &)>;

  Accumulator(const Node &node, Evaluator &point);

  Values start(int64_t width);
  /// Takes in the terms at `inner`, which come after all that is in `sofar`.
  Values accumulate(Evaluator inner, const Values &sofar);
  /// The two may cover their terms in any order.
  Values combine(const Values &part, const Values &sofar);
  /// Halves the vectors until one lane is left.
  Values combineLanes(const Values &vectors);

  /// Carries `width` lanes from the start through each `step` of `segment`.
  Values foldPlainly(const Segment &segment, int64_t width, Step step);
  /// The same for a segment that may be longer than `kPlainRun`.
  Values foldCompensated(const Segment &segment, int64_t width, Step step);

protected:
  const Node &node;
  Evaluator &point;
  LoopBuilder &b;
  Int work;
  Values identities;

private:
  template <class Term>
  Values forEachCombiner(llvm::ArrayRef<Term> next, llvm::ArrayRef<mlir::Value> sofar,
                         const auto &apply);

  /// For each result, whether it is a sum of floats.
  llvm::SmallVector<bool> isSum;
};

} // namespace tnp::codegen
