// What a `tnp.ndarray` holds: a `Variable`, which it makes only once that is needed.
#pragma once

#include <tnp/detail/unboxed.h>
#include <tnp/detail/variables.h>

#include <nanobind/nanobind.h>

#include <optional>

namespace tnp::python {
namespace nb = nanobind;

/// It takes the cheapest form that has sufficed so far, and the GIL guards each change:
///
///     unboxed number  ->  plain Array  ->  shared Variable
///
/// A scalar is boxed when a function needs its `Array`. Most arrays are never viewed or written,
/// and stay a plain value.
class NDArray {
public:
  static constexpr struct UnboxedTag {
  } kUnboxed{};

  /// A scalar outside any trace, whose `unboxedValue` is yet to be written.
  explicit NDArray(UnboxedTag) : traits{.home = 0, .is_scalar = true}, isUnboxed(true) {}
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

  const Spec &spec() const {
    return shared ? shared->spec() : isUnboxed ? specOfScalar(number.dtype) : plain.spec();
  }
  const Shape &shape() const { return spec().shape; }
  DType dtype() const { return spec().dtype; }
  std::int64_t ndim() const { return std::ssize(shape()); }
  std::int64_t size() const { return shared ? shared->size() : isUnboxed ? 1 : plain.size(); }
  Device device() const {
    return shared ? shared->device() : isUnboxed ? Device() : plain.device();
  }
  /// Whether `+=` rebinds it.
  bool isScalar() const {
    return ndim() == 0 && (shared || isOuter() ? detail::is_scalar(variable()) : traits.is_scalar);
  }

  /// Its present value. Whoever may release the GIL must hold that, and not a reference to it.
  Array value() const { return shared || isOuter() ? variable().value() : boxed(); }
  const Variable &variable() const {
    if (!shared)
      shared = detail::make_variable(std::exchange(boxed(), {}), traits);
    return *shared;
  }
  /// Its value, if it is read-only and so keeps that. No trace learns of it.
  std::optional<Array> frozenValue() const {
    return !shared && traits.writes == detail::Writes::refused ? std::optional(plain)
                                                               : std::nullopt;
  }
  /// Null until it has been viewed, written to or captured.
  const Variable *variableIfMade() const { return shared ? &*shared : nullptr; }
  /// Null once it has a variable, and for an unboxed scalar.
  const Array *plainValue() const { return shared || isUnboxed ? nullptr : &plain; }

  bool holdsOnlyNumber() const { return isUnboxed; }
  detail::Unboxed &unboxedValue() { return number; }
  /// Reads one element, as `load_element` does.
  bool load(detail::Position position, detail::Unboxed &result) const {
    return shared ? detail::load_element(*shared, position, result)
                  : detail::load_element(plain, position, result);
  }
  /// The value of an array of no axes: where it is kept, or in `room`. Null if `load` refuses.
  const detail::Unboxed *element(detail::Unboxed &room) const {
    return isUnboxed ? &number : ndim() == 0 && load({}, room) ? &room : nullptr;
  }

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

  static const Spec &specOfScalar(DType dtype);

  Array &boxed() const {
    if (isUnboxed) {
      plain = detail::box(number);
      isUnboxed = false;
    }
    return plain;
  }

  mutable Array plain;
  detail::VariableTraits traits;
  mutable std::optional<Variable> shared;
  mutable bool isUnboxed = false;
  detail::Unboxed number;
};

/// Makes and recycles the objects of `tnp.ndarray`. nanobind's own way through its pool takes as
/// long as all of NumPy's `a < b`. The GIL guards it.
class ArrayObjects {
public:
  /// Takes over the objects of `ndarray`, the class.
  static void manage(nb::handle ndarray);

  static bool isArray(nb::handle object) { return Py_IS_TYPE(object.ptr(), type); }
  static NDArray *payloadOf(nb::handle object) {
    return reinterpret_cast<NDArray *>(reinterpret_cast<std::byte *>(object.ptr()) + offset);
  }

  /// An object whose array is yet to be constructed.
  static nb::object take() {
    if (idleCount == 0)
      return allocate();
    PyObject *object = idle[--idleCount];
    Py_SET_REFCNT(object, 1);
    return nb::steal(object);
  }

private:
  static nb::object allocate();
  static void recycle(PyObject *object);
  static void drain();

  /// As many as a long expression has alive at once.
  static constexpr std::size_t kMaxIdle = 64;

  static inline constinit PyTypeObject *type = nullptr;
  static inline constinit std::ptrdiff_t offset = 0;
  static inline constinit destructor deallocate = nullptr;
  /// To nanobind these are still alive, but their arrays have been destroyed.
  static inline constinit std::array<PyObject *, kMaxIdle> idle{};
  static inline constinit std::size_t idleCount = 0, capacity = kMaxIdle;
};

/// The array that `object` holds, or null if it is no `tnp.ndarray`.
inline NDArray *arrayIn(nb::handle object) {
  return ArrayObjects::isArray(object) ? ArrayObjects::payloadOf(object) : nullptr;
}

/// A new `tnp.ndarray`, whose array is made in place from `arguments`.
template <class... Arguments> nb::object emplace(Arguments &&...arguments) {
  nb::object made = ArrayObjects::take();
  new (ArrayObjects::payloadOf(made)) NDArray(std::forward<Arguments>(arguments)...);
  return made;
}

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
