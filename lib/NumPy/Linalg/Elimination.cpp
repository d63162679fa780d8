// Each routine twice: on the entries of small matrices, and through LAPACK.
#include "NumPy/Linalg/Elimination.h"

#include "Trace/Function/Builtin.h"
#include "Trace/Trace.h"

namespace tnp::linalg {

using core::Structure;

namespace {

bool isSmall(const Array &a) { return rowsOf(a) > 0 && rowsOf(a) <= kMostInlineRows; }
bool isInline(const Array &a) { return isSmall(a) && tracing::Trace::current(); }

/// An array for each row and column, which has the shape of the batch.
using Entries = std::vector<Arrays>;

Entries entriesOf(const Array &a) {
  Entries entries(rowsOf(a));
  for (std::int64_t row = 0; row < rowsOf(a); ++row)
    for (std::int64_t column = 0; column < columnsOf(a); ++column)
      entries[row].push_back(a(ellipsis, row, column));
  return entries;
}

/// Applies `steps` to the rows of `b`. It gets a function that lets an entry broadcast with those.
Array byRows(const Array &b, const auto &steps) {
  const bool isVector = columnsOf(b) == 1;
  Arrays rows;
  for (std::int64_t row = 0; row < rowsOf(b); ++row)
    rows.push_back(isVector ? b(ellipsis, row, 0) : b(ellipsis, row, slice()));
  steps(rows, [&](const Array &entry) { return isVector ? entry : asColumn(entry); });
  rows = broadcast_arrays(rows);
  return isVector ? asColumn(stack(rows, -1)) : stack(rows, -2);
}

void swapWhere(const Array &swaps, Array &a, Array &b) {
  std::tie(a, b) = std::pair(where(swaps, b, a), where(swaps, a, b));
}

void substituteEntries(Structure structure, const Entries &a, Arrays &x, const auto &widen) {
  const std::int64_t n = std::ssize(a);
  const auto nth = [&](std::int64_t step) {
    return core::isLower(structure) ? step : n - 1 - step;
  };
  for (std::int64_t step = 0; step < n; ++step) {
    const std::int64_t row = nth(step);
    for (std::int64_t done = 0; done < step; ++done)
      x[row] -= widen(a[row][nth(done)]) * x[nth(done)];
    if (!core::isUnit(structure))
      x[row] /= widen(a[row][row]);
  }
}

/// Each row in turn swaps with the pivot's row if its entry is larger.
class InlineLu : public Lu {
public:
  InlineLu(const Array &a, const std::optional<Array> &standIn)
      : factors(entriesOf(a)), swaps(factors) {
    const auto sizeOf = [](const Array &x) {
      return iscomplexobj(x) ? abs(real(x)) + abs(imag(x)) : abs(x);
    };
    const std::size_t n = factors.size();
    for (std::size_t step = 0; step < n; ++step) {
      Arrays &top = factors[step];
      for (std::size_t row = step + 1; row < n; ++row) {
        swaps[row][step] = sizeOf(factors[row][step]) > sizeOf(top[step]);
        odd = odd ^ swaps[row][step];
        for (std::size_t column = step; column < n; ++column)
          swapWhere(swaps[row][step], top[column], factors[row][column]);
      }
      const Array isZero = top[step] == 0, divisor = where(isZero, standIn.value_or(1), top[step]);
      singular = singular | isZero;
      if (standIn)
        top[step] = divisor;
      for (std::size_t row = step + 1; row < n; ++row) {
        factors[row][step] /= divisor;
        for (std::size_t column = step + 1; column < n; ++column)
          factors[row][column] -= factors[row][step] * top[column];
      }
    }
  }

  Array isSingular() const override { return singular; }
  Array isOdd() const override { return odd; }

  Array pivots() const override {
    Arrays diagonal;
    for (const Arrays &row : factors)
      diagonal.push_back(row[diagonal.size()]);
    return stack(diagonal, -1);
  }

  Array solve(const Array &b) const override {
    return byRows(b, [&](Arrays &x, const auto &widen) {
      for (std::size_t step = 0; step < x.size(); ++step) {
        for (std::size_t row = step + 1; row < x.size(); ++row)
          swapWhere(widen(swaps[row][step]), x[step], x[row]);
        for (std::size_t row = step + 1; row < x.size(); ++row)
          x[row] -= widen(factors[row][step]) * x[step];
      }
      substituteEntries(Structure::Upper, factors, x, widen);
    });
  }

private:
  /// Below the diagonal, each column has the multipliers and the swaps of its own step.
  Entries factors, swaps;
  Array singular = false, odd = false;
};

/// Sides that share one matrix become more columns.
Array bindSolve(const core::Solve &solve, const Array &a, const Array &b,
                const std::optional<Array> &factors = {}) {
  if (a.ndim() == 2 && b.ndim() > 2) {
    const Array tall = moveaxis(b, -2, 0);
    const Shape wide{rowsOf(b), core::elementCount(batchOf(b)) * columnsOf(b)};
    return moveaxis(bindSolve(solve, a, tall.reshape(wide), factors).reshape(tall.shape()), 0, -2);
  }
  const Shape batch = broadcastShapes("solve", batchOf(a), batchOf(b));
  Arrays operands{across(batch, a), across(batch, b)};
  if (factors)
    operands.push_back(broadcast_to(*factors, core::concat(batch, factors->shape().back())));
  return bindAll(solve, operands);
}

class LapackLu : public Lu {
public:
  LapackLu(const Array &a, const std::optional<Array> &standIn)
      : a(a), packed(bind(core::ExternCall{Factorization::Lu}, a)) {
    if (standIn)
      packed =
          packed.at(ellipsis, diagonal()).set(where(pivots() == 0, asColumn(*standIn), pivots()));
  }

