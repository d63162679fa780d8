// Spares the register allocator and the schedulers the inputs on which they take quadratic time.
#include "Jit/LongFunctions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace tnp::compiler {

/// The allocator would spill nearly all of so many too, but only after it has tried to split each
/// one's range around the others.
constexpr size_t kMaxLiveAddresses = 64;
/// Selecting and scheduling instructions takes time that is quadratic in a basic block's length,
/// and above all in its accesses to memory, each pair of which gets an edge.
constexpr size_t kMaxBlockCost = 512, kAccessCost = 8;

void spillLoopAddresses(Function &function, const LoopInfo &loops) {
  // An address that is computed before a loop and used inside it is live through the whole loop.
  // Those of stack slots do not count: they are offsets from the frame, and need no register.
  DenseMap<const Loop *, SetVector<Instruction *>> liveThrough;
  for (BasicBlock &block : function) {
    const Loop *loop = loops.getLoopFor(&block);
    if (!loop)
      continue;
    loop = loop->getOutermostLoop();
    for (Instruction &user : block)
      for (Value *operand : user.operands())
        if (auto *address = dyn_cast<Instruction>(operand);
            address && address->getType()->isPointerTy() && !loop->contains(address) &&
            !isa<AllocaInst>(address->stripInBoundsConstantOffsets()))
          liveThrough[loop].insert(address);
  }
  SetVector<Instruction *> spilled;
  for (const Loop *loop : loops)
    if (liveThrough[loop].size() > kMaxLiveAddresses)
      spilled.insert_range(liveThrough[loop]);
  for (Instruction *address : spilled)
    DemoteRegToStack(*address);
}

void splitLongBlocks(Function &function) {
  SmallVector<Instruction *> cuts;
  for (BasicBlock &block : function)
    for (size_t cost = 0; Instruction &instruction : block) {
      if (isa<PHINode, AllocaInst>(instruction))
        continue;
      cost += instruction.mayReadOrWriteMemory() ? kAccessCost : 1;
      if (cost > kMaxBlockCost) {
        cuts.push_back(&instruction);
        cost = 0;
      }
    }
  // The back end would join two such blocks again, unless the second has its address taken.
  for (Instruction *cut : reverse(cuts))
    BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

} // namespace tnp::compiler
