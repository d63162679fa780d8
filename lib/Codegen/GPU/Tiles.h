// The two ways in which a block multiplies tiles that lie in shared memory.
#pragma once

#include "Codegen/GPU/GpuBuilder.h"

namespace tnp::codegen {

/// A block computes a square of this side, of which each thread has four vectors of four sums.
inline constexpr int64_t kTileSide = 64, kSumVectors = 4, kSumLanes = 4;

class Tiles {
public:
  /// The sums are of `element`, and the tiles of `stored`. If that is a 16-bit float, tensor cores
  /// multiply them.
  Tiles(GpuBuilder &builder, mlir::Type element, mlir::Type stored)
      : b(builder), element(element), stored(stored) {}

  /// The steps along K that one tile of an operand holds.
  int64_t sizeK() const { return usesTensorCores() ? 32 : 16; }
  mlir::Value allocate() const;
  /// Puts `value` into `tile`, for a row of the left operand or a column of the right one.
  void put(mlir::Value value, mlir::Value tile, Int line, Int step) const;
  /// The thread's `sums`, with the product of two tiles added.
  Values multiply(mlir::Value lhs, mlir::Value rhs, const Values &sums) const;
  /// The row and the column of one of the thread's sums.
  std::pair<Int, Int> placeOf(int64_t vector, int64_t lane) const;

private:
  bool usesTensorCores() const { return stored != element; }
  int64_t pitch() const;
  Values multiplyOnTensorCores(mlir::Value lhs, mlir::Value rhs, Values sums) const;

  GpuBuilder &b;
  mlir::Type element, stored;
};

} // namespace tnp::codegen