  Array isSingular() const override { return packed(ellipsis, -1) != 0; }

  Array isOdd() const override {
    const Array swappedIn = real(unpack(Factorization::Lu, a, packed)[1]);
    return count_nonzero(swappedIn != arange(1, rowsOf(a) + 1), -1) % 2 == 1;
  }

  Array pivots() const override { return packed(ellipsis, diagonal()); }
  Array solve(const Array &b) const override {
    return bindSolve({Structure::Factored}, a, b, packed);
  }

private:
  Slice diagonal() const { return slice(0, rowsOf(a) * rowsOf(a), rowsOf(a) + 1); }

  Array a, packed;
};

} // namespace

std::unique_ptr<const Lu> eliminate(const Array &a, const std::optional<Array> &standIn) {
  if (isInline(a))
    return std::make_unique<InlineLu>(a, standIn);
  return std::make_unique<LapackLu>(a, standIn);
}

Array substitute(Structure structure, bool transposed, const Array &a, const Array &b) {
  if (!isInline(a))
    return bindSolve({structure, transposed}, a, b);
  constexpr std::array kTransposes{Structure::Upper, Structure::Lower, Structure::UnitUpper,
                                   Structure::UnitLower};
  const Array x = byRows(b, [&](Arrays &rows, const auto &widen) {
    substituteEntries(transposed ? kTransposes[static_cast<int>(structure)] : structure,
                      entriesOf(transposed ? a.mT() : a), rows, widen);
  });
  return across(broadcastShapes("solve", batchOf(a), batchOf(b)), x);
}

std::pair<Array, Array> choleskyFactor(const Array &a) {
  if (!isInline(a)) {
    const Arrays found = factor(Factorization::Cholesky, a);
    return {found[0], found[1]};
  }
  Entries lower = entriesOf(a);
  Arrays rows;
  Array failed = false;
  for (std::size_t row = 0; row < lower.size(); ++row) {
    for (std::size_t column = 0; column < lower.size(); ++column) {
      Array &entry = lower[row][column];
      for (std::size_t done = 0; done < column && column <= row; ++done)
        entry -= lower[row][done] * conjugated(lower[column][done]);
      if (column == row)
        failed = failed | (real(entry) <= 0);
      entry = column < row    ? entry / real(lower[column][column])
              : column == row ? astype(sqrt(real(entry)), a.dtype())
                              : zeros_like(entry);
    }
    rows.push_back(stack(lower[row], -1));
  }
  return {stack(rows, -2), failed};
}

Arrays overBatch(std::string_view name, const std::string &key, Arrays operands,
                 const detail::FlatFunction &body) {
  // The code takes runs of this length, so that one compile serves any batch.
  constexpr std::int64_t kRun = 16384;
  if (!tracing::isUnobserved() || !isSmall(operands[0]) ||
      core::elementCount(batchOf(operands[0])) < kRun)
    return body(std::move(operands));
  const Shape batch = broadcastShapes(name, batchOf(operands.front()), batchOf(operands.back()));
  const std::int64_t count = core::elementCount(batch);
  if (count == 0)
    return body(std::move(operands));
  for (Array &x : operands)
    x = across(batch, x).reshape({count, rowsOf(x), columnsOf(x)});
  std::vector<Arrays> parts;
  for (std::int64_t done = 0; done < count; done += kRun) {
    const std::int64_t start = std::min(done, count - kRun);
    const Arrays results = tracing::callBuiltin(
        name, key,
        tree::map([&](const Array &x) { return x(slice(start, start + kRun)); }, operands), body);
    parts.resize(results.size());
    for (std::size_t result = 0; result < results.size(); ++result)
      parts[result].push_back(results[result](slice(done - start, {})));
  }
  Arrays results;
  for (const Arrays &runs : parts)
    results.push_back(concatenate(runs).reshape(
        core::concat(batch, Shape(runs[0].shape().begin() + 1, runs[0].shape().end()))));
  return results;
}

} // namespace tnp::linalg
