// Arithmetic on extents, which brings each result into its canonical form.
#include "Core/Conditions.h"
#include "Core/Polynomial.h"
#include "Core/Ranges.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tnp {
using namespace core;
using Kind = Atom::Kind;

Extent Extent::sum(Extent a, Extent b) {
  Polynomial total(a);
  total.addMultiple(Polynomial(b), {}, 1);
  return total.toExtent();
}

Extent Extent::product(Extent a, Extent b) {
  const Polynomial left(a), right(b);
  Polynomial total;
  for (const auto &[monomial, coefficient] : right.coefficients)
    total.addMultiple(left, monomial, coefficient);
  return total.toExtent();
}

/// Long division, if it leaves no remainder.
static std::optional<Extent> divideExactly(Extent dividend, Extent divisor) {
  Polynomial left(dividend), result;
  const Polynomial by(divisor);
  const auto &[leading, leadingCoefficient] = *by.coefficients.rbegin();
  while (!left.coefficients.empty()) {
    const auto [monomial, coefficient] = *left.coefficients.rbegin();
    if (!std::ranges::includes(monomial, leading, precedes) ||
        coefficient != floorDivide(coefficient, leadingCoefficient) * leadingCoefficient)
      return std::nullopt;
    Monomial factors;
    std::ranges::set_difference(monomial, leading, std::back_inserter(factors), precedes);
    result.add(factors, floorDivide(coefficient, leadingCoefficient));
    left.addMultiple(by, factors, -floorDivide(coefficient, leadingCoefficient));
  }
  return result.toExtent();
}

Extent Extent::quotient(Extent a, Extent b) {
  if (are_static(a, b))
    return floorDivide(a.constant_, b.constant_);
  if (!b.is_static())
    return divideExactly(a, b).value_or(
        intern({.kind = Kind::Quotient, .operand = a, .divisor = b}));
  const std::int64_t divisor = b.constant_;
  if (divisor <= 0)
    return divisor == 0 ? 0 : -a / -divisor;
  // The multiples of the divisor come out: (4n + 2m + 7) / 4 is n + 1 + (2m + 3) / 4.
  Polynomial whole;
  whole.add({}, floorDivide(a.constant_, divisor));
  for (const Term &term : termsOf(a))
    if (term.coefficient % divisor == 0)
      whole.add(term.factors, term.coefficient / divisor);
  const Extent multiples = whole.toExtent(), rest = a - multiples * divisor;
  if (surely(isAtMost(0, rest)) && surely(isBelow(rest, divisor)))
    return multiples;
  return multiples + intern({.kind = Kind::Quotient, .operand = rest, .divisor = divisor});
}

Extent Extent::positive_part(Extent a) {
  if (surely(isAtMost(0, a)))
    return a;
  if (surely(isAtMost(a, 0)))
    return 0;
  // pos(pos(p) - q) is pos(p - q) unless q is negative, which keeps a slice of a slice simple.
  for (const Term &term : termsOf(a))
    if (const Atom &inner = *term.factors[0];
        term.factors.size() == 1 && term.coefficient == 1 && inner.kind == Kind::Positive)
      if (const Extent rest = a - extentOf(inner); surely(isAtMost(rest, 0)))
        return positive_part(inner.operand + rest);
  // pos(p) is p + pos(-p). Of the two, the one whose last term is positive is kept.
  return termsOf(a).back().coefficient < 0 ? a + positive_part(-a)
                                           : intern({.kind = Kind::Positive, .operand = a});
}

OpenAxis::operator Extent() const {
  if (bound.value_or(0) < 0)
    fail<ValueError>("OpenAxis: a bound cannot be negative, got ", bound.value_or(0));
  return intern({.kind = Kind::Placeholder,
                 .highest = std::min(bound.value_or(kMaxExtent), kMaxExtent),
                 .name = std::string(name)});
}

std::optional<OpenAxis> OpenAxis::of(Extent extent) {
  const Atom *atom = asAtom(extent);
  if (!atom || atom->kind != Kind::Placeholder)
    return std::nullopt;
  return OpenAxis{.name = atom->name, .bound = staticBoundOf(extent)};
}

