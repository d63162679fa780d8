// Windows, and filters of sampled signals.
#pragma once

#include "tnp/array.h"

#include <numbers>
#include <optional>
#include <string_view>

namespace tnp {

/// The triangular window of `m` points.
TNP_API Array bartlett(ExtentLike m);
/// Blackman's window of `m` points.
TNP_API Array blackman(ExtentLike m);
/// Hamming's window of `m` points.
TNP_API Array hamming(ExtentLike m);
/// Hann's window of `m` points.
TNP_API Array hanning(ExtentLike m);
/// Kaiser's window of `m` points, which narrows as `beta` grows.
TNP_API Array kaiser(ExtentLike m, const Array &beta);
/// The modified Bessel function of the first kind and order 0.
TNP_API Array i0(const Array &x);

/// The convolution of two vectors: wherever they overlap for the `mode` "full", as long as the
/// longer for "same", and where one covers the other for "valid".
TNP_API Array convolve(const Array &a, const Array &v, std::string_view mode = "full");
/// `convolve` with `v` reversed and conjugated.
TNP_API Array correlate(const Array &a, const Array &v, std::string_view mode = "valid");

/// The keywords of `unwrap`.
struct UnwrapOptions {
  /// Smaller jumps stay. It is at least half the period.
  std::optional<Array> discont = std::nullopt;
  std::int64_t axis = -1;
  Array period = 2 * std::numbers::pi;
};

/// `p`, moved by whole periods so that it has no jumps.
TNP_API Array unwrap(const Array &p, const UnwrapOptions &options = {});

} // namespace tnp
