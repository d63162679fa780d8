// The elementwise functions whose operands and result have one type.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tnp::core {

enum class Opcode : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Remainder,
  Power,
  Maximum,
  Minimum,
  Negative,
  Abs,
  Copysign,
  Floor,
  Ceil,
  Trunc,
  Rint,
  Sqrt,
  Cbrt,
  Hypot,
  Exp,
  Exp2,
  Expm1,
  Log,
  Log2,
  Log10,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Atan2,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  BitwiseAnd,
  BitwiseOr,
  BitwiseXor,
  LeftShift,
  RightShift,
  Gcd,
  RandomBits,
};

/// The dtypes that an operation takes. `Reals` are integers and floats, `Inexact` floats and
/// complex numbers, and `Bits` bools and integers.
enum class Domain : std::uint8_t { Any, Numbers, Reals, Inexact, Floats, Integers, Bits, Int64 };

struct OpcodeInfo {
  std::string_view name;
  int arity;
  Domain domain;
};

/// Indexed by `Opcode`.
inline constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
    {"add", 2, Domain::Numbers},         {"subtract", 2, Domain::Numbers},
    {"multiply", 2, Domain::Numbers},    {"divide", 2, Domain::Inexact},
    {"floor_divide", 2, Domain::Reals},  {"remainder", 2, Domain::Reals},
    {"power", 2, Domain::Numbers},       {"maximum", 2, Domain::Any},
    {"minimum", 2, Domain::Any},         {"negative", 1, Domain::Numbers},
    {"abs", 1, Domain::Reals},           {"copysign", 2, Domain::Floats},
    {"floor", 1, Domain::Floats},        {"ceil", 1, Domain::Floats},
    {"trunc", 1, Domain::Floats},        {"rint", 1, Domain::Inexact},
    {"sqrt", 1, Domain::Inexact},        {"cbrt", 1, Domain::Floats},
    {"hypot", 2, Domain::Floats},        {"exp", 1, Domain::Inexact},
    {"exp2", 1, Domain::Inexact},        {"expm1", 1, Domain::Inexact},
    {"log", 1, Domain::Inexact},         {"log2", 1, Domain::Inexact},
    {"log10", 1, Domain::Inexact},       {"log1p", 1, Domain::Inexact},
    {"sin", 1, Domain::Inexact},         {"cos", 1, Domain::Inexact},
    {"tan", 1, Domain::Inexact},         {"asin", 1, Domain::Inexact},
    {"acos", 1, Domain::Inexact},        {"atan", 1, Domain::Inexact},
    {"atan2", 2, Domain::Floats},        {"sinh", 1, Domain::Inexact},
    {"cosh", 1, Domain::Inexact},        {"tanh", 1, Domain::Inexact},
    {"asinh", 1, Domain::Inexact},       {"acosh", 1, Domain::Inexact},
    {"atanh", 1, Domain::Inexact},       {"erf", 1, Domain::Floats},
    {"erfc", 1, Domain::Floats},         {"bitwise_and", 2, Domain::Bits},
    {"bitwise_or", 2, Domain::Bits},     {"bitwise_xor", 2, Domain::Bits},
    {"left_shift", 2, Domain::Integers}, {"right_shift", 2, Domain::Integers},
    {"gcd", 2, Domain::Integers},        {"random_bits", 2, Domain::Int64},
});

constexpr const OpcodeInfo &infoOf(Opcode opcode) {
  return kOpcodes[static_cast<std::size_t>(opcode)];
}

} // namespace tnp::core
