// Elementwise functions. Where StableHLO leaves a case open that tnp settles, such as a division by
// zero, the function's one definition is emitted on scalars and translated op by op.
#include "Codegen/Math/Reals.h"
#include "Codegen/StableHLO/Translations.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;

namespace tnp::hlo {
using codegen::Expr;
using core::Comparison;
using core::Opcode;

namespace {

struct Counterpart {
  StringRef name;
  bool isUnsigned = false;
};

const llvm::StringMap<Counterpart> &scalarOps() {
  static const auto *const table =
      new llvm::StringMap<Counterpart>{{"absf", {"abs"}},
                                       {"addf", {"add"}},
                                       {"addi", {"add"}},
                                       {"andi", {"and"}},
                                       {"divf", {"divide"}},
                                       {"divsi", {"divide"}},
                                       {"divui", {"divide", true}},
                                       {"extui", {"convert", true}},
                                       {"floor", {"floor"}},
                                       {"fptosi", {"convert"}},
                                       {"fptoui", {"convert", true}},
                                       {"minui", {"minimum", true}},
                                       {"mulf", {"multiply"}},
                                       {"negf", {"negate"}},
                                       {"muli", {"multiply"}},
                                       {"ori", {"or"}},
                                       {"remf", {"remainder"}},
                                       {"remsi", {"remainder"}},
                                       {"remui", {"remainder", true}},
                                       {"select", {"select"}},
                                       {"shli", {"shift_left"}},
                                       {"shrsi", {"shift_right_arithmetic"}},
                                       {"shrui", {"shift_right_logical"}},
                                       {"sqrt", {"sqrt"}},
                                       {"subf", {"subtract"}},
                                       {"subi", {"subtract"}},
                                       {"trunci", {"convert"}},
                                       {"xori", {"xor"}}};
  return *table;
}

/// The integer dtype of the same size, of the given signedness. Other dtypes stay.
DType withSign(DType dtype, bool isSigned) {
  if (!core::isInteger(dtype))
    return dtype;
  return core::kDTypes[llvm::to_underlying(isSigned ? int8 : uint8) +
                       llvm::Log2_32(itemsize(dtype))]
      .dtype;
}

Tensor withSign(Tensor x, bool isSigned) {
  const DType dtype = withSign(x.dtype(), isSigned);
  return dtype == x.dtype() ? x : x.apply(core::Bitcast{dtype});
}

/// `predicate` is arith's name, such as "eq", "ult" or "oge". The definitions use no unordered
/// comparison but those that are true for a NaN alone, or for what differs.
Tensor compareLike(StringRef predicate, Tensor a, Tensor b) {
  constexpr std::array kNames{"eq", "ne", "lt", "le", "gt", "ge"};
  const auto *const name = llvm::find(kNames, predicate == "uno" ? "ne" : predicate.take_back(2));
  const bool isSigned = !predicate.starts_with("u");
  return withSign(a, isSigned)
      .apply(core::Compare{static_cast<Comparison>(name - kNames.begin())}, withSign(b, isSigned));
}

Tensor translateScalarOp(Operation *op, const Tensors &in, Tensor like) {
  const Spec spec{like.shape(), nd::dtypeOf(op->getResult(0).getType())};
  if (auto number = dyn_cast<arith::ConstantOp>(op))
    return nd::constant(like.builder(), nd::scalarOf(number.getValue()), spec);
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return compareLike(stringifyEnum(compare.getPredicate()), in[0], in[1]);
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return compareLike(stringifyEnum(compare.getPredicate()), in[0], in[1]);
  if (isa<math::CopySignOp>(op))
    return in[0].apply(Opcode::Copysign, in[1]);
  if (isa<math::FmaOp>(op))
    return in[0] * in[1] + in[2];
  const auto [name, isUnsigned] = scalarOps().at(op->getName().stripDialect());
  const auto operands =
      llvm::map_to_vector<4>(in, [&](Tensor x) { return withSign(x, !isUnsigned); });
  return withSign(make(name, {spec.shape, withSign(spec.dtype, !isUnsigned)}, operands), true);
}

/// What `emit` makes of each element of `operands`, as `dtype`.
Tensor byDefinition(const Tensors &operands, DType dtype, function_ref<Expr(ArrayRef<Expr>)> emit) {
  ImplicitLocOpBuilder &outer = operands[0].builder();
  Block scalars;
  ImplicitLocOpBuilder b(outer.getLoc(), outer.getContext());
  b.setInsertionPointToEnd(&scalars);
  DenseMap<Value, Tensor> tensors;
  const auto elements = llvm::map_to_vector(operands, [&](Tensor x) {
    const Value element =
        scalars.addArgument(codegen::storageType(b.getContext(), x.dtype()), b.getLoc());
    tensors[element] = withSign(x, true);
    return Expr(b, element);
  });
  const Value result = emit(elements);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(scalars)))
    if (op.use_empty() && op.getResult(0) != result)
      op.erase();
  for (Operation &op : scalars) {
    const auto in =
        llvm::map_to_vector<4>(op.getOperands(), [&](Value value) { return tensors[value]; });
    tensors[op.getResult(0)] = translateScalarOp(&op, in, operands[0]);
  }
  return withSign(tensors[result], core::kindOf(dtype) == core::Kind::Signed);
}

