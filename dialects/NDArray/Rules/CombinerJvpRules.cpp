// The derivatives of the ops that combine elements. A product never divides by a factor that is
// zero, and the winners of a maximum or a minimum share evenly.
#include "NDArray/IR/NDArray.h"
#include "NDArray/Rules/Starts.h"
#include "NDArray/Rules/WithRule.h"

#include <numbers>

namespace tnp::nd {
using core::Dims;
using enum core::Opcode;

/// In double precision, where counts are exact and products of narrower floats stay in range.
static Tensor widened(Tensor x) {
  return x.convert(core::isComplex(x.dtype()) ? complex128 : float64);
}

//===--- Products ---===//

// The derivative of a product multiplies other groups of factors than its value does. Those may
// overflow though the value does not, and then meet a zero. So each factor gives up a power of two,
// which keeps all such groups near 1, and the powers are put back in the end. Exponents are whole
// float64 numbers here, and have no derivative.

/// 2 to this power is a normal float64, and so is its reciprocal.
constexpr double kMaxExponent = 1000;

static Tensor clamp(Tensor x, double low, double high) {
  return x.apply(Minimum, x.filledWith(high)).apply(Maximum, x.filledWith(low));
}

/// 2^exponent, up to `kMaxExponent` either way.
static Tensor powerOfTwo(Tensor exponent, DType dtype) {
  constexpr int kBias = 1023, kMantissaBits = 52;
  // Adding this leaves a whole number in the low bits. AVX2 has no conversion to int64.
  constexpr double kLowBits = 0x1p52;
  const Tensor field = (exponent + (kBias + kLowBits)).apply(core::Bitcast{int64});
  return field.apply(LeftShift, field.filledWith(kMantissaBits))
      .apply(core::Bitcast{float64})
      .convert(dtype);
}

/// x 2^exponent, in steps by finite factors, which leave a zero as it is.
static Tensor ldexp(Tensor x, Tensor exponent) {
  constexpr int kSteps = 3;
  for (int done = 0; done < kSteps; ++done) {
    const Tensor step = clamp(exponent, -kMaxExponent, kMaxExponent);
    x = x * powerOfTwo(step, x.dtype());
    exponent = exponent - step;
  }
  return x;
}

/// |x|, without a derivative.
static Tensor magnitude(Tensor x) {
  x = x.apply(core::StopGradient{});
  return core::isComplex(x.dtype())
             ? x.apply(core::Part{false}).apply(Hypot, x.apply(core::Part{true}))
             : x.apply(Abs);
}

/// log2 |x|, which is `ofZero` at 0, and 0 where `x` is not finite.
static Tensor logMagnitude(Tensor x, double ofZero) {
  const Tensor size = magnitude(x);
  return select(size == 0, ofZero,
                select(size < INFINITY, size.apply(Log) * std::numbers::log2e, size.filledWith(0)));
}

static Tensor reduceColumns(core::Combiner combiner, Tensor x) {
  return x.apply(core::Reduce{combiner, 0, x.dtype()});
}

/// Whether no group of the factors in a column can overflow; or with `Minimum`, underflow. That is
/// the usual case, and far cheaper to test than the logarithms that scaling takes.
static Tensor staysInRange(Tensor x, core::Opcode side) {
  const Tensor size = magnitude(x),
               extreme = reduceColumns(core::Combiner::Prod, size.apply(side, size.filledWith(1))),
               holds = side == Maximum ? extreme < std::exp2(kMaxExponent)
                                       : std::exp2(-kMaxExponent) < extreme;
  return holds.apply(core::Reduce{core::Combiner::Min, core::range(0, holds.rank()), bool_});
}

static Tensor branch(Tensor holds, llvm::function_ref<Tensor()> onTrue,
                     llvm::function_ref<Tensor()> onFalse) {
  return createControl(holds.builder(), core::Control::Kind::Cond, 0, {holds},
                       [&](unsigned region, const Tensors &) {
                         return Tensors{region == 0 ? onTrue() : onFalse()};
                       })[0];
}

/// Each row moves one down, or up, and `fill` takes the place that is left.
static Tensor shifted(Tensor x, bool down, double fill) {
  const Extent count = x.extent(0), moved = max(count - 1, 0);
  const Tensor rest = x.slice(0, down ? 0 : 1, moved);
  const Tensor edge = x.slice(0, 0, count - moved).filledWith(fill);
  return down ? edge.apply(core::Concat{0}, rest) : rest.apply(core::Concat{0}, edge);
}

/// The exponent of the running product down each column. Scaling can make a tiny higher derivative
/// underflow, so a column whose factors cannot grow by more than 2^`growth` is left alone.
static Tensor runningExponents(Tensor logs, double growth) {
  const Tensor most = logs.apply(Maximum, logs.filledWith(0)).sum(0).repeatAlong(0, logs.shape());
  return select(most < growth, 0, logs.apply(core::Cumulative{core::Combiner::Sum, 0}).apply(Rint));
}

/// For each factor, the product of those before it and those after it in its column.
static Tensor cofactorsByScans(Tensor x) {
  const Extent count = x.extent(0);
  const auto flip = [&](Tensor t) { return t.slice(0, count - 1, count, -1); };
  const core::Cumulative cumprod{core::Combiner::Prod, 0};
  return shifted(x.apply(cumprod), true, 1) * shifted(flip(flip(x).apply(cumprod)), false, 1);
}

static Tensor cofactorsByScaling(Tensor x) {
  // A partial product that underflows then belongs to a cofactor that is all but subnormal.
  constexpr double kHarmlessGrowth = 64;
  const Tensor running = runningExponents(logMagnitude(x, 0), kHarmlessGrowth);
  const Tensor own = running - shifted(running, true, 0);
  return ldexp(cofactorsByScans(ldexp(x, -own)), own.sum(0).repeatAlong(0, x.shape()) - own);
}

/// For each factor, the product of the others in its column.
static Tensor cofactors(Tensor x) {
  const Tensor isZero = x == 0, nonzero = select(isZero, 1, x);
  // Dividing each factor out of the whole product vectorizes, which a scan does not. The
  // derivatives of that quotient would cancel, so they are taken from the scans.
  const auto byDivision = [&] {
    const auto ofColumn = [&](core::Combiner combiner, Tensor terms) {
      return reduceColumns(combiner, terms).repeatAlong(0, x.shape());
    };
    const Tensor zeros = isZero.convert(float64),
                 quotient = select(zeros < ofColumn(core::Combiner::Sum, zeros), 0,
                                   ofColumn(core::Combiner::Prod, nonzero) / nonzero);
    return withRule(
        {quotient.apply(core::StopGradient{}), cofactorsByScans(x)},
        [](const Tensors &in) { return in[0]; },
        [](const Primals &, const Tensors &d) { return d[1]; });
  };
  return branch(staysInRange(nonzero, Maximum).apply(BitwiseAnd, staysInRange(nonzero, Minimum)),
                byDivision, [&] { return cofactorsByScaling(x); });
}

static Tensor productTangent(Tensor x, Tensor d, const Dims &axes) {
  const Dims kept = core::otherAxes(axes, x.rank());
  const Shape keptShape = core::pick(x.shape(), kept);
  const Extent count = core::pick(x.shape(), axes).product();
  const auto columns = [&](Tensor tensor) {
    return widened(tensor)
        .transpose(core::concat(axes, kept))
        .reshape({count, keptShape.product()});
  };
  return (columns(d) * cofactors(columns(x))).sum(0).reshape(keptShape).convert(x.dtype());
}

namespace {
/// A static number of rows of factors, and their tangents.
struct Factors {
  int64_t count() const { return x.extent(0).value(); }
  Factors rows(int64_t start, int64_t length, int64_t step = 1) const {
    return {x.slice(0, start, length, step), d.slice(0, start, length, step)};
  }
  Factors operator*(const Factors &other) const { return {x * other.x, d * other.x + other.d * x}; }
  Factors followedBy(const Factors &rest) const {
    return {x.apply(core::Concat{0}, rest.x), d.apply(core::Concat{0}, rest.d)};
  }

