// Keeps the host's hooks for long work.
#include "Runtime/Blocking.h"

#include "tnp/settings.h"

namespace tnp {

static BlockingHooks currentHooks;

void set_blocking_hooks(BlockingHooks hooks) { currentHooks = hooks; }

void runtime::BlockingSection::enter() {
  if (currentHooks.before)
    token = currentHooks.before();
  after = currentHooks.after;
}

} // namespace tnp
