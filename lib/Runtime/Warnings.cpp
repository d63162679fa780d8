// Routes warnings to the application's handler.
#include "Runtime/Warnings.h"

#include "Runtime/Process/Fork.h"
#include "tnp/settings.h"

#include <cstdio>
#include <mutex>

namespace tnp {

static std::mutex handlerMutex;
static std::function<void(std::string_view)> currentHandler;

void set_warning_handler(std::function<void(std::string_view)> handler) {
  const runtime::ForkSafeLock lock(handlerMutex);
  currentHandler.swap(handler);
}

void runtime::warn(std::string_view message) {
  const auto handler = [] {
    const ForkSafeLock lock(handlerMutex);
    return currentHandler;
  }();
  if (handler)
    handler(message);
  else
    std::fprintf(stderr, "tnp: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

} // namespace tnp
