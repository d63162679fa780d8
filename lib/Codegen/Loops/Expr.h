// Infix notation for `arith` ops on single elements, or on vectors of them.
#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

namespace tnp::codegen {

/// A float, a signless integer or a vector of such, and the builder that its operators use. Each
/// operator creates exactly one op and folds nothing. Integers compare as signed.
class Expr {
public:
  Expr(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : b(&builder), ssa(value) {}

  operator mlir::Value() const { return ssa; }
  mlir::Type type() const { return ssa.getType(); }
  mlir::Type elementType() const { return mlir::getElementTypeOrSelf(type()); }
  bool isFloat() const { return mlir::isa<mlir::FloatType>(elementType()); }
  mlir::ImplicitLocOpBuilder &builder() const { return *b; }

  /// A constant of this value's type, the same in each lane.
  Expr real(double number) const { return constant(b->getFloatAttr(elementType(), number)); }
  Expr integer(int64_t number) const {
    return constant(b->getIntegerAttr(
        elementType(), llvm::APInt(64, number).zextOrTrunc(elementType().getIntOrFloatBitWidth())));
  }
  Expr zero() const { return constant(b->getZeroAttr(elementType())); }

  /// `Op` on this value and `others`.
  template <class Op, class... Others> Expr apply(Others... others) const {
    return {*b, Op::create(*b, ssa, mlir::Value(others)...)};
  }
  /// Casts each lane to the element type of `to`.
  template <class CastOp> Expr cast(mlir::Type to) const {
    auto lanes = mlir::dyn_cast<mlir::VectorType>(type());
    return {*b, CastOp::create(*b, lanes ? lanes.clone(mlir::getElementTypeOrSelf(to)) : to, ssa)};
  }

  Expr compare(mlir::arith::CmpFPredicate predicate, Expr other) const {
    return {*b, mlir::arith::CmpFOp::create(*b, predicate, ssa, other)};
  }
  Expr compare(mlir::arith::CmpIPredicate predicate, Expr other) const {
    return {*b, mlir::arith::CmpIOp::create(*b, predicate, ssa, other)};
  }
  Expr isNan() const { return compare(mlir::arith::CmpFPredicate::UNO, *this); }

  Expr operator+(Expr other) const { return pick<mlir::arith::AddFOp, mlir::arith::AddIOp>(other); }
  Expr operator-(Expr other) const { return pick<mlir::arith::SubFOp, mlir::arith::SubIOp>(other); }
  Expr operator*(Expr other) const { return pick<mlir::arith::MulFOp, mlir::arith::MulIOp>(other); }
  Expr operator/(Expr other) const {
    return pick<mlir::arith::DivFOp, mlir::arith::DivSIOp>(other);
  }
  /// With the sign of the dividend, as in C.
  Expr operator%(Expr other) const {
    return pick<mlir::arith::RemFOp, mlir::arith::RemSIOp>(other);
  }
  Expr operator-() const { return isFloat() ? apply<mlir::arith::NegFOp>() : zero() - *this; }

  Expr operator&(Expr other) const { return apply<mlir::arith::AndIOp>(other); }
  Expr operator|(Expr other) const { return apply<mlir::arith::OrIOp>(other); }
  Expr operator^(Expr other) const { return apply<mlir::arith::XOrIOp>(other); }
  Expr operator<<(int bits) const { return apply<mlir::arith::ShLIOp>(integer(bits)); }
  /// Shifts zeros in.
  Expr operator>>(int bits) const { return apply<mlir::arith::ShRUIOp>(integer(bits)); }

  Expr operator==(Expr other) const { return pick(Float::OEQ, Integer::eq, other); }
  Expr operator!=(Expr other) const { return pick(Float::UNE, Integer::ne, other); }
  Expr operator<(Expr other) const { return pick(Float::OLT, Integer::slt, other); }
  Expr operator<=(Expr other) const { return pick(Float::OLE, Integer::sle, other); }
  Expr operator>(Expr other) const { return pick(Float::OGT, Integer::sgt, other); }
  Expr operator>=(Expr other) const { return pick(Float::OGE, Integer::sge, other); }

private:
  using Float = mlir::arith::CmpFPredicate;
  using Integer = mlir::arith::CmpIPredicate;

  Expr constant(mlir::TypedAttr value) const {
    if (auto lanes = mlir::dyn_cast<mlir::VectorType>(type()))
      value = mlir::DenseElementsAttr::get(lanes, mlir::Attribute(value));
    return {*b, mlir::arith::ConstantOp::create(*b, value)};
  }
  template <class FloatOp, class IntegerOp> Expr pick(Expr other) const {
    return isFloat() ? apply<FloatOp>(other) : apply<IntegerOp>(other);
  }
  Expr pick(Float forFloats, Integer forIntegers, Expr other) const {
    return isFloat() ? compare(forFloats, other) : compare(forIntegers, other);
  }

  mlir::ImplicitLocOpBuilder *b;
  mlir::Value ssa;
};

inline Expr select(Expr condition, Expr onTrue, Expr onFalse) {
  return condition.apply<mlir::arith::SelectOp>(onTrue, onFalse);
}

/// a * b + c, rounded once.
inline Expr fma(Expr a, Expr b, Expr c) { return a.apply<mlir::math::FmaOp>(b, c); }

/// Of signed integers.
inline Expr min(Expr a, Expr b) { return a.apply<mlir::arith::MinSIOp>(b); }
inline Expr max(Expr a, Expr b) { return a.apply<mlir::arith::MaxSIOp>(b); }

/// `x` as a float of the type `wide`, which may be its own.
inline Expr extendTo(Expr x, mlir::Type wide) {
  return x.elementType() == wide ? x : x.cast<mlir::arith::ExtFOp>(wide);
}

} // namespace tnp::codegen
