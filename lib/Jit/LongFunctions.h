// Keeps the time of LLVM's back end linear in the length of a function.
//
// Kernels are of bounded size, but the code that calls them grows with the program.
#pragma once

namespace llvm {
class Function;
class LoopInfo;
} // namespace llvm

namespace tnp::compiler {

/// Puts the addresses that a loop uses into stack slots, if there are far more than registers.
void spillLoopAddresses(llvm::Function &function, const llvm::LoopInfo &loops);

/// Cuts long basic blocks into short ones that fall through.
void splitLongBlocks(llvm::Function &function);

} // namespace tnp::compiler
