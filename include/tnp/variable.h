// `Variable`: an array that can be written to.
#pragma once

#include "tnp/arithmetic.h"
#include "tnp/bitwise.h"
#include "tnp/elementwise.h"
#include "tnp/index.h"

#include <functional>
#include <memory>
#include <string>

namespace tnp {

namespace detail {
struct View;
} // namespace detail

class Indexed;

/// An array that can be written to, as NumPy's can. Copies of it share their elements, as Python's
/// names do, and so do its slices, transposes and reshapes. It converts to an `Array` of its
/// present values, so every function takes one. Any thread may use it.
class TNP_API Variable {
public:
  /// An empty float64 variable of shape (0,).
  Variable() : Variable(Array()) {}
  /// A new variable that starts with `value`, and never changes it. If `value` is on the
  /// application's memory, it is read-only.
  explicit Variable(Array value);
  /// A variable on the application's memory, which each write changes in place. `strides` count
  /// elements. `deleter` runs once nothing uses that memory any more.
  static Variable borrow(void *data, const Spec &spec, const Shape &strides,
                         std::function<void()> deleter = {});

  Variable(const Variable &) = default;
  Variable(Variable &&) noexcept = default;
  ~Variable() = default;

  /// Assigning to a name rebinds it, as in Python, and writes nothing.
  /// @{
  Variable &operator=(const Variable &) & = default;
  Variable &operator=(Variable &&) & noexcept = default;
  Variable &operator=(Array value) & { return *this = Variable(std::move(value)); }
  /// @}
  /// Assigning to a temporary writes: `u.T() = x`.
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): there is no name left to refer to
  void operator=(Array values) && { assign(std::move(values)); }

  /// The present values. No later write changes them, unless they are in the application's memory.
  Array value() const;
  /// The same.
  operator Array() const { return value(); }
  /// The same, as positions or a mask.
  operator Index() const { return value(); }

  /// The shape and dtype together.
  const Spec &spec() const;
  /// The extent of each axis.
  const Shape &shape() const { return spec().shape; }
  /// The extent of one axis, as `Array::extent` gives it.
  Extent extent(std::int64_t axis) const;
  /// The type of the elements.
  DType dtype() const { return spec().dtype; }
  /// The number of axes.
  std::int64_t ndim() const { return static_cast<std::int64_t>(shape().size()); }
  /// The number of elements.
  std::int64_t size() const;
  /// Where the elements are. A write never moves them.
  Device device() const;
  /// The distance between neighbours along each axis, in elements.
  const Shape &strides() const;
  /// Whether those are row-major.
  bool is_contiguous() const;
  /// False for a broadcast, a diagonal, and read-only memory.
  bool is_writeable() const;
  /// The only element, cast to `E`.
  template <Element E> E item() const { return value().item<E>(); }
  /// The elements in row-major order, cast to `E`.
  template <Element E> std::vector<E> to_vector() const { return value().to_vector<E>(); }

  /// NumPy's `u[...]`, to read or to write: `u(0, slice(2)) = 1`.
  template <std::convertible_to<Index>... Items> Indexed operator()(const Items &...items) const;
  /// What `items` select. Slices and single positions give a view, unless they leave just one
  /// element. Arrays of positions and masks give a copy.
  [[nodiscard]] Variable index(std::span<const Index> items) const;
  /// A view with that shape, or a copy if the strides allow none.
  [[nodiscard]] Variable reshape(const Shape &shape) const;
  /// A view with the axes reversed.
  [[nodiscard]] Variable T() const;
  /// `function` of it. That is a view if the function only slices, transposes, reshapes or
  /// broadcasts, as `flipud` and `real` do, and else a copy.
  [[nodiscard]] Variable view(const std::function<Array(const Array &)> &function) const;
  /// The same for a function with several results, such as `hsplit`.
  [[nodiscard]] std::vector<Variable>
  views(const std::function<std::vector<Array>(const Array &)> &function) const;

  /// `u[...] = values`. They are cast and broadcast, and read before anything is written.
  void assign(Array values) const;
  /// `u[items] = values`. The last of repeated positions wins.
  void set(std::span<const Index> items, Array values, const IndexOptions &options = {}) const;
  /// Writes `function(u, operand)`, which must have this shape, and a dtype of no higher kind.
  void update(Array (*function)(const Array &, const Array &), Array operand) const;

private:
  friend struct detail::Access;

  explicit Variable(std::shared_ptr<detail::View> view) : view_(std::move(view)) {}

  std::shared_ptr<detail::View> view_;
};

/// What `u(...)` gives: `u.index(...)`. While it is a temporary, assigning to it writes to `u`,
/// whatever the index.
class TNP_API Indexed : public Variable {
public:
  Indexed(const Indexed &) = default;
  ~Indexed() = default;

  // A temporary has no name to give back, and must write where a name would be rebound.
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-derived-method-shadowing-base-method)
  /// `u[items] = values`
  /// @{
  void operator=(Array values) && { whole_.set(items_, std::move(values)); }
  void operator=(const Indexed &values) && { whole_.set(items_, values); }
  /// @}
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-derived-method-shadowing-base-method)

  /// `u[items] += operand` and its kin.
  void update_whole(Array (*function)(const Array &, const Array &), Array operand) &&;

private:
  friend class Variable;

  Indexed(const Variable &whole, std::vector<Index> items);

  Variable whole_;
  std::vector<Index> items_;
};

template <std::convertible_to<Index>... Items>
Indexed Variable::operator()(const Items &...items) const {
  return {*this, std::vector<Index>{items...}};
}

/// The keywords of `copyto`.
struct CopyOptions {
  /// Which casts are allowed, as in `can_cast`.
  std::string casting = "same_kind";
  /// The elements to write.
  std::optional<Array> where = std::nullopt;
};

/// Writes `src`, which is broadcast, to `dst`. With a function's result it is NumPy's `out=`.
TNP_API void copyto(const Variable &dst, Array src, const CopyOptions &options = {});

namespace detail {

template <class T>
concept AnyVariable = std::derived_from<std::remove_cvref_t<T>, Variable>;

/// What a transformation passes for `value`: a variable whose writes nobody else sees.
TNP_API Variable private_variable(Array value);

template <Array (*Function)(const Array &, const Array &), class V>
void update(V &&target, Array operand) {
  if constexpr (std::same_as<V, Indexed>)
    std::forward<V>(target).update_whole(Function, std::move(operand));
  else
    target.update(Function, std::move(operand));
}

} // namespace detail

/// These write in place, and keep the variable's shape and dtype.
/// @{
template <detail::AnyVariable V> void operator+=(V &&u, Array x) {
  detail::update<add>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator-=(V &&u, Array x) {
  detail::update<subtract>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator*=(V &&u, Array x) {
  detail::update<multiply>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator/=(V &&u, Array x) {
  detail::update<divide>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator%=(V &&u, Array x) {
  detail::update<remainder>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator&=(V &&u, Array x) {
  detail::update<bitwise_and>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator|=(V &&u, Array x) {
  detail::update<bitwise_or>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator^=(V &&u, Array x) {
  detail::update<bitwise_xor>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator<<=(V &&u, Array x) {
  detail::update<left_shift>(std::forward<V>(u), std::move(x));
}
template <detail::AnyVariable V> void operator>>=(V &&u, Array x) {
  detail::update<right_shift>(std::forward<V>(u), std::move(x));
}
/// @}

} // namespace tnp
