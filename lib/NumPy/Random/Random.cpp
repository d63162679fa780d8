// The generator, and the distributions that are simple compositions on `random_bits`.
#include "tnp/random.h"

#include "NumPy/Library.h"
#include "NumPy/Random/Sampling.h"
#include "Tracing/Keys/Keys.h"

namespace tnp::random {

Generator::Generator(std::optional<std::uint64_t> seed) : stream_(tracing::makeStream(seed)) {}

Generator global() { return detail::Access::make<Generator>(tracing::globalStream()); }

void Generator::seed(std::optional<std::uint64_t> value) const { tracing::reseed(stream_, value); }

Generator Generator::clone() const { return Generator(tracing::cloneStream(stream_)); }

std::uint64_t Generator::get_state() const { return tracing::stateOf(stream_); }

void Generator::set_state(std::uint64_t state) const { tracing::setState(stream_, state); }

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
static Array fromBits(std::string_view function, const Generator &source, const Shape &size,
                      DType dtype) {
  core::checkSpec(function, {size, int64});
  constexpr auto body = [](const Array &key, const Array &counter) {
    return Body([&](std::int64_t draw) {
      // No array is long enough for its counters to meet those of another draw.
      return bind(Arithmetic{Opcode::RandomBits}, key, counter + (draw << 60));
    });
  };
  const Array key = tracing::drawKey(Access::stream(source));
  return composite<body>(function, int64, dtype, key, arange(size.product()).reshape(size));
}

static Array bits(std::string_view function, const Generator &source, const Shape &size) {
  return fromBits<[](const auto &draw) { return draw(0); }>(function, source, size, int64);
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
    return fromBits<narrow>("random", *this, size, float32);
  return fromBits<[](const auto &draw) { return oneToTwo(draw(0)) - 1; }>("random", *this, size,
                                                                          float64);
}

Array Generator::uniform(const Array &low, const Array &high, const OptionalShape &size) const {
  constexpr auto body = [](const Array &u, const Array &first, const Array &last) {
    const Array width = last - first;
    return where(isinf(width), (1 - u) * first + u * last, u * width + first);
  };
  // A literal needs no check at run time, which would stay in the loop around the draw.
  for (const Array *bound : {&low, &high})
    if (const std::optional<Scalar> literal = tracing::literalOf(*bound);
        !literal || !std::isfinite(literal->as<double>()))
      requireRange(astype(isfinite(*bound), int64), 1, 1, abi::ErrorKind::Overflow,
                   "uniform: needs finite bounds, got an infinity or a NaN");
  return composite<body>("uniform", float64, float64,
                         random(sampleShape("uniform", low, high, size)), low, high);
}

// Box and Muller's transform. A sine has the same distribution over half a turn as over a whole.
Array Generator::standard_normal(const Shape &size, DType dtype) const {
  constexpr auto body = [](const auto &draw) {
    const Array radius = sqrt(-2.0 * log(2 - oneToTwo(draw(0))));
    return radius * sin((oneToTwo(draw(1)) - 1.5) * pi);
  };
  requireFloat("standard_normal", dtype);
  return astype(fromBits<body>("standard_normal", *this, size, float64), dtype);
}

Array Generator::normal(const Array &loc, const Array &scale, const OptionalShape &size) const {
  check(logical_not(scale < 0), "normal: the scale cannot be negative");
  return standard_normal(sampleShape("normal", loc, scale, size)) * astype(scale, float64) +
         astype(loc, float64);
}

/// The high half of a product of two uint64.
static Array multiplyHigh(const Array &a, const Array &b) {
  const auto upper = [](const Array &n) { return right_shift(n, 32); };
  const auto lower = [](const Array &n) { return n & 0xFFFFFFFF; };
  const Array middle = upper(a) * lower(b) + upper(lower(a) * lower(b));
  return upper(a) * upper(b) + upper(middle) + upper(lower(middle) + lower(a) * upper(b));
}

/// Scaling 64 random bits favours some of `count` values by count / 2**64. Up to this many, no
/// sample could show that.
constexpr std::int64_t kMaxShortRange = std::int64_t{1} << 32;

/// Scales the random bits `x`, as a fraction, to the range. A long range takes 64 more bits.
template <bool MayBeLong>
static Array inRange(const Array &x, const Array &first, const Array &last) {
  const Array count = last - first + 1;
  Array scaled = multiplyHigh(x, count);
  if (MayBeLong) {
    const Array more = bind(Arithmetic{Opcode::RandomBits}, x.view(int64), count.view(int64));
    const Array fraction = x * count;
    const Array carries = fraction + multiplyHigh(more.view(uint64), count) < fraction;
    scaled += astype(carries & (count > kMaxShortRange), uint64);
  }
  return where(count == 0, x, scaled) + first;
}

static bool isSmallLiteral(const Array &bound) {
  const std::optional<Scalar> literal = tracing::literalOf(bound);
  return literal && fits(*literal, int32);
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
  const Array x =
      bind(core::Bitcast{uint64}, bits(kName, *this, sampleShape(kName, low, high, size)));
  const Array from = astype(low, uint64), to = astype(last, uint64);
  const bool isShort = itemsize(dtype) <= 4 || (isSmallLiteral(low) && isSmallLiteral(high));
  return astype(isShort ? composite<inRange<false>>(kName, uint64, uint64, x, from, to)
                        : composite<inRange<true>>(kName, uint64, uint64, x, from, to),
                dtype);
}

/// How many rows `x` has, or stands for.
static Extent countRows(std::string_view function, const Array &x) {
  return x.ndim() > 0 ? x.extent(0) : max(extentsOf(function, x).extent(0), 0);
}

static Array rowsAt(const Array &x, const Array &positions) {
  return x.ndim() > 0 ? x(positions) : positions;
}

/// `wanted` distinct integers below `count`, in random order.
///
/// Floyd's algorithm: step j draws from 0 to `limits[j]`, and takes that limit if the draw has been
/// taken. It has been if an earlier step drew it too, or if it is the limit of a step that took its
/// limit. Those links form chains, which pointer jumping follows for all steps at once.
static Array distinctBelow(const Generator &source, Extent count, Extent wanted) {
  // For a larger share of the integers, shuffling them all takes less time.
  constexpr std::int64_t kMinSparseness = 16;
  if (wanted >= count / kMinSparseness)
    return partAlong(source.permutation(count), 0, 0, wanted);
  const Array steps = arange(wanted), limits = steps + Array(count - wanted);
  const Array draws = source.integers(0, limits, std::nullopt, int64, /*endpoint=*/true);
  const Array order = argsort(draws), sorted = draws(order);
  Array isTaken =
      zeros(wanted, bool_).at(order(slice(1, {}))).set(sorted(slice(1, {})) == sorted(slice(-1)));
  Array links = where(draws < Array(count - wanted), steps, draws - Array(count - wanted));
  for (std::int64_t reach = 1; reach < wanted; reach *= 2) {
    isTaken = isTaken | isTaken(links);
    links = links(links);
  }
  return source.permutation(where(isTaken, limits, draws));
}

Array Generator::choice(const Array &a, const Shape &size, bool replace,
                        const std::optional<Array> &p) const {
  constexpr std::string_view kName = "choice";
  core::checkSpec(kName, {size, int64});
  const Formula formula(a);
  const Extent count = countRows(kName, a), wanted = size.product();
  require(isAtMost(replace ? min(wanted, 1) : wanted, count), kName, ": cannot take ", wanted,
          " samples from ", count, " rows");
  if (!p)
    return rowsAt(a, replace ? integers(0, max(count, 1), size)
                             : distinctBelow(*this, count, wanted).reshape(size));
  const Shape shape = agreedShape(count, p->shape(), kName, ": needs a probability for each of ",
                                  count, " rows, got shape ", p->shape());
  const Array weights = astype(fitted(*p, shape), float64), totals = cumsum(weights);
  check(all(weights >= 0) & (abs(sum(weights) - 1) <= std::sqrt(finfo(orFloat64(p->dtype())).eps)),
        "choice: the probabilities must sum to 1, and none can be negative");
  if (replace)
    return rowsAt(a, searchsorted(totals, random(size) * lastOrZero(totals), "right"));
  // Those that arrive first, with exponential waits at the rates `p`. The wait for a tiny
  // rate overflows, but its logarithm does not.
  check(count_nonzero(weights) >= Array(wanted), "choice: too few probabilities are above zero");
  const Array logWaits = log(-log1p(-random(count))) - log(weights);
  return rowsAt(a, partAlong(argsort(logWaits), 0, 0, wanted).reshape(size));
}

Array Generator::permutation(const Array &x) const {
  return rowsAt(x, argsort(bits("permutation", *this, countRows("permutation", x))));
}

void Generator::shuffle(const Variable &x, std::int64_t axis) const {
  if (x.ndim() == 0)
    fail<TypeError>("shuffle: needs an array with an axis, got shape ()");
  axis = normalizeAxis("shuffle", axis, x.ndim());
  Array shuffled = take(x, permutation(x.shape().extent(axis)), axis);
  x.assign(std::move(shuffled));
}

Array Generator::permuted(const Array &x, std::optional<std::int64_t> axis) const {
  if (!axis)
    return permutation(ravel(x)).reshape(x.shape());
  const std::int64_t along = normalizeAxis("permuted", *axis, x.ndim());
  return take_along_axis(x, argsort(bits("permuted", *this, x.shape()), along), along);
}

} // namespace tnp::random
