// Reads the switch for assertions, and reports one that fails.
#include "Core/Assert.h"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tnp::core {

const bool checksInvariants = [] {
  const char *setting = std::getenv("TNP_VERIFY_IR");
  return setting && std::string_view(setting) == "1";
}();

void failAssertion(const char *condition, const char *meaning, const char *file, int line) {
  std::fprintf(stderr, "tnp: %s:%d: assertion failed: %s (%s)\n", file, line, meaning, condition);
  std::abort();
}

} // namespace tnp::core
