// Builds the text of errors.
#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace tnp::core {

/// Everything that `<<` writes for `parts`, joined.
template <class... Parts> std::string text(const Parts &...parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// Throws an `E` made of `parts`. Kept out of line, so that checks cost their callers little.
template <class E, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts &...parts) {
  throw E(text(parts...));
}

} // namespace tnp::core
