// Compares the positions of a kernel's loads with those of its stores.
#include "Codegen/Buffers/Overwrites.h"

#include "Codegen/Sweeps/Stage.h"

using namespace mlir;

namespace tnp::codegen {

bool canOverwrite(kernel::DispatchOp dispatch, unsigned input) {
  if (dispatch.getSoleOp())
    return false;
  const KernelGraph graph(dispatch, describeBuffers(dispatch), {.simplifies = false});
  const Node &store = *graph.stores().front();
  // A CPU adds up a matmul in its result's buffer, before the epilogue reads anything.
  if (store.kind != Node::Kind::Store || graph.contraction())
    return false;
  // The terms of a reduction may be read by other threads than the one that stores it.
  SetVector<const Node *> terms;
  for (const Node *reduction : graph.reductions())
    terms.set_union(reachable(operandsOf(*reduction), /*deep=*/true));
  return llvm::all_of(graph.nodes(), [&](const Node &node) {
    return node.buffer != &graph.buffers()[input] ||
           (node.position == store.position && node.starts().empty() && !terms.contains(&node));
  });
}

bool canOverwrite(kernel::SweepOp sweep, Overwrite overwrite) {
  auto writer = sweep.getYielded()[overwrite.result].getDefiningOp<kernel::DispatchOp>();
  const auto comesInTime = [&](OpOperand &use) {
    auto reader = cast<kernel::DispatchOp>(use.getOwner());
    if (reader == writer)
      return canOverwrite(reader, use.getOperandNumber());
    return reader->isBeforeInBlock(writer) &&
           Stage(reader).alignedDepth(use.getOperandNumber()) >= sweep.getTile().size();
  };
  return writer &&
         llvm::all_of(sweep.getBody()->getArgument(overwrite.input).getUses(), comesInTime);
}

} // namespace tnp::codegen
