// The algebra of extents that are known only at run time.
//
// An `Extent` is a polynomial with integer coefficients. Its variables are *atoms*: symbols, and
// the few functions of other extents that are not polynomials. Everything is kept in one canonical
// form and interned, so that equal expressions are equal bit for bit.
//
//   x[1:]     for x of shape (n,)      has the extent  pos(n - 1)
//   x[:i + 1] for i from 0 to n - 1    has the extent  i + 1
#pragma once

#include "tnp/shape.h"

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tnp::core {

/// No axis is longer than this. Every symbol stays within it, so that sums of them do not overflow.
inline constexpr std::int64_t kMaxExtent = std::int64_t{1} << 48;

/// From `lowest` to `highest`, both included. It saturates at the limits of int64.
struct NumberRange {
  std::int64_t lowest, highest;
};

struct Atom {
  enum class Kind : std::uint8_t {
    /// `any` in a `Spec`. No program holds one.
    Placeholder,
    /// A symbol for an axis of an argument. It has one value for a whole call.
    Open,
    /// A symbol for an integer that the program computes. A `with_extents` binds it.
    Computed,
    /// `max(operand, 0)`, written `pos(operand)`. Every `min` and `max` is made of it.
    Positive,
    /// `operand / divisor`, rounded down; or 0 if the divisor is 0.
    Quotient,
    /// `max(min(operand, highest), lowest)`, which keeps those bounds for proofs to use.
    Clamped
  };

  bool isSymbol() const { return kind == Kind::Open || kind == Kind::Computed; }

  Kind kind;
  /// Of a symbol: its number among all those of its program. The open ones come first.
  std::size_t index = 0;
  Extent operand = {}, divisor = {};
  /// The range of a symbol, a placeholder or a clamp. It may depend on earlier symbols.
  Extent lowest = {}, highest = {};
  /// Of an open symbol: a typical value.
  std::int64_t estimate = 0;
  /// Of a placeholder.
  std::string name = {};

  // The rest follows from those.
  /// Equal only for equal atoms, and the same in every process.
  std::string key = {};
  /// Larger than that of each atom in it.
  int depth = 0;
  NumberRange range = {};
  bool dependsOnComputed = false;
};

/// `coefficient` times all `factors`, of which there is at least one. A factor may repeat.
struct Term {
  std::int64_t coefficient;
  std::vector<const Atom *> factors;
};

/// An extent is its constant plus its terms.
inline std::int64_t constantOf(Extent extent) { return detail::Access::constant(extent); }
std::span<const Term> termsOf(Extent extent);
/// The atom that `extent` is, with no coefficient and no constant; or null.
const Atom *asAtom(Extent extent);
Extent extentOf(const Atom &atom);

inline std::optional<std::int64_t> staticValueOf(Extent extent) {
  return extent.is_static() ? std::optional(constantOf(extent)) : std::nullopt;
}

/// Whether the two are the same expression. Unlike `==`, it never records a guard or throws.
inline bool areIdentical(Extent a, Extent b) {
  return detail::Access::terms(a) == detail::Access::terms(b) && constantOf(a) == constantOf(b);
}
bool areIdentical(const Shape &a, const Shape &b);
/// An order of expressions, for keys of maps. It says nothing about their values.
struct ExpressionOrder {
  bool operator()(Extent a, Extent b) const;
};

Extent openSymbol(std::size_t index, std::int64_t estimate, std::int64_t bound = kMaxExtent);
Extent computedSymbol(std::size_t index, Extent lowest = -kMaxExtent, Extent highest = kMaxExtent);
/// `max(min(value, highest), lowest)`, where `lowest` is at most `highest`. Proofs then know both.
Extent clamped(Extent value, Extent lowest, Extent highest);
/// `value < 0 ? negative : otherwise`
Extent ifNegative(Extent value, Extent negative, Extent otherwise);
inline Extent ceilDiv(Extent a, Extent b) { return (a + b - 1) / b; }

/// Whether it depends on a computed symbol, and so on more than the shapes of the arguments.
bool isComputed(Extent extent);
bool isComputed(const Shape &shape);
/// Adds the symbols in `extent` to `symbols`, which stays in the order of their indices. With
/// `inRanges`, those that their ranges depend on count too.
void collectSymbols(Extent extent, std::vector<const Atom *> &symbols, bool inRanges = false);
/// `extent`, with what `replacementOf` gives for each atom for which it gives anything.
using Replacement = std::function<std::optional<Extent>(const Atom &)>;
Extent substitute(Extent extent, const Replacement &replacementOf);
Shape substitute(const Shape &shape, const Replacement &replacementOf);

/// Its value, from those of the symbols, by their indices.
std::int64_t evaluate(Extent extent, std::span<const std::int64_t> symbols);
Shape evaluate(const Shape &shape, std::span<const std::int64_t> symbols);
/// A typical value, for cost models: open symbols have theirs, and the rest are half way up.
std::int64_t estimateOf(Extent extent);
Shape estimateOf(const Shape &shape);
NumberRange rangeOf(Extent extent);
/// A number that it never exceeds; or nothing, if only `kMaxExtent` bounds it.
std::optional<std::int64_t> staticBoundOf(Extent extent);
/// The same as an expression of open symbols alone, and so known when a call starts.
std::optional<Extent> upperBoundOf(Extent extent);

/// The expression itself, such as `2*n0 + pos(s1 - 1)`: `n` is an open symbol, `s` a computed one.
std::string spell(Extent extent);
/// What a fingerprint holds for a shape that is not static.
std::string keyOfOpen(const Shape &shape);

} // namespace tnp::core
