// The functions and methods that write to their first argument.
#include "Bindings.h"

namespace tnp::python {

void requireVisible(std::string_view function, nb::handle target, const Variable &written) {
  if (!arrayIn(target) && detail::is_recorded(written.value()))
    throw TracerError(
        std::string(function) +
        ": NumPy cannot see a write to its array that is traced or being "
        "differentiated; write to a tnp array, such as tnp.zeros or tnp.asarray give");
}

/// `write`, whose first parameter takes an array of tnp's or of NumPy's.
template <class... Ps>
static auto writing(const char *name, void (*write)(const Variable &, Ps...)) {
  return [=](Target target, const PassedFor<Ps> &...arguments) {
    const Variable variable = target;
    write(variable, unwrap(arguments)...);
    requireVisible(name, target.object, variable);
  };
}

/// A method that writes what the function of its name gives. `axis` has no None, which flattens.
static void rearrange(const char *name, nb::handle self, const auto &...arguments) {
  const Variable target = toVariable(self);
  Array result = toOperand(nb::module_::import_("tnp._core").attr(name)(self, arguments...));
  target.assign(std::move(result));
}

static void resizeInPlace(nb::pointer_and_handle<NDArray> self, const nb::args &extents,
                          bool refcheck) {
  if (extents.empty())
    return;
  const Shape shape = toShape(extents.size() == 1 ? nb::object(extents[0]) : nb::object(extents));
  const Variable old = toVariable(self.h);
  const Array fresh = zeros(shape, old.dtype());
  if (!old.is_contiguous())
    throw ValueError("resize: needs a row-major array; use the function resize");
  if (fresh.size() == old.size())
    return self.p->become(old.reshape(shape));
  if (!ownsElements(*self.p))
    throw ValueError("resize: the elements belong to another array; use the function resize");
  // Its name holds one reference, and the call another. Each view holds one more.
  if (refcheck && Py_REFCNT(self.h.ptr()) > 2)
    throw ValueError("resize: another name or a view refers to the array, and a view would keep "
                     "the old elements; use the function resize, or pass refcheck=False");
  const Slice kept = slice(std::min(old.size(), fresh.size()));
  self.p->become(Variable(ravel(fresh).at(kept).set(ravel(old)(kept)).reshape(shape)));
}

static void bindMethods(ArrayClass &ndarray) {
  const auto fill = [](const Variable &a, const Array &value) {
    if (value.shape().product() != 1)
      throw ValueError("fill: needs one number; for an array, assign to x[...]");
    a.assign(value);
  };
  const auto sortInPlace = [](nb::handle_t<NDArray> self, std::int64_t axis, nb::handle kind,
                              nb::handle stable) {
    rearrange("sort", self, axis, kind, "stable"_a = stable);
  };
  const auto partitionInPlace = [](nb::handle_t<NDArray> self, const Operand &kth,
                                   std::int64_t axis, nb::handle kind) {
    rearrange("partition", self, kth.source(), axis, kind);
  };
  const auto lastAxis = "axis"_a = -1;
  const auto kind = optional("kind");
  ndarray.def("fill", writing("fill", +fill), "value"_a, "Writes `value` to every element.")
      .def("sort", sortInPlace, lastAxis, kind, nb::kw_only(), optional("stable"),
           "Sorts along `axis`, in place.")
      .def("partition", partitionInPlace, "kth"_a, lastAxis, kind, "`partition`, in place.")
      .def("resize", resizeInPlace, "new_shape"_a, "refcheck"_a = true,
           "Gives the array itself a new shape. Elements are cut off, or zeros added, at the end.");
}

static nb::typed<nb::object, Array> withoutNans(const Operand &x, bool copy, const Array &none,
                                                const MaybeArray &high, const MaybeArray &low) {
  Array result = unaliased(nan_to_num(x.get(), {none, high, low}));
  const NDArray *own = arrayIn(x.source());
  if (copy || (own ? own->isScalar() : !nb::isinstance(x.source(), numpy().attr("ndarray"))))
    return nb::cast(std::move(result));
  const Variable target = toVariable(x.source());
  target.assign(std::move(result));
  requireVisible("nan_to_num", x.source(), target);
  return toNDArray(x.source());
}

void bindInPlace(const Binder &bind) {
  const auto def = [&](const char *name, auto write, const auto &...arguments) {
    bind.module.def(name, writing(name, +write), docOf(name), arguments...);
  };
  const auto copyTo = [](const Variable &dst, Array src, std::string casting, nb::handle where) {
    copyto(dst, std::move(src), {std::move(casting), toMask(where)});
  };
  def("copyto", copyTo, "dst"_a, "src"_a, "casting"_a = "same_kind", "where"_a.none() = true);
  const auto putFlat = [](const Variable &a, const Array &ind, const Array &v, std::string mode) {
    put(a, ind, v, {std::move(mode)});
  };
  const auto mode = "mode"_a = "raise";
  def("put", putFlat, "a"_a, "ind"_a, "v"_a, mode);
  bind.ndarray.def("put", writing("put", +putFlat), docOf("put"), "indices"_a, "values"_a, mode);
  def("put_along_axis", put_along_axis, "arr"_a, "indices"_a, "values"_a, "axis"_a.none());
  def(
      "putmask",
      [](const Variable &a, const Array &mask, const Array &values) { putmask(a, mask, values); },
      "a"_a, "mask"_a, "values"_a);
  def(
      "place",
      [](const Variable &arr, const Array &mask, const Array &vals) { place(arr, mask, vals); },
      "arr"_a, "mask"_a, "vals"_a);
  def(
      "fill_diagonal",
      [](const Variable &a, const Array &val, bool wrap) { fill_diagonal(a, val, wrap); }, "a"_a,
      "val"_a, "wrap"_a = false);
  bind.function("nan_to_num", withoutNans, "x"_a, "copy"_a = true, "nan"_a = 0.0,
                optional("posinf"), optional("neginf"));
  bindMethods(bind.ndarray);
}

} // namespace tnp::python
