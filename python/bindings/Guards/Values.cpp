// Knows the classes of Python and its libraries that matter to guards.
#include "Values.h"

#include "Access.h"

#include <algorithm>
#include <bit>
#include <map>

namespace tnp::python {
namespace {

struct KnownClasses {
  nb::handle numPyArray, numPyScalar, structuredScalar, dtype, deque, simpleNamespace, partial,
      threadLocal;
} known;

/// Deeper tuples are taken apart as lists are, which needs no recursion.
constexpr int kMaxPlainDepth = 8;

bool isInstance(nb::handle value, nb::handle type) {
  return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject *>(type.ptr()));
}

/// These are not imported until somebody needs them.
bool isExactNumber(nb::handle value) {
  const std::string_view name = Py_TYPE(value.ptr())->tp_name;
  return name == "Fraction" || name == "decimal.Decimal";
}

bool isPlain(nb::handle value, int depth) {
  PyObject *const object = value.ptr();
  if (PyTuple_CheckExact(object))
    return depth < kMaxPlainDepth &&
           std::all_of(
               PySequence_Fast_ITEMS(object), PySequence_Fast_ITEMS(object) + Py_SIZE(object),
               [&](PyObject *item) { return isPlain(item, depth + 1); });
  return PyUnicode_CheckExact(object) || isNumber(value) || value.is_none() ||
         PyBool_Check(object) || PyBytes_CheckExact(object) || PyRange_Check(object) ||
         isInstance(value, known.dtype);
}

bool haveSameBits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

} // namespace

void findKnownClasses() {
  const auto find = [](const char *module, const char *name) {
    return nb::object(nb::module_::import_(module).attr(name)).release();
  };
  known = {.numPyArray = find("numpy", "ndarray"),
           .numPyScalar = find("numpy", "generic"),
           .structuredScalar = find("numpy", "void"),
           .dtype = find("numpy", "dtype"),
           .deque = find("collections", "deque"),
           .simpleNamespace = find("types", "SimpleNamespace"),
           .partial = find("functools", "partial"),
           .threadLocal = find("threading", "local")};
}

bool isPlain(nb::handle value) { return isPlain(value, 0); }

bool isNumber(nb::handle value) {
  PyObject *const object = value.ptr();
  return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyComplex_CheckExact(object) ||
         (isInstance(value, known.numPyScalar) && !isInstance(value, known.structuredScalar)) ||
         isExactNumber(value);
}

bool isExactly(nb::handle value, nb::handle plain) {
  PyObject *const a = value.ptr(), *const b = plain.ptr();
  if (a == b)
    return true;
  if (Py_TYPE(a) != Py_TYPE(b))
    return false;
  if (PyFloat_Check(a))
    return haveSameBits(PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b));
  if (PyComplex_Check(a))
    return haveSameBits(PyComplex_RealAsDouble(a), PyComplex_RealAsDouble(b)) &&
           haveSameBits(PyComplex_ImagAsDouble(a), PyComplex_ImagAsDouble(b));
  if (PyTuple_Check(a))
    return std::ranges::equal(std::span(PySequence_Fast_ITEMS(a), Py_SIZE(a)),
                              std::span(PySequence_Fast_ITEMS(b), Py_SIZE(b)),
                              [](PyObject *x, PyObject *y) { return x == y || isExactly(x, y); });
  if (isInstance(value, known.numPyScalar))
    return value.attr("dtype").equal(plain.attr("dtype")) &&
           value.attr("tobytes")().equal(plain.attr("tobytes")());
  // Equal ranges may have different bounds, and equal decimals different signs or digits.
  if (PyRange_Check(a) || isExactNumber(value))
    return nb::repr(value).equal(nb::repr(plain));
  return value.equal(plain);
}

bool isNumPy(nb::handle value) { return isInstance(value, known.numPyArray); }
bool isThreadLocal(nb::handle value) { return isInstance(value, known.threadLocal); }

bool isOtherCollection(nb::handle value) {
  return PyAnySet_Check(value.ptr()) || isInstance(value, known.deque);
}

bool hasFields(nb::handle value) {
  static const nb::handle kFields = interned("__dataclass_fields__");
  return _PyType_Lookup(Py_TYPE(value.ptr()), kFields.ptr());
}

bool isRecord(nb::handle value) {
  return isInstance(value, known.simpleNamespace) ||
         std::string_view(Py_TYPE(value.ptr())->tp_name) == "Namespace" ||
         (hasFields(value) &&
          Py_TYPE(value.ptr())->tp_richcompare != PyBaseObject_Type.tp_richcompare);
}

bool isMadeOfInsides(nb::handle value) {
  return PyMethod_Check(value.ptr()) || PySlice_Check(value.ptr()) ||
         isInstance(value, known.partial);
}

std::span<const Inside> insidesOf(nb::handle type) {
  const auto attribute = [](const char *name) { return Inside{interned(name), false}; };
  const auto method = [](const char *name) { return Inside{interned(name), true}; };
  // By name, since few programs import all of them.
  static const std::map<std::string_view, std::vector<Inside>> kInsides = {
      {"ChainMap", {attribute("maps")}},
      {"Function", {attribute("_fn")}},
      {"UserDict", {attribute("data")}},
      {"UserList", {attribute("data")}},
      {"WeakKeyDictionary", {attribute("data")}},
      {"WeakValueDictionary", {attribute("data")}},
      {"_Custom", {attribute("_fun"), attribute("_rules")}},
      {"_contextvars.ContextVar", {method("get")}},
      {"cached_property", {attribute("func")}},
      {"classmethod", {attribute("__func__")}},
      {"functools._lru_cache_wrapper", {attribute("__wrapped__")}},
      {"functools.partial", {attribute("func"), attribute("args"), attribute("keywords")}},
      {"mappingproxy", {method("copy")}},
      {"method", {attribute("__func__"), attribute("__self__")}},
      {"partialmethod", {attribute("func"), attribute("args"), attribute("keywords")}},
      {"property", {attribute("fget"), attribute("fset")}},
      {"slice", {attribute("start"), attribute("stop"), attribute("step")}},
      {"staticmethod", {attribute("__func__")}},
      {"vectorize", {attribute("pyfunc")}},
  };
  const auto found = kInsides.find(reinterpret_cast<PyTypeObject *>(type.ptr())->tp_name);
  return found == kInsides.end() ? std::span<const Inside>() : found->second;
}

} // namespace tnp::python
