// A kernel as its emitters see it: each op, once for each position at which it is needed.
#pragma once

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Int.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <deque>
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

/// One of the kernel's arguments.
struct Buffer {
  mlir::Value pointer;
  mlir::Type element;
  llvm::SmallVector<Int> extents, strides;
};

struct Node;

/// One result of a node.
struct Use {
  const Node *node;
  unsigned result = 0;
};

struct Node {
  enum class Kind : uint8_t { Load, Store, Scatter, Cumulative, Map, Reduce, Contract };

  bool variesAlong(LoopId loop) const { return varying.contains(loop); }
  /// The operands of an access that say where it starts.
  llvm::ArrayRef<Use> starts() const {
    return llvm::ArrayRef(operands).take_back(startStrides.size());
  }
  /// Whether an access moves by the stride of its address alone along `loop`.
  bool isEvenAlong(LoopId loop) const {
    return llvm::none_of(starts(), [&](Use start) { return start.node->variesAlong(loop); });
  }

  Kind kind;
  /// All but loads and stores.
  mlir::Operation *op = nullptr;
  llvm::SmallVector<Use, 2> operands;
  /// Accesses, which are the first four kinds. Each start adds to the address, times its stride.
  const Buffer *buffer = nullptr;
  Progression address;
  llvm::SmallVector<Int, 0> startStrides;
  /// Maps: the value of each `linalg.index`.
  std::map<uint64_t, Progression> indices;
  /// Reductions, running ones and contractions: the loops that they run, outermost first, and where
  /// they start.
  llvm::SmallVector<LoopId> loops;
  llvm::SmallVector<Use, 2> identities;
  /// The loops around it that its value depends on.
  std::set<LoopId> varying;
};

/// Views leave no node, only strides. Loops of extent 1 are gone, and loops that every access
/// walks like one longer loop are merged.
class KernelGraph {
public:
  /// Fails, with a diagnostic, unless the constructor can take `kernel`.
  static mlir::LogicalResult verify(mlir::func::FuncOp kernel);

  /// Emits, at `builder`, what it takes to know the buffers' addresses, extents and strides.
  KernelGraph(mlir::ImplicitLocOpBuilder &builder, mlir::func::FuncOp kernel);
  KernelGraph(const KernelGraph &) = delete;

  /// The loops over the results, outermost first.
  llvm::ArrayRef<LoopId> loops() const { return outerLoops; }
  llvm::ArrayRef<const Node *> stores() const { return storeNodes; }
  Int extent(LoopId loop) const { return extents[loop]; }
  /// The buffer behind a tensor that is an argument of the kernel.
  const Buffer &bufferOf(mlir::Value tensor) const;
  /// A loop of extent 1, for an emitter that needs more than the kernel has.
  LoopId addUnitLoop();

private:
  LinearIndex addLoop(Int extent, llvm::SmallVectorImpl<LoopId> &nest);
  Int extentOf(mlir::Value tensor, unsigned axis) const;
  Use useAt(mlir::Value tensor, const Position &position);
  Node &addAccess(Node::Kind kind, const Buffer &buffer, const Position &position);
  const Node *addOp(mlir::linalg::LinalgOp op, const Position &position);
  const Node *addGather(mlir::linalg::LinalgOp op, const Position &position);
  void addStart(Node &access, Use start, Int stride);
  const Node *addScatter(ordered::ScatterOp op, const Buffer &buffer);
  const Node *addCumulative(ordered::CumulativeOp op, const Buffer &buffer);
  bool canMerge(LoopId outer, LoopId inner) const;
  void mergeLoops(llvm::SmallVectorImpl<LoopId> &nest);

  std::deque<Buffer> buffers;
  std::deque<Node> nodes;
  std::map<std::pair<mlir::Operation *, Position>, const Node *> nodeAt;
  llvm::SmallVector<Int> extents;
  llvm::SmallVector<LoopId> outerLoops;
  llvm::SmallVector<const Node *> storeNodes;
};

} // namespace tnp::codegen
