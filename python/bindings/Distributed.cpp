// `tnp.distributed`, on flat lists of arrays. The Python package handles the trees.
#include "Bindings.h"

namespace tnp::python {

void bindDistributed(const Binder &bind) {
  struct Tag {};
  Submodule<Tag> m(bind.module, "distributed");
  m.function("rank", distributed::rank);
  m.function("size", distributed::size);
  bind.module.def("_barrier", distributed::barrier);
  const auto x = "x"_a, structure = "structure"_a;
  using Text = const std::string &;
  m.function(
      "all_reduce",
      [](const Arrays &leaves, Text tree, Text op) {
        return detail::all_reduce({leaves, tree}, op);
      },
      x, structure, "op"_a);
  m.function(
      "all_gather",
      [](const Arrays &leaves, Text tree, std::int64_t axis, bool tiled) {
        return detail::all_gather({leaves, tree}, {axis, tiled});
      },
      x, structure, "axis"_a, "tiled"_a);
  m.function(
      "reduce_scatter",
      [](const Arrays &leaves, Text tree, Text op, std::int64_t axis, bool tiled) {
        return detail::reduce_scatter({leaves, tree}, op, {axis, tiled});
      },
      x, structure, "op"_a, "axis"_a, "tiled"_a);
  m.function(
      "broadcast",
      [](const Arrays &leaves, Text tree, int root) {
        return detail::broadcast({leaves, tree}, root);
      },
      x, structure, "root"_a);
  m.function(
      "send_receive",
      [](const Arrays &leaves, Text tree, std::optional<int> destination,
         std::optional<int> source) {
        return detail::send_receive({leaves, tree}, {destination, source});
      },
      x, structure, "destination"_a.none(), "source"_a.none());
}

} // namespace tnp::python
