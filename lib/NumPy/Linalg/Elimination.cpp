// Each routine in two forms: on the entries of small matrices, and as a call of the runtime.
#include "NumPy/Linalg/Elimination.h"

#include "Tracing/Function/Builtin.h"
#include "Tracing/Traces/Trace.h"

namespace tnp::linalg {

using core::Structure;

namespace {

bool isSmall(const Array &a) {
  return rowsOf(a).is_static() && rowsOf(a) > 0 && rowsOf(a) <= core::kMaxSmallRows;
}
bool isInline(const Array &a) { return isSmall(a) && tracing::Trace::current(); }

/// The operations that Core/SmallMatrices.h asks for, on arrays.
struct Lanes {
  static Array select(const Array &condition, const Array &a, const Array &b) {
    return where(condition, a, b);
  }
  static void swapIf(const Array &condition, Array &a, Array &b) {
    std::tie(a, b) = std::pair(where(condition, b, a), where(condition, a, b));
  }

  static Array real(const Array &x) { return tnp::real(x); }
  static Array magnitude(const Array &x) {
    return iscomplexobj(x) ? abs(real(x)) + abs(imag(x)) : abs(x);
  }
  static Array sqrt(const Array &x) { return astype(tnp::sqrt(real(x)), x.dtype()); }
  static Array conjugate(const Array &x) { return conjugated(x); }
  static Array divide(const Array &x, const Array &y) { return x / y; }

  /// `x` times the reciprocal of `pivot`, unless that is zero. It has the derivative of a quotient,
  /// since that of the reciprocal leaves the range much sooner.
  static Array multiplier(const Array &x, const Array &pivot) {
    using Pair = std::tuple<Array, Array>;
    const auto value = [](const Array &entry, const Array &divisor) {
      // The reciprocal of a subnormal number would overflow.
      const auto limits = finfo(divisor.dtype());
      const Array size = magnitude(divisor),
                  lift = where(size < limits.smallest_normal, 1 / limits.eps, ones_like(size));
      return entry * lift * (1 / where(divisor == 0, 1, divisor * lift));
    };
    const auto rule = [](const Pair &primals, const Pair &tangents) {
      const auto &[entry, divisor] = primals;
      const Array quotient = multiplier(entry, divisor);
      return std::pair(quotient, (std::get<0>(tangents) - quotient * std::get<1>(tangents)) /
                                     where(divisor == 0, 1, divisor));
    };
    static const auto kWithRule = custom_jvp(value, rule);
    return kWithRule(x, pivot);
  }
};

/// An array for each row and column, which has the shape of the batch.
class Entries {
public:
  explicit Entries(const Array &a) : rows(rowsOf(a).value()) {
    for (std::int64_t row = 0; row < rowsOf(a); ++row)
      for (std::int64_t column = 0; column < columnsOf(a); ++column)
        rows[row].push_back(a(ellipsis, row, column));
  }

  int order() const { return static_cast<int>(rows.size()); }
  const Array &operator()(int row, int column) const { return rows[row][column]; }
  Array &operator()(int row, int column) { return rows[row][column]; }

  Array stacked() const {
    Arrays all;
    for (const Arrays &row : rows)
      all.push_back(stack(row, -1));
    return stack(all, -2);
  }

private:
  std::vector<Arrays> rows;
};

/// Applies `steps` to the rows of `b`, as to a vector. It also gets a function that lets the
/// entries of a matrix broadcast with those.
Array byRows(const Array &b, const auto &steps) {
  const bool isVector = surelyEqual(columnsOf(b), 1);
  Arrays rows;
  for (std::int64_t row = 0; row < rowsOf(b); ++row)
    rows.push_back(isVector ? b(ellipsis, row, 0) : b(ellipsis, row, slice()));
  const auto widened = [isVector](const Entries &a) {
    return [isVector, &a](int row, int column) {
      return isVector ? a(row, column) : asColumn(a(row, column));
    };
  };
  steps([&](int row) -> Array & { return rows[row]; }, widened);
  rows = broadcast_arrays(rows);
  return isVector ? asColumn(stack(rows, -1)) : stack(rows, -2);
}

class InlineLu : public Lu {
public:
  explicit InlineLu(const Array &a) : factors(a), swaps(factors) {
    core::factorLu<Lanes>(factors.order(), std::ref(factors), std::ref(swaps));
  }

  Array isSingular() const override {
    Array singular = false;
    for (int step = 0; step < factors.order(); ++step)
      singular = singular | (factors(step, step) == 0);
    return singular;
  }

  Array isOdd() const override {
    Array odd = false;
    for (int step = 0; step < swaps.order(); ++step)
      for (int row = step + 1; row < swaps.order(); ++row)
        odd = odd ^ swaps(row, step);
    return odd;
  }

  Array pivots() const override {
    Arrays diagonal;
    for (int step = 0; step < factors.order(); ++step)
      diagonal.push_back(factors(step, step));
    return stack(diagonal, -1);
  }

  Array upper() const override { return factors.stacked(); }

  std::unique_ptr<const Lu> regularized() const override {
    auto regular = std::make_unique<InlineLu>(*this);
    for (int step = 0; step < factors.order(); ++step)
      regular->factors(step, step) = where(factors(step, step) == 0, 1, factors(step, step));
    return regular;
  }

