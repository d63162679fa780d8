// `tnp.ufunc`. Python calls one by vectorcall, and a call without keywords goes straight to the
// C++ function: parsing and dispatching arguments takes as long as a small operation.
#include "Bindings.h"
#include "Scalars.h"
#include "Wrappers.h"

#include <tnp/detail/one_pass.h>

#include <nanobind/stl/complex.h>

namespace tnp::python {
namespace {

PyObject *vectorcall(PyObject *self, PyObject *const *args, std::size_t flaggedCount,
                     PyObject *names);

struct Ufunc {
  ufunc function;
  detail::PlainFunction plain = {};
  /// Whether `frompyfunc` made it.
  bool isPythons = false;
  vectorcallfunc entry = vectorcall;

  /// Programs ask NumPy's `frompyfunc` for objects, which here are the function's own numbers.
  MaybeDType dtypeFrom(nb::handle dtype) const {
    const bool asksForObjects = isPythons && numpy().attr("dtype")("object").equal(dtype);
    return asksForObjects ? std::nullopt : unlessNone<toDType>(dtype);
  }

  std::vector<std::string> operandNames() const {
    std::vector<std::string> names;
    for (std::int64_t position = 1; position <= function.nin(); ++position)
      names.push_back(function.nin() == 1 ? "x" : "x" + std::to_string(position));
    return names;
  }
};

/// The arguments of a call, or of `outer`.
class Call {
public:
  explicit Call(const Ufunc &self)
      : self(self), inputs(self.function.nin()), targets(self.function.nout(), nb::none()) {}

  void addPositional(nb::handle value) {
    if (positionalCount < inputs.size())
      inputs[positionalCount] = value;
    else if (positionalCount < inputs.size() + targets.size())
      targets[positionalCount - inputs.size()] = value;
    else
      refuse("takes at most " + std::to_string(positionalCount) + " positional arguments");
    ++positionalCount;
  }

  void addKeyword(std::string_view name, nb::handle value) {
    if (name == "out")
      setOut(value);
    else if (name == "where")
      options.where = toMask(value);
    else if (name == "dtype")
      options.dtype = self.dtypeFrom(value);
    else if (name == "casting")
      options.casting = nb::str(value).c_str();
    else if (name == "order")
      order.object = value;
    else if (name != "subok") // tnp's arrays have no subclasses.
      setOperand(name, value);
  }

  /// What Python gets for `apply(operands, options)`.
  nb::object run(const auto &apply) {
    order.check();
    for (const nb::handle target : targets)
      options.out.push_back(unlessNone<toVariable>(target));
    Arrays arrays = operands();
    // A view that held the buffer of `out` would make the write copy all of that.
    for (std::size_t position = 0; position < arrays.size(); ++position)
      if (isViewOfTarget(inputs[position]))
        arrays[position] = detail::detached(std::move(arrays[position]));
    Arrays results = apply(arrays, options);
    nb::list delivered;
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (const std::optional<Variable> &written = options.out[position]) {
        requireVisible(self.function.name(), targets[position], *written);
        delivered.append(targets[position]);
      } else {
        delivered.append(order.arrange(nb::cast(unaliased(std::move(results[position])))));
      }
    }
    return results.size() == 1 ? nb::object(delivered[0]) : nb::tuple(delivered);
  }

private:
  [[noreturn]] void refuse(const std::string &reason) const {
    throw TypeError(self.function.name() + ": " + reason);
  }

  void setOut(nb::handle out) {
    if (positionalCount > inputs.size())
      refuse("got out both by position and by name");
    if (PyTuple_Check(out.ptr())) {
      if (nb::len(out) != targets.size())
        throw ValueError(self.function.name() + ": out needs " + std::to_string(targets.size()) +
                         " entries, got " + std::to_string(nb::len(out)));
      for (std::size_t position = 0; position < targets.size(); ++position)
        targets[position] = PyTuple_GET_ITEM(out.ptr(), position);
    } else if (targets.size() == 1 || out.is_none()) {
      targets[0] = out;
    } else {
      refuse("has several results, so out must be a tuple");
    }
  }

