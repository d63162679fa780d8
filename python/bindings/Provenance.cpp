// Tells converted control flow where an array's elements lie, and what its value follows from.
#include "Provenance.h"

#include <tnp/detail/provenance.h>

namespace tnp::python {

void bindProvenance(nb::module_ &module) {
  module.def("_storage_id", detail::storage_id);
  module.def(
      "_outer_array",
      [](nb::handle_t<NDArray> x) {
        const Variable &own = arrayIn(x)->variable();
        const std::optional<Variable> outer = detail::outer_variable(own);
        return outer && detail::is_same_variable(*outer, own) ? nb::borrow(x) : nb::cast(outer);
      },
      nb::sig("def _outer_array(x: ndarray, /) -> ndarray | None"));
  module.def("_is_written", detail::is_written);
  module.def("_may_alias",
             [](const Variable &result, const Array &condition, const Variable &source,
                bool isWhole) { detail::add_alias(result, {condition, source, isWhole}); });

  module.def("_is_weak", [](const Array &x) { return x.is_weak(); });
  module.def("_weak", detail::as_weak);
  module.def("_known", detail::known_value);
  module.def("_decided", detail::decided);
  module.def("_dependence",
             [](const Array &x) { return static_cast<int>(detail::dependence_of(x)); });
  module.def(
      "_bound",
      [](const Array &integer) -> nb::object {
        const std::optional<Extent> bound = detail::upper_bound(integer);
        return bound ? fromExtent(*bound) : nb::none();
      },
      nb::sig("def _bound(integer: ndarray, /) -> int | ndarray | None"));

  struct Rolling {
    std::optional<Scope> scope = detail::rolling();
  };
  nb::class_<Rolling>(module, "_Rolling").def(nb::init<>()).def("close", [](Rolling &self) {
    self.scope.reset();
  });
}

} // namespace tnp::python
