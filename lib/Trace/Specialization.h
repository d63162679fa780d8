// A function for one signature: its trace and, once it is called, its machine code.
#pragma once

#include "Jit/Compile.h"
#include "Trace/Trace.h"
#include "tnp/function.h"

#include <any>
#include <atomic>
#include <mutex>

namespace tnp::trace {

class Specialization {
public:
  /// Traces `body` on arrays like `arguments`.
  Specialization(std::string name, const std::vector<Array> &arguments,
                 const detail::TraceCache::Body &body);

  /// Runs the machine code; or replays the trace, if another trace or a tape has to see it.
  std::vector<Array> call(std::vector<Array> arguments);

  /// Whether it captured a value of an enclosing trace, and so is of no use after that one.
  bool capturesTracedValue() const;
  const core::Program &program() const { return traced.program; }
  const std::any &resultStructure() const { return structure; }

private:
  bool isObserved(const std::vector<Array> &arguments) const;
  void compile();
  std::vector<Array> execute(const std::vector<Array> &inputs) const;

  std::string name;
  Traced traced;
  std::any structure;

  /// The hidden inputs, with a copy in place of each array that the host may write to.
  HiddenInputs kept;
  bool isLong = false;

  std::once_flag compiling;
  std::atomic<bool> compiled = false;
  jit::Executable executable;
  /// What was kept, in the layout that the machine code reads.
  HiddenInputs rowMajorHidden;
};

} // namespace tnp::trace
