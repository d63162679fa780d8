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

nb::object PresentCall::watch(nb::handle body, const nb::list &positional, const nb::dict &named) {
  // Under `debug.eager`.
  if (detail::current_trace() == 0)
    return body(*positional, **named);
  graph = std::make_unique<ReadGraph>(body, objects());
  Watcher watcher(*graph);
  nb::object result = body(*positional, **named);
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
      [](nb::handle body, const nb::list &positional, const nb::dict &named) {
        return PresentCall::innermost().watch(body, positional, named);
      },
      nb::sig("def _watch(body: object, positional: object, named: object, /) -> typing.Any"));
}

} // namespace tnp::python
