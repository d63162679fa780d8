// `tnp.distributed`, on flat lists of arrays. The Python package handles the trees.
#include "Bindings.h"

namespace tnp::python {

void bindDistributed(const Binder &bind) {
  struct Tag {};
  Submodule<Tag> m(bind.module, "distributed");
  m.function("rank", distributed::rank);
  m.function("size", distributed::size);
  bind.module.def("_barrier", distributed::barrier);
  m.function("all_reduce", detail::all_reduce, "x"_a, "op"_a);
  m.function(
      "all_gather",
      [](const Arrays &x, std::int64_t axis, bool tiled) {
        return detail::all_gather(x, {axis, tiled});
      },
      "x"_a, "axis"_a, "tiled"_a);
  m.function(
      "reduce_scatter",
      [](const Arrays &x, std::string_view op, std::int64_t axis, bool tiled) {
        return detail::reduce_scatter(x, op, {axis, tiled});
      },
      "x"_a, "op"_a, "axis"_a, "tiled"_a);
  m.function("broadcast", detail::broadcast, "x"_a, "root"_a);
  m.function(
      "send_receive",
      [](const Arrays &x, std::optional<int> destination, std::optional<int> source) {
        return detail::send_receive(x, {destination, source});
      },
      "x"_a, "destination"_a.none(), "source"_a.none());
}

} // namespace tnp::python
