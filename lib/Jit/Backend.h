// From the LLVM dialect to machine code.
#pragma once

#include "Jit/Objects.h"

#include "mlir/IR/BuiltinOps.h"

namespace tnp::jit {

/// Compiles `module` for the x86-64 level `cpu`, in as many parts as there are threads for it.
Objects generateObjects(mlir::ModuleOp module, llvm::StringRef cpu);

/// The LLVM IR that `generateObjects` gives to instruction selection.
std::string printLLVM(mlir::ModuleOp module, llvm::StringRef cpu);

} // namespace tnp::jit
