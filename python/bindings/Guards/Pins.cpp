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
    pins.push_back({&weak->wr_object, object});
  return object;
}

std::optional<PyObject *> Pins::add(const Step &step, PyObject *owner) {
  const Kind kind = step.access.kind;
  const auto *same = std::get_if<expect::Same>(&step.expected);
  const auto *equal = std::get_if<expect::Equal>(&step.expected);
  if (kind == Kind::Root && std::holds_alternative<expect::Present>(step.expected))
    return addAlive(step.access.root);
  // These last as long as their owners.
  if (kind == Kind::Globals || kind == Kind::Cell ||
      (kind == Kind::Namespace && PyModule_Check(owner)))
    return step.access.from(owner).ptr();
  if (!same && !equal && !std::holds_alternative<expect::Missing>(step.expected) &&
      !std::holds_alternative<expect::SameAsStep>(step.expected))
    return std::nullopt;

  auto *const function = reinterpret_cast<PyFunctionObject *>(owner);
  PyObject *const *const field = kind == Kind::Code       ? &function->func_code
                                 : kind == Kind::Defaults ? &function->func_defaults
                                 : kind == Kind::Contents
                                     ? &reinterpret_cast<PyCellObject *>(owner)->ob_ref
                                     : nullptr;
  if (!field && kind != Kind::Item)
    return std::nullopt;
  PyObject *const value = same    ? addAlive(same->object)
                          : equal ? equal->value.ptr()
                                  : step.access.from(owner).ptr();
  pins.push_back({field, value, owner, step.access.key.ptr()});
  return value;
}

} // namespace tnp::python
