// `tnp.linalg`. The package names the results that come in tuples.
#include "Bindings.h"

namespace tnp::python {

using linalg::NormOrder;

static NormOrder toNormOrder(nb::handle order) {
  return nb::isinstance<nb::str>(order) ? NormOrder(nb::cast<std::string>(order)) : toReal(order);
}

using OptionalNormOrder = Lazy<std::optional<NormOrder>, unlessNone<toNormOrder>>;
template <> struct Passed<std::optional<NormOrder>> : std::type_identity<OptionalNormOrder> {};

} // namespace tnp::python

TNP_ANY_OBJECT_CASTER(OptionalNormOrder, "float | str");

namespace tnp::python {

template <auto Function, class... Ps> static Arrays parts(const Array &a, const Ps &...rest) {
  return tree::leaves(Function(a, rest...));
}

/// The Hermitian matrix with the lower triangle of `a`, if it says so.
static Array taken(const Array &a, bool hermitian) {
  return hermitian ? tril(a) + conjugate(tril(a, -1)).mT() : a;
}

static Array solveTriangular(const Array &a, const Array &b,
                             std::variant<std::size_t, std::string_view> trans, bool lower,
                             bool unit, bool, bool) {
  const auto *number = std::get_if<std::size_t>(&trans);
  const std::string_view name =
      !number ? std::get<1>(trans)
              : std::string_view("NTC?").substr(std::min<std::size_t>(*number, 3), 1);
  return linalg::solve_triangular(a, b, {std::string(name), lower, unit});
}

void bindLinalg(const Binder &bind) {
  struct Tag {};
  Submodule<Tag> m(bind.module, "linalg");
  const nb::kw_only named;
  const auto a = "a"_a, b = "b"_a, x = "x"_a;
  const auto hermitian = "hermitian"_a = false, keepdims = "keepdims"_a = false,
             triangle = "UPLO"_a = "L", offset = "offset"_a = 0;
  m.function("solve", linalg::solve, a, b);
  m.function("solve_triangular", solveTriangular, a, b, "trans"_a = 0, "lower"_a = false,
             "unit_diagonal"_a = false, "overwrite_b"_a = false, "check_finite"_a = true);
  m.function("inv", linalg::inv, a);
  m.function("det", linalg::det, a);
  m.function("slogdet", parts<linalg::slogdet>, a);
  m.function("tensorsolve", linalg::tensorsolve, a, b, optional("axes"));
  m.function("tensorinv", linalg::tensorinv, a, "ind"_a = 2);

  m.function(
      "cholesky", [](const Array &matrix, bool upper) { return linalg::cholesky(matrix, {upper}); },
      a, named, "upper"_a = false);
  m.function("qr", parts<linalg::qr, std::string_view>, a, "mode"_a);
  m.function("eig", parts<linalg::eig>, a);
  m.function("eigvals", linalg::eigvals, a);
  m.function("eigh", parts<linalg::eigh, std::string_view>, a, triangle);
  m.function("eigvalsh", linalg::eigvalsh, a, triangle);
  m.function(
      "svd",
      [](const Array &matrix, bool full, bool withVectors, bool isHermitian) {
        const Array whole = taken(matrix, isHermitian);
        return withVectors ? tree::leaves(linalg::svd(whole, full))
                           : Arrays{linalg::svdvals(whole)};
      },
      a, "full_matrices"_a, "compute_uv"_a, hermitian);
  m.function("svdvals", linalg::svdvals, x);

  m.function(
      "pinv",
      [](const Array &matrix, const MaybeArray &rtol, bool isHermitian) {
        return linalg::pinv(taken(matrix, isHermitian), {.rtol = rtol});
      },
      a, optional("rtol"), hermitian);
  const auto rank = [](const Array &matrix, const MaybeArray &tol, bool isHermitian,
                       const MaybeArray &rtol) {
    if (tol && rtol)
      throw ValueError("matrix_rank: needs tol or rtol, not both");
    return linalg::matrix_rank(taken(matrix, isHermitian && matrix.ndim() > 1), {tol, rtol});
  };
  m.function("matrix_rank", rank, "A"_a, optional("tol"), hermitian, named, optional("rtol"));
  m.function("lstsq", parts<linalg::lstsq, Array, std::optional<double>>, a, b, optional("rcond"));

  m.function(
      "vector_norm",
      [](const Array &v, const Axes &axis, bool keeps, double ord) {
        return linalg::vector_norm(v, {axis, keeps, ord});
      },
      x, named, optional("axis"), keepdims, "ord"_a = 2);
  m.function(
      "matrix_norm",
      [](const Array &v, bool keeps, const std::optional<NormOrder> &ord) {
        return linalg::matrix_norm(v, {keeps, ord.value_or("fro")});
      },
      x, named, keepdims, "ord"_a.none() = "fro");
  m.function(
      "norm",
      [](const Array &v, const std::optional<NormOrder> &ord, const Axes &axis, bool keeps) {
        return linalg::norm(v, ord, axis, {keeps});
      },
      x, optional("ord"), optional("axis"), keepdims);
  m.function(
      "cond",
      [](const Array &v, const std::optional<NormOrder> &p) {
        return linalg::cond(v, p.value_or(2.0));
      },
      x, optional("p"));

  m.function("matrix_power", linalg::matrix_power, a, "n"_a);
  m.function("expm", linalg::expm, "A"_a);
  m.function<Out>("multi_dot", linalg::multi_dot, "arrays"_a);
  m.function("cross", linalg::cross, "x1"_a, "x2"_a, named, "axis"_a = -1);
  m.function("outer", linalg::outer, "x1"_a, "x2"_a);
  m.function("diagonal", linalg::diagonal, x, named, offset);
  m.function("trace", linalg::trace, x, named, offset, optional("dtype"));
}

} // namespace tnp::python
