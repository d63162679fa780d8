// The parts of the module, and the adapter that lets each function be bound in one line.
#pragma once

#include "Casters.h"

#include <type_traits>

namespace tnp::python {

using ArrayClass = nb::class_<Array>;

ArrayClass bindArray(nb::module_ &module);
void bindFunctions(nb::module_ &module, ArrayClass &ndarray);
void bindImport(nb::module_ &module);
void bindIndexing(nb::module_ &module, ArrayClass &ndarray);
void bindRandom(nb::module_ &module);
void bindExport(ArrayClass &ndarray);
void bindTransformations(nb::module_ &module);

// A type must have its slots when it is made.
std::vector<PyType_Slot> bufferSlots();
std::vector<PyType_Slot> operatorSlots();

/// Raises the exception in flight as a bound function would, and returns null.
PyObject *raiseCurrentException() noexcept;

/// What a slot returns for the object that `body` gives, or for what it throws.
PyObject *inSlot(const auto &body) {
  try {
    return body().release().ptr();
  } catch (...) {
    return raiseCurrentException();
  }
}

/// What Python passes for a C++ parameter.
template <class T> struct Passed : std::type_identity<T> {};
template <> struct Passed<Array> : std::type_identity<Operand> {};
template <> struct Passed<Axes> : std::type_identity<AxesLike> {};
template <> struct Passed<DType> : std::type_identity<DTypeLike> {};
template <> struct Passed<Scalar> : std::type_identity<ScalarLike> {};
template <> struct Passed<Shape> : std::type_identity<ShapeLike> {};
template <> struct Passed<std::optional<DType>> : std::type_identity<OptionalDType> {};
template <class T> using PassedFor = Passed<std::remove_cvref_t<T>>::type;

inline const Array &unwrap(const Operand &operand) { return operand.get(); }
template <class T, T (*Convert)(nb::handle)> T unwrap(const Lazy<T, Convert> &lazy) { return lazy; }
template <class T> T unwrap(const T &value) { return value; }

/// `function`, taking what NumPy's function of that name takes. Its result aliases no array of
/// another library.
template <class... Ps> auto glue(Array (*function)(Ps...)) {
  return [function](const PassedFor<Ps> &...arguments) {
    Array result = function(unwrap(arguments)...);
    const auto unalias = [&]<class T>(const T &argument) {
      if constexpr (std::same_as<T, Operand>)
        result = argument.unaliased(std::move(result));
    };
    (unalias(arguments), ...);
    return result;
  };
}

} // namespace tnp::python
