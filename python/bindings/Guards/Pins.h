// A shortcut through the steps of a guard that only finds the same objects in the same places.
#pragma once

#include "Step.h"

#include <algorithm>

namespace tnp::python {

/// A step has to wait for the value of the one before, and costs about 15 ns. But most functions
/// read only modules, functions, settings and constants. The address of each place is then known
/// beforehand, and its check is one load, or one lookup in a dict.
class Pins {
public:
  /// Nothing unless the identities of the values that `steps` find decide every one of them.
  /// The steps must outlive it.
  static std::optional<Pins> of(std::span<const Step> steps);

  /// If they do not, the steps may still pass, as for an equal number.
  bool hold() const {
    return std::ranges::all_of(pins, [](const Pin &pin) { return pin.value == pin.find(); });
  }

private:
  /// An earlier pin has shown that the object with this field, or this owner, is still alive.
  struct Pin {
    PyObject *find() const {
      if (field)
        return *field;
      return access->kind == Access::Kind::Item ? itemOf(owner, access->key.ptr())
                                                : access->from(owner).ptr();
    }

    PyObject *const *field;
    PyObject *value;
    PyObject *owner = nullptr;
    const Access *access = nullptr;
  };

  /// Gives the value of `step`, which is null if it is missing; or nothing, if it cannot be pinned.
  std::optional<PyObject *> add(const Step &step, PyObject *owner);
  /// The same for a step whose owner holds its value, in a `field` if that is not null.
  std::optional<PyObject *> addHeld(const Step &step, PyObject *owner, PyObject *const *field);
  PyObject *addAlive(const Reference &reference);

  std::vector<Pin> pins;
};

} // namespace tnp::python
