// Runs the dialect's transformations on programs. Nothing in this header needs LLVM.
// The locations in each result are placeholders for those of the program that was transformed.
#pragma once

#include "Core/Program.h"

#include <span>

namespace tnp::compiler {

/// The inputs and the outputs of a program that a derivative is about. All are floats.
struct Variables {
  std::vector<unsigned> sources, targets;
};

/// Forward mode: the sources' tangents follow the inputs, and the targets' follow the outputs.
core::Program pushForward(const core::Program &program, const Variables &variables);

struct Pullback {
  /// From the program's inputs to its outputs, followed by the residuals.
  core::Program forward;
  /// From the residuals, followed by the targets' cotangents, to the sources' cotangents.
  core::Program backward;
};

/// Reverse mode.
Pullback pullBack(const core::Program &program, const Variables &variables);

/// `program` on `size` rows of the inputs at `stacked`.
core::Program vectorize(const core::Program &program, std::span<const unsigned> stacked,
                        Extent size);

} // namespace tnp::compiler
