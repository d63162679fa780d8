// What the derivative rules of the factorizations are written with.
//
// The vectors of a repeated value are any basis of their space, so they have no derivative. A rule
// turns them as little as it can. That gives the derivative of a loss that depends on the space
// alone. For any other loss it gives NaN.
#pragma once

#include "NumPy/Linalg/Operands.h"

namespace tnp::linalg {

/// `Value`, a function of matrices. `Rule` takes them, the results and the matrices' tangent, and
/// gives the tangents of the results, but for the last if that is a flag.
template <auto Value, auto Rule> Arrays withRule(const Array &a) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const Arrays results = withRule<Value, Rule>(std::get<0>(primals));
    Arrays moves = Rule(std::get<0>(primals), results, std::get<0>(tangents));
    moves.resize(results.size(), results.back());
    for (std::size_t result = 0; result < results.size(); ++result)
      moves[result] = fitted(moves[result], results[result].shape());
    return std::pair(results, moves);
  };
  static const auto kWithRule = custom_jvp(Value, rule);
  return kWithRule(a);
}

/// Raises if the last of `factors` says that they have failed. Done outside of `withRule`, this
/// leaves the op pure, so that its rule shares its results.
Arrays converged(std::string_view function, Arrays factors);

/// The reduced `svd` without its check, which would make the op around the rule impure.
SVDResult svdInRule(const Array &a);

/// In a rule: whether the derivative that is being taken depends on each element of `result`, which
/// is one of the function's own.
Array isDemanded(const Array &result);
/// The same for values, other than through their sum, to which it does not matter how they split.
Array isDemandedSeparately(const Array &values);

/// In a rule: whether the loss depends on a choice among the function's results. `propose` gives
/// two lists of all of them, which differ in that choice alone. It runs only if any of `isOpen`
/// holds.
Array dependsOnChoice(const Array &isOpen, const std::function<std::array<Arrays, 2>()> &propose);

/// A column of `length` numbers in no special direction. Each `variant` gives another.
Array genericColumn(Extent length, DType dtype, double variant);
/// `vectors` in general position, where no loss is flat by accident. Orthonormal ones stay so.
Array tilted(const Array &vectors);
/// For a column `w`, `w / |w|^2` times the factor that makes `I - that * w^H` unitary: a
/// reflection, or if it is complex a change of phase. `squaredLengths` may be 0.
Array reflectorOf(const Array &w, const Array &squaredLengths);
/// The unitary matrix that mixes the vectors of each group of `pairs`, and leaves all others alone.
/// A complex vector that is paired with itself changes its phase.
Array turnWithin(const Array &pairs, DType dtype);

/// `tangents` of `values`, which were computed from their vectors. The next derivative takes that
/// for a loss that reads the vectors, so this also reads the values that the loss reads.
Array besideValues(const Array &tangents, const Array &values, const Array &isRead);

/// `tangents` as they are. In reverse mode, the matrices for which `fails` holds of their
/// cotangents get NaN.
Arrays guarded(const Arrays &tangents, const std::function<Array(const Arrays &)> &fails);

/// Whether an element of `x` is more than the rounding error of products with `cotangent`.
Array exceedsRounding(const Array &x, const Array &cotangent);

/// Ones of a real `dtype`, with NaN where `condition` holds.
Array nanWhere(const Array &condition, DType dtype);

/// How far rounding may have moved each value of `a @ right = left * values`, whose vectors are
/// orthonormal.
Array uncertaintyOf(const Array &a, const Array &values, const Array &left, const Array &right);

/// Rounding could have made a difference of up to this many times its `uncertaintyOf`.
inline constexpr double kRoundingMargin = 8;

/// The length of each column.
Array columnLengths(const Array &m);

/// The pairs of eigenvalues, or of singular values, that are equal but for rounding.
///
/// A loss such as `V * f(w) @ V.T` needs the quotient `(f(w[j]) - f(w[i])) / (w[j] - w[i])` of each
/// pair. Orthonormal vectors and their values are exact for a nearby matrix, so that quotient holds
/// for a tie too if its values differ in enough of their own digits. The small values of a float32
/// covariance are often such *resolved* ties.
class Ties {
public:
  /// `values` is a result of the function whose rule this is.
  Ties(const Array &values, const Array &uncertainty, bool areOrthonormal);

  /// Of different values, in row i and column j.
  const Array &pairs() const { return tied; }
  /// The ties that are not resolved, and both of whose vectors the loss reads.
  Array choicesFor(const Array &isRead) const;
  /// `1 / (values[j] - values[i])` in row i and column j. A tie gives NaN if it is `unknown`, and
  /// else 0 unless it is resolved.
  Array inverseGaps(const Array &unknown) const;
  /// The ties at which a loss that reads the vectors `isRead` has no derivative, or one that
  /// depends on how the values split: it reads one vector of the two, or a value beside the
  /// vectors of a tie that is not resolved.
  Array unknownFor(const Array &isRead) const;

  /// `slopes` are those of a loss along the turn of each pair, and `lengths` those of the vectors'
  /// cotangents. Gives 0 for the slopes that the gap of a resolved tie accounts for.
  Array unexplained(const Array &slopes, const Array &lengths) const;
  /// Whether dividing the rounding errors of `slopes` by resolved gaps would spoil the gradient.
  Array spoils(const Array &slopes, const Array &lengths) const;

private:
  Array values, gaps, tied, resolved, isValueRead;
};

/// LAPACK leaves the first element of each complex vector real, which decides its phase.
class Phases {
public:
  explicit Phases(const Array &vectors);

  /// The diagonal matrices that say where that element is too small to go by.
  Array areFree() const;
  /// The factors by which a multiple of each vector must join `tangent` to keep that element real.
  Array corrections(const Array &tangent) const;

private:
  Array first, isAnchored;
};

} // namespace tnp::linalg
