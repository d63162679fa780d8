// Links object files into this process.
#pragma once

#include "Jit/Compile.h"
#include "Jit/Objects.h"

namespace tnp::compiler {

/// Needs no part of LLVM's back end, so a warm cache never starts it. Profilers and debuggers call
/// the code by `name`.
Executable load(const Objects &objects, std::string_view name, Device device);

} // namespace tnp::compiler
