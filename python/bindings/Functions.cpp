// NumPy's functions, a line or two each.
#include "Bindings.h"

namespace tnp::python {
using namespace nb::literals;
using OptionalAxis = std::optional<std::int64_t>;

static void bindCreation(nb::module_ &m) {
  const auto dtype = "dtype"_a = nb::none();
  m.def("full", glue(full), "shape"_a, "fill_value"_a, dtype,
        "`fill_value`, broadcast to `shape`.");
  m.def("zeros", glue(zeros), "shape"_a, dtype, "An array of zeros; float64 by default.");
  m.def("ones", glue(ones), "shape"_a, dtype, "An array of ones; float64 by default.");
  m.def("zeros_like", glue(zeros_like), "a"_a, dtype, "Zeros with the shape and dtype of `a`.");
  m.def("ones_like", glue(ones_like), "a"_a, dtype, "Ones with the shape and dtype of `a`.");
  const auto count = [](ScalarLike start, ScalarLike stop, ScalarLike step, OptionalDType type) {
    return stop.object.is_none() ? arange(0, start, step, type) : arange(start, stop, step, type);
  };
  m.def("arange", count, "start"_a, "stop"_a = nb::none(), "step"_a = 1, dtype,
        "Evenly spaced values from `start` up to but without `stop`; from 0 if only one is given.");
}

static void bindElementwise(nb::module_ &m) {
  m.def("add", glue(add), "`a + b`. Integers wrap.");
  m.def("subtract", glue(subtract), "`a - b`.");
  m.def("multiply", glue(multiply), "`a * b`.");
  m.def("divide", glue(divide), "`a / b`, in float64 for integers.");
  m.def("floor_divide", glue(floor_divide), "`a // b`. An integer divided by zero is 0.");
  m.def("remainder", glue(remainder), "`a % b`, with the sign of `b`.");
  m.def("negative", glue(negative), "`-x`.");
  m.def("abs", glue(abs), "The magnitude of each element.");
  m.def("square", glue(square), "`x * x`.");
  m.def("maximum", glue(maximum), "The larger operand, or NaN if either is.");
  m.def("minimum", glue(minimum), "The smaller operand, or NaN if either is.");
  m.def("exp", glue(exp), "e to the power `x`.");
  m.def("exp2", glue(exp2), "2 to the power `x`.");
  m.def("expm1", glue(expm1), "`exp(x) - 1`, accurate near 0.");
  m.def("log", glue(log), "The natural logarithm.");
  m.def("log2", glue(log2), "The logarithm to base 2.");
  m.def("log10", glue(log10), "The logarithm to base 10.");
  m.def("log1p", glue(log1p), "`log(1 + x)`, accurate near 0.");
  m.def("sqrt", glue(sqrt), "The square root.");
  m.def("cbrt", glue(cbrt), "The cube root.");
  m.def("sin", glue(sin), "The sine.");
  m.def("cos", glue(cos), "The cosine.");
  m.def("tan", glue(tan), "The tangent.");
  m.def("arcsin", glue(arcsin), "The inverse sine.");
  m.def("arccos", glue(arccos), "The inverse cosine.");
  m.def("arctan", glue(arctan), "The inverse tangent.");
  m.def("sinh", glue(sinh), "The hyperbolic sine.");
  m.def("cosh", glue(cosh), "The hyperbolic cosine.");
  m.def("tanh", glue(tanh), "The hyperbolic tangent.");
  m.def("arcsinh", glue(arcsinh), "The inverse hyperbolic sine.");
  m.def("arccosh", glue(arccosh), "The inverse hyperbolic cosine.");
  m.def("arctanh", glue(arctanh), "The inverse hyperbolic tangent.");
  m.def("rint", glue(rint), "The nearest whole float, or the even one of two.");
  m.def("arctan2", glue(arctan2), "The angle of the point `(b, a)`.");
  m.def("hypot", glue(hypot), "`sqrt(a * a + b * b)`, without overflow.");
  m.def("copysign", glue(copysign), "`a` with the sign of `b`.");
  m.def("power", glue(power),
        "`a` to the power `b`. Integers give integers, and their exponent cannot be negative.");
  m.def("floor", glue(floor), "`x` rounded down.");
  m.def("ceil", glue(ceil), "`x` rounded up.");
  m.def("trunc", glue(trunc), "`x` rounded towards zero.");
  m.def("bitwise_and", glue(bitwise_and), "`a & b`.");
  m.def("bitwise_or", glue(bitwise_or), "`a | b`.");
  m.def("bitwise_xor", glue(bitwise_xor), "`a ^ b`.");
  m.def("left_shift", glue(left_shift), "`a << b`; 0 for a count out of range.");
  m.def("right_shift", glue(right_shift), "`a >> b`; the sign of `a` for a count out of range.");
  m.def("invert", glue(invert), "`~x`.");
  m.def("equal", glue(equal), "`a == b`.");
  m.def("not_equal", glue(not_equal), "`a != b`.");
  m.def("less", glue(less), "`a < b`.");
  m.def("less_equal", glue(less_equal), "`a <= b`.");
  m.def("greater", glue(greater), "`a > b`.");
  m.def("greater_equal", glue(greater_equal), "`a >= b`.");
  m.def("logical_and", glue(logical_and), "Whether neither operand is zero.");
  m.def("logical_or", glue(logical_or), "Whether either operand is not zero.");
  m.def("logical_not", glue(logical_not), "Whether each element is zero.");
  m.def("where", glue(where), "The second operand where the first holds, and the third elsewhere.");
}

namespace {
/// Defines a function whose first argument is `a`, and the method of the same name.
struct FunctionAndMethod {
  template <class... Ps>
  void operator()(const char *name, Array (*function)(const Array &, Ps...),
                  const auto &...extra) const {
    module.def(name, glue(function), "a"_a, extra...);
    ndarray.def(
        name,
        [function](const Array &self, const PassedFor<Ps> &...rest) {
          return function(self, unwrap(rest)...);
        },
        extra...);
  }

