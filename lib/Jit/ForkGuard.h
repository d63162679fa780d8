// Keeps `fork` from copying the process while another thread holds one of LLVM's locks.
#pragma once

#include <shared_mutex>

namespace tnp::compiler {

/// While the result lives, `fork` waits. Any number of threads may hold one, and a thread several.
[[nodiscard]] std::shared_lock<std::shared_mutex> delayFork();

} // namespace tnp::compiler
