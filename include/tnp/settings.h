// Settings of the whole process.
#pragma once

#include "tnp/detail/export.h"

#include <functional>
#include <string>
#include <string_view>

namespace tnp {

/// The most threads that one operation uses, the calling one included.
TNP_API int get_num_threads();
/// Overrides `TNP_NUM_THREADS`. Results do not depend on the count.
TNP_API void set_num_threads(int count);

/// The keywords of `experimental_enable_numpy_behavior`.
struct BehaviorOptions {
  /// Makes float32 and complex64 of the literals that meet no array, as in `asarray(1.0)`.
  bool prefer_float32 = false;
  /// How dtypes promote: "legacy" (or "numpy") as in NumPy 2, "all" as in JAX, "safe" only where no
  /// value is lost, or "off".
  std::string dtype_conversion_mode = "legacy";
};

/// Sets how dtypes promote. Compiled functions are traced again.
TNP_API void experimental_enable_numpy_behavior(const BehaviorOptions &options = {});

namespace detail {
/// A number that differs with those options.
TNP_API int promotion_settings();
/// The OpenBLAS to load in place of the system's, if none has been loaded yet.
TNP_API void set_lapack_path(std::string_view path);
} // namespace detail

/// Sends warnings to `handler`; to standard error again if it is empty.
TNP_API void set_warning_handler(std::function<void(std::string_view)> handler);

/// What tnp calls around a compile, a long kernel or a wait for another thread. Pairs may nest.
/// No code of the application but `poll` and callbacks runs between them, so it can release an
/// interpreter's lock, which those then take again.
struct BlockingHooks {
  void *(*before)() = nullptr;
  /// Gets what `before` returned.
  void (*after)(void *) = nullptr;
  /// Called on the thread that has called tnp: some 20 times a second during a long compiled loop,
  /// a compile or a wait for another thread's trace, and when a signal interrupts the reading or
  /// writing of a file. It may run the application's code, and what it throws ends the call.
  void (*poll)() = nullptr;
};

/// Call it before any other thread uses tnp.
TNP_API void set_blocking_hooks(BlockingHooks hooks);

} // namespace tnp
