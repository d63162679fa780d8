// Times the kernels of a function that was compiled to be explained.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace tnp::runtime {

/// While it lives, it takes the laps of the thread that made it.
class Stopwatch {
public:
  using Clock = std::chrono::steady_clock;
  struct Total {
    Clock::duration time{};
    std::int64_t calls = 0;
  };

  explicit Stopwatch(std::size_t kernels);
  Stopwatch(const Stopwatch &) = delete;
  ~Stopwatch();

  /// See `abi::kLapName`.
  static void lap(std::int64_t kernel) noexcept;

  std::vector<Total> totals;

private:
  std::int64_t running = -1;
  Clock::time_point since;
};

} // namespace tnp::runtime
