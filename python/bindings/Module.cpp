// The module, and what it tells the library about Python: errors, warnings and the GIL.
#include "Bindings.h"
#include "Converted.h"
#include "Debugging.h"
#include "Diagnostics.h"
#include "NumberClasses.h"
#include "Provenance.h"
#include "SourceLines.h"

namespace tnp::python {

/// A `raise` under a traced condition becomes a `check`. This dict has its message, and what makes
/// the user's own exception.
static PyObject *deferredErrors = nullptr;

static void setError(PyObject *type, const char *message) {
  if (const nb::handle make = PyDict_GetItemString(deferredErrors, message)) {
    if (const nb::object own = nb::steal(PyObject_CallNoArgs(make.ptr())))
      PyErr_SetObject(own.type().ptr(), own.ptr());
  } else {
    // Unlike PyErr_SetString, it takes a file name that is not UTF-8.
    PyErr_Format(type, "%s", message);
  }
}

template <class E> static void translate(PyObject *type) {
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const E &error) {
          setError(static_cast<PyObject *>(raised), error.what());
          // That of a NaN has its location in its text.
          if constexpr (!std::same_as<E, FloatingPointError>) {
            nb::python_error pending;
            noteLocation(pending, error.location());
            pending.restore();
          }
        }
      },
      type);
}

/// Python picks the subclass, such as FileNotFoundError, from the code.
static void translateOSError(const std::exception_ptr &thrown, void *) {
  try {
    std::rethrow_exception(thrown);
  } catch (const OSError &error) {
    const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code(), message).ptr());
  }
}

PyObject *raiseCurrentException() noexcept {
  const nb::object rethrow =
      nb::cpp_function([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  return PyObject_CallNoArgs(rethrow.ptr());
}

// `PyGILState_Check` cannot tell: it is always true once the process has made a subinterpreter.
bool holdsGil() {
  const PyThreadState *own = PyGILState_GetThisThreadState();
  return own && own == _PyThreadState_UncheckedGet();
}

/// The caller may have given it up already.
static void *releaseGil() { return holdsGil() ? PyEval_SaveThread() : nullptr; }

/// At exit, Python unwinds a daemon thread from here. `noexcept` gives this frame a personality
/// routine, where Runtime/Process/PythonExit.cpp stops that before it reaches libtnp's frames.
static void retakeGil(void *state) noexcept {
  if (state)
    PyEval_RestoreThread(static_cast<PyThreadState *>(state));
}

/// Python runs the handlers of signals on its main thread alone.
static unsigned long mainThread = 0;

static void handleSignals() {
  if (PyThread_get_thread_ident() != mainThread)
    return;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0)
    nb::raise_python_error();
}

static void warn(std::string_view message) {
  if (PyErr_WarnEx(PyExc_RuntimeWarning, std::string(message).c_str(), 1) != 0)
    nb::raise_python_error();
}

} // namespace tnp::python

NB_MODULE(_core, module) {
  using namespace tnp::python;
  module.doc() = "The glue between Python and libtnp.";

  module.attr("__version__") = TNP_VERSION;
  // A daemon thread may still hold an array at exit, which is no reason to print anything.
  nb::set_leak_warnings(nb::cast<bool>(nb::module_::import_("sys").attr("flags").attr("dev_mode")));

  deferredErrors = PyDict_New();
  module.attr("_deferred_errors") = nb::handle(deferredErrors);
  // The last to be registered is tried first.
  translate<tnp::Error>(PyExc_RuntimeError);
  translate<tnp::FloatingPointError>(PyExc_FloatingPointError);
  translate<tnp::IndexError>(PyExc_IndexError);
  translate<tnp::MemoryError>(PyExc_MemoryError);
  translate<tnp::TypeError>(PyExc_TypeError);
  translate<tnp::ValueError>(PyExc_ValueError);
  translate<tnp::EOFError>(PyExc_EOFError);
  translate<tnp::OverflowError>(PyExc_OverflowError);
  translate<tnp::AxisError>(numpy().attr("exceptions").attr("AxisError").ptr());
  translate<tnp::LinAlgError>(numpy().attr("linalg").attr("LinAlgError").ptr());
  nb::register_exception_translator(translateOSError);
  nb::exception<tnp::DeviceError>(module, "DeviceError", PyExc_RuntimeError).doc() =
      "There is no such device, or its driver has failed.";
  nb::exception<tnp::TracerError>(module, "TracerError", PyExc_RuntimeError).doc() =
      "A traced value was read or has outlived its trace, or a gradient would be lost.";

  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  tnp::set_blocking_hooks({.before = releaseGil, .after = retakeGil, .poll = handleSignals});
  tnp::set_warning_handler(warn);
  installLineFinder();

  ArrayClass ndarray = bindArray(module);
  for (const auto bindPart :
       {bindSettings,     bindCreation, bindDevices,     bindElementwise, bindFiles,
        bindManipulation, bindPrinting, bindProducts,    bindReductions,  bindSearching,
        bindTypeInfo,     bindCalculus, bindFourier,     bindFunctional,  bindHistograms,
        bindIndices,      bindLinalg,   bindPolynomials, bindSpecial,     bindDistributed})
    bindPart({module, ndarray});
  for (const auto bindPart : {bindViews, bindLayout, bindInPlace, bindUfuncs})
    bindPart({module, ndarray});
  bindDebugging({module, ndarray});
  bindBorrowing(module);
  bindIndexing(module, ndarray);
  bindRandom(module);
  bindLending(ndarray);
  bindNumberClasses(ndarray);
  bindOverrides(ndarray);
  bindGuards(module);
  bindTransformations(module);
  bindConverted(module);
  bindProvenance(module);
  bindSpecs(module);
  bindCallbacks(module);
  bindDiagnostics(module);
}
