// How a trace sees the variables that were made outside it.
//
// It never changes one. It *imports* it: it gets a local variable in its place, which starts with a
// hidden input. What ends up in that is an output, and whoever runs the program writes it back. So
// a loop carries the outer variables that its body writes, and a trace that fails leaves no mark.
//
// Imports are taken to be apart from one another. Where that turns out to be wrong and to matter
// (Aliasing.h), the code is traced again, with each group as views of one imported root.
#pragma once

#include "Tracing/Traces/Trace.h"
#include "Tracing/Variables/Storage.h"

#include <unordered_map>

namespace tnp::tracing {

struct Import {
  Variable outer, local;
  /// What `outer` held when it was imported, and the hidden input that stands for that.
  Array value, standIn;

  const Use &use() const { return storageOf(local).use; }
};

class Imports {
public:
  explicit Imports(Trace &trace) : trace(trace) {}
  static Imports &of(Trace &trace);

  /// Imports `roots`, of which each outer variable that lies in one then becomes a view.
  void share(const std::vector<Variable> &roots);

  /// Says that the trace is a loop's body, and that these change from one iteration to the next.
  /// It must come before any import.
  void carry(std::vector<Variable> variables) { carried = std::move(variables); }

  /// The variable of the trace that stands for `outer`.
  Variable localFor(const Variable &outer);

  /// Throws a TracerError unless the trace can pass a write to `local` on. That is an import, or a
  /// variable that the traced code has made on the application's memory.
  void noteWrite(const Variable &local);

  const std::vector<Import> &all() const { return imports; }
  /// The variables that the traced code has made on the application's memory, and has written to.
  const std::vector<Variable> &borrowed() const { return lentAndWritten; }

private:
  Variable import(const Variable &outer);
  std::optional<Variable> viewOfSharedRoot(const Variable &outer);

  Trace &trace;
  std::vector<Import> imports;
  /// How many of them, from the first, are shared roots.
  std::size_t sharedRoots = 0;
  /// Holding the outer one keeps its address from being used again.
  std::unordered_map<const detail::View *, std::pair<Variable, Variable>> locals;
  std::vector<Variable> lentAndWritten, carried;
};

/// `variable`, or what stands for it in the innermost trace.
inline Variable localFor(const Variable &variable) {
  const detail::TraceId trace = detail::current_trace();
  return trace == 0 || trace == storageOf(variable).home
             ? variable
             : Imports::of(*Trace::current()).localFor(variable);
}

/// Throws a TracerError if `trace`, which writes to the outer `variable`, also reads its memory by
/// way of another library's array. That would give the values from before the write.
void requireNoOtherAccess(const Trace &trace, const Variable &variable);

} // namespace tnp::tracing
