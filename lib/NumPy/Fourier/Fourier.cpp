// NumPy's lengths, axes and scales around the transforms. Eagerly, a call that keeps coming is
// compiled as a whole.
#include "tnp/fft.h"

#include "NumPy/Fourier/Transform.h"
#include "NumPy/Library.h"
#include "Runtime/Memory.h"
#include "Tracing/Function/Builtin.h"

namespace tnp::fft {

using namespace numpy;

namespace {

/// A transform of up to this length has small tables.
constexpr std::int64_t kLong = 1 << 24;

enum class Signal : std::uint8_t { Complex, Real, Hermitian };

/// What one of the public functions does. `signal` is what it takes along the last of its axes.
struct Kind {
  std::string_view name;
  Signal signal;
  bool inverse;
};

struct Plan {
  Kind kind;
  Dims axes, lengths;
  double scale;
};

Array scaled(const Array &x, double scale) {
  return scale == 1 ? x : iscomplexobj(x) ? complexOf(real(x) * scale, imag(x) * scale) : x * scale;
}

Array alongAxis(const Array &x, std::int64_t axis, std::int64_t n, Signal signal, bool inverse) {
  const Array rows =
      withLength(moveaxis(x, axis, -1), signal == Signal::Hermitian ? (n / 2) + 1 : n);
  if (signal == Signal::Complex)
    return transform(surelyEqual(n, x.extent(axis)) ? x : moveaxis(rows, -1, axis), inverse, axis);
  if (signal == Signal::Real)
    return moveaxis(inverse ? conjugate(transformReal(rows)) : transformReal(rows), -1, axis);
  return moveaxis(invertToReal(inverse ? rows : conjugate(rows), n), -1, axis);
}

/// The axis that is not complex goes first if it comes in real, and last if it goes out so.
Array follow(const Plan &plan, Array x) {
  const auto [name, signal, inverse] = plan.kind;
  const DType dtype = promote_types(orFloat64(x.dtype()), complex64);
  x = asarray(x, signal == Signal::Real ? core::realOf(dtype) : dtype);
  const std::size_t last = plan.axes.size() - 1;
  for (std::size_t step = 0; step <= last; ++step) {
    const std::size_t i = signal == Signal::Hermitian ? step : last - step;
    x = alongAxis(x, plan.axes[i], plan.lengths[i], i == last ? signal : Signal::Complex, inverse);
  }
  return scaled(x, plan.scale);
}

Array apply(Kind kind, const Array &a, const OptionalShape &s, const Axes &axes,
            std::string_view norm) {
  const Formula formula(a);
  if (kind.signal == Signal::Real)
    requireReal(kind.name, a.dtype());
  Plan plan{
      kind, Access::list(axes).value_or(core::range(s ? -core::rankOf(*s) : -a.ndim(), 0)), {}, 1};
  if (s && s->size() != plan.axes.size())
    fail<ValueError>(kind.name, ": needs a length for each of the axes ", plan.axes, ", got ", *s);
  if (plan.axes.empty() && kind.signal != Signal::Complex)
    fail<IndexError>(kind.name, ": needs at least one axis");
  double count = 1;
  for (std::int64_t &axis : plan.axes) {
    axis = normalizeAxis(kind.name, axis, a.ndim());
    const Extent own = a.extent(axis), given = s ? s->extent(plan.lengths.size()) : 0;
    const bool isHalf = kind.signal == Signal::Hermitian && &axis == &plan.axes.back();
    const Extent length = !s                       ? (isHalf ? 2 * (own - 1) : own)
                          : surelyEqual(given, -1) ? own
                                                   : given;
    require(isAtMost(1, length), kind.name, ": needs a length of at least 1, got ", length);
    // The radices and the tables are those of one length.
    const std::int64_t n = length.value();
    core::checkSpec(kind.name, {withExtent(a.shape(), axis, n), complex128});
    // Or the tables of an impossible length would take hours to fill.
    if (n > kLong)
      runtime::requireHeadroom(kind.name, n * itemsize(complex64));
    plan.lengths.push_back(n);
    count *= static_cast<double>(n);
  }
  const std::size_t choice = pickOption(kind.name, "norm", norm, {"forward", "backward", "ortho"});
  plan.scale = norm == "ortho" ? 1 / std::sqrt(count) : choice == kind.inverse ? 1 / count : 1;
  if (plan.axes.empty())
    return asarray(a);
  return tracing::callBuiltin(
      kind.name, core::text(plan.axes, plan.lengths, choice), {asarray(a)},
      [&](const Arrays &in) {
        return Arrays{asOneOperation(kind.name, [&] { return follow(plan, in[0]); })};
      },
      tracing::Compile::WhenWarm)[0];
}

Array apply(Kind kind, const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
            std::string_view norm) {
  if (n == -1)
    fail<ValueError>(kind.name, ": needs a length of at least 1, got -1");
  return apply(kind, a, n ? std::optional<Shape>(*n) : std::nullopt, Axes(axis), norm);
}

} // namespace

Array fft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis, std::string_view norm) {
  return apply({"fft", Signal::Complex, false}, a, n, axis, norm);
}

