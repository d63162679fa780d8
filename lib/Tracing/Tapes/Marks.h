// A tape sees only its own thread. Marks on arrays tell when a gradient should have flowed through
// another one, which is then an error.
//
// `grad` makes its own sources, so any use of them on another thread is an error at once. An array
// that a `GradientTape` watches may well serve other threads too. What they compute from it is
// marked as missed, and the error comes only if that reaches the tape's target.
#pragma once

#include "Array/Node.h"
#include "Array/Operands.h"
#include "Tracing/Recorders/Recorder.h"

#include <atomic>
#include <cstdint>

namespace tnp::tracing {

/// The mark of a new tape on the calling thread.
TapeMark newMark(bool isPrivate);
/// `mark`, for a tape that has moved to the calling thread.
TapeMark onThisThread(TapeMark mark);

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
