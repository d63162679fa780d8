// Distributions, as compositions on `random_bits`.
#include "tnp/random.h"

#include "NumPy/Arguments.h"
#include "tnp/creation.h"
#include "tnp/elementwise.h"
#include "tnp/manipulation.h"

#include <numbers>

namespace tnp::random {

void seed(std::uint64_t value) { trace::seedKeys(value); }

/// `count` float64 samples, uniform between -1 and 1, and never 0.
static Array signedUniform(std::int64_t count) {
  const Array key = broadcast_to(trace::drawKey(), count);
  const Array bits = trace::bind(core::Arithmetic{core::Opcode::RandomBits}, key, arange(count));
  return (astype(bits, float64) + 0.5) * 0x1p-63;
}

/// Taylor's series, with the terms that float64 needs for |x| <= pi / 2.
static Array sine(const Array &x) {
  const Array square = x * x;
  Array series = 1.0;
  for (int power = 21; power > 1; power -= 2)
    series = 1.0 - series * square * (1.0 / (power * (power - 1)));
  return x * series;
}

// Box and Muller's transform. A sine has the same distribution over half a turn as over a whole.
Array standard_normal(const Shape &size) {
  core::checkSpec("standard_normal", {size, float64});
  const std::int64_t count = core::elementCount(size);
  const Array radius = sqrt(-2.0 * log(abs(signedUniform(count))));
  return reshape(radius * sine(signedUniform(count) * (std::numbers::pi / 2)), size);
}

} // namespace tnp::random
