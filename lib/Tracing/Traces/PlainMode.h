// `debug::eager`: whether functions, branches and loops call their callables on values.
#pragma once

#include "Core/Location.h"
#include "Tracing/Traces/Trace.h"

namespace tnp::tracing {

/// While one lives, the calling thread traces only what has no other way to run.
class PlainMode {
public:
  PlainMode() { ++open; }
  PlainMode(const PlainMode &) = delete;
  PlainMode &operator=(const PlainMode &) = delete;
  ~PlainMode() { --open; }

  /// Inside a trace there are no values to show, and inside a formula no code of the user's.
  static bool applies() { return open > 0 && !Trace::current() && !core::FormulaName::isSet(); }

private:
  static inline constinit thread_local int open = 0;
};

} // namespace tnp::tracing
