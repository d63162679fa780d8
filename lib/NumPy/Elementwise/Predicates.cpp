// Tests of single elements, and of whole arrays.
#include "tnp/predicates.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

Array isnan(const Array &x) {
  return core::isInexact(x.dtype()) ? not_equal(x, x) : zeros_like(x, bool_);
}

Array isinf(const Array &x) {
  constexpr auto body = [](const Array &a) {
    return iscomplexobj(a) ? isinf(real(a)) | isinf(imag(a)) : abs(a) == inf;
  };
  return core::isInexact(x.dtype()) ? composite<body>("isinf", x.dtype(), bool_, x)
                                    : zeros_like(x, bool_);
}

Array isfinite(const Array &x) {
  constexpr auto body = [](const Array &a) { return subtract(a, a) == 0; };
  return core::isInexact(x.dtype()) ? composite<body>("isfinite", x.dtype(), bool_, x)
                                    : ones_like(x, bool_);
}

Array isposinf(const Array &x) {
  return core::isFloat(requireReal("isposinf", x.dtype())) ? x == inf : zeros_like(x, bool_);
}

Array isneginf(const Array &x) {
  return core::isFloat(requireReal("isneginf", x.dtype())) ? x == -inf : zeros_like(x, bool_);
}

Array isclose(const Array &a, const Array &b, const CloseOptions &options) {
  constexpr auto body = [](const Array &x, const Array &y, const Array &rtol, const Array &atol) {
    return ((abs(x - y) <= real(atol) + real(rtol) * abs(y)) & isfinite(y)) | (x == y);
  };
  const Array close = composite<body>("isclose", orFloat64(resultType("isclose", a, b)), bool_, a,
                                      b, options.rtol, options.atol);
  return options.equal_nan ? close | (isnan(a) & isnan(b)) : close;
}

Array allclose(const Array &a, const Array &b, const CloseOptions &options) {
  return all(isclose(a, b, options));
}

Array array_equal(const Array &a1, const Array &a2, bool equal_nan) {
  const OperationScope scope(std::array{&a1, &a2});
  if (a1.ndim() != a2.ndim())
    return asarray(false);
  // Extents that may differ are compared at run time, and so are the elements that both have.
  Shape common = a1.shape();
  Extent excess = 0;
  for (std::int64_t axis = 0; axis < a1.ndim(); ++axis) {
    common.set(axis, min(a1.extent(axis), a2.extent(axis)));
    excess += a1.extent(axis) + a2.extent(axis) - (2 * common.extent(axis));
  }
  if (surely(isBelow(0, excess)))
    return asarray(false);
  const Array a = fitted(a1, common), b = fitted(a2, common);
  const Array agree = all(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b);
  return surelyEqual(excess, 0) ? agree : agree & (Array(excess) == 0);
}

Array array_equiv(const Array &a1, const Array &a2) {
  const Formula formula(a1, a2);
  const std::int64_t rank = std::max(a1.ndim(), a2.ndim());
  Array a = withRank(a1, rank), b = withRank(a2, rank);
  std::optional<Array> broadcasts;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const Extent m = a.extent(axis), n = b.extent(axis);
    if (surelyEqual(m, n) || surelyEqual(m, 1) || surelyEqual(n, 1))
      continue;
    if (m.is_static() && n.is_static())
      return asarray(false);
    // Whether an extent is 1 shows only at run time. Clipped positions then repeat its element.
    const Array fits = (Array(m) == Array(n)) | (Array(m) == 1) | (Array(n) == 1);
    broadcasts = broadcasts ? *broadcasts & fits : fits;
    for (Array *x : {&a, &b})
      *x = take(nonEmpty(*x, axis), arange(max(m, n)), axis, {"clip"});
  }
  if (!broadcasts)
    return all(a == b);
  return *broadcasts & (all(a == b) | (Array(min(countOf(a1), countOf(a2))) == 0));
}

Array asarray_chkfinite(const Array &a, std::optional<DType> dtype) {
  Array x = asarray(a, dtype);
  check(isfinite(x), "asarray_chkfinite: needs finite numbers, got an infinity or a NaN");
  return x;
}

} // namespace tnp
