// Converts numbers, dtypes, shapes and arrays.
#include "Casters.h"

#include "Scalars.h"

#include <array>

namespace tnp::python {

nb::handle numpy() {
  static const nb::handle module = nb::module_::import_("numpy").release();
  return module;
}

static std::int64_t toInteger(nb::handle object, PyObject *onOverflow = PyExc_OverflowError) {
  const std::int64_t value = PyNumber_AsSsize_t(object.ptr(), onOverflow);
  if (value == -1 && PyErr_Occurred())
    nb::raise_python_error();
  return value;
}

std::int64_t toClamped(nb::handle integer) { return toInteger(integer, nullptr); }

double toReal(nb::handle number) {
  const double value = PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred())
    nb::raise_python_error();
  return value;
}

bool isPythonNumber(nb::handle object) {
  return PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr()) ||
         PyComplex_CheckExact(object.ptr());
}

static std::optional<Scalar> within64Bits(nb::handle integer) {
  if (std::int64_t value = 0; nb::try_cast(integer, value))
    return value;
  if (std::uint64_t value = 0; nb::try_cast(integer, value))
    return value;
  return std::nullopt;
}

Scalar toScalar(nb::handle number) {
  if (PyFloat_CheckExact(number.ptr()))
    return PyFloat_AS_DOUBLE(number.ptr());
  if (PyBool_Check(number.ptr()))
    return number.is(Py_True);
  if (PyComplex_CheckExact(number.ptr()))
    return std::complex(PyComplex_RealAsDouble(number.ptr()), PyComplex_ImagAsDouble(number.ptr()));
  if (PyLong_Check(number.ptr())) {
    if (const std::optional<Scalar> value = within64Bits(number))
      return *value;
    throw OverflowError("a Python integer does not fit in 64 bits; make it a float");
  }
  if (const NDArray *array = arrayIn(number))
    detail::require_no_gradient(array->value(), "a bound or a step");
  if (!nb::hasattr(number, "item"))
    throw TypeError(std::string("needs a number, got ") + nb::inst_name(number).c_str());
  const nb::object item = number.attr("item")();
  // The item of a long double is that same number.
  return toScalar(item.type().is(number.type()) ? nb::float_(item) : item);
}

/// A subclass of NumPy's array that has arithmetic of its own, as a matrix or a quantity with a
/// unit has, means more than its elements. Only an explicit `asarray` drops that meaning.
static void requirePlainArithmetic(nb::handle object) {
  static const nb::handle kPlain = numpy().attr("ndarray");
  const nb::handle type = object.type();
  if (type.is(kPlain) ||
      !PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject *>(kPlain.ptr())))
    return;
  for (const char *method : {"__mul__", "__array_ufunc__"})
    if (!type.attr(method).is(kPlain.attr(method)))
      throw TypeError(std::string("an operand must be a plain array, but a ") +
                      nb::inst_name(object).c_str() +
                      " has arithmetic of its own; use tnp.asarray to take its elements");
}

const Array &Operand::get() const {
  if (converted)
    return *converted;
  if (const NDArray *array = arrayIn(object))
    return converted.emplace(array->value());
  if (isPythonNumber(object))
    return converted.emplace(toScalar(object));
  if (Unboxed scalar; unboxOther(object, scalar) && !DeviceScope::current())
    return converted.emplace(detail::box(scalar));
  Array elements = toArray(object);
  requirePlainArithmetic(object);
  return converted.emplace(std::move(elements));
}

Array Operand::take() const {
  Array value = get();
  converted.reset();
  return value;
}

/// `toArray`, but a NumPy array stays in its own memory in the scope of a GPU too, as a tnp array
/// does, so that a write can reach it.
static Array toArrayInPlace(nb::handle object, std::optional<bool> copy, detail::Writes &writes) {
  std::optional<DeviceScope> host;
  if (DeviceScope::current() && nb::isinstance(object, numpy().attr("ndarray")))
    host.emplace(Device());
  return toArray(object, {}, copy, &writes);
}