namespace core {

const Atom *asAtom(Extent extent) {
  const std::span<const Term> terms = termsOf(extent);
  const bool isOne = constantOf(extent) == 0 && terms.size() == 1 && terms[0].coefficient == 1 &&
                     terms[0].factors.size() == 1;
  return isOne ? terms[0].factors[0] : nullptr;
}

Extent openSymbol(std::size_t index, std::int64_t estimate, std::int64_t bound) {
  return intern({.kind = Kind::Open, .index = index, .highest = bound, .estimate = estimate});
}

Extent computedSymbol(std::size_t index, Extent lowest, Extent highest) {
  return intern({.kind = Kind::Computed, .index = index, .lowest = lowest, .highest = highest});
}

Extent clamped(Extent value, Extent lowest, Extent highest) {
  const bool isHighEnough = surely(isAtMost(lowest, value));
  if (isHighEnough && surely(isAtMost(value, highest)))
    return value;
  if (surely(isAtMost(value, lowest)) || surely(isAtMost(highest, lowest)))
    return lowest;
  if (surely(isAtMost(highest, value)))
    return highest;
  return intern({.kind = Kind::Clamped, .operand = value, .lowest = lowest, .highest = highest});
}

Extent ifNegative(Extent value, Extent negative, Extent otherwise) {
  return otherwise + clamped(-value, 0, 1) * (negative - otherwise);
}

static void collect(Extent extent, std::vector<const Atom *> &symbols, bool inRanges,
                    std::unordered_set<const Atom *> &seen) {
  for (const Term &term : termsOf(extent))
    for (const Atom *atom : term.factors) {
      if (!seen.insert(atom).second)
        continue;
      if (atom->isSymbol() && std::ranges::find(symbols, atom) == symbols.end())
        symbols.insert(std::ranges::upper_bound(symbols, atom->index, {}, &Atom::index), atom);
      if (!atom->isSymbol() || inRanges)
        for (const Extent part : {atom->operand, atom->divisor, atom->lowest, atom->highest})
          collect(part, symbols, inRanges, seen);
    }
}

void collectSymbols(Extent extent, std::vector<const Atom *> &symbols, bool inRanges) {
  if (extent.is_static())
    return;
  std::unordered_set<const Atom *> seen;
  collect(extent, symbols, inRanges, seen);
}

namespace {
/// It remembers each atom, since an expression shares its parts many times over.
class Substitution {
public:
  explicit Substitution(const Replacement &replacementOf) : replacementOf(replacementOf) {}

  Extent operator()(Extent extent) {
    Extent sum = constantOf(extent);
    for (const Term &term : termsOf(extent)) {
      Extent product = term.coefficient;
      for (const Atom *atom : term.factors) {
        if (!done.contains(atom))
          done.emplace(atom, replace(*atom));
        product *= done.at(atom);
      }
      sum += product;
    }
    return sum;
  }

private:
  Extent replace(const Atom &atom) {
    if (const std::optional<Extent> given = replacementOf(atom))
      return *given;
    const Extent operand = (*this)(atom.operand), divisor = (*this)(atom.divisor);
    const Extent lowest = (*this)(atom.lowest), highest = (*this)(atom.highest);
    if (areIdentical(Shape{operand, divisor, lowest, highest},
                     Shape{atom.operand, atom.divisor, atom.lowest, atom.highest}))
      return extentOf(atom);
    if (atom.kind == Kind::Computed)
      return computedSymbol(atom.index, lowest, highest);
    if (atom.kind == Kind::Clamped)
      return clamped(operand, lowest, highest);
    return atom.kind == Kind::Positive ? max(operand, 0) : operand / divisor;
  }

  const Replacement &replacementOf;
  std::unordered_map<const Atom *, Extent> done;
};
} // namespace

Extent substitute(Extent extent, const Replacement &replacementOf) {
  return Substitution(replacementOf)(extent);
}

Shape substitute(const Shape &shape, const Replacement &replacementOf) {
  Substitution substitution(replacementOf);
  Shape result;
  for (const Extent extent : shape.extents())
    result.push_back(substitution(extent));
  return result;
}

static std::string spell(const Atom &atom) {
  switch (atom.kind) {
  case Kind::Placeholder:
    return atom.name.empty() ? "any" : atom.name;
  case Kind::Open:
    return text('n', atom.index);
  case Kind::Computed:
    return text('s', atom.index);
  case Kind::Positive:
    return text("pos(", spell(atom.operand), ')');
  case Kind::Quotient:
    return text("div(", spell(atom.operand), ", ", spell(atom.divisor), ')');
  case Kind::Clamped:
    break;
  }
  return text("clamp(", spell(atom.operand), ", ", spell(atom.lowest), ", ", spell(atom.highest),
              ')');
}

std::string spell(Extent extent) {
  std::string whole;
  const auto add = [&](std::int64_t coefficient, std::span<const Atom *const> factors) {
    std::string term = std::to_string(coefficient).substr(coefficient < 0 ? 1 : 0);
    if (term == "1" && !factors.empty())
      term.clear();
    for (const Atom *atom : factors)
      term += (term.empty() ? "" : "*") + spell(*atom);
    const char *sign = whole.empty()     ? (coefficient < 0 ? "-" : "")
                       : coefficient < 0 ? " - "
                                         : " + ";
    whole += sign + term;
  };
  for (const Term &term : termsOf(extent))
    add(term.coefficient, term.factors);
  if (constantOf(extent) != 0 || whole.empty())
    add(constantOf(extent), {});
  return whole;
}

} // namespace core
} // namespace tnp
