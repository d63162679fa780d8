// Makes `fork` wait until no thread is inside the compiler.
#include "Jit/ForkGuard.h"

#include <memory>
#include <pthread.h>

namespace tnp::compiler {

static std::shared_mutex compiling;

[[gnu::constructor]] static void guardFork() {
  // The child has another thread id, so it cannot unlock what its parent locked.
  pthread_atfork([] { compiling.lock(); }, [] { compiling.unlock(); },
                 [] { std::construct_at(&compiling); });
}

std::shared_lock<std::shared_mutex> delayFork() { return std::shared_lock(compiling); }

} // namespace tnp::compiler