  void setOperand(std::string_view name, nb::handle value) {
    const std::vector<std::string> names = self.operandNames();
    const std::size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size())
      refuse("takes no keyword " + std::string(name) + "; it takes out, where, dtype and casting");
    if (inputs[position])
      refuse("got " + std::string(name) + " both by position and by name");
    inputs[position] = value;
  }

  bool isViewOfTarget(nb::handle input) const {
    const NDArray *array = arrayIn(input);
    const Variable *view = array ? array->variableIfMade() : nullptr;
    return view && std::ranges::any_of(options.out, [&](const std::optional<Variable> &target) {
             return target && detail::have_same_storage(*view, *target);
           });
  }

  Arrays operands() const {
    Arrays arrays;
    for (const nb::handle input : inputs)
      if (!input)
        refuse("needs " + std::to_string(inputs.size()) + " operands, and lacks one");
    for (std::size_t position = 0; position < inputs.size(); ++position)
      arrays.push_back(
          Operand(inputs[position]).beside(Operand(inputs[inputs.size() - 1 - position])));
    return arrays;
  }

  const Ufunc &self;
  std::vector<nb::handle> inputs, targets;
  std::size_t positionalCount = 0;
  UfuncOptions options;
  Order order{nb::none()};
};

/// A new scalar, if `operand` is a number and one kernel has computed on it.
nb::object callOnScalar(detail::UnaryFunction function, nb::handle operand) {
  Unboxed room;
  const Unboxed *x = detail::is_unobserved() ? unboxed(operand, room) : nullptr;
  if (!x)
    return {};
  return newScalar([&](Unboxed &result) { return detail::compute_into(result, function, *x); });
}

/// `numpy_scalar * x` is a call of `multiply`, so the four common operators take the shortcut too.
nb::object callOnScalars(detail::BinaryFunction function, nb::handle left, nb::handle right) {
  using detail::Operator;
  static constexpr auto kOperators =
      std::to_array<std::pair<detail::BinaryFunction, Operator>>({{multiply, Operator::multiply},
                                                                  {add, Operator::add},
                                                                  {subtract, Operator::subtract},
                                                                  {divide, Operator::divide}});
  if (const NDArray *array = arrayIn(right); array && array->ndim() == 0)
    for (const auto [own, op] : kOperators)
      if (own == function)
        return applyToScalars(op, left, right);
  return {};
}

/// `out`, if the call has just the operands and that, and one kernel has written to it.
nb::object callIntoOut(const detail::PlainFunction &f, PyObject *const *args, Py_ssize_t count,
                       PyObject *names) {
  const Py_ssize_t operands = f.unary ? 1 : 2;
  const bool endsWithOut =
      names ? count == operands && PyTuple_GET_SIZE(names) == 1 &&
                  PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, 0), "out") == 0
            : count == operands + 1;
  const NDArray *out = endsWithOut && (f.unary || f.binary) ? arrayIn(args[operands]) : nullptr;
  if (!out || out->ndim() == 0)
    return {};
  const auto operand = [&](Py_ssize_t position) -> Array {
    return Operand(args[position]).beside(Operand(args[operands - 1 - position]));
  };
  Array a = operand(0), b = f.unary ? Array() : operand(1);
  const Variable target = out->variable();
  const bool isWritten = f.unary ? detail::compute_into(target, f.unary, a)
                                 : detail::compute_into(target, f.binary, a, b);
  return isWritten ? nb::borrow(args[operands]) : nb::object();
}

