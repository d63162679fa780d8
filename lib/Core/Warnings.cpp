// Routes warnings to the host's handler.
#include "Core/Warnings.h"

#include "tnp/settings.h"

#include <cstdio>
#include <mutex>
#include <utility>

namespace tnp {

static std::mutex handlerMutex;
static std::function<void(std::string_view)> currentHandler;

void set_warning_handler(std::function<void(std::string_view)> handler) {
  const std::scoped_lock lock(handlerMutex);
  currentHandler = std::move(handler);
}

void core::warn(std::string_view message) {
  std::unique_lock lock(handlerMutex);
  const auto handler = currentHandler;
  lock.unlock();
  if (handler)
    handler(message);
  else
    std::fprintf(stderr, "tnp: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

} // namespace tnp
