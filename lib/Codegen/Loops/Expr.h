// Infix notation for `arith` ops on single elements.
#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace tnp::codegen {

/// A float or a signless integer, and the builder that its operators use. Each operator creates
/// exactly one op and folds nothing. Integers compare as signed.
class Expr {
public:
  Expr(mlir::ImplicitLocOpBuilder &builder, mlir::Value value) : b(&builder), ssa(value) {}

  operator mlir::Value() const { return ssa; }
  mlir::Type type() const { return ssa.getType(); }
  bool isFloat() const { return mlir::isa<mlir::FloatType>(mlir::getElementTypeOrSelf(type())); }
  mlir::ImplicitLocOpBuilder &builder() const { return *b; }

  /// A constant of this value's type.
  Expr real(double number) const { return constant(b->getFloatAttr(type(), number)); }
  Expr integer(int64_t number) const {
    return constant(b->getIntegerAttr(
        type(), llvm::APInt(64, number).zextOrTrunc(type().getIntOrFloatBitWidth())));
  }
  Expr zero() const { return constant(b->getZeroAttr(type())); }

  /// `Op` on this value and `others`.
  template <class Op, class... Others> Expr apply(Others... others) const {
    return {*b, Op::create(*b, ssa, mlir::Value(others)...)};
  }
  template <class CastOp> Expr cast(mlir::Type to) const {
    return {*b, CastOp::create(*b, to, ssa)};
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

} // namespace tnp::codegen
