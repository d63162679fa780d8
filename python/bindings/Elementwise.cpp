// The functions of one element at a time.
#include "Bindings.h"

namespace tnp::python {

/// NumPy's `dtype=`, for the functions that compute in the dtype of their result.
static Array inDType(const char *name, DType dtype, auto function, const auto &...operands) {
  if (((operands.is_weak() || can_cast(operands.dtype(), dtype, "same_kind")) && ...))
    if (Array result = function(asarray(operands, dtype)...); result.dtype() == dtype)
      return result;
  throw TypeError(std::string(name) + ": cannot compute in " + std::string(tnp::name(dtype)) +
                  "; use astype");
}

static void bindUfunc(nb::module_ &m, const char *name, Array (*function)(const Array &)) {
  const auto call = [=](const Operand &x, Out out, OptionalDType dtype) {
    out.check();
    Array result = dtype.object.is_none() ? function(x.get())
                                          : inDType(name, toDType(dtype.object), function, x.get());
    return deliver(mayLend(x) ? unaliased(std::move(result)) : result, out);
  };
  m.def(name, call, docOf(name), "x"_a, optional("out"), nb::kw_only(), optional("dtype"));
}

static void bindUfunc(nb::module_ &m, const char *name,
                      Array (*function)(const Array &, const Array &)) {
  const auto call = [=](const Operand &x1, const Operand &x2, Out out, OptionalDType dtype) {
    out.check();
    const Array &a = x1.beside(x2), &b = x2.beside(x1);
    return deliver(dtype.object.is_none() ? function(a, b)
                                          : inDType(name, toDType(dtype.object), function, a, b),
                   out);
  };
  m.def(name, call, docOf(name), "x1"_a, "x2"_a, optional("out"), nb::kw_only(), optional("dtype"));
}

// Each entry is the name of the C++ function, and the function.
#define TNP_NAMED(function) {#function, function}

constexpr auto kUnary = std::to_array<std::pair<const char *, Array (*)(const Array &)>>(
    {TNP_NAMED(abs),         TNP_NAMED(arccos),    TNP_NAMED(arccosh),  TNP_NAMED(arcsin),
     TNP_NAMED(arcsinh),     TNP_NAMED(arctan),    TNP_NAMED(arctanh),  TNP_NAMED(cbrt),
     TNP_NAMED(ceil),        TNP_NAMED(conjugate), TNP_NAMED(cos),      TNP_NAMED(cosh),
     TNP_NAMED(deg2rad),     TNP_NAMED(exp),       TNP_NAMED(exp2),     TNP_NAMED(expm1),
     TNP_NAMED(fabs),        TNP_NAMED(floor),     TNP_NAMED(invert),   TNP_NAMED(isfinite),
     TNP_NAMED(isinf),       TNP_NAMED(isnan),     TNP_NAMED(isneginf), TNP_NAMED(isposinf),
     TNP_NAMED(log),         TNP_NAMED(log10),     TNP_NAMED(log1p),    TNP_NAMED(log2),
     TNP_NAMED(logical_not), TNP_NAMED(negative),  TNP_NAMED(positive), TNP_NAMED(rad2deg),
     TNP_NAMED(reciprocal),  TNP_NAMED(rint),      TNP_NAMED(sign),     TNP_NAMED(signbit),
     TNP_NAMED(sin),         TNP_NAMED(sinh),      TNP_NAMED(sqrt),     TNP_NAMED(square),
     TNP_NAMED(tan),         TNP_NAMED(tanh),      TNP_NAMED(trunc),    TNP_NAMED(bitwise_count),
     TNP_NAMED(spacing)});

constexpr auto kBinary =
    std::to_array<std::pair<const char *, Array (*)(const Array &, const Array &)>>(
        {TNP_NAMED(add),           TNP_NAMED(arctan2),     TNP_NAMED(bitwise_and),
         TNP_NAMED(bitwise_or),    TNP_NAMED(bitwise_xor), TNP_NAMED(copysign),
         TNP_NAMED(divide),        TNP_NAMED(equal),       TNP_NAMED(float_power),
         TNP_NAMED(floor_divide),  TNP_NAMED(gcd),         TNP_NAMED(greater),
         TNP_NAMED(greater_equal), TNP_NAMED(heaviside),   TNP_NAMED(hypot),
         TNP_NAMED(lcm),           TNP_NAMED(left_shift),  TNP_NAMED(less),
         TNP_NAMED(less_equal),    TNP_NAMED(logaddexp),   TNP_NAMED(logaddexp2),
         TNP_NAMED(logical_and),   TNP_NAMED(logical_or),  TNP_NAMED(logical_xor),
         TNP_NAMED(matmul),        TNP_NAMED(maximum),     TNP_NAMED(minimum),
         TNP_NAMED(multiply),      TNP_NAMED(nextafter),   TNP_NAMED(not_equal),
         TNP_NAMED(power),         TNP_NAMED(remainder),   TNP_NAMED(right_shift),
         TNP_NAMED(subtract),      TNP_NAMED(fmax),        TNP_NAMED(fmin),
         TNP_NAMED(fmod)});

#undef TNP_NAMED

template <auto Close>
static Array close(const Array &a, const Array &b, const Array &rtol, const Array &atol,
                   bool equalNan) {
  return Close(a, b, {.rtol = rtol, .atol = atol, .equal_nan = equalNan});
}

void bindElementwise(const Binder &bind) {
  for (const auto &[name, function] : kUnary)
    bindUfunc(bind.module, name, function);
  for (const auto &[name, function] : kBinary)
    bindUfunc(bind.module, name, function);

  bind.method<Out>("clip", clip, optional("min"), optional("max"));
  bind.both<Out>("round", round, "decimals"_a = 0);
  bind.function<Out>("divmod", divmod, "x1"_a, "x2"_a);
  bind.function("sinc", sinc, "x"_a);
  bind.function<Out>("modf", tnp::modf, "x"_a);
  bind.function<Out>("frexp", tnp::frexp, "x"_a);
  bind.function<Out>("ldexp", tnp::ldexp, "x1"_a, "x2"_a);
  const auto replaced = [](const Array &x, bool copy, const Array &none, const MaybeArray &high,
                           const MaybeArray &low) {
    if (!copy)
      throw TypeError("nan_to_num: arrays are immutable, so it needs copy=True");
    return nan_to_num(x, {none, high, low});
  };
  bind.function("nan_to_num", replaced, "x"_a, "copy"_a = true, "nan"_a = 0.0, optional("posinf"),
                optional("neginf"));
  const auto bitorder = "bitorder"_a = "big";
  bind.function("packbits", packbits, "a"_a, optional("axis"), bitorder);
  bind.function("unpackbits", unpackbits, "a"_a, optional("axis"), optional("count"), bitorder);

  bind.function("angle", angle, "z"_a, "deg"_a = false);
  bind.function("iscomplex", iscomplex, "x"_a);
  bind.function("isreal", isreal, "x"_a);
  bind.function("iscomplexobj", iscomplexobj, "x"_a);
  bind.function("isrealobj", isrealobj, "x"_a);
  bind.method("conj", conjugate);
  bind.method("conjugate", conjugate);

  const auto rtol = "rtol"_a = 1e-5, atol = "atol"_a = 1e-8, equalNan = "equal_nan"_a = false;
  bind.function("isclose", close<isclose>, "a"_a, "b"_a, rtol, atol, equalNan);
  bind.function("allclose", close<allclose>, "a"_a, "b"_a, rtol, atol, equalNan);
  bind.function("array_equal", array_equal, "a1"_a, "a2"_a, equalNan);
  bind.function("array_equiv", array_equiv, "a1"_a, "a2"_a);
}

} // namespace tnp::python
