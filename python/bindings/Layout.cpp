// How an array's elements lie in memory: `strides`, `flags`, `order=`, and what two arrays share.
#include "Bindings.h"

namespace tnp::python {

/// In elements. tnp's own memory may lie otherwise, but views and writes behave by these.
static Shape stridesOf(const NDArray &a) {
  const Array value = a.value();
  return value.is_lent() ? value.memory().strides : a.variable().strides();
}

static bool isContiguous(const NDArray &a, bool columnMajor) {
  if (!a.shape().is_static())
    return (columnMajor ? a.variable().T() : a.variable()).is_contiguous();
  const Shape strides = stridesOf(a);
  std::int64_t dense = 1;
  for (std::int64_t step = 0; step < a.ndim(); ++step) {
    const std::int64_t axis = columnMajor ? step : a.ndim() - 1 - step;
    if (a.shape()[axis] != 1 && strides[axis] != dense)
      return a.size() == 0;
    dense *= a.shape()[axis];
  }
  return true;
}

bool ownsElements(const NDArray &a) { return !a.base && !a.value().is_lent(); }

static char letterOf(nb::handle order) {
  if (order.is_none())
    return 'K';
  if (!PyUnicode_Check(order.ptr()))
    throw TypeError(std::string("order: needs a letter, got ") + nb::inst_name(order).c_str());
  const auto text = nb::cast<std::string>(order.attr("upper")());
  if (text.size() != 1 || std::string_view("CFAK").find(text) == std::string_view::npos)
    throw ValueError(R"(order: needs "C", "F", "A" or "K", got ")" + text + '"');
  return text[0];
}

void Order::check() const { letterOf(object); }

nb::object Order::arrange(nb::object array, std::optional<bool> copy) const {
  const char letter = letterOf(object);
  if ((letter != 'C' && letter != 'F') || isContiguous(*arrayIn(array), letter == 'F'))
    return array;
  if (copy == false)
    throw ValueError("order: an array with these strides cannot avoid a copy");
  const Array value = arrayIn(array)->value();
  if (letter == 'C')
    return wrap(NDArray::created(ascontiguousarray(value)));
  return wrap(NDArray(Variable(unaliased(asfortranarray(value).T())).T()));
}

namespace {

struct Flags {
  const NDArray &array() const { return *arrayIn(owner); }
  nb::object owner;
};

} // namespace

/// Each attribute of `flags`, with the letter that is short for it.
constexpr auto kFlagNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"c_contiguous", "c"},
                                                                  {"f_contiguous", "f"},
                                                                  {"owndata", "o"},
                                                                  {"writeable", "w"},
                                                                  {"aligned", "a"},
                                                                  {"contiguous", "c"},
                                                                  {"fortran", "f"}});

static nb::str attributeFor(const nb::str &key) {
  const auto wanted = nb::cast<std::string>(key.attr("lower")());
  for (const auto &[name, letter] : kFlagNames)
    if (wanted == name || wanted == letter)
      return nb::str(name.data(), name.size());
  throw nb::key_error(key.c_str());
}

static void bindFlags(const Binder &bind) {
  const auto isRowMajor = [](const Flags &self) { return isContiguous(self.array(), false); };
  const auto isColumnMajor = [](const Flags &self) { return isContiguous(self.array(), true); };
  const auto describe = [](nb::handle_t<Flags> self) {
    std::string text;
    for (const char *key : {"C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED"})
      text += std::string("  ") + key + " : " + (toFlag(self[key]) ? "True\n" : "False\n");
    return text;
  };
  nb::class_<Flags>(bind.module, "_Flags",
                    "What `x.flags` gives. `flags[\"W\"]` is an attribute too.")
      .def_prop_ro("c_contiguous", isRowMajor)
      .def_prop_ro("contiguous", isRowMajor)
      .def_prop_ro("f_contiguous", isColumnMajor)
      .def_prop_ro("fortran", isColumnMajor)
      .def_prop_ro("owndata", [](const Flags &self) { return ownsElements(self.array()); })
      .def_prop_ro("aligned", [](const Flags &) { return true; })
      .def_prop_rw(
          "writeable",
          [](const Flags &self) {
            return !self.array().isScalar() && self.array().variable().is_writeable();
          },
          [](const Flags &self, Flag write) {
            detail::set_writeable(toVariable(self.owner), write);
          })
      .def("__getitem__", [](nb::handle_t<Flags> self,
                             const nb::str &key) { return toFlag(self.attr(attributeFor(key))); })
      .def("__setitem__", [](nb::handle_t<Flags> self, const nb::str &key,
                             nb::handle value) { self.attr(attributeFor(key)) = value; })
      .def("__repr__", describe);
  bind.ndarray
      .def_prop_ro(
          "flags", [](nb::handle_t<NDArray> self) { return Flags{nb::borrow(self)}; },
          "Whether the array is contiguous, has elements of its own, and can be written to.")
      .def(
          "setflags",
          [](nb::handle_t<NDArray> self, nb::handle write) {
            if (!write.is_none())
              detail::set_writeable(toVariable(self), toFlag(write));
          },
          optional("write"), "Makes the array and its later views read-only, or writeable again.");
}

/// The exact answer takes little work, so there is no need to limit that.
template <auto Test> static bool overlaps(const Operand &a, const Operand &b, nb::handle) {
  const nb::object first = toNDArray(a.source()), second = toNDArray(b.source());
  return Test(arrayIn(first)->variable(), arrayIn(second)->variable());
}

void bindLayout(const Binder &bind) {
  const auto inBytes = [](const NDArray &a) {
    // They must fit the memory that `np.asarray` shows, where `zeros` stores less than NumPy's
    // does.
    Shape bytes = detail::current_trace() == 0 ? a.value().memory().strides : stridesOf(a);
    for (std::int64_t &stride : bytes)
      stride *= static_cast<std::int64_t>(itemsize(a.dtype()));
    return tupleOf(bytes);
  };
  bind.ndarray.def_prop_ro("strides", inBytes, "The bytes between neighbours along each axis.");
  bindFlags(bind);
  bind.function("shares_memory", overlaps<shares_memory>, "a"_a, "b"_a, optional("max_work"));
  bind.function("may_share_memory", overlaps<may_share_memory>, "a"_a, "b"_a, optional("max_work"));
}

} // namespace tnp::python