Tensor part(Tensor z, bool imaginary) { return z.apply(core::Part{imaginary}); }

Tensor copySign(Tensor magnitude, Tensor sign) {
  const DType bits = sign.dtype() == float32 ? int32 : int64;
  const Tensor positive = magnitude.apply(Opcode::Abs);
  return select(sign.apply(core::Bitcast{bits}) < 0, -positive, positive);
}

/// Whole powers of `base` give whole numbers, which the product alone can miss.
Tensor logarithm(Tensor x, double base) {
  const Tensor estimate = x.apply(Opcode::Log) * (1 / std::log(base)),
               whole = estimate.apply(Opcode::Rint);
  return select(x.filledWith(base).apply(Opcode::Power, whole) == x, whole, estimate);
}

Tensor complexPower(Tensor base, Tensor exponent) {
  const Tensor power = make("power", {base, exponent});
  return select(exponent == 0, 1,
                select((base == 0).apply(Opcode::BitwiseAnd, 0 < part(exponent, false)), 0, power));
}

/// Euclid's, until every element is done.
Tensor gcd(Tensor a, Tensor b) {
  const auto magnitude = [](Tensor x) { return withSign(x.apply(Opcode::Abs), false); };
  const auto anyLeft = [](Tensor x) {
    return x.apply(core::Reduce{core::Combiner::Max, core::range(0, x.rank()), bool_});
  };
  const Tensors last =
      nd::whileLoop(anyLeft(b), {magnitude(a), magnitude(b)}, [&](const Tensors &pair) {
        const Tensor rest = pair[0].apply(Opcode::Remainder, pair[1]);
        return Tensors{anyLeft(rest), select(pair[1] == 0, pair[0], pair[1]), rest};
      });
  return last[0].convert(a.dtype());
}

} // namespace

