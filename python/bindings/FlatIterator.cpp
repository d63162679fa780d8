// `x.flat`: an iterator over the elements, which also stands for the flattened array.
#include "Bindings.h"

namespace tnp::python {
namespace {

struct FlatIterator {
  nb::object base;
  Array elements;
  std::int64_t index = 0;
};

} // namespace

const Array *elementsOfFlatIterator(nb::handle object) {
  static const nb::handle type = nb::type<FlatIterator>();
  return object.type().is(type) ? &nb::inst_ptr<FlatIterator>(object)->elements : nullptr;
}

void bindFlatIterator(nb::module_ &module, ArrayClass &ndarray) {
  std::vector<PyType_Slot> slots = operatorSlots();
  slots.emplace_back();
  const auto next = [](FlatIterator &self) {
    if (self.index == self.elements.size())
      throw nb::stop_iteration();
    return self.elements(self.index++);
  };
  nb::class_<FlatIterator>(module, "flatiter", nb::type_slots(slots.data()), nb::is_final(),
                           "An iterator over the elements of an array, in row-major order.")
      .def_ro("base", &FlatIterator::base, "The array.")
      .def_ro("index", &FlatIterator::index, "The position of the next element.")
      .def("__iter__", [](nb::handle_t<FlatIterator> self) { return nb::borrow(self); })
      .def("__next__", next)
      .def("__len__", [](const FlatIterator &self) { return self.elements.size(); })
      .def("__getitem__",
           [](const FlatIterator &self, nb::handle index) -> nb::object {
             return nb::cast(self.elements)[index];
           })
      .def("__getattr__",
           [](const FlatIterator &self, const nb::str &name) {
             return nb::getattr(nb::cast(self.elements), name);
           })
      // NumPy looks for this one on the type.
      .def("__array__",
           [](const FlatIterator &self, const nb::args &args, const nb::kwargs &kwargs) {
             return nb::cast(self.elements).attr("__array__")(*args, **kwargs);
           });
  ndarray.def_prop_ro(
      "flat",
      [](nb::pointer_and_handle<NDArray> self) {
        return FlatIterator{nb::borrow(self.h), ravel(self.p->value())};
      },
      "An iterator over the elements, which is also indexed and computed with as `ravel()` is.");
}

} // namespace tnp::python