  Tensor x, d;
};
} // namespace

/// The rows of `even` and `odd` in turn. The two have one shape.
static Tensor interleave(Tensor even, Tensor odd) {
  Shape column = even.shape(), whole = even.shape();
  column.insert(1, 1);
  whole.set(0, even.extent(0) * 2);
  return even.reshape(column).apply(core::Concat{1}, odd.reshape(column)).reshape(whole);
}

/// The running products down each column, as a parallel prefix scan.
///
/// In Hillis and Steele's scan, each pass over all rows doubles the number of factors that a row
/// holds. Brent and Kung's scans the products of neighbouring pairs, which halves that work for the
/// price of more kernels. This does the second `pairings` times, and then the first.
static Factors runningProducts(Factors run, int pairings) {
  const int64_t count = run.count(), half = count / 2;
  if (pairings == 0 || half < 2) {
    for (int64_t done = 1; done < count; done *= 2)
      run = run.rows(0, done).followedBy(run.rows(0, count - done) * run.rows(done, count - done));
    return run;
  }
  const Factors odd = runningProducts(run.rows(0, half, 2) * run.rows(1, half, 2), pairings - 1);
  const Factors even = run.rows(0, 1).followedBy(odd.rows(0, half - 1) * run.rows(2, half - 1, 2));
  const Factors both{interleave(even.x, odd.x), interleave(even.d, odd.d)};
  return count % 2 == 0 ? both : both.followedBy(odd.rows(half - 1, 1) * run.rows(count - 1, 1));
}

/// The tangents of the same, a row at a time, since the passes of a scan need a static count.
static Tensor runningTangentsInLoop(Tensor x, Tensor d) {
  // A row's tangent is what its own factor adds, plus that of the row before times that factor.
  const Tensor own = d * shifted(x.apply(core::Cumulative{core::Combiner::Prod, 0}), true, 1);
  const Tensor next = shifted(x, false, 1);
  const Tensor nothing = constant(x.builder(), 0, {core::dropFront(x.shape(), 1), x.dtype()});
  const auto iteration = [&](unsigned, const Tensors &in) {
    const Tensor all = in[0], inherited = in[1], index = in[2], row = inherited + own.row(index);
    return Tensors{all.withRow(index, row), row * next.row(index)};
  };
  return createControl(x.builder(), core::Control::Kind::For, x.extent(0),
                       {d.filledWith(0), nothing}, iteration)[0];
}

/// Down each column.
static Tensor runningProductTangent(Tensor x, Tensor d) {
  // After this many, the passes over what is left cost less than the pairings did.
  constexpr int kPairings = 3;
  // Only a run of factors that starts from a tiny product can overflow before the result does. A
  // zero counts as tiny.
  const Tensor running = branch(
      staysInRange(x, Maximum), [&] { return magnitude(x).filledWith(0); },
      [&] {
        return clamp(runningExponents(logMagnitude(x, -kMaxExponent), kMaxExponent), -kMaxExponent,
                     0);
      });
  const Tensor scale = powerOfTwo(shifted(running, true, 0) - running, x.dtype());
  const Tensor factors = x * scale, tangents = d * scale;
  const Tensor scaled = x.extent(0).is_static() ? runningProducts({factors, tangents}, kPairings).d
                                                : runningTangentsInLoop(factors, tangents);
  return scaled * powerOfTwo(running, x.dtype());
}

//===--- Scatters whose windows may meet ---===//

/// For each of `places`, the position of the first that equals it.
static Tensor firstAtSamePlace(Tensor places) {
  const Tensor order = places.apply(core::Sort{true}), sorted = places.takeAlong(0, order, true);
  const Tensor runStarts = select(sorted == shifted(sorted, true, -1), 0, order.positionsAlong(0))
                               .apply(core::Cumulative{core::Combiner::Max, 0});
  return order.apply(core::Scatter{core::Update::Set, 0, true},
                     {order.takeAlong(0, runStarts, false).reshape({order.extent(0), 1}), order});
}

/// The tangent of a product, a maximum or a minimum. It takes passes over the whole array.
static Tensor rivalsTangent(const core::Scatter &primitive, const Shape &window, const Primals &p,
                            llvm::ArrayRef<Tensor> d) {
  using enum core::Update;
  const Tensors starts(llvm::drop_begin(p.operands, 2));
  const auto scatter = [&](core::Update how, Tensor into, Tensor updates) {
    return into.apply(core::Scatter{how, primitive.axes}, join(updates, starts));
  };
  const auto gather = [&](Tensor whole) {
    return whole.apply(core::Gather{primitive.axes, window}, starts);
  };
  const Tensor x = widened(p.x), y = widened(p.y), dx = widened(d[0]), dy = widened(d[1]);
  if (primitive.update != Prod) {
    const Tensor kept = (p.x == p.result).convert(x.dtype());
    const Tensor won = (p.y == gather(p.result)).convert(x.dtype());
    return (scatter(Sum, dx * kept, dy * won) / scatter(Sum, kept, won)).convert(p.x.dtype());
  }

  // The product of an update's rivals comes from those that are not zero, and from those that are.
  // That of one or two zeros follows from their power sums. That of more shows only in the fourth
  // derivative.
  const auto sumOfRivals = [&](Tensor terms) {
    return gather(scatter(Sum, constant(x.builder(), 0, {x.shape(), terms.dtype()}), terms)) -
           terms;
  };
  const Tensor isZero = y == 0, zero = select(isZero, y, y.filledWith(0));
  const Tensor zeros = sumOfRivals(isZero.convert(float64)), sum = sumOfRivals(zero);
  const Tensor pair = (sum * sum - sumOfRivals(zero * zero)) * 0.5;
  const Tensor ofZeros = select(zeros == 0, 1, select(zeros == 1, sum, select(2 < zeros, 0, pair)));
  const Tensor own = logMagnitude(y, 0).apply(Rint), ofOld = logMagnitude(x, 0).apply(Rint);
  const Tensor scaled = ldexp(y, -own), nonzero = select(isZero, 1, scaled);
  // Dividing an update out again is exact for ratios of 1, so they carry the higher derivatives.
  const Tensor fixed = nonzero.apply(core::StopGradient{}), ratio = nonzero / fixed;
  const Tensor ones = x.filledWith(1);
  const Tensor rivals = gather(scatter(Prod, ldexp(x, -ofOld), fixed)) / fixed *
                        (gather(scatter(Prod, ones, ratio)) / ratio) * ofZeros;
  const Tensor updates = ldexp(scatter(Prod, ones, scaled), scatter(Sum, ofOld.filledWith(0), own));
  return scatter(Sum, dx * updates, dy * ldexp(rivals, gather(ofOld) + sumOfRivals(own)))
      .convert(p.x.dtype());
}

//===--- The rules ---===//

Tensor ReduceOp::jvp(const Primals &p, unsigned, Tensor d) {
  if (getCombiner() == core::Combiner::Sum)
    return d.apply(getPrimitive());
  if (core::surelyEmpty(d.shape()))
    return {};
  const Dims axes = dimsOf(getAxes());
  const DType dtype = p.result.dtype(), wide = core::computedAs(dtype);
  const Tensor x = p.x.convert(dtype);
  if (getCombiner() == core::Combiner::Prod)
    return productTangent(x, d.convert(dtype), axes);
  const Tensor winners = (x == p.result.repeatAlong(axes, x.shape())).convert(wide);
  const Tensor total = (d.convert(wide) * winners).sum(axes);
  Tensor count = winners.sum(axes);
  // Where the axes turn out to be empty, the tangent is 0 and not 0 / 0.
  if (const Extent isEmpty = max(1 - core::pick(x.shape(), axes).product(), 0);
      !core::surelyEqual(isEmpty, 0))
    count = count + count.filledWithExtent(isEmpty);
  return (total / count).convert(dtype);
}

Tensor CumulativeOp::jvp(const Primals &p, unsigned, Tensor d) {
  const auto axis = static_cast<int64_t>(getAxis());
  if (getCombiner() == core::Combiner::Sum)
    return d.apply(getPrimitive());
  if (core::surelyEmpty(d.shape()))
    return {};
  if (getCombiner() == core::Combiner::Prod)
    return runningProductTangent(widened(p.x).moveAxis(axis, 0), widened(d).moveAxis(axis, 0))
        .moveAxis(0, axis)
        .convert(d.dtype());
  // The latest element that equals the running result is the one that gave it.
  const Tensor positions =
      select(p.x == p.result, d.positionsAlong(axis), d.positionsAlong(axis).filledWith(0));
  return d.takeAlong(axis, positions.apply(core::Cumulative{core::Combiner::Max, axis}), false);
}

Tensor ScatterOp::jvp(const Primals &p, llvm::ArrayRef<Tensor> d) {
  using enum core::Update;
  const auto [update, axes, unique] = primitiveOf<core::Scatter>(*this);
  const Tensors starts(llvm::drop_begin(p.operands, 2));
  const auto scatter = [&](core::Update how, Tensor into, Tensor updates) {
    return into.apply(core::Scatter{how, axes, unique}, join(updates, starts));
  };
  const auto gather = [&](Tensor whole) { return whole.apply(gatherOf(*this), starts); };
  if (update == Set || update == Sum)
    return scatter(update, d[0], d[1]);

  // Without rivals, nothing as large as the whole array is needed.
  if (unique) {
    const Tensor old = gather(p.x), dOld = gather(d[0]);
    if (update == Prod)
      return scatter(Set, d[0], dOld * p.y + d[1] * old);
    const Tensor won = update == Max ? shareIfLess(old, p.y) : shareIfLess(p.y, old);
    return scatter(Set, d[0], dOld * (1 - won) + d[1] * won);
  }
  const Shape window = gatherOf(*this).window;
  const Tensor places = placesIfFew(gatherOf(*this), starts, p.x.shape());
  if (!places)
    return rivalsTangent({update, axes}, window, p, d);

  // A few windows meet in a table of their own, in the row of the first at each place.
  const Tensor rows = firstAtSamePlace(places);
  const Extent count = rows.extent(0);
  const Shape row = core::concat(1, window);
  const auto asTable = [&](Tensor t) { return t.reshape(core::concat(count, window)); };
  const auto asRows = [&](Tensor t) { return t.reshape(core::concat(count, row)); };
  const core::Scatter meet{update, 0};
  const Tensor table = asTable(gather(p.x)), updates = asRows(p.y);
  const Tensor tangent =
      rivalsTangent(meet, row, {{table, updates, rows}, table.apply(meet, {updates, rows})},
                    {asTable(gather(d[0])), asRows(d[1])});
  return scatter(Set, d[0], tangent.apply(core::Gather{0, row}, rows).reshape(p.y.shape()));
}

} // namespace tnp::nd
