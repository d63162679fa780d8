// `x.flat`: an iterator over the elements, which also stands for the flattened array.
#include "Bindings.h"

namespace tnp::python {
namespace {

struct FlatIterator {
  const NDArray &array() const { return *arrayIn(base); }
  Array elements() const { return ravel(array().value()); }

  /// Flattening a view would copy all its elements.
  Array at(std::int64_t position) const {
    const std::int64_t size = array().size();
    if (position < -size || position >= size)
      throw IndexError("flat: " + std::to_string(position) + " is out of range for " +
                       std::to_string(size) + " elements");
    position += position < 0 ? size : 0;
    Shape coordinates = array().shape();
    for (std::int64_t &extent : coordinates | std::views::reverse)
      position /= std::exchange(extent, position % extent);
    return array().value().index(std::vector<Index>(coordinates.begin(), coordinates.end()));
  }

  nb::object base;
  std::int64_t index = 0;
};

} // namespace

MaybeArray elementsOfFlatIterator(nb::handle object) {
  static const nb::handle type = nb::type<FlatIterator>();
  return object.type().is(type) ? MaybeArray(nb::inst_ptr<FlatIterator>(object)->elements())
                                : std::nullopt;
}

/// As in NumPy, the values repeat as needed.
static void setItems(const FlatIterator &self, nb::handle key, const Operand &values) {
  const Variable target = toVariable(self.base);
  if (key.is(Py_Ellipsis) || PySlice_Check(key.ptr())) {
    if (detail::current_trace() != 0)
      return put(target, arange(target.shape().product()).index(toIndices(key)), values.get());
    const auto range = key.is(Py_Ellipsis) ? nb::slice(target.size()) : nb::borrow<nb::slice>(key);
    const auto [start, stop, step, count] = range.compute(target.size());
    return put(target, arange(start, stop, step), values.get());
  }
  const std::vector<Index> items = toIndices(key);
  const auto *item = items.size() == 1 ? &detail::Access::item(items[0]) : nullptr;
  if (const auto *position = std::get_if<std::int64_t>(item))
    return put(target, *position, values.get());
  const auto *positions = std::get_if<Array>(item);
  if (!positions || issubdtype(positions->dtype(), inexact))
    throw IndexError("flat: takes an integer, a slice, or one array of integers or bools");
  if (positions->dtype() == bool_)
    place(target, *positions, values.get());
  else
    put(target, *positions, values.get());
}

void bindFlatIterator(nb::module_ &module, ArrayClass &ndarray) {
  std::vector<PyType_Slot> slots = operatorSlots();
  slots.emplace_back();
  const auto next = [](FlatIterator &self) {
    if (self.index == self.array().size())
      throw nb::stop_iteration();
    return self.at(self.index++);
  };
  nb::class_<FlatIterator>(module, "flatiter", nb::type_slots(slots.data()), nb::is_final(),
                           "An iterator over the elements of an array, in row-major order.")
      .def_ro("base", &FlatIterator::base, "The array.")
      .def_ro("index", &FlatIterator::index, "The position of the next element.")
      .def("__iter__", [](nb::handle_t<FlatIterator> self) { return nb::borrow(self); })
      .def("__next__", next)
      .def("__len__", [](const FlatIterator &self) { return self.array().size(); })
      .def("__getitem__",
           [](const FlatIterator &self, nb::handle index) -> nb::object {
             if (PyLong_CheckExact(index.ptr()) && self.array().shape().is_static())
               return nb::cast(self.at(toClamped(index)));
             return nb::cast(self.elements())[index].attr("copy")();
           })
      .def("__setitem__", setItems)
      .def("__getattr__",
           [](const FlatIterator &self, const nb::str &name) {
             // `__array_interface__` would describe the memory of an array that is gone.
             if (std::string_view(name.c_str()).starts_with("__"))
               throw nb::attribute_error(name.c_str());
             // A method such as `fill` must not write to a copy.
             return nb::getattr(wrap({self.elements(), detail::Writes::refused, false}), name);
           })
      // NumPy looks for this one on the type.
      .def("__array__",
           [](const FlatIterator &self, const nb::args &args, const nb::kwargs &kwargs) {
             return nb::cast(self.elements()).attr("__array__")(*args, **kwargs);
           });
  ndarray.def_prop_rw(
      "flat", [](nb::handle_t<NDArray> self) { return FlatIterator{nb::borrow(self)}; },
      [](nb::handle_t<NDArray> self, const Operand &values) {
        setItems({nb::borrow(self)}, Py_Ellipsis, values);
      },
      "An iterator over the elements, which is also indexed, assigned to and computed with as "
      "`ravel()` is.");
}

} // namespace tnp::python
