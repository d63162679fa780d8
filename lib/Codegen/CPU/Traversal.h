// A nest of loops whose points do not wait for each other's values.
#pragma once

#include "Codegen/Kernels/NestSchedule.h"
#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

struct Traversal {
  /// Emits the loops around `body`, each over its one of `spans`.
  void emit(const Evaluator &outside, llvm::ArrayRef<Span> spans,
            llvm::function_ref<void(Evaluator &)> body) const;

  NestSchedule nest;
  /// What the body evaluates. The parts that a loop does not change are hoisted out of it.
  llvm::SmallVector<const Node *> roots;
  /// The size of the registers in which tiles are transposed.
  int64_t vectorBytes = 0;
  /// Whether it does no harm to visit a point twice.
  bool mayRepeat = false;
};

} // namespace tnp::codegen
