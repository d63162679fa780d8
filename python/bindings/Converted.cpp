// Binds the converted `if`, `for` and `while`, on flat lists of arrays.
#include "Converted.h"

#include "Callables.h"
#include "tnp/detail/converted.h"

namespace tnp::python {

void bindConverted(nb::module_ &module) {
  module.def("_converted_cond", detail::converted_cond);
  module.def("_converted_for", detail::converted_for);
  module.def("_converted_while", detail::converted_while);
}

} // namespace tnp::python
