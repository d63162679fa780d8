// A stable sort of unsigned keys, in which each key finds its own place.
#pragma once

#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Kernels/Node.h"
#include "Ordered/Ordered.h"

namespace tnp::codegen {

/// Rows of keys in a GPU's memory.
struct Keys {
  mlir::Value at(GpuBuilder &b, Int index) const { return b.loadAt(keys, type, index); }
  Int positionAt(GpuBuilder &b, Int index) const {
    return {b, b.loadAt(positions, b.getI64Type(), index)};
  }

  /// Where those in the sorted `range` end that are less than `key`; or no more than it, if `ties`
  /// is 1.
  Int search(GpuBuilder &b, Range range, mlir::Value key, Int ties) const;

  mlir::Type type;
  mlir::Value keys;
  /// Where in its row each was at first. It may be null.
  mlir::Value positions = {};
};

/// On the host: launches the sort of `rows` rows of `length` keys, which `keyAt` gives by their
/// row-major index.
Keys sortKeys(GpuBuilder &builder, Int rows, Int length, mlir::Type type, bool withPositions,
              llvm::function_ref<mlir::Value(Int)> keyAt);

/// Emits a kernel that is one `ordered.sort`, between row-major buffers.
void emitSort(GpuBuilder &builder, ordered::SortOp op, const Buffer &input, const Buffer &output);

} // namespace tnp::codegen
