// The parts of floats. Powers of two are made from their bits, in float64.
#include "tnp/floats.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

template <auto Extreme>
static Array ofNumbers(std::string_view function, const Array &a, const Array &b) {
  constexpr auto body = [](const Array &x, const Array &y) {
    return where(isnan(y), x, Extreme(where(isnan(x), y, x), y));
  };
  const DType dtype = resultType(function, a, b);
  return core::isInexact(dtype) ? composite<body>(function, dtype, dtype, a, b) : Extreme(a, b);
}

Array fmax(const Array &a, const Array &b) { return ofNumbers<maximum>("fmax", a, b); }
Array fmin(const Array &a, const Array &b) { return ofNumbers<minimum>("fmin", a, b); }

Array fmod(const Array &a, const Array &b) {
  constexpr auto body = [](const Array &x, const Array &y) {
    if (core::isFloat(x.dtype()))
      return x % copysign(y, x);
    const Array floored = x % y;
    return where((floored != 0) & ((x < 0) != (y < 0)), floored - y, floored);
  };
  const DType dtype = requireReal("fmod", atLeastInteger(resultType("fmod", a, b)));
  return composite<body>("fmod", dtype, dtype, a, b);
}

static Array asFloat(std::string_view function, const Array &x) {
  return asarray(x, requireReal(function, atLeastFloat(x.dtype())));
}

std::pair<Array, Array> modf(const Array &x) {
  constexpr auto fraction = [](const Array &a) { return fmod(where(isinf(a), sign(a), a), 1); };
  const Array a = asFloat("modf", x);
  return {composite<fraction>("modf", a.dtype(), a.dtype(), a), trunc(a)};
}

/// `x` times 2 to the power `n`, in two steps, either of which a float64 can hold.
static Array scaled(const Array &x, const Array &n) {
  const auto twoTo = [](const Array &k) { return left_shift(k + 1023, 52).view(float64); };
  const Array half = right_shift(n, 1);
  return x * twoTo(half) * twoTo(n - half);
}

static Array exponentOf(const Array &x) {
  const Array isSubnormal = abs(x) < 0x1p-1022;
  const Array field = right_shift(where(isSubnormal, x * 0x1p64, x).view(int64), 52) & 0x7FF;
  return where((x == 0) | ~isfinite(x), 0, field - where(isSubnormal, 1022 + 64, 1022));
}

std::pair<Array, Array> frexp(const Array &x) {
  constexpr auto mantissa = [](const Array &a) {
    const Array wide = astype(a, float64);
    return astype(scaled(wide, -exponentOf(wide)), a.dtype());
  };
  constexpr auto exponent = [](const Array &a) {
    return astype(exponentOf(astype(a, float64)), int32);
  };
  const Array a = asFloat("frexp", x);
  return {composite<mantissa>("frexp", a.dtype(), a.dtype(), a),
          composite<exponent>("frexp", a.dtype(), int32, a)};
}

// From the mantissa, only the last step can round.
Array ldexp(const Array &x, const Array &n) {
  constexpr auto body = [](const Array &a, const Array &power) {
    constexpr int kBeyondRange = 1100;
    const Array own = exponentOf(a);
    const Array total = clip(astype(own, float64) + power, -kBeyondRange, kBeyondRange);
    return scaled(scaled(a, -own), astype(total, int64));
  };
  const Array a = asFloat("ldexp", x),
              power = integersOf("ldexp", astype(n, atLeastInteger(n.dtype())));
  return astype(composite<body>("ldexp", float64, float64, a, power), a.dtype());
}

// NumPy steps away from zero, but upwards for float16.
Array spacing(const Array &x) {
  constexpr auto body = [](const Array &a) {
    const Array away =
        a.dtype() == float16 ? Array(inf) : astype(where(a < 0, -inf, inf), a.dtype());
    return where(isinf(a), nan, nextafter(a, away) - a);
  };
  const Array a = asFloat("spacing", x);
  return composite<body, false>("spacing", a.dtype(), a.dtype(), a);
}

Array nan_to_num(const Array &x, const NanToNumOptions &options) {
  if (!core::isInexact(x.dtype()))
    return asarray(x);
  if (iscomplexobj(x))
    return complexOf(nan_to_num(real(x), options), nan_to_num(imag(x), options));
  constexpr auto body = [](const Array &a, const Array &none, const Array &high, const Array &low) {
    return where(isnan(a), none, where(a == inf, high, where(a == -inf, low, a)));
  };
  const double most = finfo(x.dtype()).max;
  return composite<body, false>("nan_to_num", x.dtype(), x.dtype(), x, options.nan,
                                options.posinf.value_or(most), options.neginf.value_or(-most));
}

} // namespace tnp
