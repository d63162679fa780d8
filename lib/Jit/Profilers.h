// Tells perf and gdb what the loaded code is called, under `TNP_PROFILER`.
#pragma once

#include "Jit/Objects.h"

#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"

#include <string>

namespace tnp::compiler {

/// Adds ORC's plugins for perf's jitdump and for gdb's JIT interface. Throws an Error if perf's
/// file cannot be made.
void addProfilerPlugins(llvm::orc::ObjectLinkingLayer &layer);

/// `objects`, with `prefix` before the name of each function that they define. Cached code serves
/// every function of one structure, so it can get a function's name only as it is loaded.
Objects withPrefixedFunctions(Objects objects, const std::string &prefix);

} // namespace tnp::compiler
