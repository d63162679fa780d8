// Turns steps into pins.
#include "Pins.h"

namespace tnp::python {
using Kind = Access::Kind;

std::optional<Pins> Pins::of(std::span<const Step> steps) {
  Pins all;
  std::vector<PyObject *> values;
  for (const Step &step : steps) {
    const std::optional<PyObject *> value =
        all.add(step, step.owner == Step::kNoOwner ? nullptr : values[step.owner]);
    const Findings findings{values.data(), {}};
    if (!value || step.left || !meets(*value, step.expected, findings))
      return std::nullopt;
    values.push_back(*value);
  }
  return all;
}

/// A dead object's address may be that of another by now.
PyObject *Pins::addAlive(const Reference &reference) {
  PyObject *const object = reference.get().ptr();
  if (auto *const weak = reinterpret_cast<PyWeakReference *>(reference.weak().ptr()))
    addPin({&weak->wr_object, object});
  return object;
}

static bool isDecidedByIdentity(const Expectation &expected) {
  return std::visit(
      []<class E>(const E &) {
        using namespace expect;
        return detail::OneOf<E, Equal, Instance, Missing, Same, SameAsStep>;
      },
      expected);
}

static PyObject *const *typeFieldOf(PyObject *object) {
  return reinterpret_cast<PyObject *const *>(&object->ob_type);
}

std::optional<PyObject *> Pins::add(const Step &step, PyObject *owner) {
  switch (step.access.kind) {
  case Kind::Root:
    if (!std::holds_alternative<expect::Present>(step.expected))
      return std::nullopt;
    return addAlive(step.access.root);
  // These last as long as their owners.
  case Kind::Globals:
  case Kind::Cell:
    return step.access.from(owner).ptr();
  case Kind::Namespace:
    if (PyModule_Check(owner))
      return step.access.from(owner).ptr();
    if (PyObject *const *field = _PyObject_GetDictPtr(owner))
      return addHeld(step, owner, field);
    return std::nullopt;
  case Kind::Code:
    return addHeld(step, owner, &reinterpret_cast<PyFunctionObject *>(owner)->func_code);
  case Kind::Defaults:
    return addHeld(step, owner, &reinterpret_cast<PyFunctionObject *>(owner)->func_defaults);
  case Kind::Contents:
    return addHeld(step, owner, &reinterpret_cast<PyCellObject *>(owner)->ob_ref);
  case Kind::Type:
    return addHeld(step, owner, typeFieldOf(owner));
  case Kind::Item:
    return addHeld(step, owner, nullptr);
  // Any change to a class or to its bases gives it another version. Zero means that it has none.
  case Kind::Base:
  case Kind::ClassAttribute: {
    PyObject *const value = step.access.from(owner).ptr();
    const unsigned version = reinterpret_cast<PyTypeObject *>(owner)->tp_version_tag;
    if (version == 0 || !isDecidedByIdentity(step.expected))
      return std::nullopt;
    addPin({.owner = owner, .version = version});
    return value;
  }
  default:
    return std::nullopt;
  }
}

std::optional<PyObject *> Pins::addHeld(const Step &step, PyObject *owner, PyObject *const *field) {
  const auto *same = std::get_if<expect::Same>(&step.expected);
  const auto *equal = std::get_if<expect::Equal>(&step.expected);
  const auto *instance = std::get_if<expect::Instance>(&step.expected);
  if (!isDecidedByIdentity(step.expected))
    return std::nullopt;
  PyObject *const value = same    ? addAlive(same->object)
                          : equal ? equal->value.ptr()
                                  : step.access.from(owner).ptr();
  addPin(field ? Pin{field, value} : Pin{nullptr, value, owner, step.access.key.ptr()});
  // Another object may come to have its address. One of the same class does as well.
  if (instance && value) {
    PyObject *const type = addAlive(instance->type);
    addPin({typeFieldOf(value), type});
  }
  return value;
}

} // namespace tnp::python
