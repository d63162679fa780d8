// Distributions, as compositions on `random_bits`.
#include "tnp/random.h"

#include "NumPy/Arguments.h"
#include "Trace/Keys.h"
#include "tnp/tnp.h"

#include <numbers>

namespace tnp::random {

using namespace numpy;

Generator::Generator(std::optional<std::uint64_t> seed) : stream_(trace::makeStream(seed)) {}

Generator global() { return Generator(trace::globalStream()); }

void seed(std::uint64_t value) { trace::reseed(trace::globalStream(), value); }

std::vector<Generator> Generator::spawn(std::int64_t count) const {
  if (count < 0)
    fail<ValueError>("spawn: the count cannot be negative, got ", count);
  std::vector<Generator> children;
  while (std::ssize(children) < count)
    children.emplace_back(trace::spawnStream(stream_));
  return children;
}

/// An int64 of 64 random bits for each element.
static Array bits(std::string_view function, const Generator &source, const Shape &size) {
  core::checkSpec(function, {size, int64});
  const Array key = broadcast_to(trace::drawKey(source.stream()), size);
  return bind(core::Arithmetic{core::Opcode::RandomBits}, key,
              arange(core::elementCount(size)).reshape(size));
}

static Shape sampleShape(std::string_view function, const Array &a, const Array &b,
                         const Generator::Size &size) {
  const Shape shape = broadcastShapes(function, a.shape(), b.shape());
  if (size)
    checkBroadcastsTo(function, shape, *size);
  return size.value_or(shape);
}

Array Generator::random(const Shape &size) const {
  constexpr std::int64_t kMantissa = (std::int64_t{1} << 53) - 1;
  return astype(bits("random", *this, size) & kMantissa, float64) * 0x1p-53;
}

Array Generator::uniform(const Array &low, const Array &high, const Size &size) const {
  return random(sampleShape("uniform", low, high, size)) * (astype(high, float64) - low) + low;
}

// Box and Muller's transform. A sine has the same distribution over half a turn as over a whole.
Array Generator::standard_normal(const Shape &size) const {
  const auto nonzeroUniform = [&] {
    return (astype(bits("standard_normal", *this, size), float64) + 0.5) * 0x1p-63;
  };
  const Array radius = sqrt(-2.0 * log(abs(nonzeroUniform())));
  return radius * sin(nonzeroUniform() * (std::numbers::pi / 2));
}

Array Generator::normal(const Array &loc, const Array &scale, const Size &size) const {
  check(logical_not(scale < 0), "normal: the scale cannot be negative");
  return standard_normal(sampleShape("normal", loc, scale, size)) * scale + loc;
}

Array Generator::integers(const Array &low, const Array &high, const Size &size) const {
  constexpr std::string_view kName = "integers";
  const Array first = integersOf(kName, low), count = integersOf(kName, high) - first;
  check(count > 0, "integers: needs low < high, and fewer than 2**63 values between");
  return bits(kName, *this, sampleShape(kName, low, high, size)) % count + first;
}

Array Generator::permutation(const Array &x) const {
  const Array rows = x.ndim() > 0 ? x : arange(integersOf("permutation", x).item<std::int64_t>());
  return rows(argsort(bits("permutation", *this, rows.shape()[0])));
}

} // namespace tnp::random