Array ifft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
           std::string_view norm) {
  return apply({"ifft", Signal::Complex, true}, a, n, axis, norm);
}

Array rfft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
           std::string_view norm) {
  return apply({"rfft", Signal::Real, false}, a, n, axis, norm);
}

Array irfft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
            std::string_view norm) {
  return apply({"irfft", Signal::Hermitian, true}, a, n, axis, norm);
}

Array hfft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
           std::string_view norm) {
  return apply({"hfft", Signal::Hermitian, false}, a, n, axis, norm);
}

Array ihfft(const Array &a, std::optional<std::int64_t> n, std::int64_t axis,
            std::string_view norm) {
  return apply({"ihfft", Signal::Real, true}, a, n, axis, norm);
}

Array fftn(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"fftn", Signal::Complex, false}, a, s, axes, norm);
}

Array ifftn(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"ifftn", Signal::Complex, true}, a, s, axes, norm);
}

Array rfftn(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"rfftn", Signal::Real, false}, a, s, axes, norm);
}

Array irfftn(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"irfftn", Signal::Hermitian, true}, a, s, axes, norm);
}

Array fft2(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"fft2", Signal::Complex, false}, a, s, axes, norm);
}

Array ifft2(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"ifft2", Signal::Complex, true}, a, s, axes, norm);
}

Array rfft2(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"rfft2", Signal::Real, false}, a, s, axes, norm);
}

Array irfft2(const Array &a, const OptionalShape &s, const Axes &axes, std::string_view norm) {
  return apply({"irfft2", Signal::Hermitian, true}, a, s, axes, norm);
}

static Array frequenciesOf(std::string_view function, const Array &cycles, Extent n,
                           const Array &d) {
  require(isAtMost(1, n), function, ": needs a length of at least 1, got ", n);
  return astype(cycles, float64) * (1 / (Array(n) * astype(d, float64)));
}

Array fftfreq(ExtentLike n, const Array &d) {
  return frequenciesOf("fftfreq", ifftshift(arange(Extent(n)) - Array(n / 2)), n, d);
}

Array rfftfreq(ExtentLike n, const Array &d) {
  return frequenciesOf("rfftfreq", arange((n / 2) + 1), n, d);
}

static Array shifted(std::string_view function, Array x, const Axes &axes, int direction) {
  for (const std::int64_t axis : normalizeAxes(function, axes, x.ndim()))
    x = roll(x, direction * (x.extent(axis) / 2), axis);
  return tracing::unshared(asarray(x));
}

Array fftshift(const Array &x, const Axes &axes) { return shifted("fftshift", x, axes, 1); }
Array ifftshift(const Array &x, const Axes &axes) { return shifted("ifftshift", x, axes, -1); }

} // namespace tnp::fft
