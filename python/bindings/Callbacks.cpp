// The calls of Python from programs. The Python package handles the trees.
#include "Bindings.h"
#include "Callables.h"

#include <functional>

namespace tnp::python {
namespace {

using Kind = detail::Callback::Kind;
/// From the inputs, as NumPy's arrays, and the outputs' specs to row-major arrays of those specs.
using Function = std::function<nb::list(nb::list, std::vector<Spec>)>;

} // namespace

void bindCallbacks(nb::module_ &module) {
  module.def("_call_back", bindCall, "name"_a, "function"_a, "inputs"_a, "outputs"_a, nb::kw_only(),
             "is_observer"_a = false, "takes_batch"_a = false,
             nb::sig("def _call_back(name: str, function: collections.abc.Callable[..., object], "
                     "inputs: collections.abc.Sequence[ndarray], outputs: "
                     "collections.abc.Sequence[Spec], *, is_observer: bool = False, takes_batch: "
                     "bool = False) -> list[ndarray]"));
  module.def("_conform_cotangents", detail::conform_cotangents);
  module.def("_is_in_eager_rule", detail::is_in_eager_rule);
}

} // namespace tnp::python
