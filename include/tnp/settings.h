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

} // namespace tnp
