// Stable sorts of rows of unsigned keys.
#pragma once

#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Kernels/Node.h"
#include "Ordered/Ordered.h"

namespace tnp::codegen {

/// A sort of `rows` rows of `length` keys. Its callbacks take row-major indices.
struct RowSort {
  Int rows, length;
  mlir::Type key;
  /// How many of a key's low bytes can be other than zero; at least one.
  Int keyBytes;
  bool withPositions;
  /// It is emitted many times over, so it should be little more than a load.
  llvm::function_ref<mlir::Value(Int index)> read;
  /// `position` is where in its row the key was at first, if the sort is `withPositions`.
  llvm::function_ref<void(Int index, mlir::Value key, Int position)> write;
};

/// On the host: launches one of the two sorts below, by the length of the rows. There must be a
/// key.
void sortRows(GpuBuilder &builder, const RowSort &sort);

/// A bitonic sort's work for each key grows with the length, and here reaches the radix sort's.
inline constexpr int64_t kMaxBitonicLength = 2048;

/// One launch, in which each block sorts whole rows in shared memory.
void emitBitonicSort(GpuBuilder &builder, const RowSort &sort);

/// A pass over all keys for each of their bytes.
void emitRadixSort(GpuBuilder &builder, const RowSort &sort);

/// Emits a kernel that is one `ordered.sort`, between row-major buffers.
void emitSort(GpuBuilder &builder, ordered::SortOp op, const Buffer &input, const Buffer &output);

/// The type in which to store indices up to about `count`: 32 bits if that is known to be enough.
mlir::Type indexTypeFor(GpuBuilder &builder, Int count);
/// The low bits of `index`, as an integer of `type`.
mlir::Value truncated(GpuBuilder &builder, Int index, mlir::Type type);
/// An unsigned integer of any width, as an index.
Int extended(GpuBuilder &builder, mlir::Value value);

} // namespace tnp::codegen
