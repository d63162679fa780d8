// A kernel while fusion is still adding ops to it, and the ways in which it reads them.
#pragma once

#include "Codegen/Fusion/Fusion.h"
#include "Codegen/Kernels/Indexing.h"

namespace tnp::codegen {

/// One way in which a kernel reads an op's result.
struct Read {
  unsigned kernel;
  Position position;
  /// How often the kernel gets here, were the loops that it unrolls not there.
  double iterations;
  /// The side of a `tensor.insert_slice` that it lies on, or 0. Sides share no work.
  unsigned side = 0;
  /// What it took to get here from the kernel's results.
  int chain = 0, reductions = 0;
  int64_t repeatedInstructions = 0;
};

class KernelDraft {
public:
  /// The kernel `number`, which runs over `shape`. If it `unrolls`, its last axes may need no
  /// loops.
  KernelDraft(unsigned number, llvm::ArrayRef<int64_t> shape, bool unrolls, bool forGpu);

  /// Its last op, in whose place it runs.
  mlir::Operation *root() const { return fused.stored.front(); }
  /// The read of a value that it stores.
  const Read &output() const { return stored; }

  /// How many copies of an op's code `read` takes.
  int64_t copiesOf(const Read &read) const;
  double evaluationsOf(const Read &read) const {
    return read.iterations * static_cast<double>(copiesOf(read));
  }

  /// Whether the emitters can evaluate `op` at `read`, beside what is here, in bounded code.
  bool admits(mlir::Operation *op, const Read &read) const;
  /// Puts `op` in at `read`, and tells `onRead` where it reads its operands.
  void add(mlir::Operation *op, Read read,
           llvm::function_ref<void(mlir::Value, const Read &)> onRead);

  FusedKernel fused;
  int64_t instructions = 0;
  bool hasProduct = false;

private:
  struct Loop {
    int64_t extent;
    bool isUnrolled;
  };

  LinearIndex addLoop(Loop loop);
  Position iterationOf(mlir::linalg::LinalgOp op, Read &read);
  bool admitsProduct(mlir::Operation *op, const Read &read) const;
  bool suitsGpu(mlir::Operation *op, const Read &read) const;

  Read stored;
  bool forGpu;
  llvm::SmallVector<Loop> loops;
  /// By their extents, the loops that the outermost reductions share.
  std::map<llvm::SmallVector<int64_t>, Position> sharedLoops;
  unsigned sides = 0;
  bool hasReduction = false;
};

} // namespace tnp::codegen
