// Links object files into this process.
#pragma once

#include "Jit/Compile.h"
#include "Jit/Objects.h"

namespace tnp::compiler {

/// Needs no part of LLVM's back end, so a warm cache never starts it.
Executable load(const Objects &objects, Device device);

} // namespace tnp::compiler