  nb::module_ &module;
  ArrayClass &ndarray;
};
} // namespace

/// Lets a method take `(2, 3)` and `2, 3` alike.
static nb::object spread(const nb::args &items) {
  return items.size() == 1 ? nb::object(items[0]) : nb::object(items);
}

template <Array (*Join)(const std::vector<Array> &, std::int64_t)>
static Array join(const Operands &operands, std::int64_t axis) {
  return Join(toArrays(operands), axis);
}

static void bindManipulation(nb::module_ &m, ArrayClass &ndarray) {
  const FunctionAndMethod both{m, ndarray};
  both("astype", astype, "dtype"_a,
       "The elements, cast. Floats saturate when they become integers.");
  both("ravel", ravel, "The elements as one axis.");
  both("squeeze", squeeze, "axis"_a = nb::none(), "The array without axes of extent 1.");
  both("swapaxes", swapaxes, "axis1"_a, "axis2"_a, "The array with two axes exchanged.");

  constexpr const char *kReshape = "The same elements under a new shape. One extent may be -1.";
  m.def("reshape", glue(reshape), "a"_a, "shape"_a, kReshape);
  ndarray.def(
      "reshape",
      [](const Array &a, const nb::args &shape) { return reshape(a, toShape(spread(shape))); },
      nb::sig("def reshape(self, *shape: int | collections.abc.Sequence[int]) -> ndarray"),
      kReshape);
  constexpr const char *kTranspose =
      "The array with its axes in the given order; reversed by default.";
  m.def("transpose", glue(transpose), "a"_a, "axes"_a = nb::none(), kTranspose);
  ndarray.def(
      "transpose",
      [](const Array &a, const nb::args &axes) {
        return axes.empty() ? a.T() : transpose(a, toAxes(spread(axes)));
      },
      nb::sig("def transpose(self, *axes: int | collections.abc.Sequence[int] | None) -> ndarray"),
      kTranspose);

  m.def("moveaxis", glue(moveaxis), "a"_a, "source"_a, "destination"_a, "`a` with one axis moved.");
  m.def("expand_dims", glue(expand_dims), "a"_a, "axis"_a, "`a` with a new axis of extent 1.");
  m.def("broadcast_to", glue(broadcast_to), "array"_a, "shape"_a,
        "The array, repeated to fill `shape`.");
  m.def("ascontiguousarray", glue(ascontiguousarray), "a"_a, "`a`, in row-major order in memory.");
  m.def("concatenate", join<concatenate>, "arrays"_a, "axis"_a = 0,
        "The arrays, joined along an axis that they have.");
  m.def("stack", join<stack>, "arrays"_a, "axis"_a = 0, "The arrays, joined along a new axis.");
}

template <auto Reduce>
static Array accumulate(const Array &a, const Axes &axis, std::optional<DType> dtype,
                        bool keepdims) {
  return Reduce(a, axis, {.dtype = dtype, .keepdims = keepdims});
}

template <auto Reduce, class Axis = const Axes &>
static Array reduce(const Array &a, Axis axis, bool keepdims) {
  return Reduce(a, axis, {.keepdims = keepdims});
}

static void bindReductions(nb::module_ &m, ArrayClass &ndarray) {
  const FunctionAndMethod both{m, ndarray};
  const auto axis = "axis"_a = nb::none(), dtype = "dtype"_a = nb::none();
  const auto keepdims = "keepdims"_a = false;
  const nb::kw_only named;
  both("sum", accumulate<sum>, axis, dtype, named, keepdims, "The sum; in int64 for integers.");
  both("prod", accumulate<prod>, axis, dtype, named, keepdims,
       "The product; in int64 for integers.");
  both("mean", accumulate<mean>, axis, dtype, named, keepdims,
       "The average; in float64 for integers.");
  both("max", reduce<max>, axis, named, keepdims, "The largest element, or NaN if there is one.");
  both("min", reduce<min>, axis, named, keepdims, "The smallest element, or NaN if there is one.");
  both("all", reduce<all>, axis, named, keepdims, "Whether no element is zero.");
  both("any", reduce<any>, axis, named, keepdims, "Whether some element is not zero.");
  both("argmax", reduce<argmax, OptionalAxis>, axis, named, keepdims,
       "The position of the first largest element.");
  both("argmin", reduce<argmin, OptionalAxis>, axis, named, keepdims,
       "The position of the first smallest element.");
  both("cumsum", cumsum, axis, dtype, "The running sum; in int64 for integers.");
  both("cumprod", cumprod, axis, dtype, "The running product; in int64 for integers.");
}

template <auto Sort> static Array sorted(const Array &a, OptionalAxis axis, bool descending) {
  return Sort(a, axis, {.descending = descending});
}

static Array contract(const Array &a, const Array &b, nb::handle axes) {
  if (!PySequence_Check(axes.ptr()))
    return tensordot(a, b, toShape(axes)[0]);
  if (nb::len(axes) != 2)
    throw ValueError("tensordot: axes must be a number or a pair of lists");
  return tensordot(a, b, toAxes(axes[0]), toAxes(axes[1]));
}

void bindFunctions(nb::module_ &m, ArrayClass &ndarray) {
  bindCreation(m);
  bindElementwise(m);
  bindManipulation(m, ndarray);
  bindReductions(m, ndarray);

  const auto lastAxis = "axis"_a.none() = -1;
  const auto descending = "descending"_a = false;
  m.def("sort", glue(sorted<sort>), "a"_a, lastAxis, nb::kw_only(), descending,
        "The elements in ascending order. NaN comes last.");
  m.def("argsort", glue(sorted<argsort>), "a"_a, lastAxis, nb::kw_only(), descending,
        "The positions that `sort` takes its elements from. Equal ones keep their order.");
  m.def("matmul", glue(matmul), "`a @ b`: the matrix product over the last two axes.");
  m.def("tensordot", glue(contract), "a"_a, "b"_a, "axes"_a = 2,
        "The sum of products over paired axes.");
  m.def(
      "promote_types", [](DTypeLike a, DTypeLike b) { return fromDType(promote_types(a, b)); },
      nb::sig("def promote_types(type1: numpy.typing.DTypeLike, type2: numpy.typing.DTypeLike, /) "
              "-> numpy.dtype[typing.Any]"),
      "The dtype of `a + b`.");
  m.def("get_num_threads", get_num_threads, "The most threads that one operation uses.");
  m.def("set_num_threads", set_num_threads, "count"_a,
        "Sets the most threads that one operation uses.");
}

} // namespace tnp::python
