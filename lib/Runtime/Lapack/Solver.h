// One matrix after another through LAPACK, whose matrices are column-major. Small ones are factored
// and solved as a trace would do it.
#pragma once

#include "Core/Lapack.h"
#include "Core/SmallMatrices.h"
#include "Runtime/Lapack/Factorization.h"
#include "Runtime/Lapack/Library.h"
#include "Runtime/Lapack/Numbers.h"
#include "Runtime/Memory.h"

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <memory>

namespace tnp::lapack {

/// Where the factors of one matrix go. The SVD has the most.
inline constexpr std::size_t kMaxFactors = 3;
using Factors = std::array<void *, kMaxFactors>;

/// Serves one thread for one call. It keeps its subroutines and its scratch memory between
/// matrices.
template <class T> class Solver {
public:
  using Real = decltype(std::abs(T()));
  using Complex = std::complex<Real>;

  Solver(int rows, int columns) : m(rows), n(columns), k(std::min(rows, columns)) {}

  /// Writes the factors as Foreign/Lapack.cpp lists them. Returns whether it succeeded.
  bool factor(Factorization kind, const T *a, const Factors &factors) {
    using enum Factorization;
    used = 0;
    info = 0;
    const auto matrix = [&](std::size_t position) { return static_cast<T *>(factors[position]); };
    auto *const values = static_cast<Real *>(factors[0]);
    if (kind == Cholesky)
      cholesky(a, matrix(0));
    else if (kind == Lu)
      lu(a, matrix(0), static_cast<int *>(factors[1]));
    else if (kind == QrTriangle)
      qr(a, nullptr, matrix(0), 0);
    else if (kind == Qr || kind == FullQr)
      qr(a, matrix(0), matrix(1), kind == Qr ? k : m);
    else if (kind == Eigh || kind == Eigvalsh)
      eigh(a, values, matrix(1));
    // For what is not finite, these would print a complaint, or never end.
    else if (!std::all_of(a, a + size(m, n), isFinite))
      return false;
    else if (kind == Eig || kind == Eigvals)
      eig(a, static_cast<Complex *>(factors[0]), static_cast<Complex *>(factors[1]));
    else
      svd(a, values, matrix(1), matrix(2), kind == Svdvals ? 'N' : kind == Svd ? 'S' : 'A');
    return info == 0;
  }

  void solveLu(bool transposed, const T *a, const int *pivots, const T *b, T *x) {
    used = 0;
    // The pivots are an array like any other, and LAPACK would follow a wrong one out of the
    // matrix.
    int *const swaps = scratch<int>(m);
    std::transform(pivots, pivots + m, swaps, [&](int row) { return std::clamp(row, 1, m); });
    if (m <= core::kMaxSmallRows && !transposed)
      return solveSmall(a, swaps, b, x);
    T *const sides = transposedCopy(b, m, n, scratch(size(m, n)));
    find("getrs")(transposed ? 'T' : 'N', m, n, a, m, swaps, sides, m, &info);
    transposedCopy(sides, n, m, x);
  }

  void solveTriangular(core::Structure structure, bool transposed, const T *a, const T *b, T *x) {
    // BLAS sees the transposes, so the triangle is the other one, and stands on the right.
    const char triangle = core::isLower(structure) ? 'U' : 'L',
               unit = core::isUnit(structure) ? 'U' : 'N';
    std::copy_n(b, size(m, n), x);
    if (n == 1)
      find("trsv")(triangle, transposed ? 'N' : 'T', unit, m, a, m, x, 1);
    else
      find("trsm")('R', triangle, transposed ? 'T' : 'N', unit, n, m, T(1), a, m, x, n);
  }

private:
  static constexpr bool kIsComplex = !std::is_same_v<T, Real>;

  static std::int64_t size(std::int64_t rows, std::int64_t columns) { return rows * columns; }
  static bool isFinite(T x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); }

  /// The transpose of the lower triangle is an upper one, so nothing needs to move.
  void cholesky(const T *a, T *out) {
    for (int row = 0; row < n; ++row)
      std::fill_n(std::copy_n(a + size(row, n), row + 1, out + size(row, n)), n - row - 1, T());
    if (n > core::kMaxSmallRows)
      return find("potrf")('U', n, out, n, &info);
    core::factorCholesky<Numbers<T>>(
        n, [&](int row, int column) -> T & { return out[size(row, n) + column]; }, info);
  }

