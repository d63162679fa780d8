// A traced function that is to run on its caller's buffers, with nothing of tnp's around it.
#pragma once

#include "Core/ExtentScope.h"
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
  /// Moves the `guards` to the start of the program, as checks.
  void checkGuards();
  /// Throws a ValueError if an output has an extent that nothing bounds.
  void requireBoundedOutputs() const;

  std::string name;
  core::Program program;
  /// Its arrays are row-major, and on the CPU.
  HiddenInputs hidden;
  /// Those of the arguments, which come before the hidden inputs, and those of the results, which
  /// come before the counts of keys.
  std::vector<Spec> inputs, outputs;
  /// What must hold of the open symbols, in the order in which each run has to test it.
  std::vector<core::ExtentGuard> guards = {};
  /// All open symbols, by their indices. The guards may have merged some out of the program, but
  /// `inputs` has them all.
  std::vector<Extent> symbols = {};
  /// The name that the user gave to each of those, which may be empty.
  std::vector<std::string> axisNames = {};
};

Compiled compile(Standalone function);

} // namespace tnp::tracing
