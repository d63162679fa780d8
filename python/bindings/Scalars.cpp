// Takes numbers out of Python's objects by value, and puts results into new scalars.
#include "Scalars.h"

#include "Casters.h"

#include <cstring>

namespace tnp::python {

template <class T> static T as(const Unboxed &x) {
  T value;
  std::memcpy(static_cast<void *>(&value), &x.words, sizeof value);
  return value;
}

bool unboxOther(nb::handle object, Unboxed &result) {
  if (PyComplex_CheckExact(object.ptr())) {
    detail::unbox(&reinterpret_cast<PyComplexObject *>(object.ptr())->cval, complex128, result);
    result.weak = true;
    return true;
  }
  // The commonest come first. bfloat16 is left out, since naming its type imports a package.
  static constexpr std::array kDTypes{float64, int64,     float32, bool_,  complex128,
                                      int32,   complex64, uint8,   int8,   int16,
                                      uint16,  uint32,    uint64,  float16};
  static const auto kTypes = [] {
    std::array<nb::handle, kDTypes.size()> types;
    std::ranges::transform(kDTypes, types.begin(), [](DType dtype) {
      return nb::object(fromDType(dtype).attr("type")).release();
    });
    return types;
  }();
  const auto *type =
      std::ranges::find(kTypes, object.type().ptr(), [](nb::handle each) { return each.ptr(); });
  if (type == kTypes.end())
    return false;
  // NumPy's C API has the value right behind the header: `PyArrayScalar_VAL`.
  detail::unbox(object.ptr() + 1, kDTypes[type - kTypes.begin()], result);
  return true;
}

nb::object numberOf(const NDArray &array) {
  Unboxed room;
  const Unboxed *x = detail::is_unobserved() ? array.element(room) : nullptr;
  if (!x)
    return {};
  if (x->dtype == float64)
    return nb::float_(as<double>(*x));
  if (x->dtype == bool_)
    return nb::bool_(x->words[0] != 0);
  if (isInteger(x->dtype))
    return x->dtype == uint64 ? nb::int_(x->words[0]) : nb::int_(as<std::int64_t>(*x));
  double real = 0;
  return detail::store(*x, float64, &real) ? nb::float_(real) : nb::object();
}

using Positions = std::array<std::int64_t, detail::max_rank>;

/// The integers of `key`, in `room`, if it has nothing else. Else none.
[[gnu::always_inline]] static inline detail::Position positionIn(nb::handle key, Positions &room) {
  PyObject *single = key.ptr();
  const std::span<PyObject *const> items =
      PyTuple_CheckExact(single) ? std::span(&PyTuple_GET_ITEM(single, 0), PyTuple_GET_SIZE(single))
                                 : std::span(&single, 1);
  if (items.size() > room.size())
    return {};
  for (std::size_t axis = 0; axis < items.size(); ++axis)
    if (PySlice_Check(items[axis]) || !readInteger(items[axis], room[axis]))
      return {};
  return {room.data(), items.size()};
}

nb::object getElement(const NDArray &array, detail::Position position) {
  if (!detail::is_unobserved())
    return {};
  return newScalar([&](Unboxed &result) { return array.load(position, result); });
}

nb::object getElement(const NDArray &array, nb::handle key) {
  Positions room;
  const detail::Position position = positionIn(key, room);
  if (position.empty() || array.holdsOnlyNumber() || !detail::is_unobserved())
    return {};
  return newScalar([&](Unboxed &result) { return array.load(position, result); });
}

bool setElement(const NDArray &array, nb::handle key, nb::handle value) {
  Positions positionRoom;
  Unboxed valueRoom;
  const detail::Position position = positionIn(key, positionRoom);
  const Unboxed *element = position.empty() || array.holdsOnlyNumber() || !detail::is_unobserved()
                               ? nullptr
                               : unboxed(value, valueRoom);
  return element && detail::store_element(array.variable(), position, *element);
}

/// Each of these promotes to the next, in every mode that allows it at all.
static std::ptrdiff_t rankAmongLiterals(DType dtype) {
  constexpr std::array kLiterals{bool_, int64, float64, complex128};
  const auto *found = std::ranges::find(kLiterals, dtype);
  return found == kLiterals.end() ? -1 : found - kLiterals.begin();
}

std::optional<Array> vectorOfScalars(nb::handle items, std::optional<DType> dtype) {
  const std::size_t count = PySequence_Fast_GET_SIZE(items.ptr());
  if (count == 0 || detail::promotion_settings() != 0 || !detail::is_unobserved())
    return std::nullopt;
  std::vector<Unboxed> values;
  std::optional<DType> common;
  // Reading a variable may wait for its lock, and meanwhile another thread may change the list.
  for (std::size_t index = 0; std::cmp_less(index, PySequence_Fast_GET_SIZE(items.ptr()));
       ++index) {
    const nb::object item = nb::borrow(PySequence_Fast_GET_ITEM(items.ptr(), index));
    Unboxed room;
    const Unboxed *value = unboxed(item, room);
    if (!value)
      return std::nullopt;
    if (common && common != value->dtype) {
      if (rankAmongLiterals(*common) < 0 || rankAmongLiterals(value->dtype) < 0)
        return std::nullopt;
      common = std::ranges::max(*common, value->dtype, {}, rankAmongLiterals);
    } else {
      common = value->dtype;
    }
    values.reserve(count);
    values.push_back(*value);
  }
  if (!common || dtype.value_or(*common) != *common)
    return std::nullopt;
  return detail::box(values, *common);
}

} // namespace tnp::python
