// The primitives: the few operations that every NumPy function is made of.
//
// A primitive is a plain value that holds an operation's parameters. Its operands arrive promoted
// and broadcast. NDArrayOps.td documents each one, as the op of the same name. A shape, and the
// starts of a slice or a pad, may hold extents that are known only at run time.
#pragma once

#include "Core/Call.h"
#include "Core/DTypes.h"
#include "Core/Lapack.h"
#include "Core/Opcodes.h"
#include "Core/Shapes.h"
#include "tnp/scalar.h"

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

namespace tnp::core {

enum class Comparison : std::uint8_t { Eq, Ne, Lt, Le, Gt, Ge };
enum class Combiner : std::uint8_t { Sum, Prod, Max, Min };

constexpr Opcode opcodeOf(Combiner combiner) {
  constexpr std::array kByCombiner{Opcode::Add, Opcode::Multiply, Opcode::Maximum, Opcode::Minimum};
  return kByCombiner[static_cast<std::size_t>(combiner)];
}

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

/// The same bits, as another dtype of the same size.
struct Bitcast {
  static constexpr std::string_view kName = "bitcast";
  DType dtype;
  auto fields() const { return std::tie(dtype); }
};

/// The real or the imaginary part.
struct Part {
  static constexpr std::string_view kName = "part";
  bool imaginary;
  auto fields() const { return std::tie(imaginary); }
};

/// From a real and an imaginary part.
struct MakeComplex {
  static constexpr std::string_view kName = "complex";
  static auto fields() { return std::tie(); }
};

struct StopGradient {
  static constexpr std::string_view kName = "stop_gradient";
  static auto fields() { return std::tie(); }
};

/// The operand's values, on the device where the operation is placed.
struct Copy {
  static constexpr std::string_view kName = "copy";
  /// Whether the result is row-major, in memory of its own. If not, an operand that is on that
  /// device already is not copied, and what a broadcast repeats stays one element.
  bool dense;
  auto fields() const { return std::tie(dense); }
};

struct Constant {
  static constexpr std::string_view kName = "constant";
  Scalar value;
  Spec spec;
  auto fields() const { return std::tie(value, spec); }
};

struct Iota {
  static constexpr std::string_view kName = "iota";
  Extent size;
  auto fields() const { return std::tie(size); }
};

/// An extent as an int64 without axes.
struct ExtentValue {
  static constexpr std::string_view kName = "extent";
  Extent extent;
  auto fields() const { return std::tie(extent); }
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

struct Concat {
  static constexpr std::string_view kName = "concat";
  std::int64_t axis;
  auto fields() const { return std::tie(axis); }
};

/// A window of the first operand for each element of the others, which say where it starts along
/// `axes`. The result has their axes, then the window's.
struct Gather {
  static constexpr std::string_view kName = "gather";
  Dims axes;
  Shape window;
  /// A promise that no two windows overlap.
  bool unique = false;
  auto fields() const { return std::tie(axes, window, unique); }
};

/// How a scatter treats what it finds. The first four are the `Combiner`s.
enum class Update : std::uint8_t { Sum, Prod, Max, Min, Set };

/// The first operand, with the second written where a `Gather` by the others would read it.
struct Scatter {
  static constexpr std::string_view kName = "scatter";
  Update update;
  Dims axes;
  bool unique = false;
  auto fields() const { return std::tie(update, axes, unique); }
};

struct Cumulative {
  static constexpr std::string_view kName = "cumulative";
  Combiner combiner;
  std::int64_t axis;
  auto fields() const { return std::tie(combiner, axis); }
};

/// Of a length that `radicesOf` can cut. It does not divide by that.
struct Fourier {
  static constexpr std::string_view kName = "fourier";
  std::int64_t axis;
  /// Whether the exponent is positive.
  bool inverse;
  auto fields() const { return std::tie(axis, inverse); }
};

/// Along the last axis.
struct Sort {
  static constexpr std::string_view kName = "sort";
  /// Whether it gives the elements' old positions instead.
  bool positions;
  auto fields() const { return std::tie(positions); }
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

/// The matrices that the first operand, or its transpose, multiplies into the second. If it is
/// `Factored`, two more operands have its LU factors and pivots.
struct Solve {
  static constexpr std::string_view kName = "solve";
  Structure structure;
  bool transposed = false;
  auto fields() const { return std::tie(structure, transposed); }

  /// The foreign call that computes it, and the positions of the operands which that takes.
  Call call() const;
  Dims operandsOfCall() const;
};

using Primitive = std::variant<Arithmetic, Compare, Select, Convert, Bitcast, Part, MakeComplex,
                               StopGradient, Copy, Constant, Iota, Broadcast, Reshape, Transpose,
                               StridedSlice, Pad, Concat, Gather, Scatter, Cumulative, Fourier,
                               Sort, Reduce, ArgReduce, DotGeneral, Solve, ExtentValue>;

/// The op's name in the dialect, without its prefix.
std::string_view nameOf(const Primitive &primitive);
inline std::string_view nameOf(const Arithmetic &p) { return infoOf(p.opcode).name; }
template <class P>
  requires requires { P::kName; }
std::string_view nameOf(const P &) {
  return P::kName;
}

/// Whether `dtype` is among those that `domain` stands for.
bool admits(Domain domain, DType dtype);

/// The type rule, for eager dispatch, tracing and the dialect's verifiers alike.
/// Throws a TypeError or a ValueError for operands that the primitive does not take.
Spec inferSpec(const Primitive &primitive, std::span<const Spec *const> operands);

} // namespace tnp::core
