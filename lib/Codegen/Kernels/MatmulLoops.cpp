// Finds the roles of a matmul's loops from the operands that vary along them.
#include "Codegen/Kernels/MatmulLoops.h"

using namespace mlir;

namespace tnp::codegen {

MatmulLoops::MatmulLoops(KernelGraph &graph)
    : contraction(*graph.contraction()), lhs(contraction.operands[0]),
      rhs(contraction.operands[1]) {
  // Takes out the innermost of `loops` along which `invariant` does not vary.
  const auto take = [&](SmallVector<LoopId> &loops, const Node *invariant) {
    const auto found = llvm::find_if(llvm::reverse(loops), [&](LoopId loop) {
      return !invariant || !invariant->variesAlong(loop);
    });
    if (found == loops.rend())
      return graph.addUnitLoop();
    const LoopId loop = *found;
    llvm::erase(loops, loop);
    return loop;
  };
  batchLoops = llvm::to_vector(graph.loops());
  outerKLoops = contraction.loops;
  // The last loop runs along the result's rows, whichever operand that takes.
  if (!batchLoops.empty() && lhs.node->variesAlong(batchLoops.back()) &&
      !rhs.node->variesAlong(batchLoops.back()))
    std::swap(lhs, rhs);
  n = take(batchLoops, lhs.node);
  m = take(batchLoops, rhs.node);
  k = take(outerKLoops, nullptr);
}

} // namespace tnp::codegen
