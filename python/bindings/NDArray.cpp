// Puts arrays and variables into `tnp.ndarray`s, and takes them out.
#include "NDArray.h"

#include "Bindings.h"

namespace tnp::python {

const Spec &NDArray::specOfScalar(DType dtype) {
  static const auto kSpecs = [] {
    std::array<Spec, static_cast<std::size_t>(complex128) + 1> specs;
    for (std::size_t each = 0; each < specs.size(); ++each)
      specs[each] = {{}, static_cast<DType>(each)};
    return specs;
  }();
  return kSpecs[static_cast<std::size_t>(dtype)];
}

NDArray NDArray::created(const Array &value) {
  return {detail::detached(unaliased(value)), detail::Writes::own_copy, /*mayBeScalar=*/false};
}

void NDArray::become(const Variable &other) {
  if (isOuter())
    throw TracerError("traced code cannot change the shape of an array that it captures; use "
                      "reshape, or change it outside");
  plain = Array();
  isUnboxed = false;
  shared = other;
}

void ArrayObjects::manage(nb::handle ndarray) {
  type = reinterpret_cast<PyTypeObject *>(ndarray.ptr());
  {
    const nb::object sample = nb::inst_alloc(ndarray);
    offset = nb::inst_ptr<std::byte>(sample) - reinterpret_cast<std::byte *>(sample.ptr());
  }
  deallocate = std::exchange(type->tp_dealloc, recycle);
  // nanobind would report the idle ones as leaks.
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(drain));
}

nb::object ArrayObjects::allocate() {
  nb::object made = nb::inst_alloc(reinterpret_cast<PyObject *>(type));
  nb::inst_mark_ready(made);
  return made;
}

void ArrayObjects::recycle(PyObject *object) {
  NDArray &array = *payloadOf(object);
  if (idleCount >= capacity)
    return deallocate(object);
  if (!array.holdsOnlyNumber()) {
    // Giving lent memory back runs Python's code, which may make and drop other arrays.
    array.~NDArray();
    if (idleCount >= capacity) {
      new (&array) NDArray(NDArray::kUnboxed);
      return deallocate(object);
    }
  }
  idle[idleCount++] = object;
}

void ArrayObjects::drain() {
  capacity = 0;
  while (idleCount > 0)
    emplace(NDArray::kUnboxed);
}

nb::object wrap(NDArray array) { return emplace(std::move(array)); }

nb::object wrapView(nb::handle source, const Variable &variable) {
  const NDArray &whole = *arrayIn(source);
  if (!detail::have_same_storage(whole.variable(), variable))
    return wrap(NDArray(variable));
  return emplace(variable, whole.base ? whole.base : nb::borrow(source));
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
  return inSlot([&] { return emplace(tnp::detail::detached(std::move(array))); });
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
