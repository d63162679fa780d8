// A traced function that is to run on its caller's buffers, with nothing of tnp's around it.
#pragma once

#include "Jit/Export.h"
#include "Tracing/Traces/Trace.h"
#include "tnp/compiled.h"

namespace tnp::tracing {

struct Standalone {
  /// Throws a ValueError if it makes a foreign call that is not `allowed`.
  void requireCalls(bool (*allowed)(const core::Call &)) const;
  /// Has the first inputs come in buffers of `dtypes`, and be converted to those that were traced.
  void readInputsAs(std::span<const DType> dtypes);
  compiler::HiddenBytes hiddenBytes() const;

  std::string name;
  core::Program program;
  /// Its arrays are row-major, and on the CPU.
  HiddenInputs hidden;
  /// Those of the arguments, which come before the hidden inputs, and those of the results.
  std::vector<Spec> inputs, outputs;
};

Compiled compile(Standalone function);

} // namespace tnp::tracing
