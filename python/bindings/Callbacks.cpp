// The calls of Python from programs. The Python package handles the trees.
#include "Bindings.h"
#include "Callables.h"

#include <functional>

namespace tnp::python {
namespace {

using Kind = detail::Callback::Kind;
/// From the inputs, as NumPy's arrays, and the outputs' specs to row-major arrays of those specs.
using Function = std::function<nb::list(nb::list, std::vector<Spec>)>;

/// The bytes of a row-major array of NumPy's, while this lives.
class Bytes {
public:
  explicit Bytes(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_SIMPLE) != 0)
      nb::raise_python_error();
  }
  Bytes(const Bytes &) = delete;
  ~Bytes() { PyBuffer_Release(&view); }

  std::span<std::byte> get() const {
    return {static_cast<std::byte *>(view.buf), static_cast<std::size_t>(view.len)};
  }

private:
  Py_buffer view{};
};

/// The inputs are copies, so `function` may keep them and write to them.
void callPython(const Function &function, const Buffers &buffers) {
  const nb::gil_scoped_acquire gil;
  nb::list inputs;
  for (const auto &[shape, dtype] : buffers.input_specs()) {
    const nb::object copy = numpy().attr("empty")(tupleOf(shape), fromDType(dtype));
    std::ranges::copy(buffers.input_bytes(inputs.size()), Bytes(copy).get().begin());
    inputs.append(copy);
  }
  const std::span specs = buffers.output_specs();
  const nb::list outputs = function(inputs, {specs.begin(), specs.end()});
  for (std::size_t position = 0; position < specs.size(); ++position) {
    const Bytes given(outputs[position]);
    const std::span<std::byte> output = buffers.output_bytes(position);
    if (given.get().size() != output.size())
      throw ValueError("pure_callback: a result has changed its size since it was returned");
    std::ranges::copy(given.get(), output.begin());
  }
}

Arrays bindCall(std::string name, Function function, const Arrays &inputs,
                const std::vector<Spec> &outputs, bool isObserver, bool takesBatch) {
  const detail::Callback callback(isObserver ? Kind::observer : Kind::interpreted, std::move(name),
                                  std::bind_front(callPython, std::move(function)),
                                  {.takes_batch = takesBatch});
  return callback(inputs, outputs);
}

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
