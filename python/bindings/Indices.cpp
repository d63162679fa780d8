// Arrays of coordinates, and the edits that take positions.
#include "Bindings.h"

namespace tnp::python {

static std::vector<GridRange>
toRanges(const nb::typed<nb::tuple, nb::slice, nb::ellipsis> &slices) {
  std::vector<GridRange> ranges;
  for (const nb::handle each : slices) {
    if (!PySlice_Check(each.ptr()))
      throw TypeError("a grid needs a slice for each axis");
    const auto part = [&](const char *name, Scalar otherwise) {
      return unlessNone<toScalar>(each.attr(name)).value_or(otherwise);
    };
    ranges.push_back({part("start", 0), toScalar(each.attr("stop")), part("step", 1)});
  }
  return ranges;
}

/// `ogrid` of `slices`. In a trace, integer bounds may be known only at run time.
static Arrays sparseGrid(const nb::typed<nb::tuple, nb::slice, nb::ellipsis> &slices) {
  const auto holdsIntegers = [](nb::handle each) {
    const auto isInteger = [&](const char *name) {
      const nb::object part = each.attr(name);
      const NDArray *array = arrayIn(part);
      return array ? issubdtype(array->dtype(), integer)
                   : part.is_none() || PyLong_CheckExact(part.ptr());
    };
    return PySlice_Check(each.ptr()) && isInteger("start") && isInteger("stop") &&
           isInteger("step");
  };
  if (detail::current_trace() == 0 || !std::all_of(slices.begin(), slices.end(), holdsIntegers))
    return ogrid(toRanges(slices));
  Arrays vectors;
  for (const nb::handle each : slices)
    vectors.push_back(arange(Extent(unlessNone<toExtent>(each.attr("start")).value_or(0)),
                             Extent(toExtent(each.attr("stop"))),
                             unlessNone<toExtent>(each.attr("step")).value_or(1)));
  return meshgrid(vectors, {.sparse = true, .indexing = "ij"});
}

static nb::object coordinates(const Shape &dimensions, MaybeDType dtype, bool sparse) {
  if (!sparse)
    return nb::cast(indices(dimensions, dtype.value_or(int64)));
  Arrays vectors;
  for (const Extent extent : dimensions.extents())
    vectors.push_back(arange(extent, dtype));
  return tupleOf(meshgrid(vectors, {.sparse = true, .indexing = "ij"}));
}

static Array toPositions(nb::handle obj, const Array &arr, MaybeInt axis) {
  return PySlice_Check(obj.ptr())
             ? toOperand(nb::cast(arange(axis ? arr.extent(*axis) : arr.shape().product()))[obj])
             : toOperand(obj);
}

void bindIndices(const Binder &bind) {
  const auto k = "k"_a = 0, order = "order"_a = "C";
  const auto axis = optional("axis");
  bind.function("indices", coordinates, "dimensions"_a, optional("dtype"), "sparse"_a = false);
  bind.module.def("_ogrid", sparseGrid);
  bind.module.def("_mgrid", [](const nb::typed<nb::tuple, nb::slice, nb::ellipsis> &slices) {
    return slices.empty() ? mgrid({}) : stack(broadcast_arrays(sparseGrid(slices)));
  });
  using Modes = std::vector<std::string_view>;
  const auto flat = [](const Arrays &index, const Shape &dims,
                       const std::variant<std::string_view, Modes> &mode, std::string_view how) {
    return ravel_multi_index(index, dims,
                             mode.index() == 0 ? Modes{std::get<0>(mode)} : std::get<1>(mode), how);
  };
  bind.function("ravel_multi_index", flat, "multi_index"_a, "dims"_a, "mode"_a = "raise", order);
  bind.function("unravel_index", unravel_index, "indices"_a, "shape"_a, order);
  bind.function("diag_indices_from", diag_indices_from, "arr"_a);
  bind.function("tril_indices", tril_indices, "n"_a, k, optional("m"));
  bind.function("triu_indices", triu_indices, "n"_a, k, optional("m"));
  bind.function("tril_indices_from", tril_indices_from, "arr"_a, k);
  bind.function("triu_indices_from", triu_indices_from, "arr"_a, k);

  const auto inserted = [](const Array &arr, nb::handle obj, const Array &values, MaybeInt along) {
    return insert(arr, toPositions(obj, arr, along), values, along);
  };
  bind.function("insert", inserted, "arr"_a, "obj"_a, "values"_a, axis);
  const auto deleted = [](const Array &arr, nb::handle obj, MaybeInt along) {
    return delete_(arr, toPositions(obj, arr, along), along);
  };
  bind.module.def("delete", glue(+deleted), docOf("delete_"), "arr"_a, "obj"_a, axis);
  bind.function("resize", resize, "a"_a, "new_shape"_a);
}

} // namespace tnp::python
