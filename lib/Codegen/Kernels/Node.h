// An op of a kernel at one position, or one of the kernel's accesses to memory.
#pragma once

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Int.h"

#include <map>
#include <set>

namespace tnp::codegen {

/// `offset`, plus each loop's counter times its stride: a place in a buffer, or an index.
struct Progression {
  Int strideAlong(LoopId loop) const {
    const auto found = strides.find(loop);
    return found == strides.end() ? 0 : found->second;
  }

  Int offset;
  std::map<LoopId, Int> strides;
};

/// One of the kernel's arguments or results.
struct Buffer {
  void alignTo(int64_t bytes) { alignment = bytes * 8 / element.getIntOrFloatBitWidth(); }
  /// Whether it is surely row-major, with no gap and no overlap.
  bool isDense() const;

  mlir::Value pointer;
  mlir::Type element;
  llvm::SmallVector<Int> extents, strides;
  /// A promise for lanes that start on a multiple of their number: the pointer, and each stride
  /// of an access that is not known, are multiples of this many elements.
  int64_t alignment = 1;
};

/// The strides of a row-major buffer.
llvm::SmallVector<Int> denseStridesOf(llvm::ArrayRef<Int> extents);

struct Node;

/// One result of a node.
struct Use {
  const Node *node;
  unsigned result = 0;
};

struct Node {
  enum class Kind : uint8_t { Load, Store, Scatter, Cumulative, Map, Insert, Reduce, Contract };

  bool variesAlong(LoopId loop) const { return varying.contains(loop); }
  int64_t bytes() const { return element().getIntOrFloatBitWidth() / 8; }
  bool isStore() const { return buffer && kind != Kind::Load; }
  /// The type of its first result.
  mlir::Type element() const {
    return buffer ? buffer->element : mlir::getElementTypeOrSelf(op->getResult(0));
  }
  /// The operands of an access that say where it starts.
  llvm::ArrayRef<Use> starts() const {
    return llvm::ArrayRef(operands).take_back(startAxes.size());
  }
  /// Whether an access moves by the stride of its address alone along `loop`.
  bool isEvenAlong(LoopId loop) const {
    return llvm::none_of(starts(), [&](Use start) { return start.node->variesAlong(loop); });
  }

  Kind kind;
  /// All but loads and stores. A map whose op is a reduction is one unrolled step of it.
  mlir::Operation *op = nullptr;
  llvm::SmallVector<Use, 2> operands;
  /// The loops around it that its value depends on.
  std::set<LoopId> varying;
  /// Whether it may be evaluated only on its side of an insertion.
  bool isGuarded = false;

  /// Accesses, which are the first four kinds. Each start adds to the index along its axis.
  const Buffer *buffer = nullptr;
  Progression address;
  llvm::SmallVector<int64_t, 0> startAxes;
  /// The address axis by axis, as it was before any loops were merged.
  Position position;

  /// Maps: the value of each `linalg.index`.
  std::map<uint64_t, Progression> indices;

  /// An insertion is its first operand where these hold. Elsewhere it is its second, or else zero.
  llvm::SmallVector<Bound, 0> bounds;

  /// Reductions, running ones and contractions: the loops that they run, outermost first.
  llvm::SmallVector<LoopId> loops;
  /// Whether no other reduction lies around it.
  bool isOutermost = false;
  /// The reductions that share those loops. Each has an operand and an identity for each result.
  llvm::SmallVector<mlir::Operation *, 1> combiners;
  llvm::SmallVector<Use, 2> identities;
};

using Nodes = llvm::ArrayRef<const Node *>;

/// The nodes that give the operands of `node`.
inline llvm::SmallVector<const Node *> operandsOf(const Node &node) {
  return llvm::map_to_vector(node.operands, [](Use use) { return use.node; });
}

/// `roots` and the nodes that they need, inside reductions too if `deep`, but not inside a product.
llvm::SetVector<const Node *> reachable(Nodes roots, bool deep);

/// Roughly how many instructions `node` takes. For a reduction, that is one step.
int64_t instructionsOf(const Node &node);

} // namespace tnp::codegen
