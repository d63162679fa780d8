// Copying, joining, rearranging and padding.
#include "Bindings.h"
#include "NumberClasses.h"

namespace tnp::python {

static void bindCopies(const Binder &bind) {
  const auto order = "order"_a = "C";
  const auto cast = [](nb::handle given, DType dtype, std::string_view casting, bool copy) {
    const Array x = toOperand(given);
    if (!can_cast(x.dtype(), dtype, casting))
      throw TypeError("astype: the rule \"" + std::string(casting) + "\" does not allow the cast");
    // The array API standard asks for the very same object.
    const bool stays = !copy && arrayIn(given) && x.dtype() == dtype && !x.is_weak() &&
                       DeviceScope::current().value_or(x.device()) == x.device();
    if (stays)
      return nb::typed<nb::object, Array>(nb::borrow(given));
    const bool isScalar = !arrayIn(given) || arrayIn(given)->isScalar();
    return nb::typed<nb::object, Array>(
        wrap({detail::detached(astype(x, dtype)), detail::Writes::own_copy, isScalar}));
  };
  bind.both<Order, Placement>("astype", cast, "dtype"_a, nb::kw_only(), "casting"_a = "unsafe",
                              "copy"_a = true);
  const auto copied = [](const Operand &a) {
    const NDArray *own = arrayIn(a.source());
    return NDArray(detail::detached(copy(a.get())), detail::Writes::own_copy,
                   own && own->isScalar());
  };
  bind.both<Order>("copy", copied);
  bind.both(
      "flatten", [](const Array &a, std::string_view how) { return unaliased(ravel(a, how)); },
      order);
  bind.function("broadcast_shapes", [](const nb::args &given) {
    std::vector<Shape> shapes;
    for (const nb::handle shape : given)
      shapes.push_back(toShape(shape));
    return broadcast_shapes(shapes);
  });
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
}

void bindManipulation(const Binder &bind) {
  bindCopies(bind);
  bindJoining(bind);

  const auto axis = optional("axis");
  const auto rolled = [](const Array &a, const Array &shift, const Axes &along) {
    return roll(a, shift, along);
  };
  bind.function("roll", rolled, "a"_a, "shift"_a, axis);
  bind.function("tile", tile, "A"_a, "reps"_a);
  const auto repeated = [](const Array &a, const Operand &repeats, MaybeInt along) {
    return repeat(a, toWholeNumbers(repeats), along);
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
