// Emits the value of a node at a point of the loops, once, at any vector width.
#pragma once

#include "Codegen/CPU/CostModel.h"
#include "Codegen/CPU/LoopBuilder.h"
#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// A point inside some of a kernel's loops, and the values that have been emitted there.
class Evaluator {
public:
  Evaluator(LoopBuilder &builder, const KernelGraph &graph, const CostModel &costs)
      : b(builder), graph(graph), costs(costs) {}

  /// The point one loop further in. With `lanes` > 1 it stands for that many consecutive indices.
  /// Only one loop can be in the lanes.
  Evaluator at(LoopId loop, Int index, int64_t lanes = 1) const;

  /// A vector if the node varies along the lanes, and a scalar otherwise.
  mlir::Value evaluate(Use use);
  /// The lanes that `evaluate` gives for `node`.
  int64_t widthOf(const Node &node) const {
    return hasLanes() && node.variesAlong(vectorLoop) ? width : 1;
  }
  bool hasLanes() const { return width > 1; }

  /// What is now in memory where `store` writes.
  mlir::Value read(const Node &access);
  void write(const Node &store, mlir::Value value);
  /// Combines `update` with what is in memory.
  void scatter(const Node &node, mlir::Value update);

  /// What the region of `node`'s op yields for `arguments`, which may be scalars or vectors.
  Values applyBody(const Node &node, mlir::ValueRange arguments);

  LoopBuilder &b;
  const KernelGraph &graph;
  const CostModel &costs;

private:
  Values compute(const Node &node);
  Int locate(const Progression &progression) const;
  Int laneStride(const Progression &progression) const;
  /// It leaves out the starts that differ by lane.
  mlir::Value pointerTo(const Node &access);
  llvm::SmallVector<mlir::Value> lanePointers(const Node &access);
  mlir::Value emitIndex(const Progression &index);
  mlir::Value emitExtract(mlir::Value tensor, mlir::ValueRange indices);

  std::map<LoopId, Int> counters;
  LoopId vectorLoop = 0;
  int64_t width = 1;
  llvm::DenseMap<const Node *, Values> emitted;
};

} // namespace tnp::codegen
