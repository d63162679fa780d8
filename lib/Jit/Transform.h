// Runs the dialect's transformations on programs. Nothing in this header needs LLVM.
#pragma once

#include "Core/Program.h"

#include <span>

namespace tnp::jit {

struct Pullback {
  /// From the program's inputs to its outputs, followed by the residuals.
  core::Program forward;
  /// From the residuals, followed by the first output's cotangent, to the sources' cotangents.
  core::Program backward;
};

/// Reverse mode, for the first output and the inputs at `sources`, all of which are floats.
Pullback differentiate(const core::Program &program, std::span<const unsigned> sources);

/// `program` on `size` rows of the inputs at `stacked`.
core::Program vectorize(const core::Program &program, std::span<const unsigned> stacked,
                        std::int64_t size);

} // namespace tnp::jit
