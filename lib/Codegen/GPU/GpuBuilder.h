// The launches, threads and memories that kernels for a GPU are written in.
#pragma once

#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

/// A block of this size has all the registers that a thread can use, and divides what a
/// multiprocessor runs at once.
inline constexpr int64_t kWarpThreads = 32, kBlockThreads = 256,
                         kBlockWarps = kBlockThreads / kWarpThreads;

/// What it emits outside a launch runs on the host. Inside one, whatever would start another runs
/// on the current block instead, and ends at a barrier.
class GpuBuilder : public LoopBuilder {
public:
  explicit GpuBuilder(mlir::Operation *before);

  /// Runs `body` on `count` blocks. All threads of a block must take the same way to each barrier.
  void forEachBlock(Int count, llvm::function_ref<void(Int)> body);
  /// Runs `body` on a thread for each index below `count`.
  void forEachThread(Int count, llvm::function_ref<void(Int)> body);
  /// Runs `body` on one thread.
  void alone(llvm::function_ref<void()> body);
  /// A launch of that size, whatever the builder is in.
  mlir::Operation *launch(Int blocks, int64_t threads, llvm::function_ref<void(Int)> body);
  bool isInLaunch() const { return sharedBytes.has_value(); }

  /// The number of the thread in its block.
  Int thread();
  void barrier();
  /// The scalar `value` of the lane whose number differs in the bits of `mask`.
  mlir::Value exchange(mlir::Value value, int32_t mask);
  /// That of the lane `distance` below, if there is one.
  mlir::Value fromBelow(mlir::Value value, int32_t distance);

  /// Memory that the block shares, until the end of the `forEachBlock` or `borrowingShared` around.
  mlir::Value shared(mlir::Type element, int64_t count);
  /// Frees the shared memory that `body` takes, once all threads are done with it.
  void borrowingShared(llvm::function_ref<void()> body);
  /// On the host: memory of the GPU, until another kernel's function asks for some.
  mlir::Value scratch(mlir::Type element, Int count);

  Int addressOf(mlir::Value pointer);
  /// A pointer to `words` on the host's stack.
  mlir::Value pack(llvm::ArrayRef<Int> words);

private:
  /// Inside a launch: how much shared memory is taken, and the most that has been.
  std::optional<int64_t> sharedBytes;
  int64_t mostSharedBytes = 0;
  int64_t scratchSlots = 0;
};

/// The extents of the memref `buffer`.
llvm::SmallVector<Int> sizesOf(mlir::ImplicitLocOpBuilder &builder, mlir::Value buffer);

/// The least power of two that is at least `count`; but no more than `most`.
Int powerOfTwoFor(Int count, int64_t most);

} // namespace tnp::codegen
