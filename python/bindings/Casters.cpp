// Converts numbers, dtypes, shapes and arrays.
#include "Casters.h"

#include <nanobind/stl/string.h>

#include <array>

namespace tnp::python {

nb::handle numpy() {
  static const nb::handle module = nb::module_::import_("numpy").release();
  return module;
}

const Array *arrayIn(nb::handle object) {
  static const nb::handle type = nb::type<Array>();
  return object.type().is(type) ? nb::inst_ptr<Array>(object) : nullptr;
}

static std::int64_t toInteger(nb::handle object) {
  const std::int64_t value = PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError);
  if (value == -1 && PyErr_Occurred())
    nb::raise_python_error();
  return value;
}

Scalar toScalar(nb::handle number) {
  if (PyFloat_CheckExact(number.ptr()))
    return PyFloat_AS_DOUBLE(number.ptr());
  if (PyBool_Check(number.ptr()))
    return number.is(Py_True);
  if (PyLong_Check(number.ptr()))
    return toInteger(number);
  if (!nb::hasattr(number, "item"))
    throw TypeError(std::string("needs a number, got ") + nb::inst_name(number).c_str());
  const nb::object item = number.attr("item")();
  // The item of a long double is that same number.
  return toScalar(item.type().is(number.type()) ? nb::float_(item) : item);
}

const Array &Operand::get() const {
  if (const Array *array = arrayIn(object))
    return *array;
  if (converted)
    return *converted;
  // NumPy's float64 derives from Python's float, but is not weak.
  if (PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr()))
    return converted.emplace(toScalar(object));
  return converted.emplace(toArray(object));
}

Arrays toArrays(const Operands &items) {
  Arrays arrays;
  for (const nb::handle item : items)
    arrays.push_back(Operand(item).get());
  return arrays;
}

Array Operand::unaliased(Array result) const {
  return converted && result.is_lent() ? array(result) : std::move(result);
}

constexpr std::array kDTypes{bool_, uint8, int32, int64, float32, float64};

static nb::object numpyDType(nb::handle description) { return numpy().attr("dtype")(description); }

nb::handle fromDType(DType dtype) {
  // NumPy keeps these for as long as the interpreter lives.
  static std::array<nb::handle, kDTypes.size()> known;
  nb::handle &entry = known[static_cast<std::size_t>(dtype)];
  if (!entry)
    entry = numpyDType(nb::str(name(dtype).data(), name(dtype).size())).release();
  return entry;
}

std::optional<DType> findDType(nb::handle dtype) {
  for (const DType candidate : kDTypes)
    if (dtype.is(fromDType(candidate)))
      return candidate;
  const nb::object given = numpyDType(dtype);
  for (const DType candidate : kDTypes)
    if (given.equal(fromDType(candidate)))
      return candidate;
  return std::nullopt;
}

DType toDType(nb::handle dtype) {
  if (const std::optional<DType> found = findDType(dtype))
    return *found;
  std::string offered;
  for (const DType candidate : kDTypes)
    offered.append(" ").append(name(candidate));
  throw TypeError(std::string("tnp has no dtype ") + nb::str(numpyDType(dtype)).c_str() +
                  "; it has" + offered);
}

Shape toShape(nb::handle extents) {
  if (PyLong_Check(extents.ptr()) ||
      (PyIndex_Check(extents.ptr()) &&
       nb::cast<int>(nb::getattr(extents, "ndim", nb::int_(0))) == 0))
    return toInteger(extents);
  Shape shape;
  for (const nb::handle extent : extents)
    shape.push_back(toInteger(extent));
  return shape;
}

} // namespace tnp::python