PyObject *vectorcall(PyObject *self, PyObject *const *args, std::size_t flaggedCount,
                     PyObject *names) {
  return inSlot([&]() -> nb::object {
    const Ufunc &f = *nb::inst_ptr<Ufunc>(self);
    const Py_ssize_t count = PyVectorcall_NARGS(flaggedCount);
    if (!names && !f.isPythons && belongsToWrapper(std::span(args, count))) {
      const nb::object theirs = numpy().attr(f.function.name().c_str());
      return nb::steal(PyObject_Vectorcall(theirs.ptr(), args, count, nullptr));
    }
    if (!names && count == 1 && f.plain.unary) {
      if (nb::object result = callOnScalar(f.plain.unary, args[0]))
        return result;
      const Operand x(args[0]);
      Array result = f.plain.unary(x.get());
      return nb::cast(mayLend(x) ? unaliased(std::move(result)) : std::move(result));
    }
    if (!names && count == 2 && f.plain.binary) {
      if (nb::object scalar = callOnScalars(f.plain.binary, args[0], args[1]))
        return scalar;
      const Operand a(args[0]), b(args[1]);
      return nb::cast(f.plain.binary(a.beside(b), b.beside(a)));
    }
    if (nb::object out = callIntoOut(f.plain, args, count, names))
      return out;
    Call call(f);
    for (const nb::handle value : std::span(args, count))
      call.addPositional(value);
    for (Py_ssize_t position = 0; names && position < PyTuple_GET_SIZE(names); ++position)
      call.addKeyword(nb::borrow<nb::str>(PyTuple_GET_ITEM(names, position)).c_str(),
                      args[count + position]);
    return call.run(f.function);
  });
}

nb::object toPython(Ufunc f, const char *doc) {
  nb::object made = nb::cast(std::move(f));
  const Ufunc &inside = *nb::inst_ptr<Ufunc>(made);
  made.attr("__name__") = made.attr("__qualname__") = inside.function.name();
  made.attr("__doc__") = doc;
  // nanobind decides where an object's data lies, so only an object can tell the type.
  PyTypeObject &type = *Py_TYPE(made.ptr());
  type.tp_vectorcall_offset =
      reinterpret_cast<const char *>(&inside.entry) - reinterpret_cast<const char *>(made.ptr());
  type.tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  return made;
}

nb::object identityOf(const Ufunc &self) {
  const std::optional<Scalar> identity = self.function.identity();
  return identity ? nb::cast(Array(*identity)).attr("item")() : nb::none();
}

nb::object signatureOf(const Ufunc &self) {
  const nb::module_ inspect = nb::module_::import_("inspect");
  const nb::object parameter = inspect.attr("Parameter"),
                   either = parameter.attr("POSITIONAL_OR_KEYWORD");
  nb::list parameters;
  for (const std::string &name : self.operandNames())
    parameters.append(parameter(name, either));
  parameters.append(parameter("out", either, "default"_a = nb::none()));
  const auto keyword = [&](const char *name, const auto &value) {
    parameters.append(parameter(name, parameter.attr("KEYWORD_ONLY"), "default"_a = value));
  };
  keyword("dtype", nb::none());
  keyword("where", true);
  keyword("casting", "same_kind");
  keyword("order", "K");
  keyword("subok", true);
  return inspect.attr("Signature")(parameters);
}

