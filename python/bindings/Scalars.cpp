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

static bool isInteger(DType dtype) { return dtype >= int8 && dtype <= uint64; }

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

/// The value of `array`, unless a trace has to note that it was read.
static const Unboxed *readable(const NDArray &array, Unboxed &room) {
  return detail::current_trace() == 0 ? array.element(room) : nullptr;
}

std::optional<std::int64_t> knownInteger(nb::handle object) {
  Unboxed room;
  const NDArray *array = arrayIn(object);
  const Unboxed *x = array ? readable(*array, room) : unboxed(object, room);
  if (!x || !isInteger(x->dtype) || (x->dtype == uint64 && as<std::int64_t>(*x) < 0))
    return std::nullopt;
  return as<std::int64_t>(*x);
}

nb::object numberOf(const NDArray &array) {
  Unboxed room;
  const Unboxed *x = readable(array, room);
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

std::optional<bool> truthOfScalar(const NDArray &array) {
  Unboxed room;
  const Unboxed *x = readable(array, room);
  if (x && (x->dtype == bool_ || isInteger(x->dtype)))
    return x->words[0] != 0;
  bool holds = false;
  const bool isKnown =
      x && detail::compare(detail::Relation::not_equal, *x, {{}, x->dtype, true}, holds);
  return isKnown ? std::optional(holds) : std::nullopt;
}

/// A new scalar, if `fill` succeeds. It writes straight into the object, since copying a value that
/// was just stored in parts stalls the CPU.
[[gnu::always_inline]] static inline nb::object newScalar(const auto &fill) {
  auto [object, array] = emplace(NDArray::kUnboxed);
  return fill(array.unboxedValue()) ? std::move(object) : nb::object();
}

nb::object applyToScalars(detail::Operator op, nb::handle left, nb::handle right) {
  std::array<Unboxed, 2> room;
  const Unboxed *a = unboxed(left, room[0]), *b = a ? unboxed(right, room[1]) : nullptr;
  if (!b)
    return {};
  return newScalar([&](Unboxed &result) { return detail::apply(op, *a, *b, result); });
}

nb::object applyToScalar(detail::Operator op, nb::handle operand) {
  Unboxed room;
  const Unboxed *x = unboxed(operand, room);
  if (!x)
    return {};
  return newScalar([&](Unboxed &result) { return detail::apply(op, *x, result); });
}

nb::object compareScalars(nb::handle left, nb::handle right, int comparison) {
  using enum detail::Relation;
  static constexpr std::array kFromLtToGe{less,      less_equal, equal,
                                          not_equal, greater,    greater_equal};
  std::array<Unboxed, 2> room;
  const Unboxed *a = unboxed(left, room[0]), *b = a ? unboxed(right, room[1]) : nullptr;
  bool holds = false;
  if (!b || !detail::compare(kFromLtToGe[comparison], *a, *b, holds))
    return {};
  return newScalar([&](Unboxed &result) {
    result = {{holds ? 1U : 0U}, bool_, /*weak=*/false};
    return true;
  });
}

using Positions = std::array<std::int64_t, detail::max_rank>;

/// The integers of `key`, in `room`, if it has one for each axis of `array`. Else none.
static detail::Position positionIn(const NDArray &array, nb::handle key, Positions &room) {
  PyObject *single = key.ptr();
  const std::span<PyObject *const> items =
      PyTuple_CheckExact(single) ? std::span(&PyTuple_GET_ITEM(single, 0), PyTuple_GET_SIZE(single))
                                 : std::span(&single, 1);
  if (items.size() != array.shape().size())
    return {};
  for (std::size_t axis = 0; axis < items.size(); ++axis) {
    const std::optional<std::int64_t> index =
        PySlice_Check(items[axis]) ? std::nullopt : knownInteger(items[axis]);
    if (!index)
      return {};
    room[axis] = *index;
  }
  return {room.data(), items.size()};
}

nb::object getElement(const NDArray &array, detail::Position position) {
  return newScalar([&](Unboxed &result) { return array.load(position, result); });
}

nb::object getElement(const NDArray &array, nb::handle key) {
  Positions room;
  const detail::Position position = positionIn(array, key, room);
  return position.empty() ? nb::object() : getElement(array, position);
}

bool setElement(const NDArray &array, nb::handle key, nb::handle value) {
  Positions positionRoom;
  Unboxed valueRoom;
  const detail::Position position = positionIn(array, key, positionRoom);
  const Unboxed *element = position.empty() ? nullptr : unboxed(value, valueRoom);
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
