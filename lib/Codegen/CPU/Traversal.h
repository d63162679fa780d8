// Walks a nest of loops whose points do not wait for each other's values.
#pragma once

#include "Codegen/CPU/CostModel.h"
#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// The side of the tiles in which loads are transposed: a few cache lines either way.
inline constexpr int64_t kTransposedTile = 32;

/// Emits the loops of `schedule`, each over its one of `spans`, around a `body` that needs `roots`.
void traverse(const Evaluator &outside, const CostModel &costs, const Schedule &schedule,
              llvm::ArrayRef<Span> spans, Nodes roots, llvm::function_ref<void(Evaluator &)> body);

} // namespace tnp::codegen
