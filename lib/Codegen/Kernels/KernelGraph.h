// A kernel as its emitters see it: each op, once for each position at which it is needed.
#pragma once

#include "Codegen/Kernels/LoopNest.h"
#include "Codegen/Kernels/Node.h"
#include "Kernel/Kernel.h"

#include <deque>

namespace tnp::codegen {

/// The part of a loop that one run of some code covers.
struct Span {
  /// The `index`th tile of `length` within this span. The last one may be shorter.
  Span run(Int length, Int index) const;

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
  /// For a stage of a sweep: the tile that its first few loops are confined to. Those are the loops
  /// over its terms if it gives partial results, and else those over its results. All but the last
  /// of them must have one iteration.
  llvm::SmallVector<Span, 2> rows = {};
  /// That of an emitter. An analysis has none.
  mlir::ImplicitLocOpBuilder *builder = nullptr;
};

/// The inputs and then the results of `kernel`, as far as their types tell.
llvm::SmallVector<Buffer, 0> describeBuffers(kernel::DispatchOp kernel);
/// The same for an emitter. Each is at one of `pointers`.
llvm::SmallVector<Buffer, 0> describeBuffers(mlir::ImplicitLocOpBuilder &builder,
                                             kernel::DispatchOp kernel, mlir::ValueRange pointers);

/// Views leave no node, only strides. Loops of extent 1 are gone, very short ones are unrolled, and
/// loops that every access walks like one longer loop are merged.
class KernelGraph {
public:
  /// `kernel` must be a loop nest, and not a sole op. `buffers` are its inputs and its results.
  KernelGraph(kernel::DispatchOp kernel, llvm::SmallVector<Buffer, 0> buffers,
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
  /// The reductions that have loops, at any depth.
  llvm::SmallVector<const Node *> reductions() const;
  /// The scatter that ends the kernel, if its windows may meet and so have an order. Else null.
  const Node *orderedScatter() const;
  /// Whether it covers only a tile of a sweep, and so runs inside a task or a block already.
  bool isStage() const { return isa<kernel::KernelOpInterface>(kernel->getParentOp()); }

  Int valueOf(Extent extent) const {
    return options.builder ? Int(*options.builder, extent) : Int(extent);
  }
  Int extent(LoopId loop) const { return nest.extent(loop); }
  const Span &span(LoopId loop) const { return spans[loop]; }
  llvm::SmallVector<Span> spansOf(llvm::ArrayRef<LoopId> loops) const {
    return llvm::map_to_vector(loops, [&](LoopId loop) { return spans[loop]; });
  }
  /// The most iterations of one run of `loop`, given the values of the symbols.
  Int maxTripCount(LoopId loop) const;
  /// What a cost model takes that to be.
  double likelyTripCount(LoopId loop) const;
  /// The points of the loops that store. If there are none, nothing may be evaluated: not even a
  /// load that no loop moves, since its buffer may be empty.
  Int countPoints() const;
  /// Roughly how many scalar instructions it takes to evaluate `roots` at every point of `loops`.
  Int work(llvm::ArrayRef<LoopId> loops, Nodes roots) const;
  /// The same for the whole kernel.
  Int work() const;
  /// Whether neighbouring iterations of `loop` can be the lanes of a vector.
  bool canVectorize(LoopId loop) const;

  Interval counters(LoopId loop) const { return nest.counters(loop); }
  /// Says how long `loop` is at most, and each other whole loop of its extent, for the code that is
  /// emitted next. No `longest` takes that back.
  void assumeLongest(LoopId loop, std::optional<int64_t> longest);
  /// A loop of extent 1, for an emitter that needs more than the kernel has.
  LoopId addUnitLoop();

  mutable kernel::DispatchOp kernel;

private:
  class Builder;

  llvm::SmallVector<LoopId> storingLoops() const;
  void build(size_t firstUnrolled);
  bool gainsByUnrolling(int64_t copies) const;
  void confine();
  bool canMerge(LoopId outer, LoopId inner) const;
  void mergeLoops(llvm::SmallVectorImpl<LoopId> &loops);

  llvm::SmallVector<Buffer, 0> allBuffers;
  GraphOptions options;

  LoopNest nest;
  llvm::SmallVector<Span> spans;
  llvm::SmallVector<LoopId> outerLoops;
  std::deque<Node> allNodes;
  llvm::SmallVector<const Node *> storeNodes;
};

} // namespace tnp::codegen
