// Loads the driver, and turns its errors into tnp's.
#include "Runtime/Cuda/Driver.h"

#include "Core/Text.h"
#include "Runtime/Process/Fork.h"
#include "tnp/error.h"

#include <atomic>

namespace tnp::cuda {

const Driver &driver() {
  static const Driver loaded;
  return loaded;
}

static std::atomic<bool> isStarted = false;
static bool isForkedChild = false;

[[gnu::constructor]] static void watchForForks() {
  static const runtime::ForkRepair repair([] { isForkedChild = isStarted; });
}

void startDriver() {
  driver().init(0);
  isStarted = true;
}

bool isLostToFork() noexcept { return isForkedChild; }

void requireNoFork() {
  if (isForkedChild)
    throw DeviceError(
        "CUDA does not work in the child of a fork, once the parent has used or "
        "listed a GPU; use the CPU here, fork before that, or start the child as a new "
        "program, as the method \"spawn\" of Python's multiprocessing does");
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
