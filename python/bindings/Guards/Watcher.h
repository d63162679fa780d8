// Sees which Python code runs during a trace.
#pragma once

#include "ReadGraph.h"

namespace tnp::python {

/// While it lives, `graph` learns of all code that starts to run on this thread. It takes Python's
/// hook for profilers, and passes each event on to the profiler that had it. Debuggers and coverage
/// have another hook.
class Watcher {
public:
  explicit Watcher(ReadGraph &graph);
  Watcher(const Watcher &) = delete;
  Watcher &operator=(const Watcher &) = delete;
  ~Watcher();

  /// Closes the graph, once the traced code has returned.
  void finish();

  /// A function is called from the traces of this thread, and reuses the trace of these `runs`.
  static void noteReuse(std::span<const ReadGraph::Run> runs);
  /// The traces of this thread hold on to `object`.
  static void noteKept(nb::handle object);
  /// The converted form of `code` is about to run.
  static void noteRun(nb::handle code, nb::handle globals);
  /// From now on `vet`, unless it is None, gets each frame that starts and is neither converted nor
  /// a library's. It can stop that by raising.
  static void vetCalls(nb::object vet);

private:
  static int hook(PyObject *profiler, PyFrameObject *frame, int event, PyObject *argument);
  void noteCall(PyFrameObject *frame);
  /// Calls `note` with the graph of this watcher, and of each around it.
  void tell(const auto &note);

  ReadGraph &graph;
  Watcher *outer;
  nb::object vet = nb::none();
  /// The profiler's function. It is null if there is none.
  Py_tracefunc next;
  bool hasInstalledHook;
  /// A finalizer can run at any time, also while the graph is half changed.
  bool isTelling = false;
  /// An import runs once, so what its code reads bears on no later call.
  const PyFrameObject *importing = nullptr;
};

} // namespace tnp::python
