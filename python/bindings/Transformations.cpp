// The transformations, on flat lists of arrays. The Python package handles the trees.
#include "Bindings.h"
#include "Callables.h"
#include "PythonCall.h"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

namespace tnp::python {
namespace {

/// The structure and static values of an argument, which Python compares.
struct Key {
  nb::object object;
  bool operator==(const Key &other) const { return object.equal(other.object); }
};

/// The base of `tnp.Function`, which supplies `_describe` and `_trace`. A call whose arguments
/// and result are plain arrays runs no Python code.
class Compiled {
public:
  explicit Compiled(const FunctionOptions &options)
      : cache(options), isDeclared(options.input_signature.has_value()) {}

  static nb::object call(nb::handle self, const CallArguments &arguments) {
    return withFlatCall(self, arguments,
                        [](const detail::TraceCache &cache, const detail::Signature &signature,
                           Arrays arrays, const PythonCall &invocation) {
                          auto result = cache.call(signature, std::move(arrays), invocation);
                          nb::object returned = invocation.finish(result);
                          result.arrays.clear();
                          spareList = std::move(result.arrays);
                          return returned;
                        });
  }

  // Slots spare the call nanobind's dispatch, which takes as long as a small function.

  static PyObject *callSlot(PyObject *self, PyObject *args, PyObject *kwargs) {
    return inSlot([&] { return call(self, {args, kwargs}); });
  }

  static PyObject *vectorcallSlot(PyObject *self, PyObject *const *args, std::size_t flags,
                                  PyObject *names) {
    return inSlot([&] {
      const auto count = static_cast<std::size_t>(PyVectorcall_NARGS(flags));
      nb::object keywords;
      if (names) {
        keywords = nb::dict();
        for (std::size_t position = count; const nb::handle name : nb::borrow<nb::tuple>(names))
          keywords[name] = nb::handle(args[position++]);
      }
      return call(self, {std::span(args, count), keywords});
    });
  }

