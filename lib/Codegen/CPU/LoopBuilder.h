// The loops, tasks and memory accesses that kernels are written in.
#pragma once

#include "Codegen/Kernels/Int.h"

namespace tnp::codegen {

using Values = llvm::SmallVector<mlir::Value, 2>;

/// From `begin` up to but without `end`.
struct Range {
  Int begin, end;
};

/// A range whose length is a multiple of `width`, to be walked that many lanes at a time.
struct Segment {
  Range range;
  int64_t width = 1;

  Int trips() const { return ceilDiv(range.end - range.begin, width); }
};

/// Covers `range`, a part of a loop of `extent`, with vectors of `widths.front()` lanes and then
/// its tail: with one narrower vector if the extent is known, else with each other width and with
/// single elements. So nothing is masked. The range must start on a multiple of the first width,
/// and end on one or at `extent`.
llvm::SmallVector<Segment> cover(Range range, Int extent, llvm::ArrayRef<int64_t> widths);

/// The `index`th run of `length` within `range`. The last one may be shorter.
Range runOf(Range range, Int length, Int index);

/// The digits of `index` in the mixed radix `extents`, most significant first.
llvm::SmallVector<Int> delinearize(Int index, llvm::ArrayRef<Int> extents);

class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// A loop that carries `initial` through `body`. Up to `unrolled` known trips need no loop.
  Values fold(Segment segment, const Values &initial,
              llvm::function_ref<Values(Int, const Values &)> body, int64_t unrolled = 1);
  void forEach(Segment segment, llvm::function_ref<void(Int)> body);
  void forEach(Int count, llvm::function_ref<void(Int)> body) { forEach({{0, count}}, body); }
  /// Runs `body` for each index below `count`, in parallel.
  void forEachTask(Int count, llvm::function_ref<void(Int)> body);

  /// A pointer to `count` values on the stack of the current task.
  mlir::Value allocate(mlir::Type type, int64_t count);
  mlir::Value advance(mlir::Value pointer, mlir::Type element, Int count);

  /// `width` elements that lie `stride` apart; a scalar if `width` is 1.
  mlir::Value load(mlir::Value pointer, mlir::Type element, int64_t width, Int stride = 1);
  void store(mlir::Value value, mlir::Value pointer, Int stride = 1);
  /// A vector of the element at each of `pointers`.
  mlir::Value loadEach(mlir::ValueRange pointers, mlir::Type element);
  /// The elements at `offsets`, an i64 or a vector of them.
  mlir::Value gather(mlir::Value pointer, mlir::Type element, mlir::Value offsets);

  /// One lane of a vector. A scalar is the same in all.
  mlir::Value lane(mlir::Value value, int64_t index);
  /// `value` in each of `width` lanes, unless it has lanes already.
  mlir::Value widen(mlir::Value value, int64_t width);
  mlir::Value zeros(mlir::Type element, int64_t width);
};

/// `element` itself at width 1, else a vector of it.
mlir::Type typeAtWidth(mlir::Type element, int64_t width);
int64_t widthOf(mlir::Value value);

} // namespace tnp::codegen