  Array solve(const Array &b) const override {
    return byRows(b, [&](const auto &x, const auto &widened) {
      core::solveLu<Lanes>(factors.order(), widened(factors), widened(swaps), x);
    });
  }

private:
  Entries factors, swaps;
};

/// Sides that share one matrix become more columns, so that no matrix is repeated.
Array bindSolve(const core::Solve &solve, const Array &a, const Array &b,
                const Arrays &factors = {}) {
  const Shape batch = broadcastShapes("solve", batchOf(a), batchOf(b));
  const std::int64_t rank = core::rankOf(batch);
  Dims shared;
  for (std::int64_t axis = 0; axis < rank; ++axis)
    if (const std::int64_t own = axis - rank + a.ndim() - 2;
        own < 0 || (!surelyEqual(a.extent(own), batch.extent(axis)) && isOne(a.extent(own))))
      shared.push_back(axis);
  const Dims kept = core::otherAxes(shared, rank);
  const Shape matrices = core::pick(batch, kept);
  const auto solved = [&](const Array &sides) {
    // Each has `own` axes after its batch.
    const auto withoutShared = [&](const Array &x, std::int64_t own) {
      const Shape rest = core::takeBack(x.shape(), own);
      Shape whole = core::concat(core::takeBack(batch, x.ndim() - own), rest);
      for (const std::int64_t axis : shared)
        if (const std::int64_t position = axis - rank + x.ndim() - own; position >= 0)
          whole.set(position, 1);
      return conform("solve", x, {whole, x.dtype()}).reshape(core::concat(matrices, rest));
    };
    Arrays operands{withoutShared(a, 2), sides};
    if (!factors.empty()) {
      operands.push_back(withoutShared(factors[0], 2));
      operands.push_back(withoutShared(factors[1], 1));
    }
    return bindAll(solve, operands);
  };
  if (shared.empty())
    return solved(across(batch, b));
  const Dims order = core::concat(kept, rank, shared, rank + 1);
  const Array sides = bind(core::Transpose{order}, across(batch, b));
  const Extent width = core::pick(batch, shared).product() * columnsOf(b);
  return bind(
      core::Transpose{core::inversePermutation(order)},
      solved(sides.reshape(core::concat(matrices, rowsOf(b), width))).reshape(sides.shape()));
}

class LapackLu : public Lu {
public:
  explicit LapackLu(const Array &a) : a(a) {
    const Arrays found =
        tracing::bindCall(core::Call(lapack::targetOf(Factorization::Lu)), std::array{&a});
    std::tie(transposed, swappedIn, singular) = std::tie(found[0], found[1], found[2]);
  }

  Array isSingular() const override { return singular; }

  Array isOdd() const override {
    return count_nonzero(swappedIn != arange(1, rowsOf(a) + 1, 1, int32), -1) % 2 == 1;
  }

  Array pivots() const override { return linalg::diagonal(transposed); }
  Array upper() const override { return transposed.mT(); }

  std::unique_ptr<const Lu> regularized() const override {
    auto regular = std::make_unique<LapackLu>(*this);
    regular->transposed = where(diagonalMask(a) & (transposed == 0), 1, transposed);
    return regular;
  }

  Array solve(const Array &b) const override {
    return bindSolve({Structure::Factored}, a, b, {transposed, swappedIn});
  }

private:
  Array a;
  /// The results of `lapack.lu`, as the solve takes them: the transposes of both triangles, and the
  /// row that each step swapped in, counted from 1.
  Array transposed, swappedIn, singular;
};

} // namespace

std::unique_ptr<const Lu> eliminateByLapack(const Array &a) {
  return std::make_unique<LapackLu>(a);
}

std::unique_ptr<const Lu> eliminate(const Array &a) {
  return isInline(a) ? std::make_unique<InlineLu>(a) : eliminateByLapack(a);
}

Array substitute(Structure structure, bool transposed, const Array &a, const Array &b) {
  if (!isInline(a))
    return bindSolve({structure, transposed}, a, b);
  const Entries entries(transposed ? a.mT() : a);
  const Array solution = byRows(b, [&](const auto &x, const auto &widened) {
    core::substitute<Lanes>(entries.order(), core::isLower(structure) != transposed,
                            core::isUnit(structure), widened(entries), x);
  });
  return across(broadcastShapes("solve", batchOf(a), batchOf(b)), solution);
}

std::pair<Array, Array> choleskyFactor(const Array &a) {
  if (!isInline(a)) {
    const Arrays found = factor(Factorization::Cholesky, a);
    return {found[0], found[1]};
  }
  Entries lower(a);
  Array failed = false;
  core::factorCholesky<Lanes>(lower.order(), std::ref(lower), failed);
  for (int row = 0; row < lower.order(); ++row)
    for (int column = row + 1; column < lower.order(); ++column)
      lower(row, column) = zeros_like(lower(row, row));
  return {lower.stacked(), failed};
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
  // Broadcasting would repeat the matrices, and their factorization.
  if (count != core::elementCount(batchOf(operands[0])))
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
    results.push_back(
        concatenate(runs).reshape(core::concat(batch, core::dropFront(runs[0].shape(), 1))));
  return results;
}

} // namespace tnp::linalg
