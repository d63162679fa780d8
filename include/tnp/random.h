// Random numbers. A compiled function draws fresh ones on each call, a loop on each iteration and a
// map on each row. After the same seed, straight-line code draws the same numbers eager and
// compiled.
#pragma once

#include "tnp/array.h"

#include <memory>
#include <optional>

namespace tnp {

class Variable;

namespace detail {
struct KeyStream;
} // namespace detail

namespace random {

/// A stream of random numbers, which its copies share. One that is passed to a compiled function,
/// or is captured by it, advances on each call, with no retrace. Without a `size`, a sample has the
/// shape of its parameters.
class TNP_API Generator {
public:
  /// Without a seed, the operating system gives one.
  explicit Generator(std::optional<std::uint64_t> seed = {});

  /// `count` new generators, independent of this one and of each other.
  std::vector<Generator> spawn(std::int64_t count) const;

  /// Samples from 0 up to but without 1.
  Array random(const Shape &size = {}, DType dtype = float64) const;
  /// float64 samples from `low` up to `high`.
  Array uniform(const Array &low = 0.0, const Array &high = 1.0,
                const OptionalShape &size = {}) const;
  /// Samples of the standard normal distribution.
  Array standard_normal(const Shape &size = {}, DType dtype = float64) const;
  /// Normal samples with mean `loc` and standard deviation `scale`.
  Array normal(const Array &loc = 0.0, const Array &scale = 1.0,
               const OptionalShape &size = {}) const;
  /// Samples from `low` up to `high`, which only comes up with `endpoint`. `dtype` must hold them.
  Array integers(const Array &low, const Array &high, const OptionalShape &size = {},
                 DType dtype = int64, bool endpoint = false) const;
  /// The rows of `x` in random order; those of `arange(x)` if it has no axes.
  Array permutation(const Array &x) const;
  /// Puts the slices of `x` along `axis` in random order, in place.
  void shuffle(const Variable &x, std::int64_t axis = 0) const;
  /// `x`, with each vector along `axis` in a random order of its own; without an axis, all
  /// elements.
  Array permuted(const Array &x, std::optional<std::int64_t> axis = {}) const;

  /// Rows of `a`, or of `arange(a)` if it has no axes, with the probabilities `p`.
  Array choice(const Array &a, const Shape &size = {}, bool replace = true,
               const std::optional<Array> &p = {}) const;
  /// int64 samples of the Poisson distribution with mean `lam`.
  Array poisson(const Array &lam = 1.0, const OptionalShape &size = {}) const;
  /// int64 counts of the successes in `n` trials, each with the probability `p`.
  Array binomial(const Array &n, const Array &p, const OptionalShape &size = {}) const;
  /// Samples of the exponential distribution with mean `scale`.
  Array exponential(const Array &scale = 1.0, const OptionalShape &size = {}) const;
  /// Samples of the gamma distribution. Gradients flow to both parameters.
  Array gamma(const Array &shape, const Array &scale = 1.0, const OptionalShape &size = {}) const;
  /// Samples of the beta distribution. Gradients flow to both parameters.
  Array beta(const Array &a, const Array &b, const OptionalShape &size = {}) const;
  /// Normal vectors with the positive semidefinite covariance `cov`, along a last axis after
  /// `size`.
  Array multivariate_normal(const Array &mean, const Array &cov, const Shape &size = {}) const;

  /// Restarts the stream, for all its copies.
  void seed(std::optional<std::uint64_t> value = {}) const;
  /// A generator that will draw the same numbers, apart from this one.
  Generator clone() const;
  /// Where the stream stands. It has that meaning in this release alone.
  std::uint64_t get_state() const;
  /// Moves the stream, for all its copies, to where `get_state` found one.
  void set_state(std::uint64_t state) const;

private:
  friend struct detail::Access;

  explicit Generator(std::shared_ptr<detail::KeyStream> stream) : stream_(std::move(stream)) {}

