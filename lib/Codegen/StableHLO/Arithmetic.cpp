// Elementwise functions. Where StableHLO leaves a case open that tnp settles, such as a division by
// zero, the function's one definition is emitted on scalars and translated op by op.
#include "Codegen/Math/Gcd.h"
#include "Codegen/Math/Reals.h"
#include "Codegen/StableHLO/Translations.h"
#include "Core/Assert.h"
#include "NDArray/IR/Keywords.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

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
                                       {"maxui", {"maximum", true}},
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
  // Subtracting 1 sets the trailing zeros and clears the bit above them.
  if (isa<math::CountTrailingZerosOp>(op))
    return make("popcnt", {make("and", {in[0] - 1, make("not", in)})});
  TNP_ASSERT(scalarOps().contains(op->getName().stripDialect()),
             "each op of a definition has a counterpart in StableHLO");
  // arith puts the sign into the op, and StableHLO into the type. Between ops all are signed.
  const auto [name, isUnsigned] = scalarOps().at(op->getName().stripDialect());
  const auto operands =
      llvm::map_to_vector<4>(in, [&](Tensor x) { return withSign(x, !isUnsigned); });
  return withSign(make(name, {spec.shape, withSign(spec.dtype, !isUnsigned)}, operands), true);
}

/// Translates code on scalars into the same on each element of tensors.
class Elementwise {
public:
  explicit Elementwise(Tensor like) : like(like) {}

  /// The operands of the terminator of `block`.
  Tensors translate(Block &block, const Tensors &arguments) {
    for (auto [scalar, tensor] : llvm::zip_equal(block.getArguments(), arguments))
      tensors[scalar] = tensor;
    for (Operation &op : block.without_terminator()) {
      auto loop = dyn_cast<scf::WhileOp>(op);
      const Tensors results =
          loop ? translateLoop(loop) : Tensors{translateScalarOp(&op, operandsOf(&op), like)};
      for (auto [scalar, tensor] : llvm::zip_equal(op.getResults(), results))
        tensors[scalar] = tensor;
    }
    return operandsOf(block.getTerminator());
  }

private:
  Tensors operandsOf(Operation *op) const {
    return llvm::map_to_vector<4>(op->getOperands(),
                                  [&](Value value) { return tensors.at(value); });
  }

  /// One loop runs until every element is done. As for the lanes of a vector, its step must leave
  /// an element that is done as it is.
  Tensors translateLoop(scf::WhileOp loop) {
    const auto isAnyLeft = [&](const Tensors &state) {
      return translate(*loop.getBeforeBody(), state)
          .front()
          .apply(core::Reduce{core::Combiner::Max, core::range(0, like.rank()), bool_});
    };
    const Tensors start = operandsOf(loop);
    return nd::whileLoop(isAnyLeft(start), start, [&](const Tensors &state) {
      const Tensors next = translate(*loop.getAfterBody(), state);
      return nd::join(isAnyLeft(next), next);
    });
  }

  Tensor like;
  DenseMap<Value, Tensor> tensors;
};

/// What `emit` makes of each element of `operands`, as `dtype`.
Tensor byDefinition(const Tensors &operands, DType dtype, function_ref<Expr(ArrayRef<Expr>)> emit) {
  ImplicitLocOpBuilder &outer = operands[0].builder();
  Block scalars;
  ImplicitLocOpBuilder b(outer.getLoc(), outer.getContext());
  b.setInsertionPointToEnd(&scalars);
  const auto elements = llvm::map_to_vector(operands, [&](Tensor x) {
    return Expr(b,
                scalars.addArgument(codegen::storageType(b.getContext(), x.dtype()), b.getLoc()));
  });
  scf::YieldOp::create(b, Value(emit(elements)));
  // A division, for one, gives both its quotient and its remainder.
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(scalars)))
    if (op.use_empty() && !isa<scf::YieldOp>(op))
      op.erase();
  const auto arguments =
      llvm::map_to_vector<4>(operands, [](Tensor x) { return withSign(x, true); });
  return withSign(Elementwise(operands[0]).translate(scalars, arguments).front(),
                  core::kindOf(dtype) == core::Kind::Signed);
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

} // namespace

Tensor translate(const core::Arithmetic &p, const Tensors &in) {
  const Tensor a = in.front(), b = in.back();
  const DType dtype = a.dtype();
  const StringRef name = core::infoOf(p.opcode).name;
  // These take several steps below, and a 16-bit float must round only after the last.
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
    return byDefinition({a.apply(Opcode::Abs), b.apply(Opcode::Abs)}, dtype,
                        [](ArrayRef<Expr> x) { return codegen::emitGcd(x[0], x[1]); });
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
  const std::string direction = core::stringifyComparison(p.comparison).upper();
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
  // StableHLO leaves open what a float beyond the integer's range becomes, where tnp saturates.
  return byDefinition(in, p.dtype, [&](ArrayRef<Expr> element) {
    return codegen::convertReal(element[0], x.dtype(), p.dtype);
  });
}

} // namespace tnp::hlo
