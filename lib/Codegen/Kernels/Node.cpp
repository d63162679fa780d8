// What a node needs, and what it costs.
#include "Codegen/Kernels/Node.h"

using namespace mlir;

namespace tnp::codegen {

/// A load or store is worth several instructions once it misses the first-level cache.
constexpr int64_t kAccessWork = 2;

SmallVector<Int> denseStridesOf(ArrayRef<Int> extents) {
  SmallVector<Int> strides(extents.size(), 1);
  for (size_t axis = extents.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * extents[axis];
  return strides;
}

bool Buffer::isDense() const {
  return llvm::all_of(extents, [](Int extent) { return extent.expression(); }) &&
         llvm::equal(strides, denseStridesOf(extents),
                     [](Int a, Int b) { return surelyEqual(a, b); });
}

SetVector<const Node *> reachable(Nodes roots, bool deep) {
  SetVector<const Node *> found(roots.begin(), roots.end());
  for (size_t next = 0; next < found.size(); ++next)
    if (found[next]->kind != Node::Kind::Contract &&
        (deep || found[next]->kind != Node::Kind::Reduce))
      found.insert_range(operandsOf(*found[next]));
  return found;
}

int64_t instructionsOf(const Node &node) {
  int64_t total = node.buffer ? kAccessWork : 0;
  for (Operation *op : node.combiners.empty() ? ArrayRef(node.op) : node.combiners)
    total += op ? instructionsPerPoint(op) : 0;
  return total;
}

} // namespace tnp::codegen
