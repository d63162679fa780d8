// A tape sees only its own thread. Marks on arrays tell when a gradient should have flowed through
// another one, which is then an error.
//
// `grad` makes its own sources, so any use of them on another thread is an error at once. An array
// that a `GradientTape` watches may well serve other threads too. What they compute from it is
// marked as missed, and the error comes only if that reaches the tape's target.
#pragma once

#include "Trace/Operands.h"

#include <atomic>
#include <cstdint>

namespace tnp::tracing {

/// Names a tape. Its fields fill one word, so that any thread can read it without a lock.
struct TapeMark {
  /// Zero for no tape. Tapes that nest share it.
  std::uint64_t serial : 40;
  std::uint64_t thread : 23;
  /// Whether the tape made its own sources.
  std::uint64_t isPrivate : 1;

  /// A new serial, on the calling thread.
  static TapeMark next(bool isPrivate);
};

/// How many tapes are recording, on all threads.
inline constinit std::atomic<int> recordingTapes = 0;

/// Whether a transformation on another thread is differentiating `x`.
bool isPrivateToAnotherThread(const Array &x);

void passMarksSlowly(Operands operands, std::span<const Array> results);

/// To be called on the results of each operation that has a derivative.
inline void passMarks(Operands operands, std::span<const Array> results) {
  if (recordingTapes.load(std::memory_order_relaxed) > 0)
    passMarksSlowly(operands, results);
}

} // namespace tnp::tracing
