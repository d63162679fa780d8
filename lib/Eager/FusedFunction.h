// Elementwise functions of several primitives, each of which runs as one kernel.
#pragma once

#include "Core/Program.h"

#include <functional>
#include <span>

namespace tnp::eager {

struct FusedFunction {
  /// An address that stands for the function, and for no other, as long as the process lives.
  const void *identity;
  /// Its program for operands of those specs. It is asked only when a kernel is missing.
  std::function<core::Program(std::span<const Spec>)> programFor;
};

/// The program whose output is `body(program, inputs)`.
core::Program programOf(std::span<const Spec> specs, const auto &body) {
  core::Program program;
  program.location = core::currentLocation();
  core::ValueIds inputs;
  for (const Spec &spec : specs)
    inputs.push_back(program.addInput(spec));
  program.outputs = {body(program, inputs)};
  return program;
}

} // namespace tnp::eager
