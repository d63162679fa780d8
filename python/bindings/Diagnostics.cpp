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
  if (a.size() != 1)
    throw ValueError("the truth value of an array of " + std::to_string(a.size()) +
                     " elements is ambiguous; use any() or all(), or & and | for `and` and `or`");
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

/// nanobind's types refuse new attributes, but are this module's own, since it has a domain to
/// itself. No slot changes, so calls cost what they did.
static void addToType(PyTypeObject *type, const char *name, PyObject *descriptor) {
  const nb::object owned = nb::steal(descriptor);
  if (!owned || PyDict_SetItemString(type->tp_dict, name, descriptor) != 0)
    nb::raise_python_error();
  PyType_Modified(type);
}

/// Makes every function of the type of `example` look like one to `inspect` and `help`.
static void makeInspectable(nb::handle example) {
  PyTypeObject *type = Py_TYPE(example.ptr());
  static PyGetSetDef signature{"__signature__", getSignature, nullptr, nullptr, nullptr};
  addToType(type, signature.name, PyDescr_NewGetSet(type, &signature));
  // `inspect.isroutine` asks for this method. Like a built-in function, the object does not bind.
  static PyMethodDef get{"__get__", [](PyObject *self, PyObject *) { return Py_NewRef(self); },
                         METH_VARARGS, nullptr};
  if (!type->tp_descr_get)
    addToType(type, get.ml_name, PyDescr_NewMethod(type, &get));
}

void bindDiagnostics(nb::module_ &module) {
  module.def("_name_sources", nameSources);
  const nb::object function = module.attr("_name_sources"),
                   method = module.attr("ndarray").attr("item"),
                   boundMethod = method.attr("__get__")(module);
  for (const nb::handle example : {function, method, boundMethod})
    makeInspectable(example);
}

} // namespace tnp::python