Tensor translate(const core::Arithmetic &p, const Tensors &in) {
  const Tensor a = in.front(), b = in.back();
  const DType dtype = a.dtype();
  const StringRef name = core::infoOf(p.opcode).name;
  if (core::isHalf(dtype) &&
      llvm::is_contained({Opcode::FloorDivide, Opcode::Remainder, Opcode::Copysign, Opcode::Hypot,
                          Opcode::Log2, Opcode::Log10},
                         p.opcode))
    return a.convert(float32).apply(p, Tensors(in.size() - 1, b.convert(float32))).convert(dtype);
  switch (p.opcode) {
  case Opcode::Power:
    if (core::isInexact(dtype))
      return core::isComplex(dtype) ? complexPower(a, b) : make(name, in);
    [[fallthrough]];
  case Opcode::FloorDivide:
  case Opcode::Remainder:
  case Opcode::Hypot:
  case Opcode::LeftShift:
  case Opcode::RightShift:
  case Opcode::RandomBits:
    return byDefinition(
        in, dtype, [&](ArrayRef<Expr> x) { return codegen::computeReals(p.opcode, dtype, x); });
  case Opcode::Maximum:
  case Opcode::Minimum:
    if (!core::isComplex(dtype))
      return make(name, in);
    return select(isNan(a), a, select(p.opcode == Opcode::Maximum ? b < a : a < b, a, b));
  case Opcode::Add:
  case Opcode::Subtract:
  case Opcode::Multiply:
  case Opcode::Divide:
  case Opcode::Floor:
  case Opcode::Ceil:
  case Opcode::Sqrt:
  case Opcode::Cbrt:
  case Opcode::Log:
  case Opcode::Tan:
  case Opcode::Atan2:
  case Opcode::Tanh:
    return make(name, in);
  case Opcode::Asin:
  case Opcode::Acos:
  case Opcode::Atan:
  case Opcode::Sinh:
  case Opcode::Cosh:
  case Opcode::Asinh:
  case Opcode::Acosh:
  case Opcode::Atanh:
  case Opcode::Erf:
  case Opcode::Erfc:
    return make(("chlo." + name).str(), in);
  case Opcode::BitwiseAnd:
  case Opcode::BitwiseOr:
  case Opcode::BitwiseXor:
    return make(name.split('_').second, in);
  case Opcode::Negative:
    return make("negate", in);
  case Opcode::Abs:
    return core::kindOf(dtype) == core::Kind::Unsigned ? a : make(name, in);
  case Opcode::Copysign:
    return copySign(a, b);
  case Opcode::Trunc:
    return select(a < 0, a.apply(Opcode::Ceil), a.apply(Opcode::Floor));
  case Opcode::Rint:
    if (!core::isComplex(dtype))
      return make("round_nearest_even", in);
    return part(a, false).apply(p).apply(core::MakeComplex{}, part(a, true).apply(p));
  case Opcode::Exp:
    return make("exponential", in);
  case Opcode::Exp2:
    return a.filledWith(2).apply(Opcode::Power, a);
  case Opcode::Expm1:
    return make("exponential_minus_one", in);
  case Opcode::Log2:
    return logarithm(a, 2);
  case Opcode::Log10:
    return logarithm(a, 10);
  case Opcode::Log1p:
    return make("log_plus_one", in);
  case Opcode::Sin:
    return make("sine", in);
  case Opcode::Cos:
    return make("cosine", in);
  case Opcode::Gcd:
    return gcd(a, b);
  }
  llvm_unreachable("unknown opcode");
}

Tensor translate(const core::Compare &p, const Tensors &in) {
  const Tensor a = in[0], b = in[1];
  if (core::isComplex(a.dtype()) && p.comparison != Comparison::Eq &&
      p.comparison != Comparison::Ne) {
    const Tensor x = part(a, false), y = part(b, false), u = part(a, true), v = part(b, true);
    const Tensor isOrdered = isNan(u).apply(Opcode::BitwiseOr, isNan(v)) == 0;
    return select(x == y, u.apply(p, v), x.apply(p, y).apply(Opcode::BitwiseAnd, isOrdered));
  }
  const std::string direction =
      stringifyEnum(static_cast<nd::ComparisonKind>(p.comparison)).upper();
  return make("compare", {a.shape(), bool_}, in,
              {{"comparison_direction",
                attribute(a.value().getContext(), "comparison_direction " + direction)}});
}

Tensor translate(const core::Convert &p, const Tensors &in) {
  const Tensor x = in[0];
  if (p.dtype == x.dtype())
    return x;
  if (p.dtype == bool_)
    return x.apply(core::Compare{Comparison::Ne}, x.filledWith(0));
  if (core::isComplex(x.dtype()) && !core::isComplex(p.dtype))
    return part(x, false).apply(p);
  if (!core::isFloat(x.dtype()) || !core::isInteger(p.dtype))
    return make("convert", {x.shape(), p.dtype}, in);
  if (core::isHalf(x.dtype()))
    return x.convert(float32).apply(p);
  return byDefinition(in, p.dtype, [&](ArrayRef<Expr> element) {
    return codegen::convertReal(element[0], x.dtype(), p.dtype);
  });
}

} // namespace tnp::hlo
