// Matrix and tensor products.
#include "Bindings.h"

namespace tnp::python {

static Array contract(const Array &a, const Array &b, nb::handle axes) {
  if (!PySequence_Check(axes.ptr()))
    return tensordot(a, b, toShape(axes)[0]);
  if (nb::len(axes) != 2)
    throw ValueError("tensordot: axes must be a number or a pair of lists");
  return tensordot(a, b, toAxes(axes[0]), toAxes(axes[1]));
}

/// A list of NumPy's integer labels, as letters that sort as they do.
static std::string spell(nb::handle labels) {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string letters;
  for (const nb::handle label : labels) {
    const std::size_t position = label.is(Py_Ellipsis) ? 0 : toShape(label)[0];
    if (position >= kLetters.size())
      throw ValueError("einsum: a label must be from 0 to 51");
    letters += label.is(Py_Ellipsis) ? "..." : kLetters.substr(position, 1);
  }
  return letters;
}

static Array widenedTo(const Array &operand, MaybeDType dtype) {
  if (dtype && !can_cast(operand.dtype(), *dtype))
    throw TypeError("einsum: dtype= must hold every operand, but " + std::string(name(*dtype)) +
                    " cannot hold " + std::string(name(operand.dtype())) + "; use astype first");
  return asarray(operand, dtype);
}

/// The subscripts and the operands, from either of NumPy's forms.
static std::pair<std::string, Arrays> toEinsum(const nb::args &items, MaybeDType dtype) {
  const bool hasText = !items.empty() && PyUnicode_Check(items[0].ptr());
  std::string subscripts = hasText ? nb::cast<std::string>(items[0]) : "";
  Arrays operands;
  for (std::size_t i = hasText ? 1 : 0; i < items.size(); ++i) {
    if (!hasText && i % 2 == 1)
      subscripts += (i > 1 ? "," : "") + spell(items[i]);
    else if (!hasText && i + 1 == items.size())
      subscripts += "->" + spell(items[i]);
    else
      operands.push_back(widenedTo(toOperand(items[i]), dtype));
  }
  return {subscripts, operands};
}

/// The order of the contractions is always optimized.
/// The view of `source` that has one axis for each letter that its `subscripts` repeat. They are
/// changed to suit it. `einsum` itself would copy the diagonal of a matrix that has gaps.
static nb::object withoutRepeats(nb::handle source, std::string &subscripts) {
  std::erase(subscripts, ' ');
  const NDArray *array = arrayIn(source);
  const std::size_t end = subscripts.find("->"), dots = subscripts.find("...");
  if (!array || end == std::string::npos)
    return nb::borrow(source);
  const auto axisAt = [&](std::size_t place) {
    return static_cast<std::int64_t>(place < dots ? place : place + array->ndim() - end);
  };
  for (std::size_t second = 0; second < end; ++second) {
    const char letter = subscripts[second];
    const std::size_t first = subscripts.find(letter);
    if (letter == '.' || first == second)
      continue;
    const Variable diagonal =
        detail::diagonal_view(array->variable(), 0, axisAt(first), axisAt(second));
    detail::set_writeable(diagonal, array->variable().is_writeable());
    subscripts.insert(end, 1, letter).erase(second, 1).erase(first, 1);
    return withoutRepeats(wrapView(source, diagonal), subscripts);
  }
  return nb::borrow(source);
}

static nb::object sumOfProducts(const nb::args &items, MaybeDType dtype, nb::handle) {
  const auto [subscripts, operands] = toEinsum(items, dtype);
  if (operands.size() != 1 || dtype)
    return nb::cast(unaliased(einsum(subscripts, operands)));
  // Without a sum it is a view, and `einsum("ii->i", a)[:] = 0` clears a diagonal.
  const nb::handle source = items[PyUnicode_Check(items[0].ptr()) ? 1 : 0];
  nb::object result = viewOf(source, [&](const Array &x) { return einsum(subscripts, {x}); });
  // The subscripts are now known to be valid.
  if (const NDArray *copy = arrayIn(result); copy->ndim() > 0 && !copy->base) {
    std::string simpler = subscripts;
    if (const nb::object diagonal = withoutRepeats(source, simpler); !diagonal.is(source))
      result = viewOf(diagonal, [&](const Array &x) { return einsum(simpler, {x}); });
  }
  return arrayIn(result)->ndim() > 0 ? result : nb::cast(unaliased(arrayIn(result)->value()));
}

static nb::object orderOfProducts(const nb::args &items, nb::handle) {
  const EinsumPath path = std::apply(einsum_path, toEinsum(items, {}));
  nb::list steps;
  steps.append("einsum_path");
  for (const Shape &step : path.steps)
    steps.append(tupleOf(step));
  return nb::make_tuple(steps, path.report);
}

void bindProducts(const Binder &bind) {
  bind.function("tensordot", contract, "a"_a, "b"_a, "axes"_a = 2);
  bind.both<Out>("dot", dot, "b"_a);
  bind.function("inner", inner, "a"_a, "b"_a);
  bind.function("vdot", vdot, "a"_a, "b"_a);
  bind.function<Out>("vecdot", vecdot, "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1);
  bind.function<Out>("outer", outer, "a"_a, "b"_a);
  bind.function("kron", kron, "a"_a, "b"_a);
  bind.function("cross", cross, "a"_a, "b"_a, "axisa"_a = -1, "axisb"_a = -1, "axisc"_a = -1,
                optional("axis"));
  bind.function<Out>("matvec", matvec, "x1"_a, "x2"_a);
  bind.function<Out>("vecmat", vecmat, "x1"_a, "x2"_a);
  bind.function("einsum_path", orderOfProducts, "operands"_a, optional("optimize"));
  bind.function<Out>("einsum", sumOfProducts, "operands"_a, optional("dtype"),
                     optional("optimize"));
}

} // namespace tnp::python
