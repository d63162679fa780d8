// The ops that fusion has put into one kernel so far, and what they cost there.
#pragma once

#include "Codegen/Fusion/Fusion.h"
#include "Codegen/Kernels/LoopNest.h"
#include "Codegen/Kernels/Remarks.h"

namespace tnp::codegen {

/// Whether `op` is a view or a constant, and so takes no instructions.
bool isFree(mlir::Operation *op);

/// One way in which a group reads an op's result.
struct Read {
  unsigned group;
  Point point;
  /// How often the kernel gets here, were the loops that it unrolls not there.
  double iterations;
  /// What lies between here and the group's results: how many ops, and how many instructions that
  /// are repeated.
  int chain = 0;
  int64_t repeatedInstructions = 0;
};

class FusionGroup {
public:
  /// The group `number`, which runs over the elements of `domain`. If it `unrolls`, its last axes
  /// may need no loops.
  FusionGroup(unsigned number, mlir::Value domain, bool unrolls, bool forGpu);

  /// Its last op, in whose place it runs.
  mlir::Operation *root() const { return fused.stored.front(); }
  /// The read of a value that it stores.
  const Read &output() const { return stored; }

  double evaluationsOf(const Read &read) const {
    return read.iterations * static_cast<double>(copiesOf(read));
  }

  /// Why the emitters could not evaluate `op` at `read`, beside what is here, in bounded code.
  Refusal refuses(mlir::Operation *op, const Read &read) const;
  /// Puts `op` in at `read`, and tells `onRead` where it reads its operands.
  void add(mlir::Operation *op, Read read,
           llvm::function_ref<void(mlir::Value, const Read &)> onRead);

  FusedKernel fused;
  int64_t instructions = 0;
  bool hasContraction = false;

private:
  /// How many copies of an op's code `read` takes.
  int64_t copiesOf(const Read &read) const { return nest.countCopies(read.point.position); }
  Refusal refusesInsert(mlir::tensor::InsertSliceOp op, const Read &read) const;
  Refusal refusesContraction(mlir::Operation *op, const Read &read) const;
  Refusal refusesReduction(mlir::Operation *op, const Read &read) const;

  LoopNest nest;
  Read stored;
  bool forGpu;
  bool hasReduction = false;
};

} // namespace tnp::codegen
