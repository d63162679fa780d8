// Lets the error for a traced value say what Python wanted that value for.
#pragma once

#include "Bindings.h"

#include <tnp/detail/unreadable.h>

namespace tnp::python {

/// Throws `error` again, with the remedy for `conversion` at the line that Python is running.
[[noreturn]] void failToConvert(const detail::UnreadableValue &error, std::string_view conversion);

/// The result of `read`, which takes values out of an array for `conversion`. `tnp._misuse` lists
/// those; any other text names a function of another library.
auto reading(std::string_view conversion, const auto &read) {
  try {
    return read();
  } catch (const detail::UnreadableValue &error) {
    failToConvert(error, conversion);
  }
}

/// `bool(a)`.
bool truthOf(const Array &a);

/// Comes last, since it serves all the functions that have been bound.
void bindDiagnostics(nb::module_ &module);

} // namespace tnp::python
