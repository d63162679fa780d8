// Goes by the name of a module and the path of its file.
#include "Origin.h"

namespace tnp::python {

std::string_view textAt(nb::handle dict, const char *key) {
  const nb::handle value = PyDict_GetItemString(dict.ptr(), key);
  std::string_view text;
  return value && nb::try_cast(value, text) ? text : std::string_view();
}

nb::handle importedModule(std::string_view name) {
  const nb::handle module =
      PyDict_GetItem(PyImport_GetModuleDict(), nb::str(name.data(), name.size()).ptr());
  return module && PyModule_Check(module.ptr()) ? module : nb::handle();
}

nb::object importModule(const char *name) {
  PyObject *module = PyImport_ImportModuleLevel(name, nullptr, nullptr, nullptr, 0);
  if (!module)
    nb::raise_python_error();
  return nb::steal(module);
}

/// A module of the user's may have the name of a standard one, such as `code` or `profile`.
static bool isStandard(std::string_view package, std::string_view file) {
  static const nb::handle kNames = PySys_GetObject("stdlib_module_names");
  if (PySet_Contains(kNames.ptr(), nb::str(package.data(), package.size()).ptr()) != 1)
    return false;
  const nb::handle os = importedModule("os");
  const std::string_view sibling = os ? textAt(PyModule_GetDict(os.ptr()), "__file__") : "";
  return file.empty() || file.starts_with(sibling.substr(0, sibling.rfind('/') + 1));
}

Origin originOfGlobals(nb::handle globals) {
  const std::string_view name = textAt(globals, "__name__");
  const std::string_view package = name.substr(0, name.find('.'));
  // `namedtuple` generates a constructor, and gives it globals of its own.
  if (package == "tnp" || package == "numpy" || name.starts_with("namedtuple_"))
    return Origin::Library;
  const std::string_view file = textAt(globals, "__file__");
  if (isStandard(package, file))
    return Origin::Library;
  const bool isInstalled = file.find("/site-packages/") != std::string_view::npos ||
                           file.find("/dist-packages/") != std::string_view::npos;
  return isInstalled ? Origin::Installed : Origin::User;
}

Origin originOfClass(nb::handle type) {
  auto *const object = reinterpret_cast<PyTypeObject *>(type.ptr());
  if (PyType_HasFeature(object, Py_TPFLAGS_IMMUTABLETYPE))
    return Origin::Library;
  const nb::handle module = importedModule(textAt(object->tp_dict, "__module__"));
  if (!module)
    return Origin::User;
  const nb::handle globals = PyModule_GetDict(module.ptr());
  const Origin origin = originOfGlobals(globals);
  // A class from `exec` or `make_dataclass` names a standard module, which does not have it.
  const bool isStranger =
      origin == Origin::Library &&
      !type.is(PyDict_GetItem(globals.ptr(), nb::steal(PyType_GetName(object)).ptr()));
  return isStranger ? Origin::User : origin;
}

} // namespace tnp::python
