// Cooley and Tukey's passes are matrix products, so the compiler's own packing, tiles and threads
// serve them, on any device, and their derivatives are those of products. A large prime factor
// takes Bluestein's way round.
#include "NumPy/Fourier/Transform.h"

#include "NumPy/Library.h"

#include <bit>

namespace tnp::fft {

using namespace numpy;

namespace {

using Complex = std::complex<double>;

/// A pass costs as many products for each element as its radix, and a trip through memory. They
/// balance at about this radix.
constexpr double kBestRadix = 16;
/// A pass of a larger prime costs more than Bluestein's two longer transforms.
constexpr std::int64_t kLargestRadix = 127;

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

/// A constant whose element at each flat position is `value` of that.
Array tabulate(const Shape &shape, DType dtype, const auto &value) {
  std::vector<decltype(value(0))> values(core::elementCount(shape));
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = value(i);
  return tracing::knownValueOf(asarray(values, dtype).reshape(shape)).value();
}

/// Factors of `n` that are about equal. There are none if it has a prime factor that is too large.
Dims radicesOf(std::int64_t n) {
  Dims radices = core::repeated(1, std::max(1L, std::lround(std::log(n) / std::log(kBestRadix)))),
       primes;
  for (std::int64_t p = 2; p <= kLargestRadix; ++p)
    for (; n % p == 0; n /= p)
      primes.push_back(p);
  for (const std::int64_t p : primes | std::views::reverse)
    *std::ranges::min_element(radices) *= p;
  std::ranges::sort(radices, std::greater());
  return n > 1 ? Dims() : Dims(radices.begin(), std::find(radices.begin() + 1, radices.end(), 1));
}

/// The transform of length `n` as a real matrix. Its axes are the part and the position of the
/// result, and then those of the operand.
Array matrixOf(std::int64_t n, bool inverse, DType dtype) {
  const Roots roots(n, inverse);
  return tabulate({2, n, 2, n}, dtype, [&](std::int64_t i) {
    const auto [row, column] = std::lldiv(i, 2 * n);
    const Complex entry = roots((row % n) * (column % n)) * (column < n ? 1.0 : Complex(0, 1));
    return row < n ? entry.real() : entry.imag();
  });
}

/// Each pass takes the slowest digit of the position, and makes it the slowest digit of the
/// frequency. So the last one leaves them in order, with the batch behind them.
Array byPasses(const Array &x, const Dims &radices, bool inverse) {
  const DType dtype = core::realOf(x.dtype());
  const std::int64_t n = x.shape().back();
  // The axes of `parts` are the part, the newest digit, the older ones with the batch, and the
  // rest.
  std::int64_t newest = 1, older = x.size() / n, rest = n;
  const Array rows = x.reshape({older, radices[0], n / radices[0]});
  Array parts = stack({real(rows), imag(rows)})(slice(), newaxis);
  for (const std::int64_t radix : radices) {
    parts = parts.reshape({2, newest, older, radix, rest / radix});
    if (newest > 1) {
      const Roots roots(newest * rest, inverse);
      const auto twiddles = [&](double (*part)(const Complex &)) {
        return tabulate({newest, 1, radix, rest / radix}, dtype,
                        [&](std::int64_t i) { return part(roots((i / rest) * (i % rest))); });
      };
      const Array signs =
          tabulate({2, 1, 1, 1, 1}, dtype, [](std::int64_t i) { return i == 0 ? -1.0 : 1.0; });
      parts = parts * twiddles([](const Complex &z) { return z.real(); }) +
              flip(parts, 0) * signs * twiddles([](const Complex &z) { return z.imag(); });
    }
    parts =
        bind(core::DotGeneral{{{}, {2, 3}}, {{}, {0, 3}}}, matrixOf(radix, inverse, dtype), parts);
    older *= std::exchange(newest, radix);
    rest /= radix;
  }
  parts = moveaxis(
      parts.reshape(core::concat({2, n}, Shape(x.shape().begin(), x.shape().end() - 1))), 1, -1);
  return complexOf(parts(0), parts(1));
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

Array transform(const Array &x, bool inverse) {
  if (x.size() == 0 || x.shape().back() == 1)
    return x;
  const Dims radices = radicesOf(x.shape().back());
  return radices.empty() ? byChirps(x, inverse) : byPasses(x, radices, inverse);
}

Array transformReal(const Array &x) {
  const std::int64_t n = x.shape().back();
  if (n % 2 != 0)
    return transform(complexOf(x, zeros_like(x)), false)(ellipsis, slice((n / 2) + 1));
  const Array half =
      transform(complexOf(x(ellipsis, slice(0, n, 2)), x(ellipsis, slice(1, n, 2))), false);
  const Array first = half(ellipsis, slice(1));
  const Array terms =
      untangle(concatenate({half, first}, -1), concatenate({first, flip(half, -1)}, -1), n, false);
  return complexOf(real(terms) / 2, imag(terms) / 2);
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
