// The primitives: the few operations that every NumPy function is made of.
//
// A primitive is a plain value that holds an operation's parameters. Its operands arrive promoted
// and broadcast. NDArrayOps.td documents each one, as the op of the same name.
#pragma once

#include "Core/DTypes.h"
#include "Core/Shapes.h"
#include "tnp/scalar.h"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>

namespace tnp::core {

enum class Opcode : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Remainder,
  Maximum,
  Minimum,
  Negative,
  Abs,
  Exp,
  Log,
  Tanh,
  Sqrt,
  RandomBits,
};

/// The dtypes that an operation takes.
enum class Domain : std::uint8_t { Any, Numbers, Floats, Int64 };

struct OpcodeInfo {
  std::string_view name;
  int arity;
  Domain domain;
};

/// Indexed by `Opcode`.
inline constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
    {"add", 2, Domain::Numbers},
    {"subtract", 2, Domain::Numbers},
    {"multiply", 2, Domain::Numbers},
    {"divide", 2, Domain::Floats},
    {"floor_divide", 2, Domain::Numbers},
    {"remainder", 2, Domain::Numbers},
    {"maximum", 2, Domain::Any},
    {"minimum", 2, Domain::Any},
    {"negative", 1, Domain::Numbers},
    {"abs", 1, Domain::Numbers},
    {"exp", 1, Domain::Floats},
    {"log", 1, Domain::Floats},
    {"tanh", 1, Domain::Floats},
    {"sqrt", 1, Domain::Floats},
    {"random_bits", 2, Domain::Int64},
});

constexpr const OpcodeInfo &infoOf(Opcode opcode) {
  return kOpcodes[static_cast<std::size_t>(opcode)];
}

enum class Comparison : std::uint8_t { Eq, Ne, Lt, Le, Gt, Ge };
enum class Combiner : std::uint8_t { Sum, Prod, Max, Min };

/// The result of a reduction over nothing.
Scalar identityOf(Combiner combiner, DType dtype);

// Each primitive's `fields` lists what tells two of its kind apart.

/// An elementwise function whose operands and result have one type.
struct Arithmetic {
  Opcode opcode;
  auto fields() const { return std::tie(opcode); }
};

struct Compare {
  static constexpr std::string_view kName = "compare";
  Comparison comparison;
  auto fields() const { return std::tie(comparison); }
};

struct Select {
  static constexpr std::string_view kName = "select";
  static auto fields() { return std::tie(); }
};

struct Convert {
  static constexpr std::string_view kName = "convert";
  DType dtype;
  auto fields() const { return std::tie(dtype); }
};

struct Constant {
  static constexpr std::string_view kName = "constant";
  Scalar value;
  Spec spec;
  auto fields() const { return std::tie(value, spec); }
};

struct Iota {
  static constexpr std::string_view kName = "iota";
  std::int64_t size;
  auto fields() const { return std::tie(size); }
};

struct Broadcast {
  static constexpr std::string_view kName = "broadcast";
  Shape shape;
  /// The result's axis for each of the operand's.
  Dims axes;
  auto fields() const { return std::tie(shape, axes); }
};

struct Reshape {
  static constexpr std::string_view kName = "reshape";
  Shape shape;
  auto fields() const { return std::tie(shape); }
};

struct Transpose {
  static constexpr std::string_view kName = "transpose";
  Dims permutation;
  auto fields() const { return std::tie(permutation); }
};

struct StridedSlice {
  static constexpr std::string_view kName = "slice";
  Shape shape;
  Dims starts, steps;
  auto fields() const { return std::tie(shape, starts, steps); }
};

/// The adjoint of a slice: zeros, with the operand where that slice would read it.
struct Pad {
  static constexpr std::string_view kName = "pad";
  Shape shape;
  Dims starts, steps;
  auto fields() const { return std::tie(shape, starts, steps); }
};

struct Reduce {
  static constexpr std::string_view kName = "reduce";
  Combiner combiner;
  Dims axes;
  DType accumulator;
  auto fields() const { return std::tie(combiner, axes, accumulator); }
};

struct ArgReduce {
  static constexpr std::string_view kName = "arg_reduce";
  Combiner combiner;
  std::int64_t axis;
  auto fields() const { return std::tie(combiner, axis); }
};

/// The result's axes are the batch axes, the left operand's free axes, then the right one's.
struct DotGeneral {
  static constexpr std::string_view kName = "dot_general";

  struct Side {
    Dims batch, contracting;
    Dims freeAxes(std::int64_t rank) const { return otherAxes(concat(batch, contracting), rank); }
  };

  Side lhs, rhs;
  auto fields() const { return std::tie(lhs.batch, lhs.contracting, rhs.batch, rhs.contracting); }
};

using Primitive =
    std::variant<Arithmetic, Compare, Select, Convert, Constant, Iota, Broadcast, Reshape,
                 Transpose, StridedSlice, Pad, Reduce, ArgReduce, DotGeneral>;

/// The op's name in the dialect, without its prefix.
std::string_view nameOf(const Primitive &primitive);

/// The type rule, for eager dispatch, tracing and the dialect's verifiers alike.
/// Throws a TypeError or a ValueError for operands that the primitive does not take.
Spec inferSpec(const Primitive &primitive, std::span<const Spec *const> operands);

} // namespace tnp::core
