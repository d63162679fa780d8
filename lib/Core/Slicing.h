// Program slicing: cuts a loop or a branch down to what some of its results need.
//
//   s, k = for i (s, k) { s + x[i], k + 2 }    sliced for k is    k = for i (k) { k + 2 }
#pragma once

#include "Core/ProgramExtents.h"

namespace tnp::core {

/// What it takes to compute some results of an instruction.
struct Needs {
  /// By position. A loop's results include the carries that the wanted ones depend on.
  std::vector<bool> operands, results;
  /// The free symbols.
  std::vector<const Atom *> symbols = {};
  /// Whether a call with an effect is among it.
  bool hasEffect = false;
};

/// `wanted` says for each result whether it is.
Needs needsOf(const Instruction &step, const std::vector<bool> &wanted);

/// `step`, with only the operands and the results of `needsOf`, and without observers. A check in
/// it stays if it is about values that are needed, since an operation on those may rely on it.
Instruction sliceFor(const Instruction &step, const std::vector<bool> &wanted);

} // namespace tnp::core
