// Arrays as text, and the options of printing.
#include "Bindings.h"

#include <cmath>

namespace tnp::python {

using MaybeText = std::optional<std::string>;
using MaybeLimit = std::optional<std::variant<std::int64_t, double>>;

/// NumPy's users spell "no limit" as infinity.
static MaybeInt toLimit(const MaybeLimit &limit, const std::string &function,
                        const std::string &option) {
  if (!limit)
    return std::nullopt;
  if (const auto *integer = std::get_if<std::int64_t>(&*limit))
    return *integer;
  if (std::isnan(std::get<double>(*limit)))
    throw ValueError(function + ": " + option + " cannot be NaN; use inf for no limit");
  return Array(std::get<double>(*limit)).item<std::int64_t>();
}

static void refuse(const std::string &function, bool given, const std::string &option) {
  if (given)
    throw TypeError(function + ": tnp has no " + option + "; print np.asarray(x) for that");
}

static void refuseStyles(const std::string &function, nb::handle formatter, nb::handle legacy) {
  refuse(function, !formatter.is_none(), "formatter");
  refuse(function, !legacy.is_none() && !legacy.is(Py_False), "legacy");
}

static void setOptions(MaybeInt precision, const MaybeLimit &threshold, MaybeInt edgeitems,
                       const MaybeLimit &linewidth, nb::handle suppress, const MaybeText &nanstr,
                       const MaybeText &infstr, nb::handle formatter, const MaybeText &sign,
                       const MaybeText &floatmode, nb::handle legacy, nb::handle overrideRepr) {
  refuseStyles("set_printoptions", formatter, legacy);
  refuse("set_printoptions", !overrideRepr.is_none(), "override_repr");
  set_printoptions({.precision = precision,
                    .threshold = toLimit(threshold, "set_printoptions", "threshold"),
                    .edgeitems = edgeitems,
                    .linewidth = toLimit(linewidth, "set_printoptions", "linewidth"),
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

template <auto Write>
static std::string written(const Array &a, const MaybeLimit &linewidth, MaybeInt precision,
                           nb::handle suppress) {
  return Write(a, {.precision = precision,
                   .linewidth = toLimit(linewidth, "printing", "max_line_width"),
                   .suppress = unlessNone<toFlag>(suppress)});
}

static std::string inBrackets(const Array &a, const MaybeLimit &linewidth, MaybeInt precision,
                              nb::handle suppress, const std::string &separator,
                              const std::string &prefix, nb::handle formatter,
                              const MaybeLimit &threshold, MaybeInt edgeitems,
                              const MaybeText &sign, const MaybeText &floatmode,
                              const std::string &suffix, nb::handle legacy) {
  refuseStyles("array2string", formatter, legacy);
  const PrintOptions options{.precision = precision,
                             .threshold = toLimit(threshold, "array2string", "threshold"),
                             .edgeitems = edgeitems,
                             .linewidth = toLimit(linewidth, "array2string", "max_line_width"),
                             .suppress = unlessNone<toFlag>(suppress),
                             .sign = sign,
                             .floatmode = floatmode};
  return array2string(a, {options, separator, prefix, suffix});
}

void bindPrinting(const Binder &bind) {
  const auto width = optional("max_line_width"), precision = optional("precision"),
             suppress = optional("suppress_small");
  bind.function("array_str", written<detail::str_with>, "a"_a, width, precision, suppress);
  bind.function("array_repr", written<detail::repr_with>, "arr"_a, width, precision, suppress);
  bind.function("array2string", inBrackets, "a"_a, width, precision, suppress, "separator"_a = " ",
                "prefix"_a = "", nb::kw_only(), optional("formatter"), optional("threshold"),
                optional("edgeitems"), optional("sign"), optional("floatmode"), "suffix"_a = "",
                optional("legacy"));
  bind.module.def("set_printoptions", setOptions, docOf("set_printoptions"), optional("precision"),
                  optional("threshold"), optional("edgeitems"), optional("linewidth"),
                  optional("suppress"), optional("nanstr"), optional("infstr"),
                  optional("formatter"), optional("sign"), optional("floatmode"), nb::kw_only(),
                  optional("legacy"), optional("override_repr"));
  bind.module.def("get_printoptions", getOptions, docOf("get_printoptions"),
                  nb::sig("def get_printoptions() -> dict[str, typing.Any]"));
}

} // namespace tnp::python