  void lu(const T *a, T *out, int *pivots) {
    transposedCopy(a, n, n, out);
    if (n <= core::kMaxSmallRows)
      return luSmall(out, pivots);
    find("getrf")(n, n, out, n, pivots, &info);
  }

  void luSmall(T *out, int *pivots) {
    const auto entry = [&](int row, int column) -> T & { return out[size(column, n) + row]; };
    std::array<std::array<bool, core::kMaxSmallRows>, core::kMaxSmallRows> swaps{};
    core::factorLu<Numbers<T>>(n, entry,
                               [&](int row, int step) -> bool & { return swaps[step][row]; });
    for (int step = 0; step < n; ++step) {
      int swapped = step;
      for (int row = step + 1; row < n; ++row)
        swapped = swaps[step][row] ? row : swapped;
      pivots[step] = swapped + 1;
      if (entry(step, step) == T(0))
        info = 1;
    }
  }

  /// There may be many sides, so the loops over the rows get a constant length.
  template <int Rows = 1> void solveSmall(const T *a, const int *swaps, const T *b, T *x) const {
    if constexpr (Rows < core::kMaxSmallRows)
      if (m > Rows)
        return solveSmall<Rows + 1>(a, swaps, b, x);
    std::array<T, Rows> vector;
    for (int side = 0; side < n; ++side) {
      for (int row = 0; row < Rows; ++row)
        vector[row] = b[size(row, n) + side];
      core::solveLu<Numbers<T>>(
          Rows, [&](int row, int column) { return a[size(column, Rows) + row]; },
          [&](int row, int step) { return swaps[step] == row + 1; },
          [&](int row) -> T & { return vector[row]; });
      for (int row = 0; row < Rows; ++row)
        x[size(row, n) + side] = vector[row];
    }
  }

  /// Q has `width` columns.
  void qr(const T *a, T *q, T *triangle, int width) {
    T *const packed = transposedCopy(a, m, n, scratch(size(m, n))), *const scales = scratch(k);
    withWork(
        [&](T *work, int length) { find("geqrf")(m, n, packed, m, scales, work, length, &info); });
    const int height = std::max(width, k);
    for (int column = 0; column < n; ++column) {
      const int filled = std::min(column + 1, height);
      triangle = std::fill_n(std::copy_n(packed + size(m, column), filled, triangle),
                             height - filled, T());
    }
    if (width == 0)
      return;
    std::copy_n(packed, size(m, k), q);
    withWork([&](T *work, int length) {
      find(kIsComplex ? "ungqr" : "orgqr")(m, width, k, q, m, scales, work, length, &info);
    });
  }

  /// Here and in `eig`, `out` is null if the vectors are not wanted.
  void eigh(const T *a, Real *values, T *out) {
    const bool withVectors = out != nullptr;
    T *const vectors = transposedCopy(a, n, n, withVectors ? out : scratch(size(n, n)));
    for (int column = 0; column < n; ++column)
      if (!std::all_of(vectors + size(n, column) + column, vectors + size(n, column + 1),
                       isFinite)) {
        std::fill_n(values, n, std::numeric_limits<Real>::quiet_NaN());
        std::fill_n(vectors, size(n, n), std::numeric_limits<Real>::quiet_NaN());
        return;
      }
    const char job = withVectors ? 'V' : 'N';
    const int integerCount = 3 + (5 * n);
    int *const integers = scratch<int>(integerCount);
    if constexpr (kIsComplex) {
      const int realCount = 1 + (n * (withVectors ? 5 + (2 * n) : 1));
      auto *const reals = scratch<Real>(realCount);
      withWork([&](T *work, int length) {
        find("heevd")(job, 'L', n, vectors, n, values, work, length, reals, realCount, integers,
                      integerCount, &info);
      });
    } else {
      withWork([&](T *work, int length) {
        find("syevd")(job, 'L', n, vectors, n, values, work, length, integers, integerCount, &info);
      });
    }
  }

