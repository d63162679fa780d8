// The generator, and the distributions that are simple compositions on `random_bits`.
#include "tnp/random.h"

#include "NumPy/Library.h"
#include "NumPy/Random/Sampling.h"
#include "Trace/Keys.h"

namespace tnp::random {

Generator::Generator(std::optional<std::uint64_t> seed) : stream_(tracing::makeStream(seed)) {}

Generator global() { return detail::Access::make<Generator>(tracing::globalStream()); }

void Generator::seed(std::optional<std::uint64_t> value) const { tracing::reseed(stream_, value); }

Generator Generator::clone() const {
  return Generator(
      std::make_shared<detail::KeyStream>(stream_->next.load(), stream_->base, stream_->maker));
}

std::vector<Generator> Generator::spawn(std::int64_t count) const {
  if (count < 0)
    fail<ValueError>("spawn: the count cannot be negative, got ", count);
  std::vector<Generator> children;
  while (std::ssize(children) < count)
    children.push_back(detail::Access::make<Generator>(tracing::spawnStream(stream_)));
  return children;
}

/// Makes `Body` of 64 random bits for each element, as one kernel.
template <auto Body>
static Array sample(std::string_view function, const Generator &source, const Shape &size,
                    DType dtype) {
  core::checkSpec(function, {size, int64});
  constexpr auto body = [](const Array &key, const Array &counter) {
    return Body([&](std::int64_t draw) {
      // No array is long enough for its counters to meet those of another draw.
      return bind(Arithmetic{Opcode::RandomBits}, key, counter + (draw << 60));
    });
  };
  const Array key = tracing::drawKey(Access::stream(source));
  return composite<body>(function, int64, dtype, key,
                         arange(core::elementCount(size)).reshape(size));
}

static Array bits(std::string_view function, const Generator &source, const Shape &size) {
  return sample<[](const auto &draw) { return draw(0); }>(function, source, size, int64);
}

/// A float64 from 1 up to 2, whose mantissa is random.
static Array oneToTwo(const Array &bits) {
  constexpr std::int64_t kMantissa = (std::int64_t{1} << 52) - 1, kOne = std::int64_t{1023} << 52;
  return bind(core::Bitcast{float64}, (bits & kMantissa) | kOne);
}

static DType requireFloat(std::string_view function, DType dtype) {
  if (dtype != float32 && dtype != float64)
    fail<TypeError>(function, ": needs float32 or float64, got ", dtype);
  return dtype;
}

Array Generator::random(const Shape &size, DType dtype) const {
  // Rounding a float64 could give 1.
  constexpr auto narrow = [](const auto &draw) {
    return astype(astype(draw(0), int32) & 0xFFFFFF, float32) * 0x1p-24;
  };
  if (requireFloat("random", dtype) == float32)
    return sample<narrow>("random", *this, size, float32);
  return sample<[](const auto &draw) { return oneToTwo(draw(0)) - 1; }>("random", *this, size,
                                                                        float64);
}

Array Generator::uniform(const Array &low, const Array &high, const OptionalShape &size) const {
  return random(sampleShape("uniform", low, high, size)) *
             (astype(high, float64) - astype(low, float64)) +
         astype(low, float64);
}

// Box and Muller's transform. A sine has the same distribution over half a turn as over a whole.
Array Generator::standard_normal(const Shape &size, DType dtype) const {
  constexpr auto body = [](const auto &draw) {
    const Array radius = sqrt(-2.0 * log(2 - oneToTwo(draw(0))));
    return radius * sin((oneToTwo(draw(1)) - 1.5) * pi);
  };
  requireFloat("standard_normal", dtype);
  return astype(sample<body>("standard_normal", *this, size, float64), dtype);
}

Array Generator::normal(const Array &loc, const Array &scale, const OptionalShape &size) const {
  check(logical_not(scale < 0), "normal: the scale cannot be negative");
  return standard_normal(sampleShape("normal", loc, scale, size)) * astype(scale, float64) +
         astype(loc, float64);
}

Array Generator::integers(const Array &low, const Array &high, const OptionalShape &size,
                          DType dtype, bool endpoint) const {
  constexpr std::string_view kName = "integers";
  if (core::isInexact(promote_types(dtype, bool_)) || core::isInexact(low.dtype()) ||
      core::isInexact(high.dtype()))
    fail<TypeError>(kName, ": needs integer bounds and an integer dtype");
  const Array last = endpoint ? high : high - 1;
  check(endpoint ? low <= high : low < high, "integers: the range is empty");
  check((low >= core::lowest(atLeastInteger(dtype))) & (last <= core::highest(dtype)),
        "integers: the dtype does not hold the range");
  // The high half of a product, which needs no division. Its bias is below count / 2**64.
  constexpr auto body = [](const Array &x, const Array &first, const Array &final) {
    const auto upper = [](const Array &n) { return right_shift(n, 32); };
    const auto lower = [](const Array &n) { return n & 0xFFFFFFFF; };
    const Array count = final - first + 1,
                middle = upper(x) * lower(count) + upper(lower(x) * lower(count));
    const Array scaled =
        upper(x) * upper(count) + upper(middle) + upper(lower(middle) + lower(x) * upper(count));
    return where(count == 0, x, scaled) + first;
  };
  const Array x =
      bind(core::Bitcast{uint64}, bits(kName, *this, sampleShape(kName, low, high, size)));
  return astype(
      composite<body>(kName, uint64, uint64, x, astype(low, uint64), astype(last, uint64)), dtype);
}

static Array rowsOf(std::string_view function, const Array &x) {
  return x.ndim() > 0 ? x : arange(integersOf(function, x).item<std::int64_t>());
}

Array Generator::choice(const Array &a, const Shape &size, bool replace,
                        const std::optional<Array> &p) const {
  constexpr std::string_view kName = "choice";
  core::checkSpec(kName, {size, int64});
  const Array rows = rowsOf(kName, a);
  const std::int64_t count = rows.shape()[0], wanted = core::elementCount(size);
  if (wanted > (replace && count > 0 ? wanted : count))
    fail<ValueError>(kName, ": cannot take ", wanted, " samples from ", count, " rows");
  if (!p)
    return replace ? rows(integers(0, std::max<std::int64_t>(count, 1), size))
                   : rows(permutation(count)(slice(wanted)).reshape(size));
  if (p->shape() != Shape(count))
    fail<ValueError>(kName, ": needs a probability for each of ", count, " rows, got shape ",
                     p->shape());
  const Array weights = astype(*p, float64), totals = cumsum(weights);
  check(all(weights >= 0) & (abs(sum(weights) - 1) <= std::sqrt(finfo(orFloat64(p->dtype())).eps)),
        "choice: the probabilities must sum to 1, and none can be negative");
  if (replace)
    return rows(searchsorted(totals, random(size) * totals(-1), "right"));
  // Those that arrive first, with exponential waits at the rates `p`.
  check(count_nonzero(weights) >= wanted, "choice: too few probabilities are above zero");
  return rows(argsort(-log1p(-random(count)) / weights)(slice(wanted)).reshape(size));
}

Array Generator::permutation(const Array &x) const {
  const Array rows = rowsOf("permutation", x);
  return rows(argsort(bits("permutation", *this, rows.shape()[0])));
}

} // namespace tnp::random
