// Folds index arithmetic where it can, and emits it where it cannot.
#include "Codegen/Kernels/Int.h"

#include "Core/Assert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <algorithm>
#include <functional>

using namespace mlir;

namespace tnp::codegen {

Int Int::opaque() {
  Int value;
  value.isOpaque = true;
  return value;
}

Value Int::materialize(ImplicitLocOpBuilder &b) const {
  TNP_ASSERT(!isOpaque, "an opaque value stays in the analysis that made it");
  return ssa ? ssa : arith::ConstantIntOp::create(b, constant, 64);
}

template <class Op> Int Int::combine(Int a, Int b, auto fold) {
  if (a.isOpaque || b.isOpaque)
    return opaque();
  if (!a.builder && !b.builder)
    return fold(a.constant, b.constant);
  ImplicitLocOpBuilder &builder = a.builder ? *a.builder : *b.builder;
  const Value left = a.materialize(builder);
  return {builder, Op::create(builder, left, b.materialize(builder))};
}

Int operator+(Int a, Int b) {
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return Int::combine<arith::AddIOp>(a, b, std::plus());
}

Int operator-(Int a, Int b) {
  return b.is(0) ? a : Int::combine<arith::SubIOp>(a, b, std::minus());
}

Int operator*(Int a, Int b) {
  if (a.is(0) || b.is(1))
    return a;
  if (b.is(0) || a.is(1))
    return b;
  return Int::combine<arith::MulIOp>(a, b, [](int64_t x, int64_t y) {
    // Short of the largest integer, so that a few such products can still be added.
    constexpr int64_t kSaturated = int64_t{1} << 56;
    int64_t product = 0;
    return llvm::MulOverflow(x, y, product) ? kSaturated : product;
  });
}

Int operator/(Int a, Int b) {
  TNP_ASSERT(a.is(0) || !b.is(0), "no extent is divided by zero");
  return a.is(0) || b.is(1) ? a : Int::combine<arith::DivUIOp>(a, b, std::divides());
}

Int operator%(Int a, Int b) {
  return a.is(0) || b.is(1) ? 0 : Int::combine<arith::RemUIOp>(a, b, std::modulus());
}

Int min(Int a, Int b) { return Int::combine<arith::MinSIOp>(a, b, std::ranges::min); }
Int max(Int a, Int b) { return Int::combine<arith::MaxSIOp>(a, b, std::ranges::max); }

Int ifLess(Int a, Int b, Int then, Int otherwise) {
  if (a.isOpaque || b.isOpaque)
    return Int::opaque();
  if (!a.builder && !b.builder)
    return a.constant < b.constant ? then : otherwise;
  ImplicitLocOpBuilder &builder = a.builder ? *a.builder : *b.builder;
  const auto values = llvm::map_to_vector(ArrayRef<Int>{a, b, then, otherwise},
                                          [&](Int value) { return value.materialize(builder); });
  const Value less =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, values[0], values[1]);
  return {builder, arith::SelectOp::create(builder, less, values[2], values[3])};
}

SmallVector<Int> delinearize(Int index, ArrayRef<Int> extents) {
  SmallVector<Int> digits(extents.size());
  const auto *first = llvm::find_if(extents, [](Int extent) { return !extent.is(1); });
  for (const auto *extent = extents.end(); extent-- != first;) {
    digits[extent - extents.begin()] = extent == first ? index : index % *extent;
    if (extent != first)
      index = index / *extent;
  }
  return digits;
}

} // namespace tnp::codegen
