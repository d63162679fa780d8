// `Spec`, and the open axes that it can have.
#include "Bindings.h"

namespace tnp::python {
namespace {

/// Python's `OpenAxis`. The extent keeps its name alive.
struct Axis {
  Extent extent;
};

OpenAxis partsOf(const Axis &axis) { return OpenAxis::of(axis.extent).value(); }

nb::tuple nameAndBound(const Axis &axis) {
  const auto [name, bound] = partsOf(axis);
  return nb::make_tuple(name.empty() ? nb::none() : nb::cast(name), bound);
}

Extent toDeclaredExtent(nb::handle item) {
  if (item.is_none())
    return OpenAxis();
  if (nb::isinstance<nb::str>(item))
    return OpenAxis{.name = nb::cast<std::string_view>(item)};
  if (nb::isinstance<Axis>(item))
    return nb::cast<Axis>(item).extent;
  const Extent extent = toExtent(item);
  if (extent.is_static() && extent < 0)
    throw ValueError("Spec: an extent cannot be negative, got " + std::to_string(extent.value()) +
                     "; write None for an axis that may have any");
  return extent;
}

Shape toDeclaredShape(nb::handle extents) {
  if (!nb::isinstance<nb::tuple>(extents) && !nb::isinstance<nb::list>(extents)) {
    const Shape::Extents given = toShape(extents).extents();
    nb::list items;
    for (const Extent extent : given)
      items.append(fromExtent(extent));
    return toDeclaredShape(items);
  }
  Shape shape;
  for (const nb::handle item : extents)
    shape.push_back(toDeclaredExtent(item));
  return shape;
}

nb::tuple fromDeclaredShape(const Shape &shape) {
  nb::list items;
  for (const Extent extent : shape.extents())
    if (const std::optional<OpenAxis> open = OpenAxis::of(extent); !open)
      items.append(fromExtent(extent));
    else
      items.append(open->bound ? nb::cast(Axis{extent}) : nb::object(nameAndBound({extent})[0]));
  return nb::tuple(items);
}

nb::tuple partsOf(const Spec &spec) {
  return nb::make_tuple(fromDeclaredShape(spec.shape), name(spec.dtype));
}

/// Makes a class compare, hash, print and pickle as the arguments of its constructor do.
template <class T> void goByParts(nb::class_<T> &type, nb::tuple (*parts)(const T &)) {
  type.def(
          "__eq__", [=](const T &self, const T &other) { return parts(self).equal(parts(other)); },
          nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [=](const T &self) { return nb::hash(parts(self)); })
      .def("__repr__",
           [=](const T &self) {
             return nb::str("{}{}").format(nb::type<T>().attr("__name__"), parts(self));
           })
      .def(
          "__reduce__", [=](const T &self) { return nb::make_tuple(nb::type<T>(), parts(self)); },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"));
}

} // namespace

void bindSpecs(nb::module_ &module) {
  nb::class_<Axis> axis(
      module, "OpenAxis", nb::is_final(),
      "An axis of a `Spec` that may have any extent up to `bound`.\n\nAxes of one "
      "`name` have one extent. Without a bound, the name alone or None will do.");
  axis.def(
          "__init__",
          [](Axis *self, const std::optional<std::string> &name,
             std::optional<std::int64_t> bound) {
            new (self) Axis{OpenAxis{.name = name.value_or(""), .bound = bound}};
          },
          "name"_a = nb::none(), "bound"_a = nb::none())
      .def_prop_ro(
          "name", [](const Axis &self) { return nb::object(nameAndBound(self)[0]); },
          nb::sig("def name(self) -> str | None"), "What ties it to other axes.")
      .def_prop_ro(
          "bound", [](const Axis &self) { return partsOf(self).bound; },
          "The largest extent that a call may have.");
  goByParts(axis, nameAndBound);

  nb::class_<Spec> spec(module, "Spec", nb::is_final(),
                        "The shape and the dtype of an array, without its values.\n\nAn extent may "
                        "be None, a name or an `OpenAxis`, which leaves that axis open.");
  spec.def(
          "__init__",
          [](Spec *self, nb::handle shape, DTypeLike dtype) {
            new (self) Spec{toDeclaredShape(shape), dtype};
          },
          "shape"_a, "dtype"_a = "float64")
      .def_prop_ro(
          "shape", [](const Spec &self) { return fromDeclaredShape(self.shape); },
          nb::sig("def shape(self) -> tuple[typing.Any, ...]"), "The extent of each axis.")
      .def_prop_ro(
          "dtype", [](const Spec &self) { return nb::borrow(fromDType(self.dtype)); },
          nb::sig("def dtype(self) -> numpy.dtype[typing.Any]"), "The type of the elements.")
      .def("_example", [](const Spec &self) { return detail::example_of(self); });
  goByParts<Spec>(spec, partsOf);
}

} // namespace tnp::python
