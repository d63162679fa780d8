// A kernel as its emitters see it: each op, once for each position at which it is needed.
#pragma once

#include "Codegen/Kernels/Node.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <deque>

namespace tnp::codegen {

/// The part of a loop that one run of some code covers.
struct Span {
  /// The `index`th run of `length` within this span. The last one may be shorter.
  Span run(int64_t length, Int index) const;

  Range range;
  /// The range starts on a multiple of this, and ends on one or where the loop does. It is 0 for
  /// a whole loop.
  int64_t grain = 0;
  /// The most iterations that the range can have, if that is known.
  std::optional<int64_t> longest = {};
};

struct GraphOptions {
  /// Whether to merge and unroll loops.
  bool simplifies = true;
  /// Confines the first few loops: those over the results, or else over the terms that they reduce.
  /// All but the last of them must have one iteration.
  llvm::SmallVector<Span, 2> rows = {};
  bool reducesRows = false;
};

/// Views leave no node, only strides. Loops of extent 1 are gone, very short ones are unrolled, and
/// loops that every access walks like one longer loop are merged.
class KernelGraph {
public:
  /// `kernel` must have passed `verifyKernel`. It has `buffers` for its arguments, and if it is on
  /// tensors, then for its results.
  KernelGraph(mlir::func::FuncOp kernel, llvm::SmallVector<Buffer, 0> buffers,
              GraphOptions options = {});
  KernelGraph(const KernelGraph &) = delete;

  /// The loops over the results, outermost first.
  llvm::ArrayRef<LoopId> loops() const { return outerLoops; }
  /// Those of one buffer are neighbours, in the order of their addresses.
  llvm::ArrayRef<const Node *> stores() const { return storeNodes; }
  const std::deque<Node> &nodes() const { return allNodes; }
  llvm::ArrayRef<Buffer> buffers() const { return allBuffers; }
  /// The one contraction, or null.
  const Node *contraction() const;

  Int extent(LoopId loop) const { return extents[loop]; }
  const Span &span(LoopId loop) const { return spans[loop]; }
  llvm::SmallVector<Span> spansOf(llvm::ArrayRef<LoopId> nest) const {
    return llvm::map_to_vector(nest, [&](LoopId loop) { return spans[loop]; });
  }
  Int maxTripCount(LoopId loop) const {
    const std::optional<int64_t> longest = spans[loop].longest;
    return longest ? Int(*longest) : extents[loop];
  }
  /// Roughly how many scalar instructions it takes to evaluate `roots` at every point of `loops`.
  Int work(llvm::ArrayRef<LoopId> loops, Nodes roots) const;

  /// Every counter that a loop of known extent can have.
  Interval counters(LoopId loop) const { return {0, extents[loop].known().value_or(0)}; }
  /// Says how long a loop of unknown extent is at most, for the code that is emitted next.
  void assumeLongest(LoopId loop, std::optional<int64_t> longest) { spans[loop].longest = longest; }
  /// A loop of extent 1, for an emitter that needs more than the kernel has.
  LoopId addUnitLoop();

private:
  void build(size_t firstUnrolled);
  bool gainsByUnrolling(int64_t copies) const;
  LinearIndex addLoop(Int extent, llvm::SmallVectorImpl<LoopId> &nest);
  void confine(llvm::ArrayRef<LoopId> nest, bool reduces);
  bool canMerge(LoopId outer, LoopId inner) const;
  void mergeLoops(llvm::SmallVectorImpl<LoopId> &nest);

  const Buffer &bufferOf(mlir::Value tensor) const;
  Int extentOf(mlir::Value tensor, unsigned axis) const;
  Use useAt(mlir::Value tensor, const Position &position);
  Node &addNode(Node::Kind kind, mlir::Operation *op);
  Node &addAccess(Node::Kind kind, const Buffer &buffer, const Position &position);
  Use addOp(mlir::Operation *op, const Position &position);
  void addInputs(Node &node, mlir::linalg::LinalgOp op, const Position &iteration);
  const Node *addGather(mlir::linalg::LinalgOp op, const Position &position);
  Use addPiece(mlir::tensor::InsertSliceOp op, const Position &position);
  Use addUnrolledReduction(mlir::linalg::ReduceOp op, const Position &position);
  Use addReduction(mlir::linalg::LinalgOp op, const Position &position);
  const Node *addScatter(ordered::ScatterOp op, const Buffer &buffer);
  const Node *addCumulative(ordered::CumulativeOp op, const Buffer &buffer);
  int heightOf(mlir::Operation *op);

  mlir::func::FuncOp kernel;
  llvm::SmallVector<Buffer, 0> allBuffers;
  GraphOptions options;

  std::deque<Node> allNodes;
  llvm::SmallVector<Int> extents;
  llvm::SmallVector<Span> spans;
  llvm::SmallVector<LoopId> outerLoops;
  llvm::SmallVector<const Node *> storeNodes;

  /// The first result of each op, at each position.
  std::map<std::pair<const void *, Position>, Use> known;
  /// The outermost reductions, by what siblings have in common: their height, the loops around
  /// them, and their own extents.
  std::map<std::tuple<int, std::set<LoopId>, llvm::SmallVector<int64_t>>, Node *> siblings;
  llvm::DenseMap<mlir::Operation *, int> heights;
  /// How many reductions and pieces lie around what is being added.
  int reductionDepth = 0, pieceDepth = 0;
};

/// Fails, with a diagnostic, unless `kernel` has the boundary that `passBuffers` gives.
mlir::LogicalResult verifyOnBuffers(mlir::func::FuncOp kernel);

/// Fails, with a diagnostic, unless a `KernelGraph` can be made of `kernel`, which must have passed
/// `verifyOnBuffers` or `verifyOnTensors`.
mlir::LogicalResult verifyKernel(mlir::func::FuncOp kernel);

/// What `kernel` stores, each with the number of its buffer.
llvm::SmallVector<std::pair<mlir::Value, unsigned>> resultsOf(mlir::func::FuncOp kernel);

/// Appends the operands, constants and multiples of loop indices that a gather's `index` is the sum
/// of, if it is one.
bool collectTerms(mlir::Value index, llvm::SmallVectorImpl<mlir::Value> &terms);

} // namespace tnp::codegen
