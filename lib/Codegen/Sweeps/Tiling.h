// Whether kernels can run together tile by tile, and in which tiles. The answers depend on shapes
// alone, so that results do not depend on the machine.
#pragma once

#include "Codegen/Sweeps/Stage.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tnp::codegen {

/// A tile in which each of `stages` reads only its own rows of the others' results, and all that
/// they touch stays in cache.
std::optional<Tile> chooseTile(const Stages &stages);
/// The same for one block of a GPU, whose shared memory holds what passes between the stages.
std::optional<Tile> chooseBlockTile(const Stages &stages);
using TileChooser = std::optional<Tile> (*)(const Stages &);

/// A loop that takes a band of rows through many iterations at once.
///
/// Each stage is a level that may read `reach` rows to either side. So in a first phase the part of
/// a band that is computed narrows by that much at each level, and in a second one the seams
/// between the bands widen to fill the gaps. The first band's seam wraps around.
struct TiledLoop {
  static std::optional<TiledLoop> of(mlir::scf::ForOp loop, mlir::SymbolTable &symbols);

  Stages all() const {
    return llvm::to_vector(llvm::concat<const Stages::value_type>(scalars, levels));
  }

  /// Those that depend on no carry give a few numbers, which each band computes for itself.
  Stages scalars, levels;
  int64_t iterations = 0, rows = 0, reach = 0;
  /// The last band also takes the rows that are left over.
  int64_t height = 1;
  int64_t iterationsAtOnce = 0;
};

} // namespace tnp::codegen
