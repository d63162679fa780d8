// The adapter that lets each function be bound in one line.
#pragma once

#include "Casters.h"

#include <nanobind/typing.h>

#include <algorithm>
#include <ranges>
#include <type_traits>

namespace tnp::python {
using namespace nb::literals;

using ArrayClass = nb::class_<NDArray>;
template <class T> using Tuple = nb::typed<nb::tuple, T, nb::ellipsis>;

/// What Python passes for a C++ parameter.
template <class T> struct Passed : std::type_identity<T> {};
template <> struct Passed<bool> : std::type_identity<Flag> {};
template <> struct Passed<std::int64_t> : std::type_identity<Count> {};
template <> struct Passed<double> : std::type_identity<Real> {};
template <> struct Passed<std::optional<double>> : std::type_identity<OptionalReal> {};
template <> struct Passed<Array> : std::type_identity<Operand> {};
template <> struct Passed<Arrays> : std::type_identity<ArrayList> {};
template <> struct Passed<Axes> : std::type_identity<AxesLike> {};
template <> struct Passed<DType> : std::type_identity<DTypeLike> {};
template <> struct Passed<ExtentLike> : std::type_identity<Size> {};
template <> struct Passed<MaybeExtent> : std::type_identity<OptionalSize> {};
template <> struct Passed<MaybeArray> : std::type_identity<OptionalOperand> {};
template <> struct Passed<MaybeDType> : std::type_identity<OptionalDType> {};
template <> struct Passed<MaybeShape> : std::type_identity<OptionalShape> {};
template <> struct Passed<Shape> : std::type_identity<ShapeLike> {};
template <> struct Passed<Variable> : std::type_identity<Target> {};
template <class T> using PassedFor = Passed<std::remove_cvref_t<T>>::type;

inline const Array &unwrap(const Operand &operand) { return operand.get(); }
template <class T, T (*Convert)(nb::handle)> T unwrap(const Lazy<T, Convert> &lazy) { return lazy; }
template <class T> T unwrap(const T &value) { return value; }

/// A parameter that is an `Operand` wants the object itself.
template <class Parameter> decltype(auto) unwrapFor(const auto &argument) {
  if constexpr (std::same_as<Parameter, const Operand &>)
    return argument;
  else
    return unwrap(argument);
}

/// Whether the argument may have brought in the memory of another library.
template <class T> bool mayLend(const T &argument) {
  if constexpr (std::same_as<T, Operand>)
    return !arrayIn(argument.source());
  else if constexpr (std::same_as<T, nb::args>)
    return std::ranges::any_of(std::views::iota(std::size_t{0}, argument.size()), [&](auto item) {
      return !arrayIn(argument[item]) && !PyUnicode_Check(argument[item].ptr());
    });
  else
    return std::same_as<T, ArrayList>;
}

template <class T> Tuple<T> tupleOf(const std::vector<T> &items) {
  return nb::tuple(nb::cast(items));
}
inline Tuple<std::int64_t> tupleOf(const Shape &shape) { return fromShape(shape); }

inline Array unaliased(Array result) {
  return result.is_lent() ? array(result) : std::move(result);
}

/// `Function`, whose result is an array even if it has no axes, as that of `zeros` is.
template <auto Function>
inline constexpr auto kCreating = []<class... Ps>(Array (*)(Ps...)) {
  return +[](Ps... arguments) { return NDArray::created(Function(arguments...)); };
}(+Function);

template <class Result> auto deliver(Result result, const Out &out) {
  if constexpr (std::same_as<Result, Arrays>)
    return nb::borrow<Tuple<Array>>(out.deliver(tupleOf(result)));
  else if constexpr (std::same_as<Result, nb::object>)
    return nb::borrow<nb::any>(out.deliver(std::move(result)));
  else
    return nb::typed<nb::object, Result>(out.deliver(nb::cast(std::move(result))));
}

/// `function`, taking what NumPy's function of that name takes, and then the `Checked` keywords.
/// Its result aliases no array of another library, and several come as a tuple.
template <class... Checked, class Result, class... Ps> auto glue(Result (*function)(Ps...)) {
  return [function](const PassedFor<Ps> &...arguments, Checked... keywords) {
    (keywords.check(), ...);
    Result result = function(unwrapFor<Ps>(arguments)...);
    if constexpr (std::same_as<Result, Array> || std::same_as<Result, Arrays>)
      if ((mayLend(arguments) || ...))
        result = tree::map(unaliased, result);
    if constexpr ((std::same_as<Checked, Out> || ...))
      return deliver(std::move(result), std::get<Out>(std::tuple(keywords...)));
    else if constexpr ((std::same_as<Checked, Order> || ...))
      return nb::typed<nb::object, Array>(
          std::get<Order &>(std::tie(keywords...)).arrange(nb::cast(std::move(result))));
    else if constexpr (std::same_as<Result, Arrays> || std::same_as<Result, Shape>)
      return tupleOf(result);
    else if constexpr (std::same_as<Result, nb::object>)
      return nb::borrow<nb::any>(result); // Its type depends on the arguments.
    else
      return result;
  };
}

/// The doc comment of the C++ function of that name.
const char *docOf(std::string_view name);

/// Defines functions and methods. `arguments` are nanobind's annotations for the parameters.
struct Binder {
  template <class... Checked>
  void function(const char *name, const auto &callable, const auto &...arguments) const {
    // In NumPy, `device` is never positional.
    constexpr bool kIsNamed =
        (std::same_as<std::remove_cvref_t<decltype(arguments)>, nb::kw_only> || ...);
    const auto annotate = []<class Keyword>() {
      if constexpr (std::same_as<Keyword, Placement> && !kIsNamed)
        return std::tuple(nb::kw_only(), nb::arg(Keyword::kName) = nb::none());
      else
        return std::tuple(nb::arg(Keyword::kName) = nb::none());
    };
    std::apply(
        [&](const auto &...keywords) {
          module.def(name, glue<Checked...>(+callable), docOf(name), arguments..., keywords...);
        },
        std::tuple_cat(annotate.template operator()<Checked>()...));
  }

  template <class... Checked>
  void method(const char *name, const auto &callable, const auto &...arguments) const {
    ndarray.def(name, glue<Checked...>(+callable), docOf(name), arguments...,
                (nb::arg(Checked::kName) = nb::none())...);
  }

  /// A function whose first argument is `a`, and the method of the same name.
  template <class... Checked>
  void both(const char *name, const auto &callable, const auto &...arguments) const {
    function<Checked...>(name, callable, "a"_a, arguments...);
    method<Checked...>(name, callable, arguments...);
  }

  nb::module_ &module;
  ArrayClass &ndarray;
};

/// Defines the functions of a module such as `tnp.linalg`, as static members of the class
/// `_linalg`. Their names would clash with those of `tnp` itself.
template <class Tag> class Submodule {
public:
  Submodule(nb::module_ &module, const std::string &name)
      : prefix(name + '.'), members(module, ('_' + name).c_str()) {}

  template <class... Checked>
  void function(const char *name, const auto &callable, const auto &...arguments) {
    members.def_static(name, glue<Checked...>(+callable), docOf(prefix + name), arguments...,
                       (nb::arg(Checked::kName) = nb::none())...);
  }

private:
  std::string prefix;
  nb::class_<Tag> members;
};

/// A keyword that is None by default.
inline auto optional(const char *name) { return nb::arg(name) = nb::none(); }

} // namespace tnp::python
