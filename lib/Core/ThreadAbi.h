// How generated code learns among how many threads to divide its work.
#pragma once

#include <string_view>

namespace tnp::abi {

/// `int64_t ()`: the most threads that a parallel loop of the calling thread would now take.
inline constexpr std::string_view kThreadCountName = "tnp_thread_count";

} // namespace tnp::abi
