// From the LLVM dialect to machine code.
#pragma once

#include "Jit/Objects.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace tnp::compiler {

inline constexpr const char *kHostTriple = "x86_64-unknown-linux-gnu";

/// Some of a module's functions, in a context of their own, so that any thread can compile them.
struct Part {
  explicit Part(mlir::ModuleOp source);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

std::unique_ptr<llvm::TargetMachine>
createMachine(llvm::StringRef cpu, const llvm::Triple &triple = llvm::Triple(kHostTriple));
void optimize(llvm::Module &module, llvm::TargetMachine &machine);
std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine);

/// Compiles `module` for the x86-64 level `cpu`, in as many parts as there are threads for it.
Objects generateObjects(mlir::ModuleOp module, llvm::StringRef cpu);

/// The LLVM IR that `generateObjects` gives to instruction selection.
std::string printLLVM(mlir::ModuleOp module, llvm::StringRef cpu);

} // namespace tnp::compiler
