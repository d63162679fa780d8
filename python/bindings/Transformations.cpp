// The transformations, on flat lists of arrays. The Python package handles the trees.
#include "Bindings.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

namespace tnp::python {
using namespace nb::literals;
using Arrays = std::vector<Array>;
using Callback = nb::typed<nb::callable, nb::object(nb::typed<nb::list, Array>)>;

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
  explicit Compiled(std::string name) : cache({.name = std::move(name)}) {}

  static nb::object call(nb::handle self, nb::handle args, nb::handle kwargs) {
    return withFlatCall(self, args, kwargs, [](const detail::TraceCache &cache, auto &&...flat) {
      auto [arrays, structure] = cache.call(std::forward<decltype(flat)>(flat)...);
      const auto &rebuild = std::any_cast<const nb::object &>(*structure);
      return rebuild.is_none() ? nb::cast(std::move(arrays.front())) : rebuild(std::move(arrays));
    });
  }

  static nb::object ir(nb::handle self, std::string_view stage, nb::handle args,
                       nb::handle kwargs) {
    return withFlatCall(self, args, kwargs,
                        [&](const detail::TraceCache &cache, const auto &...flat) {
                          return nb::cast(cache.ir(stage, flat...));
                        });
  }

  const detail::TraceCache cache;

private:
  /// `kwargs` may be null. If it is not empty, it counts as one last argument.
  static nb::object withFlatCall(nb::handle self, nb::handle args, nb::handle kwargs,
                                 const auto &use) {
    detail::Signature signature;
    Arrays arrays;
    const auto add = [&](std::int64_t position, nb::handle argument) {
      if (const Array *plain = arrayIn(argument))
        return signature.add_argument(*plain, arrays);
      auto [key, leaves] =
          nb::cast<std::pair<nb::object, Arrays>>(self.attr("_describe")(position, argument));
      if (key.is_none())
        return signature.add_argument(leaves.front(), arrays);
      signature.add_argument(std::tuple(nb::hash(key), Static(Key{key}), std::move(leaves)),
                             arrays);
    };
    const std::int64_t count = PyTuple_GET_SIZE(args.ptr());
    arrays.reserve(count);
    for (std::int64_t position = 0; position < count; ++position)
      add(position, PyTuple_GET_ITEM(args.ptr(), position));
    if (kwargs && nb::len(kwargs) > 0)
      add(-1, kwargs);

    const auto body = [&](Arrays traced, std::any &structure) {
      auto [results, rebuild] = nb::cast<std::pair<Arrays, nb::object>>(
          self.attr("_trace")(args, kwargs ? nb::borrow(kwargs) : nb::dict(), std::move(traced)));
      structure = std::move(rebuild);
      return std::move(results);
    };
    return use(nb::cast<const Compiled &>(self).cache, signature, std::move(arrays),
               detail::TraceCache::Body(std::cref(body)));
  }
};

/// A slot spares the call nanobind's dispatch, which takes as long as a small function.
PyObject *callSlot(PyObject *self, PyObject *args, PyObject *kwargs) {
  return inSlot([&] { return Compiled::call(self, args, kwargs); });
}

} // namespace

void bindTransformations(nb::module_ &module) {
  static const auto kSlots =
      std::to_array<PyType_Slot>({{Py_tp_call, reinterpret_cast<void *>(callSlot)}, {0, nullptr}});
  nb::class_<Compiled>(module, "_Compiled", nb::type_slots(kSlots.data()))
      .def(nb::init<std::string>())
      .def("_ir", Compiled::ir,
           nb::sig("def _ir(self, stage: str, args: object, kwargs: object, /) -> str"))
      .def_prop_ro(
          "trace_count", [](const Compiled &self) { return self.cache.trace_count(); },
          "How often the function has been traced.")
      .def(
          "clear_cache", [](const Compiled &self) { self.cache.clear(); },
          "Forgets every trace, and with them the arrays that they captured.");

  nb::class_<GradientTape>(module, "_Tape")
      .def(nb::init())
      .def("watch", &GradientTape::watch<Arrays>)
      .def("pause", &GradientTape::pause)
      .def("resume", &GradientTape::resume)
      .def("gradient", &GradientTape::gradient_if_connected);

  module.def("_operand", [](const Operand &x) { return x.get(); }, "x"_a.none());
  module.def("_owned", [](const Operand &x) { return x.unaliased(x.get()); }, "x"_a.none());
  module.def("_value_and_gradient", [](const Callback &f, Arrays arrays) {
    return detail::value_and_gradient(
        [&](Arrays watched) { return nb::cast<Array>(f(std::move(watched))); }, std::move(arrays));
  });
  module.def("_map_rows", [](const Callback &f, const Arrays &arrays) {
    return detail::map_rows([&](Arrays rows) { return nb::cast<Arrays>(f(std::move(rows))); },
                            arrays);
  });
}

} // namespace tnp::python
