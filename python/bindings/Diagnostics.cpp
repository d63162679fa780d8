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
  if (a.shape().product() != 1)
    throw ValueError("the truth value of an array of " + std::to_string(a.size()) +
                     " elements is ambiguous; use any() or all(), or & and | for `and` and `or`");
  // `if x.size:` then holds a trace to the answer, and not to the present size.
  const bool mayBeExtent = a.is_weak() && a.dtype() == int64 && detail::current_trace() != 0;
  return reading("bool", [&] { return static_cast<bool>(mayBeExtent ? a != 0 : a); });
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

/// Replaces the pending error, if it is nanobind's and `function` lacks one of the `keywords`.
static PyObject *blameKeywords(nb::handle function, nb::handle keywords) {
  return inSlot([&] {
    nb::python_error pending;
    if (nb::cast<bool>(nb::str(pending.value()).attr("__contains__")("incompatible function")))
      if (const nb::object complaint =
              nb::module_::import_("tnp._signatures").attr("keyword_complaint")(function, keywords);
          !complaint.is_none())
        throw TypeError(nb::cast<std::string>(complaint));
    pending.restore();
    return nb::object();
  });
}

namespace {

/// How many dispatchers nanobind has. Each gets a check of its own, so that calls look nothing up.
constexpr std::size_t kDispatchers = 6;

/// Stands before nanobind's `dispatch`, which answers a wrong keyword with a list of all types.
template <std::size_t> struct KeywordCheck {
  static inline vectorcallfunc dispatch = nullptr;

  static PyObject *vectorcall(PyObject *function, PyObject *const *args, std::size_t flags,
                              PyObject *keywords) {
    if (!keywords)
      return dispatch(function, args, flags, nullptr);
    PyObject *result = dispatch(function, args, flags, keywords);
    return result || !PyErr_ExceptionMatches(PyExc_TypeError) ? result
                                                              : blameKeywords(function, keywords);
  }
};

} // namespace

/// Puts a check before the dispatcher of `function`.
template <std::size_t kNext = 0> static void addKeywordCheck(nb::handle function) {
  using Check = KeywordCheck<kNext>;
  auto &entry = *reinterpret_cast<vectorcallfunc *>(reinterpret_cast<char *>(function.ptr()) +
                                                    Py_TYPE(function.ptr())->tp_vectorcall_offset);
  if (!Check::dispatch)
    Check::dispatch = entry;
  if (entry == Check::dispatch || entry == Check::vectorcall)
    entry = Check::vectorcall;
  else if constexpr (kNext + 1 < kDispatchers)
    addKeywordCheck<kNext + 1>(function);
}

/// For each function among `values`, and in the modules and the classes among them.
static void addKeywordChecks(nb::handle values, nb::handle functionType, nb::handle methodType) {
  for (const nb::handle value : values) {
    if (value.type().is(functionType) || value.type().is(methodType))
      addKeywordCheck(value);
    else if (PyModule_Check(value.ptr()) || (value.is_type() && nb::type_check(value)))
      addKeywordChecks(value.attr("__dict__").attr("values")(), functionType, methodType);
  }
}

void bindDiagnostics(nb::module_ &module) {
  module.def("_name_sources", nameSources);
  const nb::object function = module.attr("_name_sources"),
                   method = module.attr("ndarray").attr("item"),
                   boundMethod = method.attr("__get__")(module);
  for (const nb::handle example : {function, method, boundMethod})
    makeInspectable(example);
  addKeywordChecks(nb::make_tuple(module), function.type(), method.type());
  addKeywordChecks(module.attr("_shadowed"), function.type(), method.type());
}

} // namespace tnp::python
