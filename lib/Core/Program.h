// A straight-line program of primitives, as a plain list: what traces and tapes record.
#pragma once

#include "Core/Primitives.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tnp::core {

/// An index into `Program::specs`.
using ValueId = std::int32_t;
using ValueIds = detail::SmallVector<ValueId, 4>;

struct Instruction {
  Primitive primitive;
  ValueIds operands;
  ValueId result;
  /// Whether a replay gives a weak array. The compiler ignores it.
  bool weak = false;
};

/// The same program as a function in the `ndarray` dialect, in a form that needs no MLIR to
/// record, to look up in a cache or to replay.
struct Program {
  std::vector<Spec> specs;
  std::vector<ValueId> inputs;
  std::vector<Instruction> body;
  std::vector<ValueId> outputs;

  ValueId addValue(Spec spec);
  ValueId addInput(Spec spec);
  /// Throws what the primitive's type rule throws.
  ValueId append(const Primitive &primitive, const ValueIds &operands, bool weak = false);

  /// Drops the instructions that no output needs, and those whose result is also an input.
  /// Returns whether each value is still needed.
  std::vector<bool> prune();

  /// Bytes that are equal for two programs only if they compute the same.
  std::string fingerprint() const;
};

} // namespace tnp::core
