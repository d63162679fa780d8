// Routes warnings to the application's handler.
#include "Runtime/Warnings.h"

#include "Runtime/Process/Fork.h"
#include "tnp/settings.h"

#include <cstdio>
#include <memory>
#include <mutex>

namespace tnp {

using Handler = std::function<void(std::string_view)>;

// To copy or destroy a handler runs the application's code, which must not happen under the lock.
// So only pointers change hands there.
static std::mutex handlerMutex;
static std::shared_ptr<const Handler> currentHandler;

void set_warning_handler(Handler handler) {
  auto other = handler ? std::make_shared<const Handler>(std::move(handler)) : nullptr;
  const runtime::ForkSafeLock lock(handlerMutex);
  currentHandler.swap(other);
}

void runtime::warn(std::string_view message) {
  const auto handler = [] {
    const ForkSafeLock lock(handlerMutex);
    return currentHandler;
  }();
  if (handler)
    (*handler)(message);
  else
    std::fprintf(stderr, "tnp: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

} // namespace tnp
