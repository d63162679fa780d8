// Inputs, matchers and oracles that the API tests share. They compute on the host, without tnp.
#pragma once

#include <tnp/tnp.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace tnp::test {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();
/// One of each kind and alignment. The Python tests hold every dtype against NumPy.
inline constexpr std::array kDTypes{bool_, uint8, int32, int64, float32, float64};
inline constexpr Slice kReversed = slice({}, {}, -1);

using ElementTypes = testing::Types<bool, std::uint8_t, std::int32_t, std::int64_t, float, double>;

/// Calls `use` with a zero of the C++ type that stores `dtype`, or else of `double`.
auto withType(DType dtype, const auto &use) {
  switch (dtype) {
  case bool_:
    return use(bool{});
  case uint8:
    return use(std::uint8_t{});
  case int32:
    return use(std::int32_t{});
  case int64:
    return use(std::int64_t{});
  case float32:
    return use(float{});
  default:
    return use(double{});
  }
}

inline std::int64_t sizeOf(const Shape &shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

/// A dense array whose element at row-major position `i` is `element(i)`.
Array tabulate(const Shape &shape, DType dtype, auto element) {
  return withType(dtype, [&]<class T>(T) {
    std::vector<T> values(sizeOf(shape));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<T>(element(i));
    return asarray(values, dtype).reshape(shape);
  });
}

/// The elements of `a`, widened on the host.
inline std::vector<double> valuesOf(const Array &a) {
  return withType(a.dtype(), [&]<class T>(T) {
    const std::vector<T> values = a.to_vector<T>();
    return std::vector<double>(values.begin(), values.end());
  });
}

/// Seeded samples between 0.5 and 2, where every function is defined and well conditioned.
inline Array reals(const Shape &shape, unsigned seed = 0, DType dtype = float64) {
  std::mt19937 engine(seed);
  return tabulate(shape, dtype,
                  [&](std::size_t) { return 0.5 + (1.5 * std::ldexp(engine(), -32)); });
}

/// Seeded whole numbers below 8, whose sums and products are exact in any order.
inline Array digits(const Shape &shape, unsigned seed = 0, DType dtype = float64) {
  std::mt19937 engine(seed);
  return tabulate(shape, dtype, [&](std::size_t) { return engine() % (dtype == bool_ ? 2 : 8); });
}

/// Whether `a` and `b` have the same bits, or are both NaN.
template <class T> bool identical(T a, T b) {
  if constexpr (std::floating_point<T>)
    return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
  else
    return a == b;
}

/// Whether the specs are equal and each pair of elements is `alike`. Explains the first that is
/// not.
bool compare(const Array &actual, const Array &expected, testing::MatchResultListener &why,
             const auto &alike) {
  if (actual.spec() != expected.spec()) {
    why << "which is " << actual.dtype() << actual.shape() << ", not " << expected.dtype()
        << expected.shape();
    return false;
  }
  if (iscomplexobj(actual))
    return compare(real(actual), real(expected), why, alike) &&
           compare(imag(actual), imag(expected), why, alike);
  return withType(actual.dtype(), [&]<class T>(T) {
    const std::vector<T> got = actual.to_vector<T>();
    const std::vector<T> wanted = expected.to_vector<T>();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!alike(T{got[i]}, T{wanted[i]})) {
        why << "whose element " << i << " is " << asarray(T{got[i]}) << ", not "
            << asarray(T{wanted[i]});
        return false;
      }
    }
    return true;
  });
}

/// The same shape, dtype and bits, NaN payloads aside.
MATCHER_P(Is, expected, "") {
  return compare(arg, expected, *result_listener, [](auto a, auto b) { return identical(a, b); });
}

/// The same shape and dtype, and values within `tolerance`: relative above 1, absolute below.
MATCHER_P2(IsNear, expected, tolerance, "") {
  return compare(arg, expected, *result_listener, [&](double a, double b) {
    return identical(a, b) ||
           (std::isfinite(b) && std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b)));
  });
}

/// Equal but for the order of float64 sums, and for the sign of zero.
inline auto IsClose(const Array &expected) { return IsNear(expected, 1e-12); }

/// A callable that throws an `E` whose message has `text` in it.
template <class E> auto ThrowsWith(const std::string &text) {
  return testing::ThrowsMessage<E>(testing::HasSubstr(text));
}

/// One array that a test computed, beside what it should be.
struct Check {
  std::string what;
  Array actual, expected;
  auto leaves() { return std::tie(what, actual, expected); }
};
using Checks = std::vector<Check>;

inline void expectAll(const Checks &checks) {
  for (const Check &check : checks)
    EXPECT_THAT(check.actual, Is(check.expected)) << check.what;
}

/// Calls `f`, which returns `Checks`, eager and then compiled. However many, they cost one compile.
void expectBothWays(const auto &f, const auto &...arguments) {
  {
    SCOPED_TRACE("eager");
    expectAll(f(arguments...));
  }
  SCOPED_TRACE("compiled");
  expectAll(function(f)(arguments...));
}

/// Sets the thread count until the end of the scope.
class ThreadCount {
public:
  explicit ThreadCount(int count) { set_num_threads(count); }
  ThreadCount(const ThreadCount &) = delete;
  ThreadCount &operator=(const ThreadCount &) = delete;
  ~ThreadCount() { set_num_threads(previous); }

private:
  int previous = get_num_threads();
};

} // namespace tnp::test