nb::object toNDArray(nb::handle object) {
  if (arrayIn(object))
    return nb::borrow(object);
  if (isPythonNumber(object))
    return nb::cast(Array(toScalar(object)));
  auto writes = detail::Writes::own_copy;
  Array elements = toArrayInPlace(object, {}, writes);
  requirePlainArithmetic(object);
  static const nb::handle kScalar = numpy().attr("generic");
  const bool isScalar = elements.ndim() == 0 && nb::isinstance(object, kScalar);
  // It could not be shared, so a write would never reach it.
  static const nb::handle kArray = numpy().attr("ndarray");
  if (writes == detail::Writes::own_copy && nb::isinstance(object, kArray))
    writes = detail::Writes::refused;
  return wrap(NDArray(std::move(elements), isScalar ? detail::Writes::own_copy : writes, isScalar));
}

Variable toVariable(nb::handle object) {
  const NDArray *own = arrayIn(object);
  // A transformation does not know if what it passes was a scalar, so that one takes writes too.
  if (own && (!own->isScalar() || detail::is_recorded(own->value())))
    return own->variable();
  if (!own && nb::isinstance(object, numpy().attr("ndarray"))) {
    auto writes = detail::Writes::own_copy;
    Array elements = toArrayInPlace(object, /*copy=*/false, writes);
    return detail::make_variable(std::move(elements), {.writes = writes});
  }
  throw TypeError(std::string("only an array can be written to, got ") +
                  (own ? "a scalar; make one with array()" : nb::inst_name(object).c_str()));
}

const Array &Operand::beside(const Operand &other) const {
  if (PyLong_CheckExact(object.ptr()) && !within64Bits(object) &&
      issubdtype(other.get().dtype(), inexact))
    return converted.emplace(toScalar(nb::float_(object)));
  return get();
}

MaybeArray toMask(nb::handle where) {
  if (where.is(Py_True) || where.is_none())
    return std::nullopt;
  // Only an array must hold bools already.
  return nb::hasattr(where, "dtype") ? toOperand(where) : toArray(where, bool_);
}

Arrays toArrays(nb::handle items) {
  Arrays arrays;
  for (const nb::handle item : items)
    arrays.push_back(toOperand(item));
  return arrays;
}

constexpr std::size_t kDTypeCount = static_cast<std::size_t>(complex128) + 1;

static nb::object numpyDType(nb::handle description) { return numpy().attr("dtype")(description); }

/// The `DType` for each of the usual ways to write one.
static nb::handle spellings() {
  static const nb::handle table = nb::dict().release();
  return table;
}

/// NumPy keeps these for as long as the interpreter lives.
static std::array<nb::handle, kDTypeCount> dtypeObjects;

nb::handle fromDType(DType dtype) {
  nb::handle &entry = dtypeObjects[static_cast<std::size_t>(dtype)];
  if (!entry) {
    // Importing it teaches NumPy the name. Few programs need it, so none waits for it at start-up.
    if (dtype == bfloat16)
      nb::module_::import_("ml_dtypes");
    const nb::object spelled = nb::cast(name(dtype));
    entry = numpyDType(spelled).release();
    for (const nb::handle spelling : {entry, nb::handle(spelled), nb::handle(entry.attr("type"))})
      spellings()[spelling] = static_cast<int>(dtype);
  }
  return entry;
}

MaybeDType findDType(nb::handle dtype) {
  for (std::size_t each = 0; each < kDTypeCount; ++each)
    if (dtype.is(dtypeObjects[each]))
      return static_cast<DType>(each);
  if (const nb::handle known = PyDict_GetItem(spellings().ptr(), dtype.ptr()))
    return static_cast<DType>(nb::cast<int>(known));
  if (PyUnicode_Check(dtype.ptr()) && nb::cast<std::string_view>(dtype) == name(bfloat16))
    return bfloat16;
  const nb::object given = numpyDType(dtype);
  const bool isExtension = nb::cast<char>(given.attr("kind")) == 'V';
  for (std::size_t each = 0; each < kDTypeCount; ++each)
    if (const auto candidate = static_cast<DType>(each);
        (candidate == bfloat16) == isExtension && given.equal(fromDType(candidate)))
      return candidate;
  return std::nullopt;
}

