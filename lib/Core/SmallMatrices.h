// Elimination and Cholesky's method for small matrices, entry by entry.
//
// A trace runs these on arrays, and the runtime on numbers. Both round alike, so a matrix that is
// singular for one is so for the other. The order of the operations is that of OpenBLAS's
// unblocked routines, which nearly always makes it singular for NumPy too.
//
// A matrix is a function from a row and a column to a reference. `Ops` has `select`, `swapIf`,
// `magnitude`, `multiplier`, `divide`, `real`, `conjugate` and `sqrt`.
#pragma once

namespace tnp::core {

/// Generated code grows with the cube of the order. This covers the poses and twists of rigid
/// bodies.
inline constexpr int kMaxSmallRows = 6;

/// `x` less the sum of the first `count` terms.
template <class T> T lessTerms(const T &x, int count, const auto &term) {
  if (count == 0)
    return x;
  T sum = term(0);
  for (int k = 1; k < count; ++k)
    sum = sum + term(k);
  return x - sum;
}

/// Overwrites `a` with both triangles, as LAPACK's `getrf` does. `swaps(row, step)`, below the
/// diagonal, gets whether that step swapped the row in.
template <class Ops> void factorLu(int n, const auto &a, const auto &swaps) {
  for (int step = 0; step < n; ++step) {
    for (int row = 1; row < n; ++row)
      a(row, step) = lessTerms(a(row, step), row < step ? row : step,
                               [&](int k) { return a(row, k) * a(k, step); });

    // The pivot is the last entry that is larger than all above it.
    auto largest = Ops::magnitude(a(step, step));
    for (int row = step + 1; row < n; ++row) {
      const auto own = Ops::magnitude(a(row, step));
      swaps(row, step) = own > largest;
      largest = Ops::select(swaps(row, step), own, largest);
    }
    for (int row = step + 1; row < n; ++row) {
      swaps(row, step) &= Ops::magnitude(a(row, step)) == largest;
      for (int column = 0; column < n; ++column)
        Ops::swapIf(swaps(row, step), a(step, column), a(row, column));
    }

    for (int row = step + 1; row < n; ++row)
      a(row, step) = Ops::multiplier(a(row, step), a(step, step));
  }
}

/// Overwrites the vector `x` with its solution by one triangle of `a`.
template <class Ops>
void substitute(int n, bool isLower, bool isUnit, const auto &a, const auto &x) {
  const auto nth = [&](int step) { return isLower ? step : n - 1 - step; };
  for (int step = 0; step < n; ++step) {
    const int row = nth(step);
    for (int done = 0; done < step; ++done)
      x(row) = x(row) - (a(row, nth(done)) * x(nth(done)));
    if (!isUnit)
      x(row) = Ops::divide(x(row), a(row, row));
  }
}

/// The same by what `factorLu` has left.
template <class Ops> void solveLu(int n, const auto &a, const auto &swaps, const auto &x) {
  for (int step = 0; step < n; ++step)
    for (int row = step + 1; row < n; ++row)
      Ops::swapIf(swaps(row, step), x(step), x(row));
  substitute<Ops>(n, /*isLower=*/true, /*isUnit=*/true, a, x);
  substitute<Ops>(n, /*isLower=*/false, /*isUnit=*/false, a, x);
}

/// Overwrites the lower triangle of `a` with Cholesky's factor, and sets `failed` if there is none.
template <class Ops> void factorCholesky(int n, const auto &a, auto &failed) {
  for (int step = 0; step < n; ++step) {
    for (int row = step; row < n; ++row)
      a(row, step) = lessTerms(a(row, step), step,
                               [&](int k) { return a(row, k) * Ops::conjugate(a(step, k)); });
    failed |= Ops::real(a(step, step)) <= 0;
    a(step, step) = Ops::sqrt(a(step, step));
    const auto reciprocal = 1 / Ops::real(a(step, step));
    for (int row = step + 1; row < n; ++row)
      a(row, step) = a(row, step) * reciprocal;
  }
}

} // namespace tnp::core