  std::shared_ptr<detail::KeyStream> stream_;
};

/// A generator that also has the older names of NumPy's methods.
class RandomState : public Generator {
public:
  using Generator::Generator;

  /// `integers`
  Array randint(const Array &low, const Array &high, const OptionalShape &size = {},
                DType dtype = int64) const {
    return integers(low, high, size, dtype);
  }
  /// `random`
  Array random_sample(const Shape &size = {}) const { return random(size); }
  /// `random`, with the extents as arguments.
  template <detail::IntegerOrExtent... Extents> Array rand(Extents... extents) const {
    return random(Shape{Extent(extents)...});
  }
  /// `standard_normal`, with the extents as arguments.
  template <detail::IntegerOrExtent... Extents> Array randn(Extents... extents) const {
    return standard_normal(Shape{Extent(extents)...});
  }
};

/// A new generator.
inline Generator default_rng(std::optional<std::uint64_t> seed = {}) { return Generator(seed); }

/// The generator of the functions below.
TNP_API Generator global();

/// Restarts the global stream. Until it is called, the seed comes from the operating system.
inline void seed(std::optional<std::uint64_t> value = {}) { global().seed(value); }

/// The members of `Generator` of the same names. `randint` is `integers`, and `random_sample`,
/// `ranf` and `sample` are `random`.
/// @{
inline std::uint64_t get_state() { return global().get_state(); }
inline void set_state(std::uint64_t state) { global().set_state(state); }
inline void shuffle(const Variable &x) { global().shuffle(x); }
inline Array random(const Shape &size = {}) { return global().random(size); }
inline Array random_sample(const Shape &size = {}) { return random(size); }
inline Array ranf(const Shape &size = {}) { return random(size); }
inline Array sample(const Shape &size = {}) { return random(size); }
inline Array uniform(const Array &low = 0.0, const Array &high = 1.0,
                     const OptionalShape &size = {}) {
  return global().uniform(low, high, size);
}
inline Array standard_normal(const Shape &size = {}) { return global().standard_normal(size); }
inline Array normal(const Array &loc = 0.0, const Array &scale = 1.0,
                    const OptionalShape &size = {}) {
  return global().normal(loc, scale, size);
}
inline Array randint(const Array &low, const Array &high, const OptionalShape &size = {},
                     DType dtype = int64) {
  return global().integers(low, high, size, dtype);
}
inline Array permutation(const Array &x) { return global().permutation(x); }
inline Array choice(const Array &a, const Shape &size = {}, bool replace = true,
                    const std::optional<Array> &p = {}) {
  return global().choice(a, size, replace, p);
}
inline Array poisson(const Array &lam = 1.0, const OptionalShape &size = {}) {
  return global().poisson(lam, size);
}
inline Array binomial(const Array &n, const Array &p, const OptionalShape &size = {}) {
  return global().binomial(n, p, size);
}
inline Array exponential(const Array &scale = 1.0, const OptionalShape &size = {}) {
  return global().exponential(scale, size);
}
inline Array gamma(const Array &shape, const Array &scale = 1.0, const OptionalShape &size = {}) {
  return global().gamma(shape, scale, size);
}
inline Array beta(const Array &a, const Array &b, const OptionalShape &size = {}) {
  return global().beta(a, b, size);
}
inline Array multivariate_normal(const Array &mean, const Array &cov, const Shape &size = {}) {
  return global().multivariate_normal(mean, cov, size);
}
/// @}

/// `random` with the extents as arguments: `rand(32, 64)`.
template <detail::IntegerOrExtent... Extents> Array rand(Extents... extents) {
  return random(Shape{Extent(extents)...});
}

/// `standard_normal` with the extents as arguments.
template <detail::IntegerOrExtent... Extents> Array randn(Extents... extents) {
  return standard_normal(Shape{Extent(extents)...});
}

} // namespace random
} // namespace tnp