void bindMethods(nb::class_<Ufunc> &type) {
  const auto reduce = [](const Ufunc &self, const Operand &array, AxesLike axis, nb::handle dtype,
                         Out out, Flag keepdims, OptionalOperand initial, nb::handle where) {
    return deliver(self.function.reduce(array.get(), axis,
                                        {self.dtypeFrom(dtype), keepdims, initial, toMask(where)}),
                   out);
  };
  const auto accumulate = [](const Ufunc &self, const Operand &array, Count axis, nb::handle dtype,
                             Out out) {
    return deliver(self.function.accumulate(array.get(), axis, self.dtypeFrom(dtype)), out);
  };
  const auto reduceat = [](const Ufunc &self, const Operand &array, const Operand &indices,
                           Count axis, nb::handle dtype, Out out) {
    return deliver(self.function.reduceat(array.get(), indices.get(), axis, self.dtypeFrom(dtype)),
                   out);
  };
  const auto outer = [](const Ufunc &self, nb::handle a, nb::handle b, const nb::kwargs &keywords) {
    if (self.function.nin() != 2)
      throw ValueError(self.function.name() + ".outer: needs a function of two operands");
    Call call(self);
    call.addPositional(a);
    call.addPositional(b);
    for (const auto [name, value] : keywords)
      call.addKeyword(nb::borrow<nb::str>(name).c_str(), value);
    return nb::borrow<nb::any>(call.run([&](const Arrays &operands, const UfuncOptions &options) {
      return self.function.outer(operands[0], operands[1], options);
    }));
  };
  const auto at = [](const Ufunc &self, Target a, nb::handle indices, OptionalOperand b) {
    const Variable target = a;
    self.function.at(target, toIndices(indices), b);
    requireVisible(self.function.name() + ".at", a.object, target);
  };
  const auto dtype = optional("dtype"), out = optional("out");
  const auto axis = "axis"_a = 0;
  type.def("reduce", reduce, docOf("reduce"), "array"_a, "axis"_a.none() = 0, dtype, out,
           "keepdims"_a = false, optional("initial"), "where"_a.none() = true)
      .def("accumulate", accumulate, docOf("accumulate"), "array"_a, axis, dtype, out)
      .def("reduceat", reduceat, docOf("reduceat"), "array"_a, "indices"_a, axis, dtype, out)
      .def("outer", outer, "A"_a, "B"_a, "kwargs"_a,
           "The results for each element of `A` with each of `B`. It takes the keywords of a call.")
      .def("at", at, "a"_a, "indices"_a.none(), optional("b"),
           "Applies the function in place to `a[indices]` and `b`, once for each repeat.");
}

nb::object fromPython(std::string name, nb::callable function, std::int64_t nin, std::int64_t nout,
                      nb::handle identity) {
  const auto onArrays = [function = std::move(function)](const Arrays &operands) {
    return toArrays(function(operands));
  };
  return toPython(
      {.function = {std::move(name), onArrays, nin, nout, unlessNone<toScalar>(identity)},
       .isPythons = true},
      "What `frompyfunc` made of a Python function.");
}

} // namespace

void bindUfuncs(const Binder &bind) {
  static const auto kSlots = std::to_array<PyType_Slot>(
      {{Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)}, {0, nullptr}});
  nb::class_<Ufunc> type(bind.module, "ufunc", nb::type_slots(kSlots.data()), nb::dynamic_attr(),
                         nb::is_weak_referenceable(),
                         "An elementwise function, with NumPy's keywords and methods.");
  type.def_prop_ro(
          "nin", [](const Ufunc &self) { return self.function.nin(); }, docOf("nin"))
      .def_prop_ro(
          "nout", [](const Ufunc &self) { return self.function.nout(); }, docOf("nout"))
      .def_prop_ro(
          "nargs", [](const Ufunc &self) { return self.function.nin() + self.function.nout(); },
          "The number of operands and results.")
      .def_prop_ro("identity", identityOf, nb::sig("def identity(self) -> complex | None"),
                   "What `reduce` gives for no elements, or None.")
      .def_prop_ro("__signature__", signatureOf)
      .def("__repr__", [](const Ufunc &self) { return "<ufunc '" + self.function.name() + "'>"; });
  bindMethods(type);

  for (const auto &[name, plain] : detail::plain_functions())
    bind.module.attr(name.c_str()) = toPython({ufunc(name), plain}, docOf(name));
  bind.module.def("_make_ufunc", fromPython, "name"_a, "function"_a, "nin"_a, "nout"_a,
                  "identity"_a.none(),
                  nb::sig("def _make_ufunc(name: str, function: collections.abc.Callable[..., "
                          "object], nin: int, nout: int, identity: complex | None) -> ufunc"));
}

} // namespace tnp::python
