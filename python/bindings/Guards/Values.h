// The sorts of Python values that guards tell apart.
#pragma once

#include "../Casters.h"

#include <span>

namespace tnp::python {

/// Looks up the classes that the functions here compare with. The module does so when it loads.
void findKnownClasses();

/// Whether it is immutable and all there is to it is its value: None, a number, a string, a dtype,
/// a range, or a tuple of those.
bool isPlain(nb::handle value);
/// Whether no code can tell `value` from `plain`. So 1 is not 1.0, 0.0 is not -0.0, and NaN is NaN.
bool isExactly(nb::handle value, nb::handle plain);
bool isNumber(nb::handle value);

bool isNumPy(nb::handle value);
bool isThreadLocal(nb::handle value);
/// A set or a deque.
bool isOtherCollection(nb::handle value);
/// A dataclass or a namespace that compares by its attributes. Another with the same ones will do.
bool isRecord(nb::handle value);
bool hasFields(nb::handle value);
/// A bound method, a `partial` or a slice, which is nothing but its insides.
bool isMadeOfInsides(nb::handle value);

/// What the code of a library's class reads from its instances on behalf of the user's code.
struct Inside {
  nb::handle name;
  /// A method without arguments, or else an attribute.
  bool isMethod;
};
/// Those of `type` itself, without its bases'.
std::span<const Inside> insidesOf(nb::handle type);

} // namespace tnp::python
