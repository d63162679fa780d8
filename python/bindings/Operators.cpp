// The operators of `tnp.ndarray`.
#include "Bindings.h"

namespace tnp::python {
using namespace nb::literals;

using Binary = Array (*)(const Array &, const Array &);

/// Whether `other` is left to answer for itself, as None and a stranger's class are.
static bool isForeign(nb::handle other) {
  if (arrayIn(other) || PyFloat_Check(other.ptr()) || PyLong_Check(other.ptr()))
    return false;
  return !PySequence_Check(other.ptr()) && !PyObject_CheckBuffer(other.ptr()) &&
         !nb::hasattr(other, "__array__");
}

template <Binary Function, bool Reflected>
static nb::object apply(const Array &self, nb::handle other) {
  if (isForeign(other))
    return nb::not_implemented();
  const Operand operand(other);
  return nb::cast(Reflected ? Function(operand.get(), self) : Function(self, operand.get()));
}

template <Binary Function, bool Reflected = false>
static void bindOperator(ArrayClass &ndarray, const std::string &name) {
  const std::string signature =
      "def " + name + "(self, other: numpy.typing.ArrayLike, /) -> ndarray";
  ndarray.def(name.c_str(), apply<Function, Reflected>, "other"_a.none(),
              nb::sig(signature.c_str()));
}

template <Binary Function> static void bindBothWays(ArrayClass &ndarray, const std::string &stem) {
  bindOperator<Function>(ndarray, "__" + stem + "__");
  bindOperator<Function, true>(ndarray, "__r" + stem + "__");
}

void bindOperators(ArrayClass &ndarray) {
  bindBothWays<add>(ndarray, "add");
  bindBothWays<subtract>(ndarray, "sub");
  bindBothWays<multiply>(ndarray, "mul");
  bindBothWays<divide>(ndarray, "truediv");
  bindBothWays<floor_divide>(ndarray, "floordiv");
  bindBothWays<remainder>(ndarray, "mod");
  bindBothWays<matmul>(ndarray, "matmul");

  bindOperator<equal>(ndarray, "__eq__");
  bindOperator<not_equal>(ndarray, "__ne__");
  bindOperator<less>(ndarray, "__lt__");
  bindOperator<less_equal>(ndarray, "__le__");
  bindOperator<greater>(ndarray, "__gt__");
  bindOperator<greater_equal>(ndarray, "__ge__");
  ndarray.attr("__hash__") = nb::none();

  ndarray.def("__neg__", negative).def("__abs__", abs).def("__pos__", [](const Array &x) {
    return x;
  });

  // NumPy's operators step aside for a higher priority, so `numpy_array + x` is a tnp array.
  ndarray.attr("__array_priority__") = 100;
}

} // namespace tnp::python
