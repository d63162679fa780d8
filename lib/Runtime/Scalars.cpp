// What generated code calls on single numbers. Complex functions are the C library's, if it has
// them.
#include "Runtime/Scalars.h"
#include "Core/ComplexLimits.h"

#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>

namespace tnp::runtime {
namespace {

using Z = std::complex<double>;
using Bits = unsigned __int128;

using core::kLargestMultiplied, core::kNearZero;

Z expm1(Z z) {
  if (!(std::abs(z.real()) < kNearZero) || !std::isfinite(z.imag()))
    return std::exp(z) - 1.0;
  const double half = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half * half + 0.0,
          std::exp(z.real()) * std::sin(z.imag())};
}

Z log1p(Z z) {
  const double x = z.real(), y = z.imag();
  if (std::abs(x) < kNearZero && std::abs(y) < kNearZero)
    return {std::log1p(x * (2 + x) + y * y) / 2, std::atan2(y, 1 + x)};
  return std::log(z + 1.0);
}

Z power(Z base, Z exponent) {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  if (exponent == Z())
    return 1;
  if (base == Z())
    return exponent.real() > 0 ? Z() : Z(kNaN, kNaN);
  const double count = std::abs(exponent.real());
  if (exponent.imag() != 0 || count != std::trunc(count) || count >= kLargestMultiplied)
    return std::pow(base, exponent);
  const auto times = [](Z a, Z b) {
    return Z(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  };
  const auto whole = static_cast<unsigned>(count);
  Z product = base;
  for (int bit = std::bit_width(whole) - 1; bit-- > 0;)
    product =
        (whole >> bit & 1) != 0 ? times(times(product, product), base) : times(product, product);
  return exponent.real() < 0 ? 1.0 / product : product;
}

template <auto Function> ScalarFunction onComplex(std::string_view name) {
  Bits (*wrapper)(Bits, Bits) = [](Bits first, Bits second) {
    if constexpr (std::invocable<decltype(Function), Z>)
      return std::bit_cast<Bits>(Function(std::bit_cast<Z>(first)));
    else
      return std::bit_cast<Bits>(Function(std::bit_cast<Z>(first), std::bit_cast<Z>(second)));
  };
  return {name, reinterpret_cast<void *>(wrapper)};
}

std::uint64_t gcd(std::uint64_t a, std::uint64_t b) { return std::gcd(a, b); }

} // namespace

std::span<const ScalarFunction> scalarFunctions() {
  using namespace std::numbers;
  static const std::array functions{
      onComplex<[](Z z) { return std::sqrt(z); }>("sqrt"),
      onComplex<[](Z z) { return std::exp(z); }>("exp"),
      onComplex<[](Z z) { return std::log(z); }>("log"),
      onComplex<[](Z z) { return std::sin(z); }>("sin"),
      onComplex<[](Z z) { return std::cos(z); }>("cos"),
      onComplex<[](Z z) { return std::tan(z); }>("tan"),
      onComplex<[](Z z) { return std::asin(z); }>("asin"),
      onComplex<[](Z z) { return std::acos(z); }>("acos"),
      onComplex<[](Z z) { return std::atan(z); }>("atan"),
      onComplex<[](Z z) { return std::sinh(z); }>("sinh"),
      onComplex<[](Z z) { return std::cosh(z); }>("cosh"),
      onComplex<[](Z z) { return std::tanh(z); }>("tanh"),
      onComplex<[](Z z) { return std::asinh(z); }>("asinh"),
      onComplex<[](Z z) { return std::acosh(z); }>("acosh"),
      onComplex<[](Z z) { return std::atanh(z); }>("atanh"),
      onComplex<[](Z z) { return std::exp(z * ln2); }>("exp2"),
      onComplex<[](Z z) { return std::log(z) * log2e; }>("log2"),
      onComplex<[](Z z) { return std::log(z) * log10e; }>("log10"),
      onComplex<expm1>("expm1"),
      onComplex<log1p>("log1p"),
      onComplex<power>("power"),
      ScalarFunction{"gcd", reinterpret_cast<void *>(gcd)},
  };
  return functions;
}

} // namespace tnp::runtime
