// Decides when a computation has come often enough at one size to be compiled for that size.
#pragma once

#include "Runtime/BoundedCache.h"

#include <algorithm>
#include <atomic>

namespace tnp::eager {

/// Counts a call of `key` on so many `elements`. It says true from about the eighth call on, or as
/// soon as the calls have taken long enough to pay for a compile. Both ways to run must give the
/// same bits. `patience` multiplies that wait.
inline bool isWarm(std::string key, std::int64_t elements, std::int64_t patience = 1) {
  constexpr std::int64_t kWarmElements = 1 << 21, kMaxColdCalls = 8, kMaxKeys = 256;
  struct Count {
    std::unique_ptr<std::atomic<std::int64_t>> elements =
        std::make_unique<std::atomic<std::int64_t>>();
  };
  const auto count =
      runtime::BoundedCache<Count, kMaxKeys>::get(std::move(key), [] { return Count(); });
  return (*count->elements += std::clamp(elements, kWarmElements / kMaxColdCalls, kWarmElements)) >=
         patience * kWarmElements;
}

} // namespace tnp::eager