DType toDType(nb::handle dtype) {
  if (const MaybeDType found = findDType(dtype))
    return *found;
  throw TypeError(
      std::string("tnp has no dtype ") + nb::str(numpyDType(dtype)).c_str() +
      "; it has bool, the integers, and floats and complex numbers of up to 64 bits a part");
}

/// Nothing unless `object` is an integer of a trace. Whatever else is refused as `__index__` does.
static std::optional<Extent> tracedExtentIn(nb::handle object) {
  const NDArray *array = arrayIn(object);
  if (!array || array->ndim() > 0 || !issubdtype(array->dtype(), integer) ||
      detail::current_trace() == 0)
    return std::nullopt;
  return Extent(array->value());
}

ExtentLike toExtent(nb::handle integer) {
  const std::optional<Extent> traced = tracedExtentIn(integer);
  return traced ? *traced : toClamped(integer);
}

static Extent toAxisExtent(nb::handle integer) {
  const std::optional<Extent> traced = tracedExtentIn(integer);
  return traced ? *traced : toInteger(integer);
}

nb::object fromExtent(Extent extent) {
  return extent.is_static() ? nb::int_(extent.value()) : nb::cast(Array(extent));
}

nb::tuple fromShape(const Shape &shape) {
  auto extents = nb::steal<nb::tuple>(PyTuple_New(std::ssize(shape)));
  if (!extents.is_valid())
    nb::raise_python_error();
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    PyTuple_SET_ITEM(extents.ptr(), axis, fromExtent(shape.extent(axis)).release().ptr());
  return extents;
}

static Shape toShapeBy(nb::handle extents, auto convert) {
  // A float is refused as an integer, and not as a sequence.
  if (PyLong_Check(extents.ptr()) || PyFloat_Check(extents.ptr()) ||
      (PyIndex_Check(extents.ptr()) &&
       nb::cast<int>(nb::getattr(extents, "ndim", nb::int_(0))) == 0))
    return convert(extents);
  Shape shape;
  for (const nb::handle extent : extents)
    shape.push_back(convert(extent));
  return shape;
}

Shape toShape(nb::handle extents) { return toShapeBy(extents, toAxisExtent); }

Axes toAxes(nb::handle axes) {
  const auto toAxis = [](nb::handle axis) { return toInteger(axis); };
  return axes.is_none() ? Axes() : Axes(toShapeBy(axes, toAxis));
}

/// The arrays of `out=`, or of a result, which may each be a tuple.
static nb::tuple each(nb::handle arrays) {
  return PyTuple_Check(arrays.ptr()) ? nb::borrow<nb::tuple>(arrays) : nb::make_tuple(arrays);
}

void Out::check() const {
  if (!object.is_none())
    for (const nb::handle target : each(object))
      if (!target.is_none())
        toVariable(target);
}

nb::object Out::deliver(nb::object result) const {
  if (object.is_none())
    return result;
  const nb::tuple targets = each(object), results = each(result);
  if (targets.size() != results.size())
    throw ValueError("out: needs " + std::to_string(results.size()) + " arrays, got " +
                     std::to_string(targets.size()));
  nb::list delivered;
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const nb::handle target = targets[position];
    delivered.append(target.is_none() ? nb::handle(results[position]) : target);
    if (target.is_none())
      continue;
    const Variable variable = toVariable(target);
    const Array values = toOperand(results[position]);
    // Extents that are not known yet are left to `copyto`.
    if (values.shape().is_static() && variable.shape().is_static()
            ? values.shape() != variable.shape()
            : values.ndim() != variable.ndim())
      throw ValueError("out: needs an array of the result's shape, " +
                       std::string(nb::repr(results[position].attr("shape")).c_str()) + ", got " +
                       nb::repr(target.attr("shape")).c_str());
    if (!arrayIn(target))
      detail::require_no_gradient(values, "out=, with an array of NumPy's");
    copyto(variable, values);
  }
  return PyTuple_Check(result.ptr()) ? nb::tuple(delivered) : nb::object(delivered[0]);
}

void Placement::check() {
  if (!object.is_none())
    scope = std::make_shared<DeviceScope>(get());
}

Device Placement::get() const {
  return nb::isinstance<Device>(object) ? nb::cast<Device>(object)
                                        : Device(nb::str(object).c_str());
}

} // namespace tnp::python
