// A matrix product on a GPU, as its two emitters see it.
#pragma once

#include "Codegen/GPU/Walk.h"
#include "Codegen/Kernels/ProductLoops.h"

namespace tnp::codegen {

struct Product : ProductLoops {
  Product(GpuBuilder &builder, KernelGraph &graph);

  /// Launches the epilogue on the sum of `chunks` row-major products in a row, from `sums` on.
  void finish(mlir::Value sums, Int chunks) const;

  GpuBuilder &b;
  const Evaluator outside;
  /// The type of the sums, and that of both operands, which may be a narrower float.
  mlir::Type element, operandElement;
  const Walk batch, outerDepth;
  Int rows, columns, depth;
};

/// Asks cuBLAS for a product that is large enough. Gives 1 if that has done it, and else 0.
Int tryLibrary(const Product &product);

} // namespace tnp::codegen
