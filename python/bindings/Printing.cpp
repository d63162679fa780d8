// The options of printing.
#include "Bindings.h"

#include <cmath>

namespace tnp::python {

using MaybeText = std::optional<std::string>;
using MaybeLimit = std::optional<std::variant<std::int64_t, double>>;

/// NumPy's users spell "no limit" as infinity.
static MaybeInt toLimit(const MaybeLimit &limit, const std::string &option) {
  if (!limit)
    return std::nullopt;
  if (const auto *integer = std::get_if<std::int64_t>(&*limit))
    return *integer;
  if (std::isnan(std::get<double>(*limit)))
    throw ValueError("set_printoptions: " + option + " cannot be NaN; use inf for no limit");
  return Array(std::get<double>(*limit)).item<std::int64_t>();
}

static void refuse(bool given, const std::string &option) {
  if (given)
    throw TypeError("set_printoptions: tnp has no " + option + "; print np.asarray(x) for that");
}

static void setOptions(MaybeInt precision, const MaybeLimit &threshold, MaybeInt edgeitems,
                       const MaybeLimit &linewidth, nb::handle suppress, const MaybeText &nanstr,
                       const MaybeText &infstr, nb::handle formatter, const MaybeText &sign,
                       const MaybeText &floatmode, nb::handle legacy, nb::handle overrideRepr) {
  refuse(!formatter.is_none(), "formatter");
  refuse(!legacy.is_none() && !legacy.is(Py_False), "legacy");
  refuse(!overrideRepr.is_none(), "override_repr");
  set_printoptions({.precision = precision,
                    .threshold = toLimit(threshold, "threshold"),
                    .edgeitems = edgeitems,
                    .linewidth = toLimit(linewidth, "linewidth"),
                    .suppress = unlessNone<toFlag>(suppress),
                    .nanstr = nanstr,
                    .infstr = infstr,
                    .sign = sign,
                    .floatmode = floatmode});
}

static nb::object getOptions() {
  const PrintOptions options = get_printoptions();
  return nb::builtins()["dict"](
      "precision"_a = options.precision, "threshold"_a = options.threshold,
      "edgeitems"_a = options.edgeitems, "linewidth"_a = options.linewidth,
      "suppress"_a = options.suppress, "nanstr"_a = options.nanstr, "infstr"_a = options.infstr,
      "formatter"_a = nb::none(), "sign"_a = options.sign, "floatmode"_a = options.floatmode,
      "legacy"_a = false, "override_repr"_a = nb::none());
}

void bindPrinting(const Binder &bind) {
  bind.module.def("set_printoptions", setOptions, docOf("set_printoptions"), optional("precision"),
                  optional("threshold"), optional("edgeitems"), optional("linewidth"),
                  optional("suppress"), optional("nanstr"), optional("infstr"),
                  optional("formatter"), optional("sign"), optional("floatmode"), nb::kw_only(),
                  optional("legacy"), optional("override_repr"));
  bind.module.def("get_printoptions", getOptions, docOf("get_printoptions"),
                  nb::sig("def get_printoptions() -> dict[str, typing.Any]"));
}

} // namespace tnp::python
