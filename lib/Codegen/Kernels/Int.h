// Index arithmetic that is the same source for static and for run-time shapes.
#pragma once

#include "tnp/extent.h"

#include "mlir/IR/Builders.h"

#include <optional>

namespace tnp::codegen {

/// A 64-bit integer, in one of three states.
///
///   known      A number. Operations on those create no ops.
///   symbolic   An `Extent`. Sums and products stay symbolic, so that `n * 256` is seen to be one
///              stride however it came about. It is emitted where its value is needed.
///   computed   Only the generated code knows it. Operations go to the insertion point of their
///              operand's builder. An analysis has no builder, so there it is *opaque*.
class Int {
public:
  Int(int64_t constant = 0) : exact(constant) {}
  /// For an analysis.
  explicit Int(Extent extent) : exact(extent) {}
  /// The symbols of `extent` must be in scope wherever `builder` goes.
  Int(mlir::ImplicitLocOpBuilder &builder, Extent extent)
      : builder(extent.is_static() ? nullptr : &builder), exact(extent) {}
  Int(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : builder(&builder), ssa(value) {}

  /// A value that the generated code will compute, for an analysis that generates none. All that
  /// depends on it is opaque too.
  static Int opaque();

  std::optional<int64_t> known() const;
  bool is(int64_t value) const { return known() == value; }
  /// What it is, if it is known or symbolic.
  std::optional<Extent> expression() const { return exact; }

  // These hold for all values of the symbols. Where they cannot be proved, the answer is no.
  bool isAtMost(int64_t limit) const;
  bool isAtLeast(int64_t limit) const;
  friend bool surelyEqual(Int a, Int b);
  /// Whether `a < b`, if that is the same for all values of the symbols.
  friend std::optional<bool> decideLess(Int a, Int b);
  /// A number that it never exceeds.
  std::optional<int64_t> bound() const;
  /// The largest number that it is always a multiple of. That of 0 is 0.
  int64_t divisor() const;

  /// A typical value of a length or an amount of work, or infinity if it is computed. Only a choice
  /// between two correct ways may rest on this.
  double estimate() const;

  mlir::Value materialize(mlir::ImplicitLocOpBuilder &b) const;

  friend Int operator+(Int a, Int b);
  friend Int operator-(Int a, Int b);
  /// Known products saturate, so that estimates of work can be as large as they like.
  friend Int operator*(Int a, Int b);
  /// Neither operand may be negative, and `b` not 0.
  friend Int operator/(Int a, Int b);
  friend Int operator%(Int a, Int b);
  friend Int min(Int a, Int b);
  friend Int max(Int a, Int b);
  /// `a < b ? then : otherwise`
  friend Int ifLess(Int a, Int b, Int then, Int otherwise);

private:
  /// `result`, with the builder of either operand.
  static Int derived(Int a, Int b, Extent result);
  /// What `create` makes of the values of `operands`.
  static Int emit(llvm::ArrayRef<Int> operands, auto create);
  template <class Op> static Int emit(Int a, Int b);

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value ssa;
  std::optional<Extent> exact;
};

inline Int ceilDiv(Int a, Int b) { return (a + (b - 1)) / b; }
inline Int roundUp(Int a, Int multiple) { return ceilDiv(a, multiple) * multiple; }
inline Int clamp(Int a, Int lowest, Int highest) { return max(min(a, highest), lowest); }

/// A typical value of `extent`, where no open symbol is below `least` unless its bound is.
int64_t typicalValueOf(Extent extent, int64_t least);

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
