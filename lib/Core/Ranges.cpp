// The value of an extent: exactly, by estimate, and between bounds.
#include "Core/Ranges.h"

#include "Core/Conditions.h"
#include "Core/Polynomial.h"

#include <algorithm>

namespace tnp::core {
using Kind = Atom::Kind;

/// The value of `extent` from those of its atoms. It wraps, as generated code does.
static std::int64_t sumOfProducts(Extent extent, const auto &valueOf) {
  auto sum = static_cast<std::uint64_t>(constantOf(extent));
  for (const Term &term : termsOf(extent)) {
    auto product = static_cast<std::uint64_t>(term.coefficient);
    for (const Atom *atom : term.factors)
      product *= static_cast<std::uint64_t>(valueOf(*atom));
    sum += product;
  }
  return static_cast<std::int64_t>(sum);
}

/// The value of an atom that is no symbol, from those of its parts.
static std::int64_t applyFunction(const Atom &atom, const auto &valueOf) {
  const std::int64_t operand = valueOf(atom.operand);
  if (atom.kind == Kind::Clamped)
    return std::max(std::min(operand, valueOf(atom.highest)), valueOf(atom.lowest));
  return atom.kind == Kind::Positive ? std::max<std::int64_t>(operand, 0)
                                     : floorDivide(operand, valueOf(atom.divisor));
}

std::int64_t evaluate(Extent extent, std::span<const std::int64_t> symbols) {
  return sumOfProducts(extent, [&](const Atom &atom) {
    return atom.isSymbol()
               ? symbols[atom.index]
               : applyFunction(atom, [&](Extent part) { return evaluate(part, symbols); });
  });
}

Shape evaluate(const Shape &shape, std::span<const std::int64_t> symbols) {
  Shape numbers;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    numbers.push_back(evaluate(shape.extent(axis), symbols));
  return numbers;
}

namespace {

constexpr std::int64_t kInfinity = std::numeric_limits<std::int64_t>::max();

bool isInfinite(std::int64_t end) { return end == kInfinity || end == -kInfinity; }
std::int64_t saturate(__int128 end) {
  return static_cast<std::int64_t>(std::clamp<__int128>(end, -kInfinity, kInfinity));
}

NumberRange operator+(NumberRange a, NumberRange b) {
  const auto add = [](std::int64_t x, std::int64_t y, std::int64_t unbounded) {
    return x == unbounded || y == unbounded ? unbounded : saturate(__int128{x} + y);
  };
  return {add(a.lowest, b.lowest, -kInfinity), add(a.highest, b.highest, kInfinity)};
}

NumberRange operator*(NumberRange a, NumberRange b) {
  const auto times = [](__int128 x, std::int64_t y) { return saturate(x * y); };
  const auto [lowest, highest] =
      std::minmax({times(a.lowest, b.lowest), times(a.lowest, b.highest),
                   times(a.highest, b.lowest), times(a.highest, b.highest)});
  return {lowest, highest};
}

/// If `extent` has the terms of `p % d`, which is `p - d * (p / d)`, or of its negative: the rest
/// of it, and the range of those terms. Their own ranges would give one as wide as that of `p`.
std::optional<std::pair<Extent, NumberRange>> splitOffRemainder(Extent extent) {
  for (const Term &term : termsOf(extent)) {
    const Atom &atom = *term.factors[0];
    const std::int64_t divisor = staticValueOf(atom.divisor).value_or(0);
    if (term.factors.size() > 1 || atom.kind != Kind::Quotient ||
        (term.coefficient != divisor && term.coefficient != -divisor))
      continue;
    const std::int64_t sign = term.coefficient < 0 ? 1 : -1;
    const Extent rest = extent - sign * (atom.operand - divisor * extentOf(atom));
    if (termsOf(rest).size() + termsOf(atom.operand).size() < termsOf(extent).size())
      return {{rest, NumberRange{sign, sign} * NumberRange{0, divisor - 1}}};
  }
  return std::nullopt;
}

NumberRange rangeFromAtoms(Extent extent, const auto &rangeOfAtom) {
  NumberRange sum{constantOf(extent), constantOf(extent)};
  for (const Term &term : termsOf(extent)) {
    NumberRange product{term.coefficient, term.coefficient};
    for (const Atom *atom : term.factors)
      product = product * rangeOfAtom(*atom);
    sum = sum + product;
  }
  if (const auto split = splitOffRemainder(extent)) {
    const NumberRange other = rangeFromAtoms(split->first, rangeOfAtom) + split->second;
    return {std::max(sum.lowest, other.lowest), std::min(sum.highest, other.highest)};
  }
  return sum;
}

NumberRange rangeFromParts(const Atom &atom, const auto &rangeOfPart) {
  const NumberRange operand = rangeOfPart(atom.operand);
  if (atom.kind == Kind::Positive)
    return {std::max<std::int64_t>(operand.lowest, 0), std::max<std::int64_t>(operand.highest, 0)};
  if (atom.kind == Kind::Quotient) {
    const NumberRange divisor = rangeOfPart(atom.divisor);
    const auto divide = [&](std::int64_t end) {
      return isInfinite(end) ? end : floorDivide(end, divisor.lowest);
    };
    if (atom.divisor.is_static())
      return {divide(operand.lowest), divide(operand.highest)};
    return operand * NumberRange{divisor.lowest < 0 ? -1 : 0, 1};
  }
  const NumberRange lowest = rangeOfPart(atom.lowest), highest = rangeOfPart(atom.highest);
  if (atom.kind != Kind::Clamped)
    return {lowest.lowest, std::max(highest.highest, lowest.lowest)};
  return {std::max(std::min(operand.lowest, highest.lowest), lowest.lowest),
          std::max(std::min(operand.highest, highest.highest), lowest.highest)};
}

/// `rangeOf`, with no end where a symbol has only `kMaxExtent` for one.
NumberRange declaredRangeOf(Extent extent) {
  if (const std::int64_t number = constantOf(extent);
      extent.is_static() && (number == kMaxExtent || number == -kMaxExtent))
    return NumberRange{kInfinity, kInfinity} * NumberRange{number, number};
  return rangeFromAtoms(extent,
                        [](const Atom &atom) { return rangeFromParts(atom, declaredRangeOf); });
}

} // namespace

NumberRange deriveRange(const Atom &atom) { return rangeFromParts(atom, rangeOf); }

NumberRange rangeOf(Extent extent) {
  return rangeFromAtoms(extent, [](const Atom &atom) { return atom.range; });
}

std::optional<std::int64_t> staticBoundOf(Extent extent) {
  const std::int64_t highest = declaredRangeOf(extent).highest;
  return highest == kInfinity ? std::nullopt : std::optional(highest);
}

enum class Side : bool { Lower, Upper };
static std::optional<Extent> boundOf(Extent extent, Side side);

static std::optional<Extent> boundOf(const Atom &atom, Side side) {
  if (!atom.dependsOnComputed)
    return extentOf(atom);
  const Extent end = side == Side::Upper ? atom.highest : atom.lowest;
  if (atom.kind == Kind::Computed) {
    const bool isEndless = end.is_static() && std::abs(constantOf(end)) == kMaxExtent;
    return isEndless ? std::nullopt : boundOf(end, side);
  }
  const std::optional<Extent> operand = boundOf(atom.operand, side);
  if (atom.kind == Kind::Clamped)
    return boundOf(end, side);
  if (atom.kind == Kind::Quotient && atom.divisor.is_static())
    return operand ? std::optional(*operand / atom.divisor) : std::nullopt;
  if (atom.range.lowest < 0)
    return std::nullopt;
  if (side == Side::Lower)
    return 0;
  return operand ? std::optional(max(*operand, 0)) : std::nullopt;
}

static std::optional<Extent> boundOf(Extent extent, Side side) {
  Extent sum = constantOf(extent);
  for (const Term &term : termsOf(extent)) {
    // A product grows with each factor only if none is negative.
    if (term.factors.size() > 1 &&
        std::ranges::any_of(term.factors, [](const Atom *atom) { return atom->range.lowest < 0; }))
      return std::nullopt;
    Extent product = term.coefficient;
    for (const Atom *atom : term.factors) {
      const bool isUpper = (side == Side::Upper) == (term.coefficient > 0);
      const std::optional<Extent> bound = boundOf(*atom, isUpper ? Side::Upper : Side::Lower);
      if (!bound)
        return std::nullopt;
      product *= *bound;
    }
    sum += product;
  }
  return sum;
}

/// Of two upper bounds, the second if it is the only one or the smaller number, and else the first.
static std::optional<Extent> tighter(std::optional<Extent> first, std::optional<Extent> second) {
  if (first && second && first->is_static() && second->is_static())
    return min(*first, *second);
  return first ? first : second;
}

/// Bounds of single terms miss that `min(k, 8)`, which is `k - pos(k - 8)`, is at most 8. So this
/// also puts both 0 and `p` in the place of the outermost `pos(p)`, at most `splits` times over.
static std::optional<Extent> upperBoundByCases(Extent extent, int splits) {
  const std::optional<Extent> plain = boundOf(extent, Side::Upper);
  const Term *outermost = nullptr;
  for (const Term &term : termsOf(extent))
    if (const Atom &atom = *term.factors[0];
        term.factors.size() == 1 && atom.kind == Kind::Positive && atom.dependsOnComputed &&
        (!outermost || outermost->factors[0]->depth < atom.depth))
      outermost = &term;
  if (!outermost || splits == 0)
    return plain;
  const Atom &atom = *outermost->factors[0];
  const Extent rest = extent - outermost->coefficient * extentOf(atom);
  const std::optional<Extent> atZero = upperBoundByCases(rest, splits - 1);
  const std::optional<Extent> atOperand =
      upperBoundByCases(rest + outermost->coefficient * atom.operand, splits - 1);
  if (outermost->coefficient < 0)
    return tighter(plain, tighter(atZero, atOperand));
  return atZero && atOperand ? tighter(plain, max(*atZero, *atOperand)) : plain;
}

std::optional<Extent> upperBoundOf(Extent extent) {
  // Each doubles the work. An integer that is limited on both sides, as a size, takes three.
  constexpr int kMaxSplits = 4;
  if (!isComputed(extent))
    return extent;
  const std::optional<Extent> bound = upperBoundByCases(extent, kMaxSplits);
  const std::optional<std::int64_t> number = staticBoundOf(extent);
  if (number && (!bound || *number < staticBoundOf(*bound).value_or(kInfinity)))
    return std::max<std::int64_t>(*number, 0);
  return bound ? std::optional(max(*bound, 0)) : std::nullopt;
}

/// Nothing for an integer from the data, whose range is only that of its dtype.
static std::optional<std::int64_t> tryEstimate(Extent extent) {
  constexpr std::int64_t kWidestInformativeRange = (std::int64_t{1} << 31) - 2;
  bool isUnknown = false;
  const auto estimate = [&](Extent part) {
    const std::optional<std::int64_t> value = tryEstimate(part);
    isUnknown |= !value;
    return value.value_or(0);
  };
  const std::int64_t value = sumOfProducts(extent, [&](const Atom &atom) {
    if (atom.kind == Kind::Open)
      return atom.estimate;
    if (atom.kind != Kind::Computed && (atom.kind != Kind::Clamped || tryEstimate(atom.operand)))
      return applyFunction(atom, estimate);
    const std::int64_t lowest = estimate(atom.lowest), width = estimate(atom.highest) - lowest;
    isUnknown |= width > kWidestInformativeRange;
    return lowest + width / 2;
  });
  return isUnknown ? std::nullopt : std::optional(value);
}

std::int64_t estimateOf(Extent extent) {
  // Long enough to be worth vectors.
  constexpr std::int64_t kUnknownExtent = 1024;
  return tryEstimate(extent).value_or(kUnknownExtent);
}

Shape estimateOf(const Shape &shape) {
  if (shape.is_static())
    return shape;
  // An axis that may be longer must not look like one that is empty or broadcasts.
  Shape numbers;
  for (const Extent extent : shape.extents())
    numbers.push_back(
        staticValueOf(extent).value_or(std::max<std::int64_t>(estimateOf(extent), 2)));
  return numbers;
}

} // namespace tnp::core
