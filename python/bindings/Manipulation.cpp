// Reshaping, joining, splitting, rearranging and padding.
#include "Bindings.h"

namespace tnp::python {

/// Lets a method take `(2, 3)` and `2, 3` alike.
static nb::object spread(const nb::args &items) {
  return items.size() == 1 ? nb::object(items[0]) : nb::object(items);
}

static Array reshaped(const Array &a, const Shape &shape, std::string_view order,
                      std::optional<bool> copy) {
  Array result = reshape(a, shape, order);
  if (copy == false && result.memory().data != a.memory().data && a.size() > 0)
    throw ValueError("reshape: an array with these strides cannot avoid a copy");
  return copy == true && result.is_lent() ? array(result) : result;
}

template <auto AtLeast> static nb::object eachAtLeast(const nb::args &operands) {
  Arrays results;
  for (const nb::handle operand : operands)
    results.push_back(glue(AtLeast)(Operand(operand)));
  return results.size() == 1 ? nb::cast(results[0]) : tupleOf(results);
}

static void bindShapes(const Binder &bind) {
  const auto order = "order"_a = "C";
  const auto cast = [](nb::handle given, DType dtype, std::string_view casting, bool copy) {
    const Array x = toOperand(given);
    if (!can_cast(x.dtype(), dtype, casting))
      throw TypeError("astype: the rule \"" + std::string(casting) + "\" does not allow the cast");
    // The array API standard asks for the very same object.
    const bool stays = !copy && arrayIn(given) && x.dtype() == dtype && !x.is_weak() &&
                       DeviceScope::current().value_or(x.device()) == x.device();
    return nb::typed<nb::object, Array>(stays ? nb::borrow(given) : nb::cast(astype(x, dtype)));
  };
  bind.both<Order, Placement>("astype", cast, "dtype"_a, nb::kw_only(), "casting"_a = "unsafe",
                              "copy"_a = true);
  bind.both<Order>("copy", copy);
  bind.both("ravel", ravel, order);
  bind.both(
      "flatten", [](const Array &a, std::string_view how) { return unaliased(ravel(a, how)); },
      order);
  bind.both("squeeze", squeeze, optional("axis"));
  bind.both("swapaxes", swapaxes, "axis1"_a, "axis2"_a);
  bind.method(
      "view", [](const Array &a, MaybeDType dtype) { return a.view(dtype.value_or(a.dtype())); },
      optional("dtype"));

  bind.function("reshape", reshaped, "a"_a, "shape"_a, order, nb::kw_only(), optional("copy"));
  const auto reshapeSpread = [](const Array &a, const nb::args &shape, std::string_view how,
                                std::optional<bool> copy) {
    return reshaped(a, toShape(spread(shape)), how, copy);
  };
  bind.ndarray.def("reshape", reshapeSpread, docOf("reshape"), "shape"_a, order, optional("copy"));
  bind.function("transpose", transpose, "a"_a, optional("axes"));
  bind.ndarray.def(
      "transpose",
      [](const Array &a, const nb::args &axes) {
        return axes.empty() ? a.T() : transpose(a, toAxes(spread(axes)));
      },
      docOf("transpose"));
  bind.function("matrix_transpose", matrix_transpose, "x"_a);
  bind.function("moveaxis", moveaxis, "a"_a, "source"_a, "destination"_a);
  bind.function("rollaxis", rollaxis, "a"_a, "axis"_a, "start"_a = 0);
  bind.function("expand_dims", expand_dims, "a"_a, "axis"_a);
  bind.function("atleast_1d", eachAtLeast<atleast_1d>);
  bind.function("atleast_2d", eachAtLeast<atleast_2d>);
  bind.function("atleast_3d", eachAtLeast<atleast_3d>);
  bind.function("broadcast_to", broadcast_to, "array"_a, "shape"_a);
  bind.function("broadcast_arrays",
                [](const nb::args &arrays) { return broadcast_arrays(toArrays(arrays)); });
  bind.function("broadcast_shapes", [](const nb::args &given) {
    std::vector<Shape> shapes;
    for (const nb::handle shape : given)
      shapes.push_back(toShape(shape));
    return broadcast_shapes(shapes);
  });
}

/// NumPy gives the parts as a list.
template <auto Split, class... Axis>
static nb::typed<nb::list, Array> parts(const Operand &whole, const Operand &cuts, Axis... axis) {
  const Array &given = cuts.get();
  const Arrays pieces = Split(whole.get(),
                              given.ndim() == 0 ? Sections(given.item<std::int64_t>())
                                                : Sections(given.to_vector<std::int64_t>()),
                              axis...);
  return nb::list(nb::cast(mayLend(whole) ? tree::map(unaliased, pieces) : pieces));
}

static Blocks toBlocks(nb::handle item, int depth = 0) {
  if (PyTuple_Check(item.ptr()))
    throw TypeError("block: needs lists, not tuples");
  if (!PyList_Check(item.ptr()))
    return toOperand(item);
  if (depth == detail::max_rank)
    throw ValueError("block: the lists are more than 32 deep");
  std::vector<Blocks> items;
  for (const nb::handle each : item)
    items.push_back(toBlocks(each, depth + 1));
  return Blocks(std::move(items));
}

static void bindJoining(const Binder &bind) {
  const auto dtype = optional("dtype");
  const auto axis = "axis"_a = 0;
  const auto cuts = "indices_or_sections"_a;
  const nb::kw_only named;
  bind.function<Out>("concatenate", concatenate, "arrays"_a, "axis"_a.none() = 0, named, dtype);
  bind.function<Out>("stack", stack, "arrays"_a, axis, named, dtype);
  bind.function("hstack", hstack, "tup"_a, named, dtype);
  bind.function("vstack", vstack, "tup"_a, named, dtype);
  bind.function("dstack", dstack, "tup"_a);
  bind.function("column_stack", column_stack, "tup"_a);
  bind.function(
      "block", [](nb::handle arrays) { return unaliased(block(toBlocks(arrays))); }, "arrays"_a);
  bind.function("append", append, "arr"_a, "values"_a, optional("axis"));
  bind.function("unstack", unstack, "x"_a, named, axis);
  bind.module.def("split", parts<split, std::int64_t>, docOf("split"), "ary"_a, cuts, axis);
  bind.module.def("array_split", parts<array_split, std::int64_t>, docOf("array_split"), "ary"_a,
                  cuts, axis);
  bind.module.def("hsplit", parts<hsplit>, docOf("hsplit"), "ary"_a, cuts);
  bind.module.def("vsplit", parts<vsplit>, docOf("vsplit"), "ary"_a, cuts);
  bind.module.def("dsplit", parts<dsplit>, docOf("dsplit"), "ary"_a, cuts);
}

void bindManipulation(const Binder &bind) {
  bindShapes(bind);
  bindJoining(bind);

  const auto axis = optional("axis");
  bind.function("flip", flip, "m"_a, axis);
  bind.function("fliplr", fliplr, "m"_a);
  bind.function("flipud", flipud, "m"_a);
  bind.function("rot90", rot90, "m"_a, "k"_a = 1, "axes"_a = nb::make_tuple(0, 1));
  const auto rolled = [](const Array &a, const Array &shift, const Axes &along) {
    return roll(a, shift, along);
  };
  bind.function("roll", rolled, "a"_a, "shift"_a, axis);
  bind.function("tile", tile, "A"_a, "reps"_a);
  const auto repeated = [](const Array &a, const Array &repeats, MaybeInt along) {
    return repeat(a, repeats, along);
  };
  bind.both("repeat", repeated, "repeats"_a, axis);

  const auto padded = [](const Array &a, const Array &width, std::string_view mode,
                         const MaybeArray &constants, const MaybeArray &ends,
                         const MaybeArray &length, const std::optional<std::string> &reflection) {
    return pad(a, width, mode, {constants, ends, length, reflection});
  };
  bind.function("pad", padded, "array"_a, "pad_width"_a, "mode"_a = "constant", nb::kw_only(),
                optional("constant_values"), optional("end_values"), optional("stat_length"),
                optional("reflect_type"));
}

} // namespace tnp::python