  /// Python 3.11 lets no subclass inherit a vectorcall, so each gets it with its first instance.
  static void initialize(nb::pointer_and_handle<Compiled> self, std::string name,
                         std::optional<std::vector<Spec>> signature, bool reduceRetracing) {
    new (self.p) Compiled({.name = std::move(name),
                           .location = {},
                           .input_signature = std::move(signature),
                           .reduce_retracing = reduceRetracing});
    if (PyTypeObject *type = Py_TYPE(self.h.ptr()); type->tp_call == callSlot) {
      type->tp_vectorcall_offset =
          reinterpret_cast<char *>(&self.p->vectorcall) - reinterpret_cast<char *>(self.h.ptr());
      type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
  }

  static nb::object ir(nb::handle self, std::string stage, bool locations, nb::handle args,
                       nb::handle kwargs) {
    const IrOptions options{std::move(stage), locations};
    return withFlatCall(self, {args, kwargs},
                        [&](const detail::TraceCache &cache, const auto &...flat) {
                          return nb::cast(cache.ir(options, flat...));
                        });
  }

  static nb::object explain(nb::handle self, nb::handle args, nb::handle kwargs) {
    return withFlatCall(self, {args, kwargs},
                        [](const detail::TraceCache &cache, const auto &...flat) {
                          return nb::cast(cache.explain(flat...));
                        });
  }

  static nb::object exportTo(nb::handle self, const nb::bytes &path, std::string name,
                             std::string triple, std::string cpu, nb::handle args,
                             nb::handle kwargs) {
    const ExportOptions options{std::move(name), std::move(triple), std::move(cpu)};
    return withFlatCall(self, {args, kwargs},
                        [&](const detail::TraceCache &cache, const auto &...flat) {
                          cache.export_to(std::string(path.c_str(), path.size()), options, flat...);
                          return nb::none();
                        });
  }

  const detail::TraceCache cache;
  static inline PyObject *retraceClass = nullptr;

private:
  /// The list of the last call's results, which has room for the next call's arguments.
  static inline Arrays spareList;

  vectorcallfunc vectorcall = vectorcallSlot;

  bool isDeclared;

  static nb::object withFlatCall(nb::handle self, const CallArguments &arguments, const auto &use) {
    // A cast would search nanobind's tables for the Python subclass.
    if (!nb::inst_ready(self))
      throw TypeError("a Function must be made by tnp.function or tnp.jit");
    const Compiled &function = *nb::inst_ptr<Compiled>(self);
    if (!function.isDeclared ||
        (!arguments.keywords && std::ranges::all_of(arguments.positional, [](nb::handle argument) {
          return arrayIn(argument) != nullptr;
        })))
      return function.attempt(self, arguments, use);
    const nb::object conformed = self.attr("_conform")(arguments.args(), arguments.kwargs());
    return function.attempt(self, {nb::object(conformed[0]), nb::object(conformed[1])}, use);
  }

  /// A trace that fails leaves no mark, so `_trace` can ask for another.
  nb::object attempt(nb::handle self, const CallArguments &arguments, const auto &use) const {
    for (nb::object retrace = nb::none();;)
      try {
        return flatten(self, arguments, retrace, use);
      } catch (const nb::python_error &error) {
        if (!error.matches(retraceClass))
          throw;
        retrace = nb::borrow(error.value());
      }
  }

  /// The keywords, if there are any, count as one last argument.
  nb::object flatten(nb::handle self, const CallArguments &arguments, nb::handle retrace,
                     const auto &use) const {
    PythonCall invocation(self, arguments, retrace);
    detail::Signature signature = cache.empty_signature();
    Arrays arrays = std::exchange(spareList, {});
    const auto add = [&](std::int64_t position, nb::handle argument) {
      if (const NDArray *array = arrayIn(argument)) {
        invocation.addLeaf(argument);
        // A value of its own would cost two more atomic operations.
        const Array *plain = detail::current_trace() == 0 ? array->plainValue() : nullptr;
        return plain ? signature.add_argument(*plain, arrays)
                     : signature.add_argument(array->value(), arrays);
      }
      auto [key, leaves, generators] =
          nb::cast<std::tuple<nb::object, nb::list, std::vector<random::Generator>>>(
              self.attr("_describe")(position, argument));
      Arrays values = invocation.addLeaves(std::move(leaves));
      if (key.is_none())
        return signature.add_argument(values.front(), arrays);
      signature.add_argument(
          std::tuple(nb::hash(key), Static(Key{key}), std::move(values), std::move(generators)),
          arrays);
    };
    for (std::int64_t position = 0; const nb::handle argument : arguments.positional)
      add(position++, argument);
    if (arguments.keywords && nb::len(arguments.keywords) > 0)
      add(-1, arguments.keywords);
    return use(cache, signature, std::move(arrays), invocation);
  }
};

/// `f` also gives the structure of its results, and so does this.
std::pair<Arrays, nb::object> withJvp(std::string name, nb::object identity, const Arrays &arrays,
                                      const std::function<std::pair<Arrays, nb::object>(Arrays)> &f,
                                      const detail::JvpRule &rule) {
  detail::CustomCall call{.name = std::move(name)};
  call.signature.add_argument(std::pair(Static(Key{std::move(identity)}), arrays), call.arrays);
  const auto body = [&](Arrays arguments, std::any &structure) {
    auto [results, given] = f(std::move(arguments));
    structure = std::move(given);
    return std::move(results);
  };
  auto [results, structure] = detail::with_jvp(call, body, rule);
  return {std::move(results), std::any_cast<nb::object>(structure)};
}

} // namespace

void bindTransformations(nb::module_ &module) {
  static const auto kSlots = std::to_array<PyType_Slot>(
      {{Py_tp_call, reinterpret_cast<void *>(Compiled::callSlot)}, {0, nullptr}});
  Compiled::retraceClass = PyErr_NewException("tnp._core._Retrace", PyExc_BaseException, nullptr);
  module.attr("_Retrace") = nb::handle(Compiled::retraceClass);
  module.def("_is_tracing", [] { return detail::current_trace() != 0; });
  nb::class_<Compiled>(module, "_Compiled", nb::type_slots(kSlots.data()))
      .def("__init__", Compiled::initialize, "name"_a, "signature"_a.none(), "reduce_retracing"_a)
      .def(
          "_ir", Compiled::ir,
          nb::sig(
              "def _ir(self, stage: str, locations: bool, args: object, kwargs: object, /) -> str"))
      .def("_export_to", Compiled::exportTo,
           nb::sig("def _export_to(self, path: bytes, name: str, triple: str, cpu: str, args: "
                   "object, kwargs: object, /) -> None"))
      .def("_explain", Compiled::explain,
           nb::sig("def _explain(self, args: object, kwargs: object, /) -> str"))
      .def_prop_ro(
          "trace_count", [](const Compiled &self) { return self.cache.trace_count(); },
          "How often the function has been traced.")
      .def(
          "clear_cache", [](const Compiled &self) { self.cache.clear(); },
          "Forgets every trace, and with them the arrays that they captured.");

  const nb::class_<GradientTape::Pause> pause(module, "_Pause");
  nb::class_<GradientTape>(module, "_Tape")
      .def("__init__", [](GradientTape *self,
                          bool persistent) { new (self) GradientTape({.persistent = persistent}); })
      .def("watch", &GradientTape::watch<std::vector<Variable>>)
      .def("sources", &GradientTape::source_leaves<std::vector<Variable>>)
      .def("pause", &GradientTape::pause)
      .def("resume", &GradientTape::resume)
      .def(
          "stop_recording",
          [](GradientTape &tape) { return std::make_unique<GradientTape::Pause>(tape); },
          nb::keep_alive<0, 1>())
      .def("gradient", &GradientTape::gradient_if_connected, "targets"_a, "sources"_a,
           "output_gradients"_a.none())
      .def("jacobian", &GradientTape::jacobian_if_connected)
      .def("batch_jacobian", &GradientTape::batch_jacobian_if_connected);

  module.def(
      "_operand",
      [](const Operand &x) { return nb::typed<nb::object, Array>(toNDArray(x.source())); },
      "x"_a.none());
  module.def("_is_scalar", &NDArray::isScalar);
  module.def("_private", [](const NDArray &x) {
    return NDArray(x.value(), detail::Writes::own_copy, x.isScalar());
  });
  module.def("_owned", [](const Operand &x) { return unaliased(x.get()); }, "x"_a.none());
  module.def("_value_and_gradient", detail::value_and_gradient);
  module.def("_value_and_tangents", detail::value_and_tangents);
  module.def("_value_and_pullback", detail::value_and_pullback);
  module.def("_jacobians", [](const detail::FlatFunction &f, Arrays arrays, bool forward) {
    return detail::jacobians(f, std::move(arrays),
                             forward ? detail::Mode::forward : detail::Mode::reverse);
  });
  module.def("_ravel_leaves", detail::ravel_leaves);
  module.def("_stop_gradient", detail::stop_gradient);
  module.def("_with_jvp", withJvp);
  module.def("_adjoint", detail::adjoint);
  module.def("_checkpoint", detail::checkpoint);
  module.def("_map_rows", detail::map_rows);
  module.def("_map_equal_rows", [](const detail::FlatFunction &f, const Arrays &arrays) {
    return detail::map_axes(f, arrays, std::vector<std::optional<std::int64_t>>(arrays.size(), 0));
  });
  module.def("_map_in_turn", detail::map_in_turn);
  module.def("_cond", detail::cond);
  module.def("_switch", detail::switch_);
  module.def("_while_loop", detail::while_loop);
  module.def("_fori_loop", detail::fori_loop);
  module.def(
      "_scan",
      [](const detail::FlatFunction &f, Arrays initial, const Arrays &xs, OptionalSize length,
         bool reverse) {
        return detail::scan("scan", f, std::move(initial), xs, {length, reverse});
      },
      "f"_a, "initial"_a, "xs"_a, "length"_a.none(), "reverse"_a);
  module.def(
      "check",
      [](const Operand &condition, std::string_view message) {
        check(condition.get(), message, /*location=*/{});
      },
      "condition"_a, "message"_a,
      "Raises a ValueError with `message` unless all of `condition` holds; in compiled code, when "
      "it runs.");
}

} // namespace tnp::python
