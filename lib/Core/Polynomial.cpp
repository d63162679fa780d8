// Keeps one copy of each atom and of each sum of terms.
#include "Core/Polynomial.h"

#include "Core/Fingerprint.h"
#include "Core/Interning.h"
#include "Core/Ranges.h"

#include <algorithm>

namespace tnp::core {
using detail::Access;
using detail::Terms;

static constinit InternTable<Atom> atoms;
static constinit InternTable<Terms> sums;

/// A description holds those of its parts, some of them many times. So a long one is hashed.
static std::string shortened(std::string description) {
  constexpr std::size_t kMaxLength = 96;
  if (description.size() <= kMaxLength)
    return description;
  const std::hash<std::string> hash;
  return keyOf(hash(description), hash("#" + description));
}

static std::string_view keyOfTerms(Extent extent) {
  return extent.is_static() ? std::string_view() : Access::terms(extent)->key;
}

std::string keyOfOpen(const Shape &shape) {
  std::string key;
  for (const Extent extent : shape.extents())
    appendToKey(key, std::tuple(constantOf(extent), keyOfTerms(extent)));
  return key;
}

bool ExpressionOrder::operator()(Extent a, Extent b) const {
  return std::pair(keyOfTerms(a), constantOf(a)) < std::pair(keyOfTerms(b), constantOf(b));
}

bool precedes(const Atom *a, const Atom *b) {
  return std::tie(a->depth, a->index, a->key) < std::tie(b->depth, b->index, b->key);
}

bool Polynomial::Order::operator()(const Monomial &a, const Monomial &b) const {
  return a.size() != b.size()
             ? a.size() < b.size()
             : std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend(), precedes);
}

Polynomial::Polynomial(Extent extent) {
  add({}, constantOf(extent));
  for (const Term &term : termsOf(extent))
    add(term.factors, term.coefficient);
}

void Polynomial::add(const Monomial &monomial, std::int64_t coefficient) {
  std::int64_t &sum = coefficients[monomial];
  __builtin_add_overflow(sum, coefficient, &sum);
  if (sum == 0)
    coefficients.erase(monomial);
}

void Polynomial::addMultiple(const Polynomial &other, const Monomial &monomial,
                             std::int64_t coefficient) {
  for (const auto &[factors, own] : other.coefficients) {
    Monomial merged;
    std::ranges::merge(factors, monomial, std::back_inserter(merged), precedes);
    std::int64_t product = 0;
    __builtin_mul_overflow(own, coefficient, &product);
    add(merged, product);
  }
}

Extent Polynomial::toExtent() const {
  std::int64_t constant = 0;
  Terms terms;
  for (const auto &[factors, coefficient] : coefficients) {
    if (factors.empty()) {
      constant = coefficient;
      continue;
    }
    terms.list.push_back({coefficient, factors});
    appendToKey(terms.key, std::tuple(coefficient, factors.size()));
    for (const Atom *atom : factors) {
      appendToKey(terms.key, atom->key);
      terms.depth = std::max(terms.depth, atom->depth);
      terms.dependsOnComputed |= atom->dependsOnComputed;
    }
  }
  if (terms.list.empty())
    return constant;
  terms.key = shortened(std::move(terms.key));
  return Access::make<Extent>(constant, &sums.get(terms.key, [&] { return terms; }).value);
}

Factoring::Factoring(Extent extent, const Atom &atom) {
  Polynomial with, without;
  const Polynomial whole(extent);
  for (const auto &[monomial, coefficient] : whole.coefficients) {
    Monomial others = monomial;
    const auto found = std::ranges::find(others, &atom);
    Polynomial &part = found == others.end() ? without : with;
    if (found != others.end())
      others.erase(found);
    part.add(others, coefficient);
  }
  factor = with.toExtent();
  rest = without.toExtent();
}

Extent extentOf(const Atom &atom) {
  Polynomial single;
  single.add({&atom}, 1);
  return single.toExtent();
}

Extent intern(Atom atom) {
  const Shape parts{atom.operand, atom.divisor, atom.lowest, atom.highest};
  atom.key = shortened(keyOf(atom.kind, atom.index, atom.estimate, atom.name, keyOfOpen(parts)));
  const auto complete = [&] {
    for (const Extent part : parts.extents())
      if (!part.is_static())
        atom.depth = std::max(atom.depth, Access::terms(part)->depth + 1);
    atom.dependsOnComputed = atom.kind == Atom::Kind::Computed || isComputed(parts);
    atom.range = deriveRange(atom);
    return atom;
  };
  return extentOf(atoms.get(atom.key, complete).value);
}

std::span<const Term> termsOf(Extent extent) {
  return extent.is_static() ? std::span<const Term>() : Access::terms(extent)->list;
}

bool isComputed(Extent extent) {
  return !extent.is_static() && Access::terms(extent)->dependsOnComputed;
}

} // namespace tnp::core
