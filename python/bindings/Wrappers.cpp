// Leaves arithmetic to the classes that wrap NumPy's arrays, as those of pandas and xarray do.
#include "Wrappers.h"

namespace tnp::python {

// An array that offers DLPack, as CuPy's does, is just its elements.
bool overridesUfuncs(nb::handle object) {
  static const nb::handle kOverride = PyUnicode_InternFromString("__array_ufunc__");
  return nb::hasattr(object, kOverride) && !nb::hasattr(object, "__dlpack__");
}

bool isRecorded(nb::handle object) {
  const NDArray *array = arrayIn(object);
  return array && detail::is_recorded(array->value());
}

} // namespace tnp::python
