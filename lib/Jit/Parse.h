// Reads a function in the `ndarray` dialect. Nothing in this header needs LLVM.
#pragma once

#include "Core/Program.h"

#include <string>

namespace tnp::compiler {

/// The function `name` of a file. Throws a ValueError with the diagnostics.
core::Program parseProgram(const std::string &path, const std::string &name);

} // namespace tnp::compiler
