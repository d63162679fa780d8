// Emits the value of a node at a point of the loops, once, at any vector width.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"
#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

/// A point inside some of a kernel's loops, and the values that have been emitted there.
class Evaluator {
public:
  /// Emits the loops of a reduction at a point, and returns its results.
  using Reducer = llvm::function_ref<Values(const Node &, Evaluator &)>;

  Evaluator(LoopBuilder &builder, const KernelGraph &graph, Reducer reduce)
      : b(builder), graph(graph), reduce(reduce) {}

  /// The point one loop further in. It stands for as many consecutive indices as `segment` is
  /// wide. Only one loop can be in the lanes.
  Evaluator at(LoopId loop, Int index, const Segment &segment = {}) const;
  Int counter(LoopId loop) const { return counters.at(loop).index; }
  /// Says that the counter of `loop` lies in `segment`.
  void narrow(LoopId loop, const Segment &segment);
  int64_t lanes() const { return width; }
  bool hasLanes() const { return width > 1; }
  LoopId loopInLanes() const { return vectorLoop; }
  Int locate(const Progression &progression) const;

  /// A vector if the node varies along the lanes, and a scalar otherwise.
  mlir::Value evaluate(Use use);
  /// The lanes that `evaluate` gives for `node`.
  int64_t widthOf(const Node &node) const {
    return hasLanes() && node.variesAlong(vectorLoop) ? width : 1;
  }
  /// Says what a node's value is, where its emitter knows.
  void define(const Node &node, mlir::ValueRange values) { emitted[&node] = values; }
  /// Evaluates here what `roots` need and no further loop changes. Each other node is offered to
  /// `preloads`, with the loops that it still waits for.
  void hoist(Nodes roots,
             llvm::function_ref<bool(const Node &, llvm::ArrayRef<LoopId>)> preloads = nullptr);

  /// What is now in memory at `access`.
  mlir::Value read(const Node &access);
  void write(const Node &store, mlir::Value value);
  /// The same for stores to neighbouring elements of one buffer.
  void write(Nodes stores, mlir::ValueRange values);
  /// Combines `update` with what is in memory.
  void scatter(const Node &node, mlir::Value update);
  /// It leaves out the starts that differ by lane.
  mlir::Value pointerTo(const Node &access);

  /// From here inwards, `load` is read from `address` in a packed buffer of `count` elements. That
  /// lies behind the earlier ones in `memory`.
  mlir::Value moveToPacked(const Node &load, mlir::Value memory, int64_t count,
                           Progression address);
  int64_t bytesPacked() const { return packedBytes; }

  /// What the region of `op` yields for `arguments`, which may be scalars or vectors. `isInOrder`
  /// promises that the terms of a reduction come after all that they are combined with.
  Values applyBody(mlir::Operation *op, mlir::ValueRange arguments, bool isInOrder = false,
                   const std::map<uint64_t, Progression> &indices = {});
  /// One step of the reduction `op`, whose `terms` come after all that is in `sofar`.
  Values accumulate(mlir::Operation *op, llvm::ArrayRef<Use> terms, mlir::ValueRange sofar);

  LoopBuilder &b;
  const KernelGraph &graph;

private:
  struct Counter {
    Int index;
    Interval values;
  };
  struct Packed {
    mlir::Value pointer;
    Progression address;
  };

  Values compute(const Node &node);
  std::optional<bool> decide(const Bound &bound) const;
  mlir::Value chooseSide(const Node &node);
  mlir::Value copyConstant(mlir::Operation *op);
  int64_t alignmentOf(const Node &access) const;
  Int laneStride(const Progression &progression) const;
  llvm::SmallVector<mlir::Value> lanePointers(const Node &access);
  mlir::Value emitIndex(const Progression &index);

  Reducer reduce;
  std::map<LoopId, Counter> counters;
  Sides sides;
  LoopId vectorLoop = 0;
  int64_t width = 1;
  llvm::DenseMap<const Node *, Values> emitted;
  std::map<const Node *, Packed> packed;
  int64_t packedBytes = 0;
};

/// Emits the kernel's stores at `point`.
void emitStores(Evaluator &point);

/// Whether the region of `op` only adds two floats, or two integers.
bool isFloatSum(mlir::Operation *op);
bool isIntegerSum(mlir::Operation *op);

} // namespace tnp::codegen
