// The functions that apply the user's. The package fills in their other arguments.
#include "Callables.h"

namespace tnp::python {

static nb::handle tracerError;

/// `f`, whose TracerError is the library's own again, so that a map can give way to a loop.
template <class Result, class P>
static std::function<Result(P)> translated(const std::function<Result(P)> &f) {
  return [f](P argument) {
    try {
      return f(std::forward<P>(argument));
    } catch (const nb::python_error &error) {
      if (error.matches(tracerError))
        throw TracerError(nb::str(error.value()).c_str());
      throw;
    }
  };
}

static detail::Calls callsFor(bool isPure) {
  return isPure ? detail::Calls::mapped : detail::Calls::in_turn;
}

void bindFunctional(const Binder &bind) {
  tracerError = bind.module.attr("TracerError");
  bind.function("_apply_along_axis",
                [](const ArrayFunction &f, std::int64_t axis, const Array &arr, bool isPure) {
                  return detail::apply_to_vectors(translated(f), axis, arr, callsFor(isPure));
                });
  bind.function("_map_elements", [](const detail::FlatFunction &f, const Arrays &arguments,
                                    std::string_view signature, bool isPure) {
    return detail::map_elements(translated(f), arguments, signature, callsFor(isPure));
  });
  bind.function("_apply_over_axes", apply_over_axes);
  bind.function("_mask_indices", mask_indices);
  bind.function("_piecewise", piecewise);
}

} // namespace tnp::python
