// Three ways to ask about extents, of which only the static ones have an answer for certain.
//
//   surely(c)      Whether it can be proved. For a shortcut, which is right to miss.
//   a < b, a == b  The answer now, at the price of a guard (ExtentScope.h).
//   require(c, …)  It must hold, and is an error whenever it turns out not to.
#pragma once

#include "Core/Abi.h"
#include "Core/Extents.h"
#include "Core/Text.h"
#include "tnp/error.h"

namespace tnp::core {

struct Condition {
  enum class Relation : std::uint8_t { Zero, NonZero, NonNegative };

  bool holdsFor(std::int64_t value) const {
    return relation == Relation::NonNegative ? value >= 0
                                             : (value == 0) == (relation == Relation::Zero);
  }
  Condition operator!() const {
    if (relation == Relation::NonNegative)
      return {relation, -extent - 1};
    return {relation == Relation::Zero ? Relation::NonZero : Relation::Zero, extent};
  }

  Relation relation;
  Extent extent;
};

/// `a - b`, or for two numbers just its sign, which cannot overflow.
inline Extent differenceOf(Extent a, Extent b) {
  if (a.is_static() && b.is_static()) [[likely]]
    return int{a > b} - int{a < b};
  return a - b;
}

inline Condition isEqual(Extent a, Extent b) {
  return {Condition::Relation::Zero, differenceOf(a, b)};
}
inline Condition isUnequal(Extent a, Extent b) {
  return {Condition::Relation::NonZero, differenceOf(a, b)};
}
inline Condition isAtMost(Extent a, Extent b) {
  return {Condition::Relation::NonNegative, differenceOf(b, a)};
}
inline Condition isBelow(Extent a, Extent b) {
  return {Condition::Relation::NonNegative, differenceOf(b, a) - 1};
}

/// Whether the ranges of the symbols prove it, for any values. It is not complete.
bool isProved(const Condition &condition);

inline bool surely(const Condition &condition) {
  return condition.extent.is_static() ? condition.holdsFor(constantOf(condition.extent))
                                      : isProved(condition);
}
inline bool surelyEqual(Extent a, Extent b) { return surely(isEqual(a, b)); }
bool surelyEqualIfOpen(const Shape &a, const Shape &b);
inline bool surelyEqual(const Shape &a, const Shape &b) {
  return a.is_static() && b.is_static() ? a == b : surelyEqualIfOpen(a, b);
}
inline bool surelyEqual(const Spec &a, const Spec &b) {
  return a.dtype == b.dtype && surelyEqual(a.shape, b.shape);
}
inline bool surelyEmpty(const Shape &shape) { return surelyEqual(shape.product(), 0); }

/// The text of an error that is raised later, when the extents in it are known.
struct Message {
  template <class... Parts> static Message of(const Parts &...parts) {
    Message message;
    const Collecting collecting(message.shown);
    message.format = text(parts...);
    return message;
  }
  /// With the `values` of `shown`.
  static std::string fill(std::string format, std::span<const std::int64_t> values);

  /// It has "{0}", "{1}" and so on for each of `shown`.
  std::string format;
  Shape shown;

  /// While one lives, this thread writes an extent that is not static as its position in `shown`.
  class Collecting {
  public:
    explicit Collecting(Shape &shown);
    Collecting(const Collecting &) = delete;
    ~Collecting();

  private:
    Shape *outer;
  };
};

/// Sees to it that `condition` is tested when its extents are known. Says false if it fails now.
bool requireLater(const Condition &condition, abi::ErrorKind error, const Message &message);

/// Throws an `E`, a ValueError or an IndexError, made of `parts` unless `condition` holds: now if
/// that is known, and else when the traced code runs. Extents and shapes among the `parts` show the
/// values of that time.
///
/// After an equation of open axes, the two sides are the same to `==`. After one of computed
/// extents they are not, and the caller must slice one array to the extent of the other.
template <class E = ValueError, class... Parts>
void require(const Condition &condition, const Parts &...parts) {
  constexpr auto kKind =
      std::same_as<E, IndexError> ? abi::ErrorKind::Index : abi::ErrorKind::Value;
  if (!surely(condition) &&
      (condition.extent.is_static() || !requireLater(condition, kKind, Message::of(parts...))))
    fail<E>(parts...);
}

/// Whether `==` may be asked about `extent`, so that a 1 can broadcast. That holds for a number,
/// and for an axis that tnp has opened by itself. One that the user left open does not broadcast.
bool mayBroadcast(Extent extent);

} // namespace tnp::core
