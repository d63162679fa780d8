// A program as a plain list of instructions: what traces and tapes record.
#pragma once

#include "Core/Control.h"

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace tnp::core {

/// An index into `Program::specs`.
using ValueId = std::int32_t;
using ValueIds = detail::SmallVector<ValueId, 4>;

struct Instruction {
  Operation operation;
  ValueIds operands, results;
  /// Whether a replay gives a weak array. The compiler ignores it.
  bool weak = false;

  /// Whether running it exchanges arrays with other ranks.
  bool communicates() const;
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

  /// Each of these returns the new instruction's results.
  const ValueIds &append(const Check &check, const ValueIds &operands);
  const ValueIds &append(const Control &control, const ValueIds &operands);

  /// Whether it holds a check, at any depth.
  bool canFail() const;
  /// Whether running it can call LAPACK.
  bool callsLapack() const;
  bool communicates() const { return std::ranges::any_of(body, &Instruction::communicates); }

  enum class Checks : bool { Drop, Keep };
  /// Drops the instructions that no output needs. An input needs none, even if it is also a result.
  /// A collective stays unless an input has its result, since other ranks may need it.
  /// Returns whether each value is still needed.
  std::vector<bool> prune(Checks checks);

  /// Makes the users of each key of `replacements` use its value, and moves the instructions that
  /// this takes forward. No value may depend on its key.
  void substitute(const std::unordered_map<ValueId, ValueId> &replacements);

  /// Bytes that are equal for two programs only if they compute the same.
  std::string fingerprint() const;
};

} // namespace tnp::core
