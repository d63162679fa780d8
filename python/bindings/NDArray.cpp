// Puts arrays and variables into `tnp.ndarray`s, and takes them out.
#include "NDArray.h"

#include "Bindings.h"

namespace tnp::python {

static nb::handle arrayType() {
  static const nb::handle type = nb::type<NDArray>();
  return type;
}

NDArray NDArray::created(const Array &value) {
  return {detail::detached(unaliased(value)), detail::Writes::own_copy, /*mayBeScalar=*/false};
}

void NDArray::become(const Variable &other) {
  if (isOuter())
    throw TracerError("traced code cannot change the shape of an array that it captures; use "
                      "reshape, or change it outside");
  plain = Array();
  shared = other;
}

NDArray *arrayIn(nb::handle object) {
  return object.type().is(arrayType()) ? nb::inst_ptr<NDArray>(object) : nullptr;
}

// It goes straight into its object, without nanobind's search for its type.
nb::object wrap(NDArray array) {
  nb::object made = nb::inst_alloc(arrayType());
  new (nb::inst_ptr<NDArray>(made)) NDArray(std::move(array));
  nb::inst_mark_ready(made);
  return made;
}

nb::object wrapView(nb::handle source, const Variable &variable) {
  const NDArray &whole = *arrayIn(source);
  if (!detail::have_same_storage(whole.variable(), variable))
    return wrap(NDArray(variable));
  return wrap(NDArray(variable, whole.base ? whole.base : nb::borrow(source)));
}

} // namespace tnp::python

namespace nanobind::detail {
using namespace tnp::python;

bool type_caster<tnp::Array>::from_python(handle source, std::uint32_t, cleanup_list *) noexcept
    try {
  const NDArray *array = arrayIn(source);
  if (array)
    value = array->value();
  return array != nullptr;
} catch (...) {
  // A caster cannot throw, and only running out of memory or an interrupt gets here.
  return false;
}

handle type_caster<tnp::Array>::from_cpp(tnp::Array array, rv_policy, cleanup_list *) noexcept {
  return inSlot([&] { return wrap(NDArray(tnp::detail::detached(std::move(array)))); });
}

bool type_caster<tnp::Variable>::from_python(handle source, std::uint32_t, cleanup_list *) noexcept
    try {
  const NDArray *array = arrayIn(source);
  if (array)
    value = array->variable();
  return array != nullptr;
} catch (...) {
  return false;
}

handle type_caster<tnp::Variable>::from_cpp(const tnp::Variable &variable, rv_policy,
                                            cleanup_list *) noexcept {
  return inSlot([&] { return wrap(NDArray(variable)); });
}

} // namespace nanobind::detail
