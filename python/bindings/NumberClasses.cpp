// Lets a `tnp.ndarray` that is a scalar pass for the number that NumPy would have given.
#include "NumberClasses.h"

namespace tnp::python {

/// NumPy's scalar type for its dtype; or Python's own, if it is weak and so stands for a literal.
static nb::object classOfScalar(const NDArray &scalar) {
  const DType dtype = scalar.dtype();
  if (!scalar.value().is_weak())
    return fromDType(dtype).attr("type");
  return nb::builtins()[dtype == bool_                       ? "bool"
                        : issubdtype(dtype, integer)         ? "int"
                        : issubdtype(dtype, complexfloating) ? "complex"
                                                             : "float"];
}

/// `isinstance` asks for `__class__` when the type itself does not match, as it does of a proxy.
/// So a scalar is a `float`, a `numpy.floating` and a `numbers.Real`, and is still an `ndarray`.
static PyObject *getClass(PyObject *self, void *) {
  return inSlot([&] {
    const NDArray &array = *arrayIn(self);
    return array.isScalar() ? classOfScalar(array) : nb::borrow(nb::handle(self).type());
  });
}

Array toWholeNumbers(const Operand &counts) {
  const Array &given = counts.get();
  return given.ndim() == 0 && issubdtype(given.dtype(), floating) ? astype(given, int64) : given;
}

void bindNumberClasses(ArrayClass &ndarray) {
  // Assigning to `ndarray.__class__` would try to replace its metaclass.
  static PyGetSetDef definition{"__class__", getClass, nullptr, nullptr, nullptr};
  auto *type = reinterpret_cast<PyTypeObject *>(ndarray.ptr());
  nb::borrow(type->tp_dict)[definition.name] = nb::steal(PyDescr_NewGetSet(type, &definition));
  PyType_Modified(type);

  // Code that has found a `float` or a `numbers.Integral` goes on to use these.
  for (const char *name : {"as_integer_ratio", "bit_count", "bit_length", "denominator", "hex",
                           "is_integer", "numerator"}) {
    const auto get = [name](nb::pointer_and_handle<NDArray> self) {
      const nb::object number = self.p->isScalar() ? classOfScalar(*self.p) : nb::none();
      if (!nb::hasattr(number, name))
        throw nb::attribute_error(
            (std::string(name) + ": only a scalar has it, and only where NumPy's does").c_str());
      return nb::borrow<nb::any>(number(self.h).attr(name));
    };
    ndarray.def_prop_ro(name, get, "That of the number, if this is a scalar.");
  }
}

} // namespace tnp::python
