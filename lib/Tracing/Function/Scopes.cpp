// Opens the scopes of tnp/scopes.h.
#include "tnp/scopes.h"

#include "Core/Text.h"
#include "Tracing/Recorders/NanChecker.h"
#include "Tracing/Traces/PlainMode.h"
#include "tnp/error.h"

namespace tnp {
using namespace tracing;

Scope named_scope(std::string_view name) {
  if (name.empty())
    core::fail<ValueError>("named_scope: needs a name that is not empty");
  return detail::Access::make<Scope>(std::make_shared<core::NamedScope>(name));
}

/// A scope that is opened in a trace is closed long before the trace runs.
static void requireNoTrace(std::string_view function) {
  if (const Trace *trace = Trace::current())
    core::fail<TracerError>(function, ": would act only while ", *trace->identity(),
                            " is traced, and not when it runs; open the scope around the call");
}

Scope debug::nans() {
  requireNoTrace("debug.nans");
  NanChecker *open = NanChecker::current();
  return detail::Access::make<Scope>(open ? open->shared_from_this()
                                          : std::make_shared<NanChecker>());
}

Scope debug::eager() {
  requireNoTrace("debug.eager");
  return detail::Access::make<Scope>(std::make_shared<PlainMode>());
}

} // namespace tnp
