// The functions that give views, through which a write reaches their operand.
#include "Bindings.h"

namespace tnp::python {

using Viewed = nb::typed<nb::object, Array>;
using ViewsFunction = std::function<Arrays(const Array &)>;

/// The ndarray of `source`, if it can have views. A scalar has none, and no result of a function
/// shares the memory of another library's array.
static const NDArray *viewable(nb::handle source) {
  const NDArray *array = arrayIn(source);
  return array && !array->isScalar() ? array : nullptr;
}

static nb::list viewsOf(nb::handle source, const ViewsFunction &function) {
  nb::list made;
  if (const NDArray *array = viewable(source))
    for (const Variable &view : array->variable().views(function))
      made.append(wrapView(source, view));
  else
    for (const Array &result : function(toOperand(source)))
      made.append(wrap(NDArray::created(result)));
  return made;
}

Viewed viewOf(nb::handle source, const std::function<Array(const Array &)> &function) {
  if (const NDArray *array = viewable(source))
    return wrapView(source, array->variable().view(function));
  const Array result = function(toOperand(source));
  // What a scalar is turned into stays one, as `x.sum().T` does.
  return arrayIn(source) || isPythonNumber(source) ? nb::cast(result) : nb::cast(unaliased(result));
}

/// `Function`, which gives a view of its first argument.
template <auto Function>
constexpr auto kViewing = []<class... Ps>(Array (*)(const Array &, Ps...)) {
  return +[](const Operand &a, Ps... arguments) {
    return viewOf(a.source(), [&](const Array &x) { return Function(x, arguments...); });
  };
}(+Function);

/// Lets a method take `(2, 3)` and `2, 3` alike.
static nb::object spread(const nb::args &items) {
  return items.size() == 1 ? nb::object(items[0]) : nb::object(items);
}

static bool isViewOf(nb::handle source, nb::handle result) {
  return viewable(source) &&
         detail::have_same_storage(arrayIn(source)->variable(), arrayIn(result)->variable());
}

static Viewed reshaped(const Operand &a, const Shape &shape, std::string_view order,
                       std::optional<bool> copy) {
  if (copy == true || (!viewable(a.source()) && copy != false))
    return wrap(NDArray::created(reshape(a.get(), shape, order)));
  const nb::object source = toNDArray(a.source());
  Viewed result = viewable(source) && order == "C"
                      ? Viewed(wrapView(source, arrayIn(source)->variable().reshape(shape)))
                      : viewOf(source, [&](const Array &x) { return reshape(x, shape, order); });
  if (copy == false && viewable(source) && !isViewOf(source, result))
    throw ValueError("reshape: an array with these strides cannot avoid a copy");
  return result;
}

static void setShape(nb::handle_t<NDArray> self, ShapeLike shape) {
  NDArray &array = *arrayIn(self);
  const Variable result = array.variable().reshape(shape);
  if (array.isScalar() || !detail::have_same_storage(array.variable(), result))
    throw nb::attribute_error("shape: an array with these strides cannot change it in place; use "
                              "reshape");
  array.become(result);
}

/// Unlike `reshape`, it gives no view that has gaps.
static Viewed raveled(const Operand &a, std::string_view order) {
  const NDArray *own = arrayIn(a.source());
  Viewed flat = reshaped(a, (own ? own->shape() : a.get().shape()).product(), order, std::nullopt);
  const NDArray &array = *arrayIn(flat);
  const bool hasGaps = array.variableIfMade() && !array.variable().is_contiguous();
  return hasGaps ? Viewed(wrap(NDArray::created(array.value()))) : flat;
}

template <auto AtLeast> static nb::object eachAtLeast(const nb::args &operands) {
  nb::list results;
  for (const nb::handle operand : operands)
    results.append(viewOf(operand, AtLeast));
  return results.size() == 1 ? nb::object(results[0]) : nb::tuple(results);
}

static Tuple<Array> broadcastEach(const nb::args &operands) {
  std::vector<Shape> shapes;
  for (const Array &array : toArrays(operands))
    shapes.push_back(array.shape());
  const Shape common = broadcast_shapes(shapes);
  nb::list results;
  for (const nb::handle operand : operands)
    results.append(kViewing<broadcast_to>(Operand(operand), common));
  return nb::tuple(results);
}

static Viewed readOnly(Viewed array) {
  if (const Variable *view = arrayIn(array)->variableIfMade())
    detail::set_writeable(*view, false);
  return array;
}

static Viewed diagonalOf(const Operand &a, std::int64_t offset, std::int64_t axis1,
                         std::int64_t axis2) {
  if (const NDArray *array = viewable(a.source()))
    return wrapView(a.source(), detail::diagonal_view(array->variable(), offset, axis1, axis2));
  return nb::cast(unaliased(diagonal(a.get(), offset, axis1, axis2)));
}

/// NumPy gives the parts as a list.
template <auto Split, class... Axis>
static nb::typed<nb::list, Array> parts(const Operand &whole, const Operand &cuts, Axis... axis) {
  const Array &given = cuts.get();
  const Sections sections = [&]() -> Sections {
    if (given.ndim() == 0)
      return given.item<std::int64_t>();
    if (detail::current_trace() == 0 || !issubdtype(given.dtype(), integer))
      return given.to_vector<std::int64_t>();
    const Shape::Extents positions = toShape(cuts.source()).extents();
    return std::vector<Extent>(positions.begin(), positions.end());
  }();
  return viewsOf(whole.source(), [&](const Array &x) { return Split(x, sections, axis...); });
}

template <auto Part> static Viewed partOf(nb::handle_t<NDArray> self) {
  return viewOf(self, detail::as_operator<Part, Array>);
}

template <auto Part> static void setPart(nb::handle_t<NDArray> self, const Operand &values) {
  const nb::object part = partOf<Part>(self);
  if (!isViewOf(self, part))
    throw TypeError("a scalar's parts, and the imaginary part of a real array, cannot be set");
  arrayIn(part)->variable().assign(values.get());
}

static Viewed transposed(nb::handle_t<NDArray> self) {
  const NDArray *array = viewable(self);
  return array ? Viewed(wrapView(self, array->variable().T())) : viewOf(self, &Array::T);
}

static void bindAttributes(ArrayClass &ndarray) {
  const auto base = [](const NDArray &a) {
    return nb::typed<nb::object, std::optional<Array>>(a.base ? a.base : nb::none());
  };
  ndarray
      .def_prop_rw(
          "shape", [](const NDArray &a) { return tupleOf(a.shape()); }, setShape,
          "The extent of each axis. Setting it reshapes the array in place.")
      .def_prop_ro("base", base, "The array that this one is a view of, or None.")
      .def_prop_rw("real", partOf<real>, setPart<real>, docOf("real"))
      .def_prop_rw("imag", partOf<imag>, setPart<imag>, docOf("imag"))
      .def_prop_ro("T", transposed, "The array with its axes reversed.")
      .def_prop_ro(
          "mT", [](nb::handle_t<NDArray> self) { return viewOf(self, &Array::mT); },
          "The array with its last two axes swapped.");
}

static void bindShapes(const Binder &bind) {
  const auto order = "order"_a = "C";
  bind.both("ravel", raveled, order);
  bind.both("squeeze", kViewing<squeeze>, optional("axis"));
  bind.method(
      "view",
      [](const Operand &a, MaybeDType dtype) {
        return viewOf(a.source(),
                      [&](const Array &x) { return x.view(dtype.value_or(x.dtype())); });
      },
      optional("dtype"));
  bind.function("reshape", reshaped, "a"_a, "shape"_a, order, nb::kw_only(), optional("copy"));
  const auto reshapeSpread = [](nb::handle_t<NDArray> self, const nb::args &shape,
                                std::string_view how, std::optional<bool> copy) {
    return reshaped(Operand(self), toShape(spread(shape)), how, copy);
  };
  bind.ndarray.def("reshape", reshapeSpread, docOf("reshape"), "shape"_a, order, optional("copy"));
  bind.function("expand_dims", kViewing<expand_dims>, "a"_a, "axis"_a);
  bind.function("atleast_1d", eachAtLeast<atleast_1d>);
  bind.function("atleast_2d", eachAtLeast<atleast_2d>);
  bind.function("atleast_3d", eachAtLeast<atleast_3d>);
  bind.function(
      "broadcast_to",
      [](const Operand &array, const Shape &shape) {
        return readOnly(kViewing<broadcast_to>(array, shape));
      },
      "array"_a, "shape"_a);
  bind.function("broadcast_arrays", broadcastEach);
}

static void bindAxes(const Binder &bind) {
  bind.both("swapaxes", kViewing<swapaxes>, "axis1"_a, "axis2"_a);
  bind.function("transpose", kViewing<transpose>, "a"_a, optional("axes"));
  bind.ndarray.def(
      "transpose",
      [](nb::handle_t<NDArray> self, const nb::args &axes) {
        return kViewing<transpose>(Operand(self), axes.empty() ? Axes() : toAxes(spread(axes)));
      },
      docOf("transpose"));
  bind.function("matrix_transpose", kViewing<matrix_transpose>, "x"_a);
  bind.function("moveaxis", kViewing<moveaxis>, "a"_a, "source"_a, "destination"_a);
  bind.function("rollaxis", kViewing<rollaxis>, "a"_a, "axis"_a, "start"_a = 0);
  bind.function("flip", kViewing<flip>, "m"_a, optional("axis"));
  bind.function("fliplr", kViewing<fliplr>, "m"_a);
  bind.function("flipud", kViewing<flipud>, "m"_a);
  bind.function("rot90", kViewing<rot90>, "m"_a, "k"_a = 1, "axes"_a = nb::make_tuple(0, 1));
}

static void bindParts(const Binder &bind) {
  const auto axis = "axis"_a = 0;
  const auto cuts = "indices_or_sections"_a;
  bind.module.def("split", parts<split, std::int64_t>, docOf("split"), "ary"_a, cuts, axis);
  bind.module.def("array_split", parts<array_split, std::int64_t>, docOf("array_split"), "ary"_a,
                  cuts, axis);
  bind.module.def("hsplit", parts<hsplit>, docOf("hsplit"), "ary"_a, cuts);
  bind.module.def("vsplit", parts<vsplit>, docOf("vsplit"), "ary"_a, cuts);
  bind.module.def("dsplit", parts<dsplit>, docOf("dsplit"), "ary"_a, cuts);
  const auto rows = [](const Operand &x, std::int64_t along) -> Tuple<Array> {
    const auto function = [&](const Array &whole) { return unstack(whole, along); };
    // Those of a vector are scalars.
    return x.get().ndim() == 1 ? tupleOf(tree::map(unaliased, function(x.get())))
                               : Tuple<Array>(nb::tuple(viewsOf(x.source(), function)));
  };
  bind.function("unstack", rows, "x"_a, nb::kw_only(), axis);
  const auto trimmed = [](const Operand &filt, std::string_view trim, const Axes &along) {
    // It reads the values, so it cannot find its layout on a stand-in for them.
    if (const NDArray *array = viewable(filt.source()))
      detail::materialize(array->variable());
    return kViewing<trim_zeros>(filt, trim, along);
  };
  bind.function("trim_zeros", trimmed, "filt"_a, "trim"_a = "fb", optional("axis"));
  bind.function("real", kViewing<real>, "val"_a);
  bind.function("imag", kViewing<imag>, "val"_a);
  bind.both("diagonal", diagonalOf, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1);
  const auto diagonalOrMatrix = [](const Operand &v, std::int64_t k) {
    const NDArray *array = arrayIn(v.source());
    return array && array->ndim() == 2 ? diagonalOf(v, k, 0, 1)
                                       : Viewed(nb::cast(unaliased(diag(v.get(), k))));
  };
  bind.function("diag", diagonalOrMatrix, "v"_a, "k"_a = 0);
}

void bindViews(const Binder &bind) {
  bindAttributes(bind.ndarray);
  bindShapes(bind);
  bindAxes(bind);
  bindParts(bind);
}

} // namespace tnp::python
