// Settings of the whole process.
#pragma once

#include "tnp/detail/export.h"

#include <functional>
#include <string_view>

namespace tnp {

/// The most threads that one operation uses, the calling one included.
TNP_API int get_num_threads();
/// Overrides `TNP_NUM_THREADS`. Results do not depend on the count.
TNP_API void set_num_threads(int count);

/// Sends warnings to `handler`; to standard error again if it is empty.
TNP_API void set_warning_handler(std::function<void(std::string_view)> handler);

/// What tnp calls around a compile, a long kernel or a wait for another thread. Pairs may nest.
/// No code of the host runs between them, so it can release an interpreter's lock there.
struct BlockingHooks {
  void *(*before)() = nullptr;
  /// Gets what `before` returned.
  void (*after)(void *) = nullptr;
};

/// Call it before any other thread uses tnp.
TNP_API void set_blocking_hooks(BlockingHooks hooks);

} // namespace tnp
