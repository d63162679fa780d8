// What the guards know of the call of a `tnp.Function` that is under way.
#pragma once

#include "../CallArguments.h"
#include "../Casters.h"

namespace tnp::python {

class ReadGraph;

/// While it lives, it is the innermost such call of its thread.
class PresentCall {
public:
  PresentCall(nb::handle function, const CallArguments &arguments);
  PresentCall(const PresentCall &) = delete;
  PresentCall &operator=(const PresentCall &) = delete;
  ~PresentCall();

  static PresentCall &innermost();

  /// What its arguments have besides arrays and plain values, with the names of their parameters.
  struct Objects {
    using Named = std::vector<std::pair<nb::object, nb::object>>;
    /// Each call with this signature has these very objects.
    Named fixed;
    /// The signature compares these with an `==` of their own.
    Named interchangeable;
  };
  Objects objects() const;

  /// Calls the function's `body`, and notes what it reads if that makes a trace.
  nb::object watch(nb::handle body, nb::handle run);
  /// The guard of the trace that `watch` saw. It empties those of `captured` that it supplies.
  std::unique_ptr<detail::Guard> takeGuard(std::span<Variable> captured);

  /// Whether a guard has refused it, so that its signature has been traced before.
  bool wasRefused = false;

private:
  static PresentCall *&threadsSlot();

  nb::handle function;
  const CallArguments &arguments;
  /// The thread's variable for the innermost call, and what that held before.
  PresentCall *&slot = threadsSlot();
  PresentCall *outer = std::exchange(slot, this);
  std::unique_ptr<ReadGraph> graph;
};

} // namespace tnp::python
