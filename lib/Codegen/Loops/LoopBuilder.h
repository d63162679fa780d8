// The loops, tasks and memory accesses that kernels are written in.
#pragma once

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Int.h"

#include "mlir/IR/TypeUtilities.h"

namespace tnp::codegen {

using Values = llvm::SmallVector<mlir::Value, 2>;

/// Bounds of insertions, each with whether it holds.
using Sides = llvm::SmallVector<std::pair<const Bound *, bool>, 0>;

/// A range whose length is a multiple of `width`, to be walked that many lanes at a time.
struct Segment {
  Int iterations() const { return ceilDiv(range.length(), width); }

  Range range;
  int64_t width = 1;
  /// For `forEach`: any length will do, since the first and last iterations may repeat some work.
  bool overlaps = false;
  /// What is known to hold all its counters.
  std::optional<Interval> counters = {};
  /// What is known of all its counters, where their values do not show it.
  Sides sides = {};
};

/// A load whose lanes lie at most this far apart is a wider load and a shuffle. So is a store.
inline constexpr int64_t kMaxShuffledStride = 4;

class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// A loop that carries `initial` through `body`. Up to `unrolled` known iterations need no loop.
  Values fold(const Segment &segment, const Values &initial,
              llvm::function_ref<Values(Int, const Values &)> body, int64_t unrolled = 1);
  /// A loop that carries `initial` through `body` for as long as `holds`.
  Values foldWhile(const Values &initial, llvm::function_ref<mlir::Value(const Values &)> holds,
                   llvm::function_ref<Values(const Values &)> body);
  void forEach(const Segment &segment, llvm::function_ref<void(Int)> body);
  void forEach(Int count, llvm::function_ref<void(Int)> body) { forEach({{0, count}}, body); }
  /// Runs `body` for each index below `count`, in parallel.
  void forEachTask(Int count, llvm::function_ref<void(Int)> body);
  /// What `body(true)` gives if `condition` holds, and else `body(false)`.
  Values branch(mlir::Value condition, mlir::TypeRange types,
                llvm::function_ref<Values(bool)> body);
  /// The same without results.
  void branch(mlir::Value condition, llvm::function_ref<void(bool)> body);
  /// The same for whether `index` is below `size`. If that is sure, only one side is emitted.
  Values branchIfBelow(Int index, Int size, mlir::TypeRange types,
                       llvm::function_ref<Values(bool)> body);
  void branchIfBelow(Int index, Int size, llvm::function_ref<void(bool)> body);
  /// Runs `body` if `index` is at least 0, and less than `size`.
  void ifBelow(Int index, Int size, llvm::function_ref<void()> body);
  /// Whether `index` is at least 0, and less than `size`.
  mlir::Value isBelow(Int index, Int size);

  /// A pointer to `count` values on the stack of the current task.
  mlir::Value allocate(mlir::Type type, int64_t count);
  mlir::Value advance(mlir::Value pointer, mlir::Type element, Int count);

  /// `width` elements that lie `stride` apart; a scalar if `width` is 1. The pointer is a multiple
  /// of `alignment` elements.
  mlir::Value load(mlir::Value pointer, mlir::Type element, int64_t width, Int stride = 1,
                   int64_t alignment = 1);
  void store(mlir::Value value, mlir::Value pointer, Int stride = 1, int64_t alignment = 1);
  mlir::Value loadAt(mlir::Value pointer, mlir::Type element, Int index) {
    return load(advance(pointer, element, index), element, 1);
  }
  void storeAt(mlir::Value value, mlir::Value pointer, Int index) {
    store(value, advance(pointer, mlir::getElementTypeOrSelf(value), index));
  }
  /// Starts to bring a line into the second-level cache. The address need not be valid.
  void prefetch(mlir::Value pointer);
  /// A vector of the element at each of `pointers`.
  mlir::Value loadEach(mlir::ValueRange pointers, mlir::Type element);

  /// One lane of a vector. A scalar is the same in all.
  mlir::Value lane(mlir::Value value, int64_t index);
  /// A vector of `width` lanes, each the lane `source(index)` of all of `values` in a row.
  mlir::Value shuffle(mlir::ValueRange values, int64_t width,
                      llvm::function_ref<int64_t(int64_t)> source);
  /// `value` in each of `width` lanes, unless it has lanes already.
  mlir::Value widen(mlir::Value value, int64_t width);
  mlir::Value zeros(mlir::Type element, int64_t width);

protected:
  /// Whether even a complex number is aligned to its whole size, and not just as its parts are.
  bool alignsWholeElements = false;

private:
  unsigned alignmentOf(mlir::Type element, int64_t count) const;
};

/// `element` itself at width 1, else a vector of it.
mlir::Type typeAtWidth(mlir::Type element, int64_t width);
int64_t widthOf(mlir::Value value);

} // namespace tnp::codegen
