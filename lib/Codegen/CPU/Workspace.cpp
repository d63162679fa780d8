// Packs the strided loads that a loop would repeat.
#include "Codegen/CPU/Workspace.h"

#include "Codegen/CPU/Packing.h"
#include "Codegen/Loops/Calls.h"
#include "Core/Abi.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

Value workspace(LoopBuilder &b, int64_t offset) {
  return b.advance(
      callRuntime(b, abi::kWorkspaceName, b.getType<LLVM::LLVMPointerType>(), {}).front(),
      b.getI8Type(), offset);
}

static void pack(Evaluator &outside, const Node &load, ArrayRef<LoopId> inner) {
  const Evaluator source = outside;
  LoopBuilder &b = outside.b;
  const LoopId vectorLoop = outside.loopInLanes();
  Progression address{0 - outside.counter(vectorLoop), {{vectorLoop, 1}}};
  int64_t count = outside.lanes();
  for (const LoopId loop : llvm::reverse(inner))
    address.strides[loop] =
        std::exchange(count, count * outside.graph.extent(loop).bound().value_or(0));
  const Value packed = outside.moveToPacked(load, workspace(b, abi::kPackedOffset), count, address);

  const auto copy = [&](const auto &self, Evaluator point, ArrayRef<LoopId> loops) -> void {
    if (loops.empty()) {
      const Value value = point.read(load);
      return b.store(value, b.advance(packed, load.element(), point.locate(address)));
    }
    b.forEach(point.graph.extent(loops[0]),
              [&](Int index) { self(self, point.at(loops[0], index), loops.drop_front()); });
  };
  copy(copy, source, inner);
}

void hoistOutOf(Evaluator &point, LoopId loop, Nodes roots) {
  point.hoist(roots, [&](const Node &node, ArrayRef<LoopId> inner) {
    const bool packs =
        point.hasLanes() && point.bytesPacked() <= abi::kPackedBytes / 2 &&
        isPackedBefore(point.graph, node, point.loopInLanes(), point.lanes(), loop, inner);
    if (packs)
      pack(point, node, inner);
    return packs;
  });
}

} // namespace tnp::codegen
