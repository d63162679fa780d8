// The operations that Core/SmallMatrices.h asks for, on numbers.
#pragma once

#include <complex>
#include <limits>
#include <utility>

namespace tnp::lapack {

/// Each rounds as generated code does.
template <class T> struct Numbers {
  using Real = decltype(std::abs(T()));

  static Real select(bool condition, Real a, Real b) { return condition ? a : b; }
  static void swapIf(bool condition, T &a, T &b) {
    if (condition)
      std::swap(a, b);
  }

  static Real real(T x) { return std::real(x); }
  static Real magnitude(T x) { return std::abs(std::real(x)) + std::abs(std::imag(x)); }
  static T sqrt(T x) { return std::sqrt(std::real(x)); }

  static Real conjugate(Real x) { return x; }
  static std::complex<Real> conjugate(std::complex<Real> x) { return std::conj(x); }

  static Real divide(Real x, Real y) { return x / y; }
  /// Smith's method.
  static std::complex<Real> divide(std::complex<Real> x, std::complex<Real> y) {
    if (std::abs(y.real()) < std::abs(y.imag())) {
      x = {x.imag(), -x.real()};
      y = {y.imag(), -y.real()};
    }
    const Real ratio = y.imag() / y.real(), scale = 1 / (y.real() + (y.imag() * ratio));
    return {(x.real() + (x.imag() * ratio)) * scale, (x.imag() - (x.real() * ratio)) * scale};
  }

  /// `x` times the reciprocal of `pivot`, unless that is zero.
  static T multiplier(T x, T pivot) {
    using Limits = std::numeric_limits<Real>;
    const Real lift = magnitude(pivot) < Limits::min() ? 1 / Limits::epsilon() : 1;
    return pivot == T(0) ? x * lift : x * lift * divide(T(1), pivot * lift);
  }
};

} // namespace tnp::lapack
