// Tells the user's code from that of installed packages, and from the libraries that have no
// guards.
#pragma once

#include "../Casters.h"

namespace tnp::python {

enum class Origin : std::uint8_t {
  /// tnp, NumPy and the standard library. Guards do not look at their variables.
  Library,
  /// Any other package in site-packages.
  Installed,
  User,
};

/// The origin of the module that has these `globals`.
Origin originOfGlobals(nb::handle globals);
Origin originOfClass(nb::handle type);

/// The text of `dict[key]`, or nothing if that is missing or no string.
std::string_view textAt(nb::handle dict, const char *key);
/// `sys.modules.get(name)`
nb::handle importedModule(std::string_view name);
/// `import name`, whatever builtins the running code has. Generated code may have none.
nb::object importModule(const char *name);

} // namespace tnp::python
