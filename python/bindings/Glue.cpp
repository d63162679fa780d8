// The docstrings, which the build takes from the public headers.
#include "Glue.h"

#include <map>

namespace tnp::python {

const char *docOf(std::string_view name) {
  static const std::map<std::string_view, const char *> kDocs{
#include "Docstrings.inc"
  };
  const auto found = kDocs.find(name);
  return found == kDocs.end() ? "" : found->second;
}

} // namespace tnp::python
