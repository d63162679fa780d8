// The factorizations that tnp leaves to LAPACK.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tnp::lapack {

enum class Factorization : std::uint8_t {
  Cholesky,
  Lu,
  Qr,
  FullQr,
  QrTriangle,
  Eigh,
  Eigvalsh,
  Eig,
  Eigvals,
  Svd,
  FullSvd,
  Svdvals,
};

/// The foreign call's target for each, indexed by `Factorization`.
inline constexpr auto kTargets = std::to_array<std::string_view>(
    {"lapack.cholesky", "lapack.lu", "lapack.qr", "lapack.full_qr", "lapack.qr_triangle",
     "lapack.eigh", "lapack.eigvalsh", "lapack.eig", "lapack.eigvals", "lapack.svd",
     "lapack.full_svd", "lapack.svdvals"});

constexpr std::string_view targetOf(Factorization kind) {
  return kTargets[static_cast<std::size_t>(kind)];
}

} // namespace tnp::lapack
