// Short elementwise formulas. Each is one eager kernel, and plain primitives in a trace.
#include "tnp/arithmetic.h"

#include "NumPy/Special/Formulas.h"

#include <cmath>
#include <numbers>

namespace tnp {

using namespace numpy;

Array positive(const Array &x) {
  if (x.dtype() == bool_)
    fail<TypeError>("positive: needs numbers, got bool");
  return tracing::unshared(tracing::placed(x));
}

Array fabs(const Array &x) { return unary(Opcode::Abs, x, atLeastFloat(x.dtype())); }

Array reciprocal(const Array &x) {
  constexpr auto whole = [](const Array &n) { return where(abs(n) == 1, n, 0); };
  // Dividing by the larger part first lets nothing overflow early.
  constexpr auto ofComplex = [](const Array &z) {
    const Array isWide = abs(imag(z)) <= abs(real(z));
    const Array larger = where(isWide, real(z), imag(z)), smaller = where(isWide, imag(z), real(z));
    const Array ratio = smaller / larger, size = larger + smaller * ratio;
    return bind(core::MakeComplex{}, where(isWide, 1, ratio) / size,
                -where(isWide, ratio, 1) / size);
  };
  const DType dtype = atLeastInteger(x.dtype());
  if (core::isComplex(dtype))
    return composite<ofComplex>("reciprocal", dtype, dtype, x);
  return core::isFloat(dtype) ? divide(1, x) : composite<whole>("reciprocal", dtype, dtype, x);
}

std::pair<Array, Array> divmod(const Array &a, const Array &b) {
  return {floor_divide(a, b), remainder(a, b)};
}

Array float_power(const Array &a, const Array &b) {
  const DType dtype = promote_types(resultType("float_power", a, b), float64);
  return power(astype(a, dtype), astype(b, dtype));
}

static Array signOf(const Array &x) {
  if (!core::isComplex(x.dtype())) {
    const Array unit = astype(x > 0, x.dtype()) - astype(x < 0, x.dtype());
    return where(isnan(x), x, unit);
  }
  // Beside an infinite part, a finite one counts for nothing.
  const auto part = [&](const Array &own, const Array &other) {
    const Array length = abs(x);
    const Array limit = where(isinf(own), where(isinf(other), nan, sign(own)), 0);
    return where(isinf(length) | (length == 0), limit, own / where(length == 0, 1, length));
  };
  const Array first = part(real(x), imag(x));
  return bind(core::MakeComplex{}, first, part(imag(x), real(x)));
}

Array sign(const Array &x) { return composite<signOf>("sign", positive(x).dtype(), x.dtype(), x); }

Array signbit(const Array &x) {
  constexpr auto body = [](const Array &a) { return copysign(1, a) < 0; };
  return composite<body>("signbit", requireReal("signbit", atLeastFloat(x.dtype())), bool_, x);
}

Array heaviside(const Array &a, const Array &b) {
  constexpr auto body = [](const Array &x, const Array &atZero) {
    return where(x == 0, atZero, where(x > 0, 1, where(x < 0, 0, x)));
  };
  const DType dtype = requireReal("heaviside", floatType("heaviside", a, b));
  return composite<body>("heaviside", dtype, dtype, a, b);
}

Array nextafter(const Array &a, const Array &b) {
  constexpr auto body = [](const Array &x, const Array &to) {
    const DType whole = itemsize(x.dtype()) == 2 ? int16 : itemsize(x.dtype()) == 4 ? int32 : int64;
    const Array from = where(x == 0, copysign(x, to), x), bits = bind(core::Bitcast{whole}, from);
    const Array next = where((x == 0) | ((x < to) == (x > 0)), bits + 1, bits - 1);
    // Bits have no derivative, so this zero brings that of `x`.
    const Array zero = where(isinf(x), 0, stop_gradient(x) - x);
    return where(isnan(x) | isnan(to), x + to,
                 where(x == to, to, bind(core::Bitcast{x.dtype()}, next) - zero));
  };
  const DType dtype = requireReal("nextafter", floatType("nextafter", a, b));
  return composite<body, false>("nextafter", dtype, dtype, a, b);
}

Array gcd(const Array &a, const Array &b) { return binary(Opcode::Gcd, a, b); }

Array lcm(const Array &a, const Array &b) {
  const DType dtype = resultType("lcm", a, b);
  return floor_divide(abs(asarray(a, dtype)), gcd(a, b)) * abs(asarray(b, dtype));
}

Array clip(const Array &a, std::optional<Array> min, std::optional<Array> max) {
  constexpr std::string_view kName = "clip";
  // A number beyond the dtype's own range bounds nothing.
  const auto dropIfIdle = [&](std::optional<Array> &bound, bool isUpper) {
    const std::optional<Scalar> literal = bound ? tracing::literalOf(*bound) : std::nullopt;
    if (literal && !fits(*literal, a.dtype()) && (literal->as<double>() > 0) == isUpper)
      bound.reset();
  };
  dropIfIdle(min, false);
  dropIfIdle(max, true);
  constexpr auto body = [](const Array &x, const Array &low, const Array &high) {
    const Array raised = where((x >= low) | isnan(x), x, low);
    return where((raised <= high) | isnan(raised), raised, high);
  };
  const DType dtype = resultType(kName, {a, min.value_or(a), max.value_or(a)});
  return composite<body>(kName, dtype, dtype, a, min.value_or(core::lowest(dtype)),
                         max.value_or(core::highest(dtype)));
}

Array round(const Array &a, std::int64_t decimals) {
  if (core::isInteger(a.dtype()))
    return decimals >= 0 ? tracing::unshared(tracing::placed(a))
                         : astype(round(astype(a, float64), decimals), a.dtype());
  if (decimals == 0)
    return rint(a);
  if (core::isComplex(a.dtype()))
    return bind(core::MakeComplex{}, round(real(a), decimals), round(imag(a), decimals));
  constexpr auto finer = [](const Array &x, const Array &scale) { return rint(x * scale) / scale; };
  constexpr auto coarser = [](const Array &x, const Array &scale) {
    return rint(x / scale) * scale;
  };
  const DType dtype = a.dtype();
  if (dtype == bool_)
    fail<TypeError>("round: bools have no decimals");
  const Array scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return decimals > 0 ? composite<finer, false>("round", dtype, dtype, a, scale)
                      : composite<coarser, false>("round", dtype, dtype, a, scale);
}

template <auto Body> static Array ofRealFloat(std::string_view function, const Array &x) {
  const DType dtype = requireReal(function, atLeastFloat(x.dtype()));
  return composite<Body>(function, dtype, dtype, x);
}

Array deg2rad(const Array &x) {
  return ofRealFloat<[](const Array &a) { return a * (pi / 180); }>("deg2rad", x);
}

Array rad2deg(const Array &x) {
  return ofRealFloat<[](const Array &a) { return a * (180 / pi); }>("rad2deg", x);
}

static Array sineOverAngle(const Array &x) {
  constexpr auto body = [](const Array &a) {
    const Array angle = a * pi, divisor = where(angle == 0, 1, angle);
    return where(angle == 0, 1, sin(divisor) / divisor);
  };
  return composite<body>("sinc", x.dtype(), x.dtype(), x);
}

Array sinc(const Array &x) {
  constexpr auto slope = [](const Array &given, const Array &y) {
    // The derivatives of the quotient cancel near 0. Up to this angle, the terms that the series
    // leaves out are below a rounding error, in the third derivative too.
    constexpr double kSmallAngle = 2;
    constexpr int kDoubleTerms = 13, kSingleTerms = 8;
    const Array a = astype(given, core::computedAs(given.dtype()));
    std::vector<double> taylor{-pi / 3};
    for (int k = 1; k < (core::realOf(a.dtype()) == float64 ? kDoubleTerms : kSingleTerms); ++k)
      taylor.push_back(-taylor.back() / (2 * k * (2 * k + 3)));
    const Array angle = a * pi, isSmall = abs(angle) < kSmallAngle,
                small = where(isSmall, angle, 0);
    return where(isSmall, small * horner(taylor, small * small),
                 (cos(angle) - (a.dtype() == y.dtype() ? y : sinc(a))) / where(isSmall, 1, a));
  };
  return special::withSlope<sineOverAngle, slope>("sinc", x);
}

/// `x - y`, which is 0 for equal infinities too.
static Array gapBetween(const Array &x, const Array &y) {
  return where((x == y) & isinf(x), 0, x - y);
}

template <bool InBaseTwo>
static Array logOfSum(std::string_view function, const Array &a, const Array &b) {
  constexpr auto body = [](const Array &x, const Array &y) {
    const Array gap = -abs(gapBetween(x, y));
    return where(x >= y, x, y) +
           (InBaseTwo ? log1p(exp2(gap)) * std::numbers::log2e : log1p(exp(gap)));
  };
  constexpr auto tangent = [](const Array &x, const Array &y, const Array &dx, const Array &dy,
                              const Array &) {
    const Array gap = gapBetween(x, y) * (InBaseTwo ? std::numbers::ln2 : 1);
    return dx * special::expit(gap) + dy * special::expit(-gap);
  };
  const DType dtype = requireReal(function, floatType(function, a, b));
  return special::compositeWithTangent<body, tangent>(function, dtype, a, b);
}

Array logaddexp(const Array &a, const Array &b) { return logOfSum<false>("logaddexp", a, b); }

Array logaddexp2(const Array &a, const Array &b) { return logOfSum<true>("logaddexp2", a, b); }

} // namespace tnp
