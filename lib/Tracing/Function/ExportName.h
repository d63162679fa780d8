// Names an exported function so that any C or C++ program can declare and link it.
#pragma once

#include <string>

namespace tnp::tracing {

/// `chosen`; or if that is empty, the name of the `function` with `_` for what C does not allow.
/// Throws a ValueError if C, C++ or the C library has taken the name.
std::string exportName(const std::string &chosen, const std::string &function);

/// Throws a ValueError unless a C program can define a foreign function of that name.
void requireLinkable(const std::string &name);

} // namespace tnp::tracing
