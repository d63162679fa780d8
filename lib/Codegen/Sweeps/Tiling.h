// Whether kernels can run together tile by tile, and in which tiles. The answers depend on shapes
// alone, so that results do not depend on the machine. Where extents are known only at run time, a
// tile suits their estimates, and is right for any values.
#pragma once

#include "Codegen/Sweeps/Stage.h"

namespace tnp::codegen {

/// About a first-level cache, and half of a small second-level one.
inline constexpr double kNearBytes = 32 << 10, kFarBytes = 256 << 10;
/// Fewer tiles would leave cores idle that the kernels could have used by themselves.
inline constexpr int64_t kMinTiles = 8;
/// The 48 KB that every GPU gives a block, less what its reductions need.
inline constexpr int64_t kMaxSharedBytes = 44 << 10;

/// A tile in which each of `stages` reads only its own rows of the others' results, and all that
/// they touch stays in cache. If there is none, the last stage gets a remark.
std::optional<Tile> chooseTile(const Stages &stages);
/// The same for one block of a GPU, whose shared memory holds what passes between the stages.
std::optional<Tile> chooseBlockTile(const Stages &stages);

/// A `tile` that `chooseTile` has found, in terms of the symbols. If the length of a row is known
/// only at run time, the tile keeps its size in bytes: it takes fewer long rows, and more short
/// ones.
Shape scaleWithRows(const Stages &stages, const Tile &tile);

/// Along how many of their leading loops `stages` can be cut together.
size_t commonDepth(const Stages &stages);

} // namespace tnp::codegen
