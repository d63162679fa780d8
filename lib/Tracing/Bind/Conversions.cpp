// Refuses the conversions of an array that would lose its gradient.
#include "tnp/detail/conversions.h"

#include "Array/Views.h"
#include "Core/Text.h"
#include "Tracing/Tapes/Tape.h"
#include "Tracing/Traces/Trace.h"

namespace tnp {
using namespace tracing;

static bool isDifferentiated(const Array &x) {
  return Tape::followerOf(x) || isPrivateToAnotherThread(x);
}

bool detail::is_recorded(const Array &x) { return isTraced(x) || isDifferentiated(x); }

Array detail::values_of(const Array &x) { return wholeView(x.on_host()); }

void detail::require_no_gradient(const Array &x, std::string_view conversion) {
  if (!hasTangents(x))
    return;
  if (isDifferentiated(x))
    core::fail<TracerError>(
        conversion, ": the value is being differentiated, and would lose its gradient; compute "
                    "with tnp's functions and cast with astype, or use stop_gradient(x) for a "
                    "constant, and x.item() or x.numpy() to log it");
  // A tape around a trace sees none of its values, only the arrays that it captured.
  if (isTraced(x))
    Trace::visitNewSourcesOf(
        x, [&](const Array &captured) { require_no_gradient(captured, conversion); });
  else
    Trace::noteConverted(x);
}

} // namespace tnp
