// What each primitive takes, and what it gives.
//
// Extents that are known only at run time must be equal in form wherever two shapes must agree.
// That a window fits, or that a reshape keeps the size, seldom has a proof. So those are errors
// here only if they are surely wrong, and whoever binds the primitive has clamped or checked them.
#include "Core/Conditions.h"
#include "Core/Primitives.h"
#include "Core/Radices.h"

#include <functional>
#include <utility>

namespace tnp::core {

namespace {
/// One `operator()` for each primitive.
class TypeRule {
public:
  TypeRule(std::string_view name, std::span<const Spec *const> operands)
      : name(name), operands(operands) {}

  Spec operator()(const Arithmetic &p) const {
    requireDomain(operand(0).dtype, infoOf(p.opcode).domain);
    if (infoOf(p.opcode).arity == 2)
      requireSame(operand(0), operand(1));
    return operand(0);
  }

  Spec operator()(const Compare &) const {
    requireSame(operand(0), operand(1));
    return {operand(0).shape, bool_};
  }

  Spec operator()(const Select &) const {
    require<TypeError>(operand(0).dtype == bool_, "needs a bool condition, got ", operand(0).dtype);
    requireSameShape(operand(0), operand(1));
    requireSame(operand(1), operand(2));
    return operand(1);
  }

  Spec operator()(const Convert &p) const { return checked({operand(0).shape, p.dtype}); }

  Spec operator()(const Bitcast &p) const {
    requireDomain(operand(0).dtype, Domain::Reals);
    requireDomain(p.dtype, Domain::Reals);
    require<TypeError>(itemsize(operand(0).dtype) == itemsize(p.dtype),
                       "sizes differ: ", operand(0).dtype, " and ", p.dtype);
    return {operand(0).shape, p.dtype};
  }

  Spec operator()(const Part &) const {
    require<TypeError>(isComplex(operand(0).dtype), "needs complex numbers, got ",
                       operand(0).dtype);
    return {operand(0).shape, realOf(operand(0).dtype)};
  }

  Spec operator()(const MakeComplex &) const {
    const DType dtype = operand(0).dtype;
    requireSame(operand(0), operand(1));
    require<TypeError>(dtype == float32 || dtype == float64, "needs float32 or float64, got ",
                       dtype);
    return checked({operand(0).shape, promote_types(dtype, complex64)});
  }

  Spec operator()(const StopGradient &) const { return operand(0); }
  Spec operator()(const Copy &) const { return operand(0); }
  Spec operator()(const Constant &p) const { return checked(p.spec); }
  Spec operator()(const Iota &p) const { return checked({p.size, int64}); }
  Spec operator()(const ExtentValue &) const { return {{}, int64}; }

  Spec operator()(const Broadcast &p) const {
    const Shape &from = operand(0).shape;
    requireOnePerAxis(p.axes, from, "axis");
    requireAscendingAxes(p.axes, p.shape);
    for (std::size_t axis = 0; axis < from.size(); ++axis)
      require(surelyEqual(from.extent(axis), 1) ||
                  from.extent(axis) == p.shape.extent(p.axes[axis]),
              "cannot stretch ", from, " to ", p.shape);
    return checked({p.shape, operand(0).dtype});
  }

  Spec operator()(const Reshape &p) const {
    Spec result = checked({p.shape, operand(0).dtype});
    require(mayHold(isEqual(p.shape.product(), operand(0).shape.product())), "cannot turn shape ",
            operand(0).shape, " into ", p.shape, ": the sizes differ");
    return result;
  }

  Spec operator()(const Transpose &p) const {
    requireOnePerAxis(p.permutation, operand(0).shape, "axis");
    requireAxes(p.permutation, operand(0).shape);
    return {pick(operand(0).shape, p.permutation), operand(0).dtype};
  }

  Spec operator()(const StridedSlice &p) const {
    requireWindow(operand(0).shape, p.shape, p.starts, p.steps);
    return checked({p.shape, operand(0).dtype});
  }

  Spec operator()(const Pad &p) const {
    requireWindow(p.shape, operand(0).shape, p.starts, p.steps);
    return checked({p.shape, operand(0).dtype});
  }

