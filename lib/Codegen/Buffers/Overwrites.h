// Whether a kernel can write a result over one of its inputs as it runs.
#pragma once

#include "Kernel/Kernel.h"

namespace tnp::codegen {

/// An input of a kernel and a result of the same type, by their positions.
struct Overwrite {
  unsigned input, result;
};

/// Whether `dispatch` reads each element of `input` only where it writes that of its results, and
/// writes each once.
bool canOverwrite(kernel::DispatchOp dispatch, unsigned input);

/// Whether each tile of `sweep` reads only its own rows of the input, and has done so by the time
/// that it writes them.
bool canOverwrite(kernel::SweepOp sweep, Overwrite overwrite);

} // namespace tnp::codegen
