// `tnp.fft`.
#include "Bindings.h"

namespace tnp::python {

using Norm = std::optional<std::string_view>;

template <auto Transform>
static Array alongOne(const Array &a, MaybeInt n, std::int64_t axis, Norm norm) {
  return Transform(a, n, axis, norm.value_or("backward"));
}

template <auto Transform>
static Array alongMany(const Array &a, const MaybeShape &s, const Axes &axes, Norm norm) {
  return Transform(a, s, axes, norm.value_or("backward"));
}

template <auto Frequencies> static Array inDType(ExtentLike n, const Array &d, MaybeDType dtype) {
  return asarray(Frequencies(n, d), dtype);
}

void bindFourier(const Binder &bind) {
  struct Tag {};
  Submodule<Tag> m(bind.module, "fft");
  const auto axes = optional("axes"), norm = optional("norm"), dtype = optional("dtype");
  for (const auto &[name, transform] : {std::pair("fft", &alongOne<fft::fft>),
                                        {"ifft", alongOne<fft::ifft>},
                                        {"rfft", alongOne<fft::rfft>},
                                        {"irfft", alongOne<fft::irfft>},
                                        {"hfft", alongOne<fft::hfft>},
                                        {"ihfft", alongOne<fft::ihfft>}})
    m.function<Out>(name, transform, "a"_a, optional("n"), "axis"_a = -1, norm);
  for (const auto &[name, transform] : {std::pair("fftn", &alongMany<fft::fftn>),
                                        {"ifftn", alongMany<fft::ifftn>},
                                        {"rfftn", alongMany<fft::rfftn>},
                                        {"irfftn", alongMany<fft::irfftn>}})
    m.function<Out>(name, transform, "a"_a, optional("s"), axes, norm);
  for (const auto &[name, transform] : {std::pair("fft2", &alongMany<fft::fft2>),
                                        {"ifft2", alongMany<fft::ifft2>},
                                        {"rfft2", alongMany<fft::rfft2>},
                                        {"irfft2", alongMany<fft::irfft2>}})
    m.function<Out>(name, transform, "a"_a, optional("s"), "axes"_a.none() = nb::make_tuple(-2, -1),
                    norm);
  m.function<Placement>("fftfreq", inDType<fft::fftfreq>, "n"_a, "d"_a = 1.0, nb::kw_only(), dtype);
  m.function<Placement>("rfftfreq", inDType<fft::rfftfreq>, "n"_a, "d"_a = 1.0, nb::kw_only(),
                        dtype);
  m.function("fftshift", fft::fftshift, "x"_a, axes);
  m.function("ifftshift", fft::ifftshift, "x"_a, axes);
}

} // namespace tnp::python