  void eig(const T *a, Complex *values, Complex *out) {
    const bool withVectors = out != nullptr;
    T *const matrix = transposedCopy(a, n, n, scratch(size(n, n)));
    auto *const reals = scratch<Real>(size(n, 2));
    const char job = withVectors ? 'V' : 'N';
    if constexpr (kIsComplex) {
      withWork([&](T *work, int length) {
        find("geev")('N', job, n, matrix, n, values, values, 1, withVectors ? out : values, n, work,
                     length, reals, &info);
      });
    } else {
      T *const imaginary = reals + n, *const parts = scratch(size(n, withVectors ? n : 1));
      withWork([&](T *work, int length) {
        find("geev")('N', job, n, matrix, n, reals, imaginary, parts, 1, parts, n, work, length,
                     &info);
      });
      // A conjugate pair shares two columns: the real part, and the first one's imaginary part.
      for (int column = 0; column < n && info == 0; ++column) {
        values[column] = {reals[column], imaginary[column]};
        const T *const first =
            parts + size(n, withVectors ? column - (imaginary[column] < 0 ? 1 : 0) : 0);
        for (int row = 0; row < n && withVectors; ++row)
          out[size(n, column) + row] = {
              first[row],
              imaginary[column] == 0 ? 0 : std::copysign(T(1), imaginary[column]) * first[n + row]};
      }
    }
  }

  void svd(const T *a, Real *values, T *left, T *right, char job) {
    T *const matrix = transposedCopy(a, m, n, scratch(size(m, n)));
    const int height = job == 'A' ? n : k;
    int *const integers = scratch<int>(size(k, 8));
    if constexpr (kIsComplex) {
      auto *const reals = scratch<Real>(size(k, job == 'N' ? 7 : size(std::max(m, n), 5) + 7));
      withWork([&](T *work, int length) {
        find("gesdd")(job, m, n, matrix, m, values, left, m, right, height, work, length, reals,
                      integers, &info);
      });
    } else {
      withWork([&](T *work, int length) {
        find("gesdd")(job, m, n, matrix, m, values, left, m, right, height, work, length, integers,
                      &info);
      });
    }
  }

  /// A few rows at a time are read from end to end, which the prefetcher can follow.
  static T *transposedCopy(const T *from, int rows, int columns, T *to) {
    constexpr int kRows = 16;
    int top = 0;
    for (; top + kRows <= rows; top += kRows)
      for (int column = 0; column < columns; ++column)
        for (int row = top; row < top + kRows; ++row)
          to[size(column, rows) + row] = from[size(row, columns) + column];
    for (int column = 0; column < columns; ++column)
      for (int row = top; row < rows; ++row)
        to[size(column, rows) + row] = from[size(row, columns) + column];
    return to;
  }

  /// Asks `call` how much memory it wants, and calls it with that.
  void withWork(const auto &call) {
    T wanted = 0;
    call(&wanted, -1);
    // A float may have rounded it down.
    const auto length = static_cast<int>(std::clamp<double>((std::real(wanted) * (1 + 0x1p-22)) + 1,
                                                            1, std::numeric_limits<int>::max()));
    call(scratch(length), length);
  }

  /// Each matrix asks for the same blocks in the same order.
  template <class Element = T> Element *scratch(std::int64_t count) {
    const std::size_t bytes = count * sizeof(Element);
    if (used == blocks.size())
      blocks.emplace_back(runtime::allocate(bytes),
                          [bytes](void *block) { runtime::release(block, bytes); });
    return static_cast<Element *>(blocks[used++].get());
  }

  const Subroutine &find(std::string_view name) {
    auto found = subroutines.find(name);
    if (found == subroutines.end())
      found =
          subroutines
              .emplace(name, "sdcz"[(kIsComplex ? 2 : 0) + (sizeof(Real) / 8)] + std::string(name))
              .first;
    return found->second;
  }

  const int m, n, k;
  int info = 0;
  std::map<std::string_view, Subroutine> subroutines;
  std::vector<std::shared_ptr<void>> blocks;
  std::size_t used = 0;
};

} // namespace tnp::lapack
