// A traced function that is to run on its caller's buffers, with nothing of tnp's around it.
#pragma once

#include "Jit/Export.h"
#include "Trace/Trace.h"
#include "tnp/compiled.h"

namespace tnp::tracing {

struct Standalone {
  /// Throws a ValueError if it needs LAPACK or other ranks.
  void requireNoLibrary() const;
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
