// Polynomials.
#include "Bindings.h"

namespace tnp::python {

static nb::object fit(const Array &x, const Array &y, std::int64_t degree,
                      std::optional<double> rcond, bool full, const MaybeArray &w, nb::handle cov) {
  if (full) {
    const auto [found, used] = polyfit_full(x, y, degree, {rcond, w});
    return nb::make_tuple(found.solution, found.residuals, found.rank, found.singular_values, used);
  }
  return toFlag(cov)
             ? nb::cast(polyfit_cov(x, y, degree, {rcond, w, !cov.equal(nb::str("unscaled"))}))
             : nb::cast(polyfit(x, y, degree, {rcond, w}));
}

void bindPolynomials(const Binder &bind) {
  bind.function("polyval", polyval, "p"_a, "x"_a);
  for (const auto &[name, function] :
       {std::pair("polyadd", &polyadd), {"polysub", polysub}, {"polymul", polymul}})
    bind.function(name, function, "a1"_a, "a2"_a);
  bind.function("polydiv", polydiv, "u"_a, "v"_a);
  bind.function("polyder", polyder, "p"_a, "m"_a = 1);
  bind.function("polyint", polyint, "p"_a, "m"_a = 1, optional("k"));
  bind.function("poly", poly, "seq_of_zeros"_a);
  bind.function("roots", roots, "p"_a);
  bind.function("polyfit", fit, "x"_a, "y"_a, "deg"_a, optional("rcond"), "full"_a = false,
                optional("w"), "cov"_a = false);
}

} // namespace tnp::python
