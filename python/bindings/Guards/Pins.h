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
  static std::optional<Pins> of(std::span<const Step> steps);

  /// If they do not, the steps may still pass, as for an equal number.
  bool hold() const {
    return std::ranges::all_of(pins, [](const Pin &pin) {
      if (pin.field)
        return *pin.field == pin.value;
      return pin.key ? itemOf(pin.owner, pin.key) == pin.value
                     : reinterpret_cast<PyTypeObject *>(pin.owner)->tp_version_tag == pin.version;
    });
  }

private:
  /// A field's value, a dict's item or a class's version. An earlier pin has shown that the object
  /// with that field, or the `owner`, is still alive.
  struct Pin {
    PyObject *const *field = nullptr;
    PyObject *value = nullptr, *owner = nullptr, *key = nullptr;
    unsigned version = 0;

    friend bool operator==(const Pin &, const Pin &) = default;
  };

  void addPin(const Pin &pin) {
    // Many steps lead to one class, and few guards have more pins than can be searched.
    constexpr std::size_t kMaxSearched = 256;
    if (pins.size() > kMaxSearched || std::ranges::find(pins, pin) == pins.end())
      pins.push_back(pin);
  }

  /// Gives the value of `step`, which is null if it is missing; or nothing, if it cannot be pinned.
  std::optional<PyObject *> add(const Step &step, PyObject *owner);
  /// The same for a step whose owner holds its value, in a `field` or else as a dict's item.
  std::optional<PyObject *> addHeld(const Step &step, PyObject *owner, PyObject *const *field);
  PyObject *addAlive(const Reference &reference);

  std::vector<Pin> pins;
};

} // namespace tnp::python
