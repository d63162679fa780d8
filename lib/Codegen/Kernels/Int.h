// Index arithmetic that is the same source for static and for run-time shapes.
#pragma once

#include "mlir/IR/Builders.h"

#include <optional>

namespace tnp::codegen {

/// A 64-bit integer that is either known now or computed by the generated code. Operations on
/// known values create no ops; others go to the insertion point of their operand's builder.
class Int {
public:
  Int(int64_t constant = 0) : constant(constant) {}
  Int(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : builder(&builder), ssa(value) {}

  /// A value that the generated code will compute, for an analysis that generates none. All that
  /// depends on it is opaque too.
  static Int opaque();

  std::optional<int64_t> known() const {
    return ssa || isOpaque ? std::nullopt : std::optional(constant);
  }
  bool is(int64_t value) const { return known() == value; }
  /// Whether it is known, and no more than `limit`.
  bool isAtMost(int64_t limit) const { return known() && constant <= limit; }
  mlir::Value materialize(mlir::ImplicitLocOpBuilder &b) const;

  friend Int operator+(Int a, Int b);
  friend Int operator-(Int a, Int b);
  /// Known products saturate, so that estimates of work can be as large as they like.
  friend Int operator*(Int a, Int b);
  /// Neither operand may be negative.
  friend Int operator/(Int a, Int b);
  friend Int operator%(Int a, Int b);
  friend Int min(Int a, Int b);
  friend Int max(Int a, Int b);
  /// `a < b ? then : otherwise`
  friend Int ifLess(Int a, Int b, Int then, Int otherwise);

private:
  template <class Op> static Int combine(Int a, Int b, auto fold);

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value ssa;
  int64_t constant = 0;
  bool isOpaque = false;
};

inline Int ceilDiv(Int a, Int b) { return (a + (b - 1)) / b; }
inline Int roundUp(Int a, Int multiple) { return ceilDiv(a, multiple) * multiple; }
inline Int clamp(Int a, Int lowest, Int highest) { return max(min(a, highest), lowest); }

/// From `begin` up to but without `end`.
struct Range {
  Int length() const { return end - begin; }
  /// The `index`th run of `step` within it. The last one may be shorter.
  Range run(Int step, Int index) const {
    const Int first = begin + index * step;
    return {first, min(first + step, end)};
  }

  Int begin, end;
};

/// The digits of `index` in the mixed radix `extents`, most significant first.
llvm::SmallVector<Int> delinearize(Int index, llvm::ArrayRef<Int> extents);

} // namespace tnp::codegen
