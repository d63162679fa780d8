// What a `tnp.ndarray` holds: a `Variable`, which it makes only once that is needed.
#pragma once

#include <tnp/detail/variables.h>

#include <nanobind/nanobind.h>

#include <optional>

namespace tnp::python {
namespace nb = nanobind;

/// Most arrays are never viewed or written, and stay a plain value. The GIL guards the change.
class NDArray {
public:
  /// A function's result. Without axes it is a scalar, as NumPy's would be.
  explicit NDArray(Array value) : NDArray(std::move(value), detail::Writes::own_copy, true) {}
  /// With `mayBeScalar` unset, it is an array even if it has no axes.
  NDArray(Array value, detail::Writes writes, bool mayBeScalar)
      : plain(std::move(value)),
        traits{.writes = writes, .is_scalar = mayBeScalar && plain.ndim() == 0} {}
  explicit NDArray(const Variable &variable, nb::object base = {})
      : base(std::move(base)), shared(variable) {}

  /// What `zeros` and its kin give: a new array, also without axes.
  static NDArray created(const Array &value);

  const Spec &spec() const { return shared ? shared->spec() : plain.spec(); }
  const Shape &shape() const { return spec().shape; }
  DType dtype() const { return spec().dtype; }
  std::int64_t ndim() const { return std::ssize(shape()); }
  std::int64_t size() const { return shared ? shared->size() : plain.size(); }
  Device device() const { return shared ? shared->device() : plain.device(); }
  /// Whether `+=` rebinds it.
  bool isScalar() const {
    return ndim() == 0 && (shared || isOuter() ? detail::is_scalar(variable()) : traits.is_scalar);
  }

  /// Its present value. Whoever may release the GIL must hold that, and not a reference to it.
  Array value() const { return shared || isOuter() ? variable().value() : plain; }
  const Variable &variable() const {
    if (!shared)
      shared = detail::make_variable(std::exchange(plain, {}), traits);
    return *shared;
  }
  /// Its value, if it is read-only and so keeps that. No trace learns of it.
  std::optional<Array> frozenValue() const {
    return !shared && traits.writes == detail::Writes::refused ? std::optional(plain)
                                                               : std::nullopt;
  }
  /// Null until it has been viewed, written to or captured.
  const Variable *variableIfMade() const { return shared ? &*shared : nullptr; }
  /// Makes it another array, as setting its shape does. Throws a TracerError in a trace that did
  /// not make it.
  void become(const Variable &other);

  /// The array that it is a view of, which is no view itself; or null.
  nb::object base;

private:
  /// A trace must see each later value of an array from outside, and so needs its variable.
  bool isOuter() const {
    const detail::TraceId trace = detail::current_trace();
    return trace != 0 && trace != traits.home;
  }

  mutable Array plain;
  detail::VariableTraits traits;
  mutable std::optional<Variable> shared;
};

/// The array that `object` holds, or null if it is no `tnp.ndarray`.
NDArray *arrayIn(nb::handle object);

/// A new `tnp.ndarray`.
nb::object wrap(NDArray array);
/// One for `variable`, which is a view or a copy of the `tnp.ndarray` `source`.
nb::object wrapView(nb::handle source, const Variable &variable);

} // namespace tnp::python

/// A parameter gets an ndarray's present value, and a result becomes a new ndarray.
template <> struct nanobind::detail::type_caster<tnp::Array> {
  NB_TYPE_CASTER(tnp::Array, const_name<tnp::python::NDArray>())
  bool from_python(handle source, std::uint32_t, cleanup_list *) noexcept;
  static handle from_cpp(tnp::Array array, rv_policy, cleanup_list *) noexcept;
};

/// Either way, the variable and the ndarray share their elements.
template <> struct nanobind::detail::type_caster<tnp::Variable> {
  NB_TYPE_CASTER(tnp::Variable, const_name<tnp::python::NDArray>())
  bool from_python(handle source, std::uint32_t, cleanup_list *) noexcept;
  static handle from_cpp(const tnp::Variable &variable, rv_policy, cleanup_list *) noexcept;
};
