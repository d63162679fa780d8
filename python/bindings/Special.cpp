// `tnp.special`.
#include "Bindings.h"

namespace tnp::python {

static nb::object logOfSum(const Array &a, const Axes &axis, const MaybeArray &b, bool keepdims,
                           bool withSign) {
  return withSign ? nb::cast(special::signed_logsumexp(a, axis, {b, keepdims}))
                  : nb::cast(special::logsumexp(a, axis, {b, keepdims}));
}

void bindSpecial(const Binder &bind) {
  struct Tag {};
  Submodule<Tag> m(bind.module, "special");
  for (const auto &[name, function] : {std::pair("digamma", &special::digamma),
                                       {"erf", special::erf},
                                       {"erfc", special::erfc},
                                       {"erfinv", special::erfinv},
                                       {"expit", special::expit},
                                       {"gammaln", special::gammaln},
                                       {"logit", special::logit},
                                       {"ndtr", special::ndtr},
                                       {"ndtri", special::ndtri}})
    m.function<Out>(name, function, "x"_a);
  const auto axis = optional("axis");
  m.function("multigammaln", special::multigammaln, "a"_a, "d"_a);
  m.function<Out>("xlogy", special::xlogy, "x"_a, "y"_a);
  m.function("logsumexp", logOfSum, "a"_a, axis, optional("b"), "keepdims"_a = false,
             "return_sign"_a = false);
  m.function("softmax", special::softmax, "x"_a, axis);
  m.function("log_softmax", special::log_softmax, "x"_a, axis);
}

} // namespace tnp::python
