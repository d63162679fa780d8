// The sizes of LAPACK's operands and results.
#include "Core/Lapack.h"

namespace tnp::core {

std::vector<Shape> factorShapes(Factorization kind, std::int64_t m, std::int64_t n) {
  using enum Factorization;
  const std::int64_t k = std::min(m, n);
  switch (kind) {
  case Cholesky:
    return {{n, n}};
  case Lu: // Both triangles, and the row that each step swapped in, counted from 1.
    return {{n, n}, n};
  case Qr:
    return {{k, m}, {n, k}};
  case FullQr:
    return {{m, m}, {n, m}};
  case QrTriangle:
    return {{n, k}};
  case Eigh:
  case Eig:
    return {n, {n, n}};
  case Svd:
    return {k, {k, m}, {n, k}};
  case FullSvd:
    return {k, {m, m}, {n, n}};
  case Eigvalsh:
  case Eigvals:
  case Svdvals:
    break;
  }
  return {Shape(k)};
}

std::int64_t packedSize(Factorization kind, std::int64_t rows, std::int64_t columns) {
  std::int64_t size = 1;
  for (const Shape &shape : factorShapes(kind, rows, columns))
    size += elementCount(shape);
  return size;
}

DType packedDType(Factorization kind, DType dtype) {
  return kind == Factorization::Eig || kind == Factorization::Eigvals
             ? promote_types(dtype, complex64)
             : dtype;
}

std::array<std::int64_t, 3> LapackCall::bytes() const {
  const auto type = static_cast<DType>(dtype);
  const std::int64_t each = count * infoOf(type).bytes, all = each * rows * columns;
  if (solves) {
    const bool isFactored = static_cast<Structure>(kind) == Structure::Factored;
    return {each * (isFactored ? packedSize(Factorization::Lu, rows, rows) : rows * rows), all,
            all};
  }
  const auto factorization = static_cast<Factorization>(kind);
  return {all, 0,
          count * infoOf(packedDType(factorization, type)).bytes *
              packedSize(factorization, rows, columns)};
}

} // namespace tnp::core
