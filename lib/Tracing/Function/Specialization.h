// A traced program from arrays to arrays and, once it is called, its machine code.
#pragma once

#include "Eager/CompiledProgram.h"
#include "Runtime/Process/Fork.h"
#include "Tracing/Function/Standalone.h"
#include "Tracing/Traces/Trace.h"
#include "tnp/function.h"

#include <atomic>
#include <mutex>

namespace tnp::tracing {

class BlockSupply;

class Specialization {
public:
  /// `trace` was made on arrays like `arguments`. `streams` are those of the generators among them.
  Specialization(const core::FunctionOrigin &origin, Traced trace, const Arrays &arguments,
                 const std::vector<Stream> &streams);

  /// Runs the machine code; or replays the trace, if another trace or a tape has to see it.
  Arrays call(Arrays arguments, const std::vector<Stream> &streams);
  std::string explain(Arrays arguments, const std::vector<Stream> &streams) const;

  Standalone standalone(const std::vector<Stream> &streams) const;

  /// Whether it captured a value of an enclosing trace, and so is of no use after that one.
  bool capturesTracedValue() const;
  bool takesKeyBlocks() const;
  /// Nothing if its blocks give the keys that a new trace would, for a call with `streams` from the
  /// calling code. Else words that tell this call's case from others.
  std::vector<std::int64_t> otherDraws(const std::vector<Stream> &streams) const;
  std::size_t capturedBytes() const;
  const core::Program &program() const { return traced.program; }
  Device device() const { return place; }

  /// Whether a call on `arguments` has to replay the trace.
  bool isObserved(const std::vector<Array> &arguments) const;

private:
  void compile();
  /// The stream of this call that stands for `stream` of the one that was traced.
  const Stream &streamFor(const Stream &stream, const std::vector<Stream> &streams) const;
  Array hiddenValue(const HiddenInput &input, const std::vector<Stream> &streams,
                    BlockSupply &blocks) const;

  std::string name;
  Traced traced;
  Device place;

  /// The hidden inputs, with a copy in place of each array that the user may write to.
  HiddenInputs kept;
  /// The streams that were arguments of the call that was traced.
  std::vector<Stream> passed;

  /// Recursive, since the user's handler of a signal may call the function during its compile.
  std::recursive_timed_mutex compiling;
  runtime::ForkRepair repair{[this] { std::construct_at(&compiling); }};
  std::atomic<bool> isCompiled = false;
  std::unique_ptr<eager::CompiledProgram> compiled;
  /// What was kept, where and as the machine code reads it.
  HiddenInputs rowMajorHidden;
};

} // namespace tnp::tracing
