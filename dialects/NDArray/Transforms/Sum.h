// Adds up the terms that transposition gives to each linear value.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// How the cotangent of one value is added up. It follows from the value's uses.
struct SumPlan {
  explicit SumPlan(mlir::Value value);

  /// Wider than the value's own if one element can get many terms.
  DType accumulator;
  /// Whether the uses read so little of the value that a pass over all of it for each would show.
  bool isSparse;
  /// Whether one such pass would, since the cotangent is updated in place.
  bool isInPlace;
};

/// A sum that has the accuracy of a `reduce`, and whose cost is that of its terms: what a gather
/// or a small slice gives back goes to its own windows alone. Null stands for zero.
class Sum {
public:
  Sum(Tensor value, const SumPlan &plan) : value(value), plan(plan) {}

  void add(Tensor term);
  /// The whole sum, in the value's dtype.
  Tensor finish() &&;
  /// The same in the accumulator's dtype, and never null.
  Tensor unrounded() &&;

  /// Takes out the running total, to which a region then adds.
  Tensor lend();
  void restore(Tensor lent);
  Tensor zeroTotal() const;

private:
  /// Scatters of one shape of window, which wait to be done as one.
  struct Windows {
    core::Scatter scatter;
    Shape window;
    /// The updates and then the starts of each.
    llvm::SmallVector<Tensors> operands;
  };

  bool addAsWindows(Tensor term);
  void endRun();
  void scatterWindows();
  void scatter(const core::Scatter &primitive, Tensors operands);

  Tensor value;
  SumPlan plan;
  /// The latest terms are added in `run`, which spares most of them the accumulator's width.
  Tensor total, run;
  int64_t runLength = 0;
  llvm::SmallVector<Windows, 0> waiting;
  double waitingElements = 0;
};

/// `x`, which may be null, as `dtype`.
Tensor convertIfNeeded(Tensor x, DType dtype);

/// Whether each of many iterations of `loop` adds a term to the whole of the cotangent of `value`.
bool growsInEachIteration(mlir::Value value, ForOp loop);

/// Creates `for` loops that call `iteration` for each index below `iterations`, which adds to the
/// first `sums` of its carries. Each run of iterations adds to zeros, and so does each run of runs.
/// That is pairwise summation, which needs no wider type. If the number of levels is known only at
/// run time, there is one, whose runs are added up in float64.
Tensors loopInRuns(mlir::ImplicitLocOpBuilder &b, Extent iterations, size_t sums,
                   const Tensors &carries,
                   llvm::function_ref<Tensors(Tensor index, const Tensors &carries)> iteration);

} // namespace tnp::nd
