// Joins the parts of the guards: watches a trace, and makes the guard of what it read.
#include "PresentCall.h"

#include "../Bindings.h"
#include "PathGuard.h"
#include "Watcher.h"

namespace tnp::python {

PresentCall *&PresentCall::threadsSlot() {
  static constinit thread_local PresentCall *innermost = nullptr;
  return innermost;
}

PresentCall::PresentCall(nb::handle function, const CallArguments &arguments)
    : function(function), arguments(arguments) {}
PresentCall::~PresentCall() { slot = outer; }

PresentCall &PresentCall::innermost() {
  PresentCall *const call = threadsSlot();
  if (!call)
    throw Error("no compiled function is being called");
  return *call;
}

PresentCall::Objects PresentCall::objects() const {
  auto [fixed, interchangeable] = nb::cast<std::pair<Objects::Named, Objects::Named>>(
      function.attr("_static_objects")(arguments.args(), arguments.kwargs()));
  return {std::move(fixed), std::move(interchangeable)};
}

nb::object PresentCall::watch(nb::handle body, nb::handle run) {
  // Under `debug.eager`.
  if (detail::current_trace() == 0)
    return run();
  graph = std::make_unique<ReadGraph>(body, objects());
  Watcher watcher(*graph);
  nb::object result = run();
  watcher.finish();
  return result;
}

std::unique_ptr<detail::Guard> PresentCall::takeGuard(std::span<Variable> captured) {
  return makeGuard(*std::exchange(graph, nullptr), captured, wasRefused);
}

void bindGuards(nb::module_ &module) {
  findKnownClasses();
  module.def("_note_kept", Watcher::noteKept);
  module.def(
      "_watch",
      [](nb::handle body, nb::handle run) { return PresentCall::innermost().watch(body, run); },
      nb::sig("def _watch(body: object, run: object, /) -> typing.Any"));
  module.def("_hide_code", hideCode);
  module.def("_note_run", Watcher::noteRun);
  module.def("_vet_calls", Watcher::vetCalls, "vet"_a.none());
  module.def("_is_users",
             [](nb::handle globals) { return originOfGlobals(globals) == Origin::User; });
  module.def("_is_library",
             [](nb::handle globals) { return originOfGlobals(globals) == Origin::Library; });
}

} // namespace tnp::python
