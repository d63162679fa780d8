// Hands the wording of errors and the signatures of functions to the Python package.
#include "Diagnostics.h"

#include "Callables.h"

namespace tnp::python {

using TwoTexts = std::pair<std::string, std::string>;

void failToConvert(const detail::UnreadableValue &error, std::string_view conversion) {
  auto [purpose, remedy] =
      nb::cast<TwoTexts>(nb::module_::import_("tnp._misuse").attr("use_of")(conversion));
  throw error.for_use({std::move(purpose), std::move(remedy)});
}

bool truthOf(const Array &a) {
  return reading("bool", [&] { return static_cast<bool>(a); });
}

static void nameSources(const Arrays &values,
                        const std::function<TwoTexts(std::vector<std::size_t>)> &namer) {
  detail::name_sources(values, [namer](const std::vector<std::size_t> &positions) {
    auto [names, remedy] = namer(positions);
    return detail::Sources{std::move(names), std::move(remedy)};
  });
}

static PyObject *getSignature(PyObject *function, void *) {
  return inSlot([&] {
    return nb::module_::import_("tnp._signatures").attr("signature_of")(nb::handle(function));
  });
}

/// Gives every function of the type of `example` a `__signature__`, which is made when `inspect`
/// asks for it. nanobind's types are this module's own, since it has a domain to itself.
static void addSignatures(nb::handle example) {
  static PyGetSetDef attribute{"__signature__", getSignature, nullptr, nullptr, nullptr};
  PyTypeObject *type = Py_TYPE(example.ptr());
  const nb::object descriptor = nb::steal(PyDescr_NewGetSet(type, &attribute));
  if (!descriptor || PyDict_SetItemString(type->tp_dict, attribute.name, descriptor.ptr()) != 0)
    nb::raise_python_error();
  PyType_Modified(type);
}

void bindDiagnostics(nb::module_ &module) {
  module.def("_name_sources", nameSources);
  const nb::object function = module.attr("_name_sources"),
                   method = module.attr("ndarray").attr("item"),
                   boundMethod = method.attr("__get__")(module);
  for (const nb::handle example : {function, method, boundMethod})
    addSignatures(example);
}

} // namespace tnp::python
