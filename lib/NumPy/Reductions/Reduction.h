// What the reductions, the statistics and the running totals share.
#pragma once

#include "NumPy/Library.h"

#include <algorithm>

namespace tnp::numpy {

using core::Combiner;

/// A sum of bools is their maximum, and a product their minimum.
inline Combiner onDType(Combiner combiner, DType dtype) {
  if (dtype != bool_ || combiner == Combiner::Max || combiner == Combiner::Min)
    return combiner;
  return combiner == Combiner::Sum ? Combiner::Max : Combiner::Min;
}

inline DType accumulatorFor(const Array &a, std::optional<DType> wanted) {
  const bool isUnsigned = core::kindOf(a.dtype()) == core::Kind::Unsigned;
  return wanted.value_or(core::isInexact(a.dtype()) ? a.dtype() : isUnsigned ? uint64 : int64);
}

inline Array withoutNan(const Array &a, Scalar replacement) {
  constexpr auto body = [](const Array &x, const Array &other) {
    return where(isnan(x), other, x);
  };
  return core::isInexact(a.dtype())
             ? composite<body>("nansum", a.dtype(), a.dtype(), a, Array(replacement))
             : a;
}

/// It asks about open axes, but not about computed extents, which have no answer.
inline bool isKnownToDiffer(const Shape &a, const Shape &b) {
  return !core::isComputed(a) && !core::isComputed(b) && a != b;
}

/// `weights`, which have the shape of `a` or of its reduced axes, so that they broadcast to it.
inline Array alignWeights(std::string_view function, const Array &a, const Axes &axis,
                          const Array &weights) {
  if (!Access::list(axis)) {
    if (weights.ndim() != a.ndim() || isKnownToDiffer(weights.shape(), a.shape()))
      fail<TypeError>(function, ": needs an axis for weights of another shape");
    return fitted(weights, agreedShape(a.shape(), weights.shape(), function, ": weights of shape ",
                                       weights.shape(), " do not match ", a.shape()));
  }
  const Dims axes = normalizeAxes(function, axis, a.ndim());
  const bool isWhole = weights.ndim() == a.ndim() &&
                       (core::rankOf(axes) < a.ndim() || std::ranges::is_sorted(axes) ||
                        !isKnownToDiffer(weights.shape(), a.shape()));
  Array matched =
      fitted(weights, agreedShape(isWhole ? a.shape() : core::pick(a.shape(), axes),
                                  weights.shape(), function, ": weights of shape ", weights.shape(),
                                  " do not match axes ", axes, " of ", a.shape()));
  if (isWhole)
    return matched;
  return moveaxis(withRank(matched, a.ndim()), Axes(core::range(-core::rankOf(axes), 0)), axis);
}

/// The axes of one call, checked.
class Reduction {
public:
  Reduction(std::string_view function, const Array &a, const Axes &axis, bool keepdims)
      : function(function), a(a), axes(normalizeAxes(function, axis, rankFor(a, axis))),
        keepdims(keepdims) {
    if (a.ndim() == 0)
      axes = {};
    std::ranges::sort(axes);
  }

  std::int64_t axisCount() const { return core::rankOf(axes); }
  Extent termCount() const { return core::pick(a.shape(), axes).product(); }

  void requireTerms() const {
    require(isUnequal(termCount(), 0), function, ": needs at least one element, but axes ", axes,
            " of shape ", a.shape(), " hold none");
  }

  Array combine(Combiner combiner, DType dtype, const std::optional<Array> &initial = {},
                const std::optional<Array> &mask = {}) const {
    if (initial && initial->is_weak() && iscomplexobj(*initial) && !core::isComplex(dtype) &&
        dtype != bool_)
      fail<TypeError>(function, ": cannot start a result of ", dtype, " from a complex number");
    combiner = onDType(combiner, dtype);
    const core::Reduce reduce{combiner, axes, dtype};
    Array total = finish(mask ? bind(reduce, where(checked(*mask), astype(a, dtype),
                                                   core::identityOf(combiner, dtype)))
                              : bind(reduce, a));
    constexpr std::array kCombiners{add, multiply, maximum, minimum};
    if (initial)
      return kCombiners[static_cast<std::size_t>(combiner)](total, full({}, *initial, dtype));
    return total;
  }

  /// The keyword `where`, with the shape of `a`.
  Array checked(const Array &mask) const {
    if (mask.dtype() != bool_)
      fail<TypeError>(function, ": where needs bools, got ", mask.dtype());
    checkBroadcastsTo(function, mask.shape(), a.shape());
    return broadcast_to(mask, a.shape());
  }

  /// The operand with zeros for what is left out, so that no NaN there reaches a derivative.
  Array masked(const std::optional<Array> &mask) const {
    return mask ? where(checked(*mask), a, zeros({}, a.dtype())) : a;
  }

  /// How many terms each result has.
  Array count(const std::optional<Array> &mask) const {
    return mask ? count_nonzero(checked(*mask), Axes(axes), {keepdims}) : Array(termCount());
  }

  /// `x`, which has the shape of `a`, with the terms of each result along one last axis.
  Array rowsOf(const Array &x) const {
    const Dims kept = core::otherAxes(axes, a.ndim());
    Shape shape = keepdims ? a.shape() : core::pick(a.shape(), kept);
    if (keepdims)
      for (const std::int64_t axis : axes)
        shape.set(axis, 1);
    return bind(core::Transpose{core::concat(kept, axes)}, x)
        .reshape(core::concat(shape, termCount()));
  }

  /// The axes are one, or all.
  Array position(Combiner combiner) const {
    requireTerms();
    return finish(axes.size() == 1 ? bind(core::ArgReduce{combiner, axes[0]}, a)
                                   : bind(core::ArgReduce{combiner, 0}, ravel(a)));
  }

private:
  /// NumPy lets a scalar be reduced along axis 0 or -1.
  static std::int64_t rankFor(const Array &a, const Axes &axis) {
    const auto &listed = Access::list(axis);
    return a.ndim() == 0 && listed && listed->size() == 1 ? 1 : a.ndim();
  }

  Array finish(Array reduced) const {
    return keepdims ? expand_dims(reduced, Axes(axes)) : std::move(reduced);
  }

  std::string_view function;
  const Array &a;
  Dims axes;
  bool keepdims;
};

} // namespace tnp::numpy
