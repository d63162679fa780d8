// A program as machine code, called on arrays.
#pragma once

#include "Jit/Compile.h"
#include "Trace/Bind.h"

namespace tnp::tracing {

class Routine {
public:
  Routine(const core::Program &program, compiler::Executable executable);

  /// `x`, or a copy if code for `device` could not read it as it is.
  static Array asInput(const Array &x, Device device);

  /// The inputs must have memory. Throws the error of a check that fails.
  Arrays operator()(Arrays inputs) const;

private:
  compiler::Executable executable;
  std::vector<Spec> outputSpecs;
  bool isLong = false;
};

} // namespace tnp::tracing
