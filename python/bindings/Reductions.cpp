// Reductions, statistics and running totals. What NumPy has after `out` must be named.
#include "Bindings.h"
#include "Wrappers.h"

namespace tnp::python {

/// Spreads the options of `Function` over its last parameters, in the order of their fields.
template <auto Function, class Axis, class... Fields>
static Array spread(const Array &a, const Axis &axis, Fields... fields) {
  return Function(a, axis, {std::move(fields)...});
}

template <auto Function>
constexpr auto kAccumulation = spread<Function, Axes, MaybeDType, bool, MaybeArray, MaybeArray>;
template <auto Function>
constexpr auto kMean = spread<Function, Axes, MaybeDType, bool, MaybeArray>;

template <auto Function>
static Array variance(const Array &a, const Axes &axis, MaybeDType dtype, double ddof,
                      bool keepdims, const MaybeArray &where, std::optional<double> correction) {
  if (correction && ddof != 0)
    throw ValueError("ddof and correction are one setting, so give only one");
  return Function(a, axis, {dtype, correction.value_or(ddof), keepdims, where});
}

template <auto Function>
static Array cumulative(const Array &x, MaybeInt axis, MaybeDType dtype, bool includeInitial) {
  return Function(x, {axis, dtype, includeInitial});
}

template <auto Function>
static Array middle(const Array &a, const Axes &axis, bool, bool keepdims) {
  return Function(a, axis, {keepdims});
}

template <auto Function>
static Array fraction(const Array &a, const Array &q, const Axes &axis, bool,
                      const std::string &method, bool keepdims, const MaybeArray &weights) {
  return Function(a, q, axis, {method, keepdims, weights});
}

/// None of them overwrites its input, which `overwrite_input` only allows.
static void bindQuantiles(const Binder &bind) {
  const auto axis = optional("axis");
  const auto overwrites = "overwrite_input"_a = false, keepdims = "keepdims"_a = false;
  const nb::kw_only named;
  for (const auto &[name, function] :
       {std::pair("median", &middle<median>), {"nanmedian", middle<nanmedian>}})
    bind.function<Out>(name, function, "a"_a, axis, named, overwrites, keepdims);
  for (const auto &[name, function] : {std::pair("quantile", &fraction<quantile>),
                                       {"nanquantile", fraction<nanquantile>},
                                       {"percentile", fraction<percentile>},
                                       {"nanpercentile", fraction<nanpercentile>}})
    bind.function<Out>(name, function, "a"_a, "q"_a, axis, named, overwrites, "method"_a = "linear",
                       keepdims, optional("weights"));
}

/// The object that Python passed for a parameter.
static nb::object passed(const auto &argument) {
  if constexpr (requires { argument.object; })
    return nb::borrow(argument.object);
  else
    return nb::cast(argument);
}

/// `function`, but NumPy's function of that name for an operand that wraps its arrays. That calls
/// the operand's own method, and pandas's skips NaN and reduces each column. `keywords` has the
/// name and the default of each further parameter.
template <class... Ps>
static auto deferring(const char *name, Array (*function)(const Array &, Ps...),
                      std::vector<std::pair<const char *, nb::handle>> keywords) {
  return [name, own = glue<Out>(function), keywords = std::move(keywords)](
             const Operand &a, const PassedFor<Ps> &...others, Out out) {
    if (!belongsToWrapper(std::array{a.source().ptr()}))
      return own(a, others..., out);
    const nb::dict given;
    auto keyword = keywords.begin();
    for (const nb::object &value : {passed(others)..., passed(out)}) {
      if (!value.is(keyword->second))
        given[keyword->first] = value;
      ++keyword;
    }
    return nb::typed<nb::object, Array>(numpy().attr(name)(a.source(), **given));
  };
}

/// Defines a function that defers so, and the method of the same name.
template <class... Arguments>
static void bindReduction(const Binder &bind, const char *name, const auto &function,
                          const Arguments &...arguments) {
  std::vector<std::pair<const char *, nb::handle>> keywords;
  const auto addKeyword = [&](const auto &argument) {
    if constexpr (requires { argument.value; })
      keywords.emplace_back(argument.name_, argument.value);
  };
  const auto out = optional(Out::kName);
  (addKeyword(arguments), ..., addKeyword(out));
  bind.module.def(name, deferring(name, +function, std::move(keywords)), docOf(name), "a"_a,
                  arguments..., out);
  bind.method<Out>(name, function, arguments...);
}

static Array covariance(const Array &m, const MaybeArray &y, bool rowvar, bool bias, MaybeInt ddof,
                        const MaybeArray &fweights, const MaybeArray &aweights, MaybeDType dtype) {
  return cov(m, y, {rowvar, bias, ddof, fweights, aweights, dtype});
}

void bindReductions(const Binder &bind) {
  const auto axis = optional("axis"), dtype = optional("dtype"), initial = optional("initial"),
             where = optional("where");
  const auto keepdims = "keepdims"_a = false;
  const nb::kw_only named;
  bindReduction(bind, "sum", kAccumulation<sum>, axis, dtype, named, keepdims, initial, where);
  bindReduction(bind, "prod", kAccumulation<prod>, axis, dtype, named, keepdims, initial, where);
  bind.function<Out>("nansum", kAccumulation<nansum>, "a"_a, axis, dtype, named, keepdims, initial,
                     where);
  bind.function<Out>("nanprod", kAccumulation<nanprod>, "a"_a, axis, dtype, named, keepdims,
                     initial, where);
  bindReduction(bind, "max", spread<max, Axes, bool, MaybeArray, MaybeArray>, axis, named, keepdims,
                initial, where);
  bindReduction(bind, "min", spread<min, Axes, bool, MaybeArray, MaybeArray>, axis, named, keepdims,
                initial, where);
  bindReduction(bind, "all", spread<all, Axes, bool, MaybeArray>, axis, named, keepdims, where);
  bindReduction(bind, "any", spread<any, Axes, bool, MaybeArray>, axis, named, keepdims, where);
  bindReduction(bind, "argmax", spread<argmax, MaybeInt, bool>, axis, named, keepdims);
  bindReduction(bind, "argmin", spread<argmin, MaybeInt, bool>, axis, named, keepdims);
  bind.function<Out>("nanmax", spread<nanmax, Axes, bool, MaybeArray, MaybeArray>, "a"_a, axis,
                     named, keepdims, initial, where);
  bind.function<Out>("nanargmax", spread<nanargmax, MaybeInt, bool>, "a"_a, axis, named, keepdims);
  bind.function<Out>("nanmin", spread<nanmin, Axes, bool, MaybeArray, MaybeArray>, "a"_a, axis,
                     named, keepdims, initial, where);
  bind.function<Out>("nanargmin", spread<nanargmin, MaybeInt, bool>, "a"_a, axis, named, keepdims);
  bind.function<Out>("ptp", spread<ptp, Axes, bool>, "a"_a, axis, named, keepdims);
  bind.function("count_nonzero", spread<count_nonzero, Axes, bool>, "a"_a, axis, named, keepdims);

  const auto ddof = "ddof"_a = 0;
  const auto correction = optional("correction");
  bindReduction(bind, "mean", kMean<mean>, axis, dtype, named, keepdims, where);
  bind.function<Out>("nanmean", kMean<nanmean>, "a"_a, axis, dtype, named, keepdims, where);
  bindReduction(bind, "var", variance<var>, axis, dtype, named, ddof, keepdims, where, correction);
  bindReduction(bind, "std", variance<tnp::std>, axis, dtype, named, ddof, keepdims, where,
                correction);
  bind.function<Out>("nanvar", variance<nanvar>, "a"_a, axis, dtype, named, ddof, keepdims, where,
                     correction);
  bind.function<Out>("nanstd", variance<nanstd>, "a"_a, axis, dtype, named, ddof, keepdims, where,
                     correction);
  const auto rowvar = "rowvar"_a = true;
  bind.function("cov", covariance, "m"_a, optional("y"), rowvar, "bias"_a = false, optional("ddof"),
                optional("fweights"), optional("aweights"), named, dtype);
  const auto correlation = [](const Array &x, const MaybeArray &y, bool byRows, MaybeDType type) {
    return corrcoef(x, y, {byRows, type});
  };
  bind.function("corrcoef", correlation, "x"_a, optional("y"), rowvar, named, dtype);
  bindQuantiles(bind);
  const auto weighted = [](const Array &a, const Axes &axes, const MaybeArray &weights,
                           bool returned, bool keeps) {
    return returned ? nb::cast(detail::average(a, axes, weights, keeps))
                    : nb::cast(average(a, axes, weights, {keeps}));
  };
  bind.function("average", weighted, "a"_a, axis, optional("weights"), "returned"_a = false, named,
                keepdims);

  const auto includeInitial = "include_initial"_a = false;
  bindReduction(bind, "cumsum", cumsum, axis, dtype);
  bindReduction(bind, "cumprod", cumprod, axis, dtype);
  bind.function<Out>("nancumsum", nancumsum, "a"_a, axis, dtype);
  bind.function<Out>("nancumprod", nancumprod, "a"_a, axis, dtype);
  bind.function<Out>("cumulative_sum", cumulative<cumulative_sum>, "x"_a, named, axis, dtype,
                     includeInitial);
  bind.function<Out>("cumulative_prod", cumulative<cumulative_prod>, "x"_a, named, axis, dtype,
                     includeInitial);
}

} // namespace tnp::python
