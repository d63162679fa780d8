// Parallel prefix scans: across the threads of a block, and along lines of any length.
#pragma once

#include "Codegen/GPU/GpuBuilder.h"

namespace tnp::codegen {

/// Combines `term` with the result `sofar` of all that comes before it. It must be associative, but
/// need not commute or have an identity.
using ScanCombiner = llvm::function_ref<mlir::Value(mlir::Value term, mlir::Value sofar)>;

struct BlockPrefix {
  /// The combination of the values of all lower threads. Thread 0 gets an arbitrary value.
  mlir::Value exclusive;
  /// The combination of the values of all threads.
  mlir::Value total;
};

/// Scans one `value` for each thread of a block. All threads must call it, as it has barriers.
BlockPrefix scanAcrossBlock(GpuBuilder &builder, mlir::Value value, ScanCombiner combine);

/// An inclusive scan along each of `lines` lines.
struct LineScan {
  Int lines, length;
  mlir::Type element;
  ScanCombiner combine;
  /// It may be asked for an element more than once, but never after that element was written.
  llvm::function_ref<mlir::Value(Int line, Int index)> read;
  llvm::function_ref<void(Int line, Int index, mlir::Value)> write;
  /// Whether `read` is short enough to be unrolled, which keeps several loads in flight.
  bool unrollsReads = true;
};

/// On the host: launches `scan`. The shape alone decides how the terms are grouped, so every run
/// rounds alike.
void scanLines(GpuBuilder &builder, const LineScan &scan);

} // namespace tnp::codegen
