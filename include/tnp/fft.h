// Discrete Fourier transforms of any length, in O(n log n). The signal is first cut, or padded with
// zeros, to the length `n` or the shape `s`. `norm` says which direction divides by the length:
// "backward", "forward", or for "ortho" both by its root.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <string_view>

namespace tnp::fft {

/// The transform along `axis`.
TNP_API Array fft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                  std::string_view norm = "backward");
/// The inverse of `fft`.
TNP_API Array ifft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                   std::string_view norm = "backward");
/// The first `n // 2 + 1` terms of the transform of a real signal.
TNP_API Array rfft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                   std::string_view norm = "backward");
/// The real signal whose `rfft` is `a`. Its length is even by default.
TNP_API Array irfft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                    std::string_view norm = "backward");
/// The real transform of a Hermitian signal, whose first half is `a`.
TNP_API Array hfft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                   std::string_view norm = "backward");
/// The inverse of `hfft`.
TNP_API Array ihfft(const Array &a, std::optional<std::int64_t> n = {}, std::int64_t axis = -1,
                    std::string_view norm = "backward");

/// The transform along each of `axes`: all, or as many of the last as `s` has.
TNP_API Array fftn(const Array &a, const OptionalShape &s = {}, const Axes &axes = std::nullopt,
                   std::string_view norm = "backward");
/// The inverse of `fftn`.
TNP_API Array ifftn(const Array &a, const OptionalShape &s = {}, const Axes &axes = std::nullopt,
                    std::string_view norm = "backward");
/// `rfft` along the last of `axes`, and `fft` along the others.
TNP_API Array rfftn(const Array &a, const OptionalShape &s = {}, const Axes &axes = std::nullopt,
                    std::string_view norm = "backward");
/// The inverse of `rfftn`.
TNP_API Array irfftn(const Array &a, const OptionalShape &s = {}, const Axes &axes = std::nullopt,
                     std::string_view norm = "backward");
/// `fftn` along the last two axes.
TNP_API Array fft2(const Array &a, const OptionalShape &s = {}, const Axes &axes = {-2, -1},
                   std::string_view norm = "backward");
/// `ifftn` along the last two axes.
TNP_API Array ifft2(const Array &a, const OptionalShape &s = {}, const Axes &axes = {-2, -1},
                    std::string_view norm = "backward");
/// `rfftn` along the last two axes.
TNP_API Array rfft2(const Array &a, const OptionalShape &s = {}, const Axes &axes = {-2, -1},
                    std::string_view norm = "backward");
/// `irfftn` along the last two axes.
TNP_API Array irfft2(const Array &a, const OptionalShape &s = {}, const Axes &axes = {-2, -1},
                     std::string_view norm = "backward");

/// The frequency of each term of `fft`, for `n` samples that are `d` apart.
TNP_API Array fftfreq(ExtentLike n, const Array &d = 1.0);
/// The frequency of each term of `rfft`.
TNP_API Array rfftfreq(ExtentLike n, const Array &d = 1.0);
/// `x`, with the term of frequency zero in the middle of each of `axes`.
TNP_API Array fftshift(const Array &x, const Axes &axes = std::nullopt);
/// The inverse of `fftshift`.
TNP_API Array ifftshift(const Array &x, const Axes &axes = std::nullopt);

} // namespace tnp::fft
