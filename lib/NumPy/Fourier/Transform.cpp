// Brings real signals, and lengths with a large prime factor, to the `fourier` primitive.
#include "NumPy/Fourier/Transform.h"

#include "Core/Radices.h"
#include "NumPy/Library.h"

#include <bit>

namespace tnp::fft {

using namespace numpy;

namespace {

using Complex = std::complex<double>;

/// The powers of a root of unity. Each is the product of two wider numbers, and so rounds once.
class Roots {
public:
  Roots(std::int64_t order, bool inverse)
      : order(order), stride(static_cast<std::int64_t>(std::sqrt(order)) + 1) {
    const long double step = (inverse ? 2 : -2) * std::numbers::pi_v<long double> / order;
    for (std::int64_t k = 0; k < stride; ++k) {
      fine.push_back(std::polar(1.0L, step * k));
      coarse.push_back(std::polar(1.0L, step * (k * stride)));
    }
  }

  Complex operator()(std::int64_t power) const {
    const auto [high, low] = std::lldiv(power % order, stride);
    const std::complex<long double> root = coarse[high] * fine[low];
    // The quarter turns are exact.
    const auto rounded = [](long double part) {
      return std::abs(part) < 1e-17L ? 0 : static_cast<double>(part);
    };
    return {rounded(root.real()), rounded(root.imag())};
  }

private:
  std::int64_t order, stride;
  std::vector<std::complex<long double>> coarse, fine;
};

/// A constant vector whose element at each position is `value` of that.
Array tabulate(std::int64_t length, DType dtype,
               const std::function<Complex(std::int64_t)> &value) {
  std::vector<Complex> values(length);
  for (std::int64_t i = 0; i < length; ++i)
    values[i] = value(i);
  return tracing::knownValueOf(asarray(values, dtype)).value();
}

/// The least length from `n` on that has no prime factor above 5.
std::int64_t smoothFrom(std::int64_t n) {
  std::int64_t best = 2 * n;
  for (std::int64_t fives = 1; fives < best; fives *= 5)
    for (std::int64_t odd = fives; odd < best; odd *= 3)
      best = std::min<std::int64_t>(best, odd * std::bit_ceil<std::uint64_t>((n + odd - 1) / odd));
  return best;
}

/// Between two chirps, the transform is a convolution, which may be padded to any length.
Array byChirps(const Array &x, bool inverse) {
  const std::int64_t n = x.shape().back(), padded = smoothFrom((2 * n) - 1);
  const Roots roots(2 * n, inverse);
  const auto chirpAt = [&](std::int64_t k) {
    return roots(static_cast<std::int64_t>(__int128_t{k} * k % (2 * n)));
  };
  const Array filter = tabulate(padded, complex128, [&](std::int64_t i) {
    const std::int64_t distance = std::min(i, padded - i);
    return distance < n ? std::conj(chirpAt(distance)) / static_cast<double>(padded) : 0;
  });
  const Array chirp = tabulate(n, x.dtype(), chirpAt);
  const Array response = tracing::knownValueOf(astype(transform(filter, false), x.dtype())).value();
  return transform(transform(withLength(x * chirp, padded), false) * response, true)(ellipsis,
                                                                                     slice(n)) *
         chirp;
}

/// Even and odd elements are the parts of a complex signal of half the length `n`. This takes the
/// terms of either signal's transform to twice the other's; `mirror` has them backwards.
Array untangle(const Array &x, const Array &mirror, std::int64_t n, bool inverse) {
  const Roots roots(n, inverse);
  const Array turn = tabulate(x.shape().back(), x.dtype(), [&](std::int64_t k) {
    return roots(k) * Complex(0, inverse ? 1 : -1);
  });
  return (x + conjugate(mirror)) + turn * (x - conjugate(mirror));
}

} // namespace

Array transform(const Array &x, bool inverse, std::int64_t axis) {
  axis = normalizeAxis("fft", axis, x.ndim());
  return core::radicesOf(x.shape()[axis])
             ? bind(core::Fourier{axis, inverse}, x)
             : moveaxis(byChirps(moveaxis(x, axis, -1), inverse), -1, axis);
}

Array transformReal(const Array &x) {
  const std::int64_t n = x.shape().back();
  if (n % 2 != 0)
    return transform(complexOf(x, zeros_like(x)), false)(ellipsis, slice((n / 2) + 1));
  // `untangle` doubles. Halving afterwards would be too late near the largest float.
  const Array half =
      transform(complexOf(x(ellipsis, slice(0, n, 2)) / 2, x(ellipsis, slice(1, n, 2)) / 2), false);
  const Array first = half(ellipsis, slice(1));
  return untangle(concatenate({half, first}, -1), concatenate({first, flip(half, -1)}, -1), n,
                  false);
}

Array invertToReal(const Array &x, std::int64_t n) {
  if (n % 2 != 0)
    return real(transform(concatenate({x, conjugate(x(ellipsis, slice({}, 0, -1)))}, -1), true));
  // The terms that are their own mirror images count as real.
  const Array terms = complexOf(real(x), where(arange((n / 2) + 1) % (n / 2) == 0, 0, imag(x)));
  const Array half = transform(
      untangle(terms(ellipsis, slice(-1)), terms(ellipsis, slice({}, 0, -1)), n, true), true);
  return stack({real(half), imag(half)}, -1).reshape(withExtent(x.shape(), x.ndim() - 1, n));
}

} // namespace tnp::fft
