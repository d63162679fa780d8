// The one way in which tnp says something unasked.
#pragma once

#include <string_view>

namespace tnp::runtime {

/// Passes `message` to the handler of `set_warning_handler`.
void warn(std::string_view message);

} // namespace tnp::runtime
