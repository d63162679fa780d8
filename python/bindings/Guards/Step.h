// The unit of a guard's check.
#pragma once

#include "Access.h"
#include "Expectation.h"

namespace tnp::python {

/// Gets one value from that of an earlier step, and checks it.
struct Step {
  static constexpr std::uint32_t kNoOwner = -1;

  std::uint32_t owner;
  Access access;
  Expectation expected;
  /// Whether the trace holds on to the value, as a trace that reuses this one then does too.
  bool isKept = false;
  /// Set if the traced code has changed this value itself. It is what the latest trace of any
  /// function has left there. That passes too, and the check then goes on at step `end`.
  std::shared_ptr<const Expectation> left = {};
  std::uint32_t end = 0;
};

} // namespace tnp::python
