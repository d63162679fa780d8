// From the LLVM dialect to machine code.
#pragma once

#include "Jit/Objects.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace tnp::compiler {

/// What this machine runs. Only `export_to` compiles for another.
inline constexpr const char *kNativeTriple = "x86_64-unknown-linux-gnu";

/// Some of a module's functions, in a context of their own, so that any thread can compile them.
struct Partition {
  explicit Partition(mlir::ModuleOp source);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

/// A machine is not for sharing between threads, so each partition makes its own.
std::unique_ptr<llvm::TargetMachine>
createMachine(llvm::StringRef cpu, const llvm::Triple &triple = llvm::Triple(kNativeTriple));
/// Runs the few of LLVM's passes that pay on code which is already tiled and vectorized.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);
/// The bytes of a relocatable ELF file.
std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine);

/// Compiles `module` for the x86-64 level `cpu`, in as many partitions as there are threads for it.
Objects generateObjects(mlir::ModuleOp module, llvm::StringRef cpu);

/// The LLVM IR that `generateObjects` gives to instruction selection.
std::string printLLVM(mlir::ModuleOp module, llvm::StringRef cpu);

} // namespace tnp::compiler
