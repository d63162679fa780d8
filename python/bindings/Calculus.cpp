// Functions that are known at samples: differences, integrals, filters and windows.
#include "Bindings.h"

namespace tnp::python {

static nb::object slopes(const Operand &f, const nb::args &spacing, AxesLike axis,
                         std::int64_t edgeOrder) {
  const Arrays all = gradient(f.get(), toArrays(spacing), {axis, edgeOrder});
  return all.size() == 1 ? nb::cast(all[0]) : tupleOf(all);
}

void bindCalculus(const Binder &bind) {
  const auto axis = "axis"_a = -1;
  bind.module.def("gradient", slopes, docOf("gradient"), "f"_a, "varargs"_a, optional("axis"),
                  "edge_order"_a = 1);
  bind.function("trapezoid", trapezoid, "y"_a, optional("x"), "dx"_a = 1.0, axis);
  const auto between = [](const Array &x, const Array &xp, const Array &fp, const MaybeArray &left,
                          const MaybeArray &right, const MaybeArray &period) {
    return interp(x, xp, fp, {left, right, period});
  };
  bind.function("interp", between, "x"_a, "xp"_a, "fp"_a, optional("left"), optional("right"),
                optional("period"));
  const auto differences = [](const Array &a, std::int64_t n, std::int64_t along,
                              const MaybeArray &before, const MaybeArray &after) {
    return diff(a, n, along, {before, after});
  };
  bind.function("diff", differences, "a"_a, "n"_a = 1, "axis"_a = -1, optional("prepend"),
                optional("append"));
  bind.function("ediff1d", ediff1d, "ary"_a, optional("to_end"), optional("to_begin"));

  for (const auto &[name, window] : {std::pair("bartlett", &bartlett),
                                     {"blackman", blackman},
                                     {"hamming", hamming},
                                     {"hanning", hanning}})
    bind.function(name, window, "M"_a);
  bind.function("kaiser", kaiser, "M"_a, "beta"_a);
  bind.function("i0", i0, "x"_a);
  bind.function("convolve", convolve, "a"_a, "v"_a, "mode"_a = "full");
  bind.function("correlate", correlate, "a"_a, "v"_a, "mode"_a = "valid");
  const auto unwrapped = [](const Array &p, const MaybeArray &discont, std::int64_t along,
                            const Array &period) {
    return tnp::unwrap(p, {discont, along, period});
  };
  bind.function("unwrap", unwrapped, "p"_a, optional("discont"), axis, nb::kw_only(),
                "period"_a = 2 * pi);
}

} // namespace tnp::python
