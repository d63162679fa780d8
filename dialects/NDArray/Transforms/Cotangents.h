// The cotangents of the linear values of a region, while it is being transposed.
#pragma once

#include "Core/Assert.h"
#include "NDArray/Transforms/Sum.h"
#include "NDArray/Transforms/UpdatedValues.h"

namespace tnp::nd {

/// How the cotangent of each value is added up.
class Plans {
public:
  explicit Plans(const ValueSet &linear) : updated(linear) {}

  SumPlan of(mlir::Value value) {
    SumPlan plan = plans.try_emplace(value, value).first->second;
    if (updated.contains(value))
      plan.accumulator = core::computedAs(plan.accumulator);
    return plan;
  }

  /// The type in which the finished cotangent is handed to the op that defines `value`.
  DType cotangentType(mlir::Value value) const {
    const DType dtype = specOf(value).dtype;
    return updated.handsOn(value) ? core::computedAs(dtype) : dtype;
  }

  /// Whether the op that defines `value` is transposed in float32, in the place of 16 bits.
  bool isWidened(mlir::Value value) const { return updated.handsOn(value); }

private:
  const UpdatedValues updated;
  llvm::DenseMap<mlir::Value, SumPlan> plans;
};

/// The sums so far. Null stands for zero.
///
/// Whether another rank has a cotangent to send back is known only at run time. What follows from
/// such a one has a guard: a bool that is false if the cotangent is absent, and not merely zero.
class Cotangents {
public:
  Cotangents(mlir::ImplicitLocOpBuilder &builder, Plans &plans) : b(builder), plans(plans) {}

  Sum &of(mlir::Value value) {
    return sums.try_emplace(value, Tensor(b, value), plans.of(value)).first->second;
  }

  /// For the values that get so few terms here that they need no more than float32.
  void keepNarrow(mlir::ValueRange values) {
    for (mlir::Value value : values) {
      SumPlan plan = plans.of(value);
      plan.accumulator = core::computedAs(specOf(value).dtype);
      sums.try_emplace(value, Tensor(b, value), plan);
    }
  }

  void add(mlir::ValueRange values, llvm::ArrayRef<Tensor> terms, Tensor guard = {}) {
    for (auto [value, term] : llvm::zip_equal(values, terms))
      if (term) {
        TNP_ASSERT(term.shape() == specOf(value).shape, "a cotangent has the shape of its value");
        of(value).add(term);
        noteGuard(value, guard);
      }
  }

  /// Null if one of the cotangents is sure to be present, or if all are sure to be absent.
  Tensor guardOf(mlir::ValueRange values) const {
    std::optional<Tensor> any;
    for (mlir::Value value : values)
      if (const auto found = guards.find(value); found != guards.end())
        any = any ? either(*any, found->second) : found->second;
    return any.value_or(Tensor());
  }

  Tensors finish(mlir::ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](mlir::Value value) {
      const auto sum = sums.find(value);
      if (sum == sums.end())
        return Tensor();
      const DType dtype = plans.cotangentType(value);
      return dtype == specOf(value).dtype
                 ? std::move(sum->second).finish()
                 : convertIfNeeded(std::move(sum->second).unrounded(), dtype);
    });
  }

  Tensors lend(mlir::ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](mlir::Value value) { return of(value).lend(); });
  }

  void restore(mlir::ValueRange values, llvm::ArrayRef<Tensor> totals, Tensor guard = {}) {
    for (auto [value, total] : llvm::zip_equal(values, totals)) {
      of(value).restore(total);
      noteGuard(value, guard);
    }
  }

private:
  static Tensor either(Tensor first, Tensor second) {
    return first && second ? first.apply(core::Opcode::BitwiseOr, second) : Tensor();
  }

  void noteGuard(mlir::Value value, Tensor guard) {
    if (auto [entry, isFirst] = guards.try_emplace(value, guard); !isFirst)
      entry->second = either(entry->second, guard);
  }

  mlir::ImplicitLocOpBuilder &b;
  Plans &plans;
  llvm::DenseMap<mlir::Value, Sum> sums;
  llvm::DenseMap<mlir::Value, Tensor> guards;
};

} // namespace tnp::nd
