// An extent taken apart, so that it can be computed with, and put together again.
#pragma once

#include "Core/Extents.h"

#include <map>

struct tnp::detail::Terms {
  std::vector<core::Term> list;
  /// Like an atom's.
  std::string key;
  int depth = 0;
  bool dependsOnComputed = false;
};

namespace tnp::core {

/// Symbols come by their indices, and each atom after those in it.
bool precedes(const Atom *a, const Atom *b);

/// A product of atoms, in their order. The empty one is 1.
using Monomial = std::vector<const Atom *>;

class Polynomial {
public:
  /// By degree first, so that the last term of a product is the product of the last terms.
  struct Order {
    bool operator()(const Monomial &a, const Monomial &b) const;
  };

  Polynomial() = default;
  explicit Polynomial(Extent extent);

  /// Coefficients wrap, as the generated code's arithmetic does.
  void add(const Monomial &monomial, std::int64_t coefficient);
  /// Adds `coefficient` times `monomial` times `other`.
  void addMultiple(const Polynomial &other, const Monomial &monomial, std::int64_t coefficient);
  Extent toExtent() const;

  /// None is zero.
  std::map<Monomial, std::int64_t, Order> coefficients;
};

/// `extent` as `factor * atom + rest`. Only a higher power leaves `atom` in `factor`.
struct Factoring {
  Factoring(Extent extent, const Atom &atom);
  Extent factor, rest;
};

/// The one copy of an atom with these fields.
Extent intern(Atom atom);

} // namespace tnp::core
