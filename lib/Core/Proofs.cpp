// Proves that an extent is not negative, by putting bounds in the place of one atom after another.
//
// For i in [0, n - 1] and j in [0, i - 1], n - j - 1 is at least n - i, which is at least 1.
#include "Core/ExtentScope.h"
#include "Core/Polynomial.h"

#include <algorithm>
#include <cmath>

namespace tnp::core {
namespace {

/// The sum of the magnitudes of its coefficients. That of a product is at most the product of
/// these.
double weightOf(Extent extent) {
  double weight = std::abs(static_cast<double>(constantOf(extent)));
  for (const Term &term : termsOf(extent))
    weight += std::abs(static_cast<double>(term.coefficient));
  return weight;
}

class Prover {
public:
  bool isNonNegative(Extent extent) {
    const NumberRange range = rangeOf(extent);
    if (range.lowest >= 0 || range.highest < 0 || --stepsLeft < 0)
      return range.lowest >= 0;
    const Atom *last = termsOf(extent)[0].factors.back();
    for (const Term &term : termsOf(extent))
      last = std::max(last, term.factors.back(), precedes);
    const Factoring parts(extent, *last);
    if (!surelyLacks(parts.factor, *last))
      return false;
    return isNonNegative(parts.factor)    ? holdsAtLeast(*last, parts)
           : isNonNegative(-parts.factor) ? holdsAtMost(*last, parts)
                                          : false;
  }

private:
  static bool surelyLacks(Extent extent, const Atom &atom) {
    return areIdentical(Factoring(extent, atom).factor, 0);
  }

  bool holdsAt(Extent value, const Factoring &parts) {
    return holdsAtMultiple(value, /*divisor=*/1, parts);
  }

  /// With `divisor * atom` at `multiple`. An integer above -1 is not negative, hence the last term.
  bool holdsAtMultiple(Extent multiple, Extent divisor, const Factoring &parts) {
    // Coefficients wrap, and a bound such as `kMaxExtent` soon makes them.
    constexpr double kMaxWeight = 0x1p62;
    return weightOf(parts.factor) * weightOf(multiple) +
                   weightOf(divisor) * (weightOf(parts.rest) + 1) <=
               kMaxWeight &&
           isNonNegative(parts.factor * multiple + divisor * parts.rest + divisor - 1);
  }

  /// The extent grows with `atom`, so any lower bound of that will do.
  bool holdsAtLeast(const Atom &atom, const Factoring &parts) {
    if (atom.kind == Atom::Kind::Positive)
      return holdsAt(0, parts) || holdsAt(atom.operand, parts);
    if (atom.kind == Atom::Kind::Quotient)
      return (atom.range.lowest >= 0 && holdsAt(0, parts)) ||
             (atom.divisor.is_static() &&
              holdsAtMultiple(atom.operand - atom.divisor + 1, atom.divisor, parts));
    return holdsAt(atom.lowest, parts) ||
           (atom.kind == Atom::Kind::Clamped && holdsAt(atom.operand, parts) &&
            holdsAt(atom.highest, parts));
  }

  bool holdsAtMost(const Atom &atom, const Factoring &parts) {
    if (atom.kind == Atom::Kind::Positive)
      return holdsAt(0, parts) && holdsAt(atom.operand, parts);
    if (atom.kind == Atom::Kind::Quotient)
      return atom.divisor.is_static() ? holdsAtMultiple(atom.operand, atom.divisor, parts)
                                      : isNonNegative(atom.operand) && holdsAt(atom.operand, parts);
    return holdsAt(atom.highest, parts) ||
           (atom.kind == Atom::Kind::Clamped && holdsAt(atom.operand, parts) &&
            holdsAt(atom.lowest, parts));
  }

  /// Each atom may double the cases. The proofs that slices need take a dozen steps.
  int stepsLeft = 200;
};

} // namespace

bool isProved(const Condition &condition) {
  const Extent extent = simplified(condition.extent);
  if (extent.is_static())
    return condition.holdsFor(constantOf(extent));
  switch (condition.relation) {
  case Condition::Relation::Zero:
    // Extents that are equal must have one form, or the types of two ops would differ.
    return false;
  case Condition::Relation::NonZero:
    return Prover().isNonNegative(extent - 1) || Prover().isNonNegative(-extent - 1);
  case Condition::Relation::NonNegative:
    break;
  }
  return Prover().isNonNegative(extent);
}

} // namespace tnp::core
