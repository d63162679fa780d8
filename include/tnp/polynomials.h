// Polynomials, as vectors of coefficients with the highest power first.
#pragma once

#include "tnp/linalg.h"

namespace tnp {

/// The polynomial `p` at `x`.
TNP_API Array polyval(const Array &p, const Array &x);
/// The sum of two polynomials.
TNP_API Array polyadd(const Array &a1, const Array &a2);
/// The difference of two polynomials.
TNP_API Array polysub(const Array &a1, const Array &a2);
/// The product of two polynomials. Leading zeros are dropped; a traced one is a ValueError.
TNP_API Array polymul(const Array &a1, const Array &a2);
/// The quotient and the remainder, whose leading zeros are dropped if they can be read.
TNP_API std::pair<Array, Array> polydiv(const Array &u, const Array &v);
/// The derivative of order `m`.
TNP_API Array polyder(const Array &p, std::int64_t m = 1);
/// The antiderivative of order `m`, with the constants `k`: one for all, or one for each.
TNP_API Array polyint(const Array &p, std::int64_t m = 1, const std::optional<Array> &k = {});
/// The polynomial with these roots, or the characteristic one of a matrix.
TNP_API Array poly(const Array &seq_of_zeros);
/// The roots, which are real if all can be. `p` must be readable.
TNP_API Array roots(const Array &p);

/// The keywords of `polyfit`.
struct FitOptions {
  /// As for `lstsq`; by default, the dtype's `eps` times the number of points.
  std::optional<double> rcond = std::nullopt;
  /// A factor for each residual, before it is squared.
  std::optional<Array> w = std::nullopt;
};

/// The polynomial of degree `deg` that is closest to the points `(x, y)` by least squares; one for
/// each column of `y`.
TNP_API Array polyfit(const Array &x, const Array &y, std::int64_t deg,
                      const FitOptions &options = {});
/// `polyfit`, with all that `lstsq` says of it, and the `rcond` that it used.
TNP_API std::pair<linalg::LstsqResult, double>
polyfit_full(const Array &x, const Array &y, std::int64_t deg, const FitOptions &options = {});

/// The keywords of `polyfit_cov`.
struct FitCovarianceOptions {
  std::optional<double> rcond = std::nullopt;
  std::optional<Array> w = std::nullopt;
  /// Whether the residuals scale it. Otherwise the weights count as exact.
  bool scaled = true;
};

/// `polyfit`, and the covariance of its coefficients.
TNP_API std::pair<Array, Array> polyfit_cov(const Array &x, const Array &y, std::int64_t deg,
                                            const FitCovarianceOptions &options = {});

} // namespace tnp