  Spec operator()(const Concat &p) const {
    require(!operands.empty(), "needs an operand");
    Spec result = operand(0);
    requireAxes(p.axis, result.shape);
    const Dims others = otherAxes(p.axis, rankOf(result.shape));
    for (const Spec *next : operands.subspan(1)) {
      requireSameDType(result, *next);
      require(next->shape.size() == result.shape.size() &&
                  pick(next->shape, others) == pick(result.shape, others),
              "shapes do not match: ", operand(0).shape, " and ", next->shape);
      const Extent sofar = result.shape.extent(p.axis), more = next->shape.extent(p.axis);
      std::int64_t sum = 0;
      require(!__builtin_add_overflow(constantOf(sofar), constantOf(more), &sum),
              "the result is too big");
      result.shape.set(p.axis, sofar + more);
    }
    return checked(result);
  }

  Spec operator()(const Gather &p) const {
    return checked(
        {concat(requireStarts(p.axes, p.window, operands.subspan(1)), p.window), operand(0).dtype});
  }

  Spec operator()(const Scatter &p) const {
    const Shape &updates = operand(1).shape;
    requireSameDType(operand(0), operand(1));
    if (p.update != Update::Set)
      requireCombinable(static_cast<Combiner>(p.update), operand(0).dtype);
    const Shape window = takeBack(updates, std::min(updates.size(), operand(0).shape.size()));
    const Shape starts = requireStarts(p.axes, window, operands.subspan(2));
    require(updates == concat(starts, window), "needs a window for each start of ", starts,
            ", got ", updates);
    return operand(0);
  }

  Spec operator()(const Cumulative &p) const {
    requireCombinable(p.combiner, operand(0).dtype);
    requireAxes(p.axis, operand(0).shape);
    return operand(0);
  }

  Spec operator()(const Fourier &p) const {
    require<TypeError>(isComplex(operand(0).dtype), "needs complex elements, got ",
                       operand(0).dtype);
    requireAxes(p.axis, operand(0).shape);
    const Extent length = operand(0).shape.extent(p.axis);
    require(radicesOf(length.value()).has_value(),
            "needs a length whose prime factors are at most ", kLargestPrimeRadix, ", got ",
            length);
    return operand(0);
  }

  Spec operator()(const Sort &p) const {
    require(!operand(0).shape.empty(), "needs an axis");
    require<TypeError>(!isComplex(operand(0).dtype), "needs real elements");
    return checked({operand(0).shape, p.positions ? int64 : operand(0).dtype});
  }

  Spec operator()(const Reduce &p) const {
    requireCombinable(p.combiner, p.accumulator);
    return checked({reducedShape(p.axes), p.accumulator});
  }

  Spec operator()(const ArgReduce &p) const {
    require(p.combiner == Combiner::Max || p.combiner == Combiner::Min, "needs max or min");
    Spec result = checked({reducedShape(p.axis), int64});
    core::require(isBelow(0, operand(0).shape.extent(p.axis)), name, ": axis ", p.axis, " of ",
                  operand(0).shape, " is empty");
    return result;
  }

  Spec operator()(const DotGeneral &p) const {
    const Shape &lhs = operand(0).shape, &rhs = operand(1).shape;
    requireSameDType(operand(0), operand(1));
    requireDomain(operand(0).dtype, Domain::Numbers);
    requireAxes(concat(p.lhs.batch, p.lhs.contracting), lhs);
    requireAxes(concat(p.rhs.batch, p.rhs.contracting), rhs);
    require(pick(lhs, p.lhs.batch) == pick(rhs, p.rhs.batch), "batch extents differ: ", lhs,
            " and ", rhs);
    require(pick(lhs, p.lhs.contracting) == pick(rhs, p.rhs.contracting),
            "contracting extents differ: ", lhs, " and ", rhs);
    return checked({concat(pick(lhs, p.lhs.batch), pick(lhs, p.lhs.freeAxes(rankOf(lhs))),
                           pick(rhs, p.rhs.freeAxes(rankOf(rhs)))),
                    operand(0).dtype});
  }

  Spec operator()(const Solve &p) const {
    const bool isFactored = p.structure == Structure::Factored;
    require(operands.size() == (isFactored ? 4 : 2),
            "needs factors and pivots if it is factored, and only then");
    checkMatrices(name, operand(0), /*square=*/true);
    checkMatrices(name, operand(1), /*square=*/false);
    Spec matrices = operand(1);
    matrices.shape.set(matrices.shape.size() - 1,
                       operand(0).shape.extent(operand(0).shape.size() - 1));
    requireSame(operand(0), matrices);
    if (isFactored) {
      requireSame(operand(2), matrices);
      matrices.shape.pop_back();
      requireSame(operand(3), {matrices.shape, int32});
    }
    return operand(1);
  }

private:
  const Spec &operand(std::size_t position) const { return *operands[position]; }

