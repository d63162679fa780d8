// Reads the switch for assertions, and reports one that fails.
#include "Core/Assert.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tnp::core {

const bool checksInvariants = []() noexcept {
  const char *setting = std::getenv("TNP_VERIFY_IR");
  return setting && std::strcmp(setting, "1") == 0;
}();

void failAssertion(const char *condition, const char *meaning, const char *file, int line) {
  std::fprintf(stderr, "tnp: %s:%d: assertion failed: %s (%s)\n", file, line, meaning, condition);
  std::abort();
}

} // namespace tnp::core
