// The functions of one element at a time that are no ufuncs.
#include "Bindings.h"

namespace tnp::python {

template <auto Close>
static Array close(const Array &a, const Array &b, const Array &rtol, const Array &atol,
                   bool equalNan) {
  return Close(a, b, {.rtol = rtol, .atol = atol, .equal_nan = equalNan});
}

void bindElementwise(const Binder &bind) {
  bind.method<Out>("clip", clip, optional("min"), optional("max"));
  bind.both<Out>("round", round, "decimals"_a = 0);
  bind.function("sinc", sinc, "x"_a);
  const auto bitorder = "bitorder"_a = "big";
  bind.function("packbits", packbits, "a"_a, optional("axis"), bitorder);
  bind.function("unpackbits", unpackbits, "a"_a, optional("axis"), optional("count"), bitorder);

  bind.function("angle", angle, "z"_a, "deg"_a = false);
  bind.function("real_if_close", real_if_close, "a"_a, "tol"_a = 100);
  bind.module.def("_require_finite", [](const Array &a) { asarray_chkfinite(a); });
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
