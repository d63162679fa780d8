// How a kernel uses the rows of its operands, and so whether it can run a few rows at a time.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// Sizes along the first few loops of a stage. All but the last are 1.
using Tile = llvm::SmallVector<int64_t, 2>;

/// Gives an extent its estimate for an analysis, or its true value for an emitter.
using ExtentValues = llvm::function_ref<Int(Extent)>;

/// Which rows it reads holds for all values of the symbols. What it costs goes by their estimates.
class Stage {
public:
  /// Null unless `op` is a loop nest on tensors that writes all of its results.
  static std::shared_ptr<const Stage> of(mlir::Operation *op);
  explicit Stage(kernel::DispatchOp op);

  /// Along how many of the row loops it reads just its own rows of `operand`.
  size_t alignedDepth(unsigned operand) const;
  /// How far from its own row it reads `operand` at most, if rows wrap around after `period`.
  Int haloOf(unsigned operand, Int period, ExtentValues valueOf) const;
  /// Notes how many bytes of each operand and result one tile touches.
  void measure(const Tile &tile, llvm::DenseMap<mlir::Value, double> &bytes) const;
  /// Whether it runs about as well in such tiles as in one piece.
  bool isEfficient(const Tile &tile) const;
  double countTiles(const Tile &tile) const;
  /// The typical extent of one of its `rows`, which is at least 1.
  int64_t estimatedRows(size_t depth) const;
  /// How often its busiest op runs.
  double maxEvaluations() const;
  bool hasContraction() const { return graph.contraction() != nullptr; }

  /// If it `reducesRows`: the reduction or contraction whose value its result `number` is.
  mlir::Operation *combinerOf(unsigned number) const;

  mutable kernel::DispatchOp op;
  /// The extents of the loops that it can be confined along, outermost first.
  llvm::SmallVector<Extent, 2> rows;
  /// Those loops are its reductions', so that a tile gives a partial result.
  bool reducesRows = false;

private:
  void takeRows(bool reduced);
  /// The size and the `alignedDepth` of the largest operand that has any.
  std::pair<double, size_t> largestAligned() const;
  auto loadsOf(unsigned operand) const;
  /// The part of all its iterations along `loops` that a tile has.
  double shareOf(const Tile &tile, const std::set<LoopId> &loops) const;
  double iterationsOf(const Tile &tile, const std::set<LoopId> &loops) const;

  KernelGraph graph;
  std::map<LoopId, size_t> depthOf;
};

using Stages = llvm::SmallVector<std::shared_ptr<const Stage>>;

/// Those of `dispatches`, which are in a sweep already.
Stages stagesOf(auto &&dispatches) {
  return llvm::map_to_vector(
      dispatches, [](kernel::DispatchOp op) { return std::make_shared<const Stage>(op); });
}

/// How many extents `a` and `b` start with that are the same expression.
size_t countCommon(llvm::ArrayRef<Extent> a, llvm::ArrayRef<Extent> b);

/// The bytes that one tile of all `stages` touches.
double footprintOf(const Stages &stages, const Tile &tile);

} // namespace tnp::codegen
