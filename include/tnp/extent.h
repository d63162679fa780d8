// The length of an axis, which a traced function may know only when it runs.
#pragma once

#include "tnp/detail/access.h"
#include "tnp/detail/export.h"

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

namespace tnp {

class Array;
class Axes;
struct LogicOptions;

namespace detail {
/// The part of an extent that is not constant. Equal ones have one address.
struct Terms;
} // namespace detail

/// An integer that a shape or a slice can hold: a number, or inside a traced function an expression
/// of what is known only at run time. Arithmetic keeps it so, and needs no new trace.
///
/// `value()` and the comparisons need an answer now. For an open axis of an argument they give that
/// of the present call, and a call with another answer is traced again. For an extent that depends
/// on an array's elements or a loop's index, they throw a TracerError unless its range decides.
class TNP_API Extent {
public:
  constexpr Extent() = default;
  template <std::integral T> constexpr Extent(T number) : constant_(static_cast<Number>(number)) {}
  /// The one element of an integer array, which may be traced.
  explicit Extent(const Array &integer);
  /// `any`, which is a function too, stands for an open axis: `Spec{{any, 32}, float32}`.
  template <std::same_as<Array(const Array &, const Axes &, const LogicOptions &)> F>
  Extent(F &any) : Extent(placeholder(any)) {}

  /// Whether it is a plain number.
  constexpr bool is_static() const { return terms_ == nullptr; }
  /// The number that it is.
  std::int64_t value() const { return is_static() ? constant_ : read(); }

  friend Extent operator+(Extent a, Extent b) {
    return a.terms_ && b.terms_ ? sum(a, b)
                                : Extent(a.constant_ + b.constant_, a.terms_ ? a.terms_ : b.terms_);
  }
  friend Extent operator-(Extent a, Extent b) { return a + -b; }
  friend Extent operator-(Extent a) { return a * -1; }
  friend Extent operator*(Extent a, Extent b) {
    return are_static(a, b) ? a.constant_ * b.constant_ : product(a, b);
  }
  /// Rounds down, as Python's `//` does. A division by zero gives 0.
  friend Extent operator/(Extent a, Extent b) {
    return are_static(a, b) && a.constant_ >= 0 && b.constant_ > 0 ? a.constant_ / b.constant_
                                                                   : quotient(a, b);
  }
  friend Extent operator%(Extent a, Extent b) { return a - a / b * b; }
  Extent &operator+=(Extent other) { return *this = *this + other; }
  Extent &operator-=(Extent other) { return *this = *this - other; }
  Extent &operator*=(Extent other) { return *this = *this * other; }
  /// The larger one. Unlike `std::max`, it needs no answer now.
  friend Extent max(Extent a, Extent b) {
    return are_static(a, b) ? (a.constant_ < b.constant_ ? b : a) : b + positive_part(a - b);
  }
  /// The smaller one.
  friend Extent min(Extent a, Extent b) {
    return are_static(a, b) ? (b.constant_ < a.constant_ ? b : a) : a - positive_part(a - b);
  }

  friend bool operator==(Extent a, Extent b) {
    return a.terms_ == b.terms_ ? a.constant_ == b.constant_ : are_equal(a, b);
  }
  friend bool operator<(Extent a, Extent b) {
    return a.terms_ == b.terms_ ? a.constant_ < b.constant_ : is_less(a, b);
  }
  friend bool operator>(Extent a, Extent b) { return b < a; }
  friend bool operator<=(Extent a, Extent b) { return !(b < a); }
  friend bool operator>=(Extent a, Extent b) { return !(a < b); }

  /// Writes the number that it has in the present call, or else `?`.
  friend TNP_API std::ostream &operator<<(std::ostream &out, Extent extent);

private:
  friend struct detail::Access;
  friend class Shape;
  using Number = std::int64_t;

  constexpr Extent(Number constant, const detail::Terms *terms)
      : constant_(constant), terms_(terms) {}

  static bool are_static(Extent a, Extent b) { return a.is_static() && b.is_static(); }
  static Extent placeholder(Array (&function)(const Array &, const Axes &, const LogicOptions &));
  [[gnu::cold]] Number read() const;
  [[gnu::cold]] static Extent sum(Extent a, Extent b);
  [[gnu::cold]] static Extent product(Extent a, Extent b);
  [[gnu::cold]] static Extent quotient(Extent a, Extent b);
  [[gnu::cold]] static Extent positive_part(Extent a);
  [[gnu::cold]] static bool are_equal(Extent a, Extent b);
  [[gnu::cold]] static bool is_less(Extent a, Extent b);

  Number constant_ = 0;
  const detail::Terms *terms_ = nullptr;
};

/// A parameter that takes an `Extent`, or whatever converts to an integer: `linspace(0, 1, 1e3)`.
class ExtentLike : public Extent {
public:
  constexpr ExtentLike() = default;
  constexpr ExtentLike(Extent extent) : Extent(extent) {}
  template <std::convertible_to<std::int64_t> T>
  constexpr ExtentLike(const T &number) : Extent(static_cast<std::int64_t>(number)) {}
};

/// An axis of a `Spec` that may have any extent, with a name or a bound:
/// `Spec{{OpenAxis{.bound = 1024}, 32}, float32}`. One with neither can be written `any`.
struct TNP_API OpenAxis {
  /// Axes of one name have one extent in each call.
  std::string_view name = {};
  /// The largest extent that a call may have.
  std::optional<std::int64_t> bound = {};

  /// What stands for it in a shape.
  operator Extent() const;
  /// The axis that `extent` stands for, if it is one.
  static std::optional<OpenAxis> of(Extent extent);
};

} // namespace tnp
