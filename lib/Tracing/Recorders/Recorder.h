// Each thread's stack of the traces and tapes that are recording.
#pragma once

#include "Array/Operands.h"
#include "tnp/detail/observers.h"

#include <cstdint>
#include <memory>
#include <utility>

namespace tnp::tracing {
using namespace arrays;

class Snapshots;

class Recorder {
public:
  enum class Kind : std::uint8_t { Trace, Tape, NanChecker };

  Recorder(const Recorder &) = delete;
  Recorder &operator=(const Recorder &) = delete;

  static Recorder *innermost() { return top; }
  /// Whether a trace or a tape is recording. A `NanChecker` keeps no record, and is outermost.
  static bool anyRecording() { return top && top->kind() != Kind::NanChecker; }
  Recorder *outer() const { return next; }
  Kind kind() const { return recorderKind; }

  /// Becomes the innermost of the calling thread.
  void start() {
    stop();
    insertAt(top);
  }

  /// Leaves the stack, from wherever in it: a user may end tapes in any order.
  void stop() {
    for (Recorder **link = stack; link && *link; link = &(*link)->next)
      if (*link == this) {
        *link = next;
        break;
      }
    if (std::exchange(stack, nullptr))
      --detail::observers;
    snapshots.reset();
  }

  /// While one lives, the calling thread's recorders see nothing.
  class Suspension {
  public:
    Suspension() { suspended = hidden ? hidden : outer; }
    Suspension(const Suspension &) = delete;
    Suspension &operator=(const Suspension &) = delete;
    ~Suspension() {
      top = hidden;
      suspended = outer;
    }

  private:
    Recorder *hidden = std::exchange(top, nullptr), *outer = suspended;
  };

  /// While one lives, only the recorders around `inner` see what the calling thread does.
  class Outside {
  public:
    explicit Outside(const Recorder &inner) : hidden(std::exchange(top, inner.outer())) {}
    Outside(const Outside &) = delete;
    Outside &operator=(const Outside &) = delete;
    ~Outside() { top = hidden; }

  private:
    Recorder *hidden;
  };

  /// While one lives, the recorders that a `Suspension` hides see again, unless one is a trace.
  class Resumption {
  public:
    Resumption() {
      const Recorder *trace = suspended;
      while (trace && trace->kind() != Kind::Trace)
        trace = trace->outer();
      if (!top && !trace)
        resumed = top = suspended;
    }
    Resumption(const Resumption &) = delete;
    Resumption &operator=(const Resumption &) = delete;
    ~Resumption() {
      if (resumed)
        top = nullptr;
    }

  private:
    const Recorder *resumed = nullptr;
  };

protected:
  explicit Recorder(Kind kind) : recorderKind(kind) { start(); }
  ~Recorder() { stop(); }

  /// Becomes the outermost of the calling thread.
  void startOutermost() {
    stop();
    Recorder **link = &top;
    while (*link)
      link = &(*link)->next;
    insertAt(*link);
  }

private:
  friend Snapshots;

  void insertAt(Recorder *&link) {
    ++detail::observers;
    stack = &top;
    next = std::exchange(link, this);
  }

  static inline constinit thread_local Recorder *top = nullptr;
  /// What was innermost before the last `Suspension` that hid anything.
  static inline constinit thread_local Recorder *suspended = nullptr;

  Kind recorderKind;
  Recorder *next = nullptr;
  Recorder **stack = nullptr;
  std::shared_ptr<Snapshots> snapshots;
};

} // namespace tnp::tracing