  template <class E = ValueError> void require(bool condition, const auto &...message) const {
    if (!condition)
      fail<E>(name, ": ", message...);
  }

  static bool mayHold(const Condition &condition) { return !surely(!condition); }

  Spec checked(Spec spec) const {
    checkSpec(name, spec);
    return spec;
  }

  void requireDomain(DType dtype, Domain domain) const {
    constexpr auto kWanted =
        std::to_array<std::string_view>({"", "numbers", "real numbers", "floats", "real floats",
                                         "integers", "bools or integers", "int64"});
    require<TypeError>(admits(domain, dtype), "needs ", kWanted[static_cast<std::size_t>(domain)],
                       ", got ", dtype);
  }

  void requireCombinable(Combiner combiner, DType dtype) const {
    if (combiner == Combiner::Sum || combiner == Combiner::Prod)
      requireDomain(dtype, Domain::Numbers);
  }

  /// Returns the shape that the starts of a gather or a scatter share.
  Shape requireStarts(const Dims &axes, const Shape &window,
                      std::span<const Spec *const> starts) const {
    const Shape &whole = operand(0).shape;
    requireAscendingAxes(axes, whole);
    require(starts.size() == axes.size(), "needs a start for each of the axes ", axes);
    requireOnePerAxis(window, whole, "extent");
    const Shape shape = starts.empty() ? Shape() : starts.front()->shape;
    for (const Spec *start : starts)
      requireSame(*start, {shape, int64});
    for (std::size_t axis = 0; axis < whole.size(); ++axis)
      require(mayHold(isAtMost(window.extent(axis), whole.extent(axis))) ||
                  mayHold(isEqual(shape.product(), 0)),
              "the window ", window, " is larger than ", whole);
    return shape;
  }

  void requireSameDType(const Spec &a, const Spec &b) const {
    require<TypeError>(a.dtype == b.dtype, "dtypes differ: ", a.dtype, " and ", b.dtype);
  }

  void requireSameShape(const Spec &a, const Spec &b) const {
    require(a.shape == b.shape, "shapes differ: ", a.shape, " and ", b.shape);
  }

  void requireSame(const Spec &a, const Spec &b) const {
    requireSameDType(a, b);
    requireSameShape(a, b);
  }

  void requireOnePerAxis(const Dims &values, const Shape &shape, std::string_view what) const {
    require(values.size() == shape.size(), "needs one ", what, " for each axis of ", shape,
            ", got ", values);
  }

  void requireAxes(const Dims &axes, const Shape &shape) const {
    for (std::int64_t axis : axes) {
      require(axis >= 0 && axis < rankOf(shape), "axis ", axis, " is out of range for ", shape);
      require(std::ranges::count(axes, axis) == 1, "axis ", axis, " is repeated");
    }
  }

  void requireAscendingAxes(const Dims &axes, const Shape &shape) const {
    requireAxes(axes, shape);
    require(std::ranges::is_sorted(axes), "axes must ascend, got ", axes);
  }

  Shape reducedShape(const Dims &axes) const {
    const Shape &shape = operand(0).shape;
    requireAscendingAxes(axes, shape);
    return pick(shape, otherAxes(axes, rankOf(shape)));
  }

  void requireWindow(const Shape &whole, const Shape &window, const Dims &starts,
                     const Dims &steps) const {
    requireOnePerAxis(window, whole, "extent");
    requireOnePerAxis(starts, whole, "start");
    requireOnePerAxis(steps, whole, "step");
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      require(steps[axis] != 0, "a step cannot be zero");
      if (!window.extent(axis).is_static() || !whole.extent(axis).is_static() ||
          !starts.extent(axis).is_static())
        continue;
      const auto inside = [&](__int128 position) {
        const __int128 index = starts[axis] + position * steps[axis];
        return index >= 0 && index < whole[axis];
      };
      require(window[axis] == 0 || (inside(0) && inside(window[axis] - 1)), "the window ", window,
              " leaves axis ", axis, " of ", whole);
    }
  }

  std::string_view name;
  std::span<const Spec *const> operands;
};
} // namespace

Spec inferSpec(const Primitive &primitive, std::span<const Spec *const> operands) {
  return std::visit([&](const auto &p) { return TypeRule(nameOf(p), operands)(p); }, primitive);
}

} // namespace tnp::core
