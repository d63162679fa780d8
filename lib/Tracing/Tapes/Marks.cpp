// Passes tapes' marks from operands to results.
#include "Tracing/Tapes/Marks.h"

#include "Core/Text.h"
#include "Tracing/Tapes/Tape.h"

namespace tnp::tracing {

TapeMark onThisThread(TapeMark mark) {
  static constinit std::atomic<std::uint64_t> threads = 0;
  static thread_local const std::uint64_t number = ++threads;
  mark.thread = number;
  return mark;
}

TapeMark newMark(bool isPrivate) {
  static constinit std::atomic<std::uint64_t> serials = 0;
  return onThisThread({.serial = ++serials, .thread = 0, .isPrivate = isPrivate});
}

/// The tape of another thread that follows `x`, unless one of this thread does too.
static TapeMark foreignFollowerOf(const Array &x) {
  const TapeMark follower = nodeOf(x).follower.load(std::memory_order_relaxed);
  const bool isForeign =
      follower.serial != 0 && follower != onThisThread(follower) && !Tape::followerOf(x);
  return isForeign ? follower : TapeMark{};
}

bool isPrivateToAnotherThread(const Array &x) { return foreignFollowerOf(x).isPrivate != 0; }

void passMarksSlowly(Operands operands, std::span<const Array> results) {
  // A result has room for one mark. It gets that of the newest tape that missed any operand.
  TapeMark latest{};
  for (const Array *operand : operands)
    for (const TapeMark mark :
         {foreignFollowerOf(*operand), nodeOf(*operand).missedBy.load(std::memory_order_relaxed)})
      if (mark.serial > latest.serial)
        latest = mark;
  for (const Array &result : results) {
    if (latest.serial == 0 || !hasTangents(result))
      continue;
    if (latest.isPrivate != 0)
      core::fail<TracerError>(
          "grad: a value that is being differentiated was used on another thread, where its "
          "gradient would be lost; compute with it on the thread that called grad, or hand over "
          "stop_gradient(x)");
    nodeOf(result).missedBy.store(latest, std::memory_order_relaxed);
  }
}

} // namespace tnp::tracing
