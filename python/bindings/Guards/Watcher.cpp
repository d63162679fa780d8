// The hook that Python calls whenever a function starts.
#include "Watcher.h"

#include "../Bindings.h"

namespace tnp::python {

static constinit thread_local Watcher *innermost = nullptr;

// The profiler's object stays, so that `sys.getprofile` gives what it gave.
static void setHook(Py_tracefunc function) {
  const nb::error_scope pending;
  PyEval_SetProfile(function, nb::borrow(PyThreadState_Get()->c_profileobj).ptr());
}

Watcher::Watcher(ReadGraph &graph)
    : graph(graph), outer(std::exchange(innermost, this)), next(PyThreadState_Get()->c_profilefunc),
      hasInstalledHook(next != hook) {
  if (hasInstalledHook)
    setHook(hook);
  else
    next = outer ? outer->next : nullptr;
}

Watcher::~Watcher() {
  innermost = outer;
  if (hasInstalledHook && PyThreadState_Get()->c_profilefunc == hook)
    setHook(next);
}

void Watcher::tell(const auto &note) {
  for (Watcher *watcher = this; watcher && !watcher->importing; watcher = watcher->outer) {
    if (std::exchange(watcher->isTelling, true))
      return;
    const std::unique_ptr<bool, void (*)(bool *)> reset(&watcher->isTelling,
                                                        [](bool *flag) { *flag = false; });
    note(watcher->graph);
  }
}

void Watcher::finish() {
  // Python calls no hook at a debugger's prompt, and the traced code may have set one of its own.
  const PyThreadState *thread = PyThreadState_Get();
  const bool hasSeenAll = thread->c_profilefunc == hook && !thread->tracing;
  isTelling = true;
  graph.close(hasSeenAll);
  if (outer && !hasSeenAll)
    outer->tell([&](ReadGraph &around) { around.noteEarlierRuns(graph.runs()); });
}

void Watcher::noteReuse(std::span<const ReadGraph::Run> runs) {
  if (innermost)
    innermost->tell([&](ReadGraph &graph) { graph.noteEarlierRuns(runs); });
}

void Watcher::noteKept(nb::handle object) {
  if (innermost)
    innermost->tell([&](ReadGraph &graph) { graph.noteKept(object); });
}

void Watcher::noteRun(nb::handle code, nb::handle globals) {
  if (innermost)
    innermost->tell(
        [&](ReadGraph &graph) { graph.noteRun(code, readsOf(code, globals), globals); });
}

void Watcher::vetCalls(nb::object vet) {
  if (innermost)
    innermost->vet = std::move(vet);
}

void Watcher::noteCall(PyFrameObject *frame) {
  const nb::object code = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
  const nb::object globals = nb::steal(PyFrame_GetGlobals(frame));
  const Reads &reads = readsOf(code, globals);
  if (reads.traits & Reads::kImports)
    importing = frame;
  else if (reads.origin != Origin::Library || reads.traits)
    tell([&](ReadGraph &graph) { graph.noteRun(code, reads, globals); });
  if (reads.origin != Origin::Library && !vet.is_none())
    vet(nb::handle(reinterpret_cast<PyObject *>(frame)));
}

int Watcher::hook(PyObject *profiler, PyFrameObject *frame, int event, PyObject *argument) {
  Watcher *const watcher = innermost;
  if (!watcher)
    return 0;
  try {
    if (event == PyTrace_CALL && !watcher->importing)
      watcher->noteCall(frame);
    else if (event == PyTrace_RETURN && frame == watcher->importing)
      watcher->importing = nullptr;
  } catch (...) {
    raiseCurrentException();
    return -1;
  }
  return watcher->next ? watcher->next(profiler, frame, event, argument) : 0;
}

} // namespace tnp::python
