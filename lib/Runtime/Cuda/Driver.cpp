// Loads the driver, and turns its errors into tnp's.
#include "Runtime/Cuda/Driver.h"

#include "Core/Text.h"
#include "tnp/error.h"

namespace tnp::cuda {

const Driver &driver() {
  static const Driver loaded;
  return loaded;
}

void failInDriver(const char *function, int error) {
  const auto ask = [&](const auto &describe, const char *otherwise) {
    const char *text = nullptr;
    return describe.attempt(error, &text) == 0 && text ? text : otherwise;
  };
  const std::string message =
      core::text(function, ": ", ask(driver().getErrorName, "error"), " (", error,
                 "): ", ask(driver().getErrorString, "the driver does not say why"));
  if (error == kOutOfMemory)
    throw MemoryError(message);
  throw DeviceError(message);
}

} // namespace tnp::cuda
