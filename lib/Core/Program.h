// A program as a plain list of instructions: what traces and tapes record.
#pragma once

#include "Core/Control.h"
#include "Core/Location.h"

#include <cstdint>
#include <functional>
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
  /// Like `std::source_location`, it defaults to the place where the instruction is made.
  Location location = currentLocation();

  /// The first call with an effect that running it can make; or null.
  const Call *findEffect() const;
  bool hasEffect() const { return findEffect() != nullptr; }
};

/// The same program as a function in the `ndarray` dialect, in a form that needs no MLIR to
/// record, to look up in a cache or to replay.
struct Program {
  std::vector<Spec> specs;
  std::vector<ValueId> inputs;
  std::vector<Instruction> body;
  std::vector<ValueId> outputs;
  /// The location of what no instruction accounts for, such as the function's own op.
  Location location;

  /// An output that is computed in the buffer of an input with the same spec. Both are positions,
  /// and each is in at most one tie.
  struct Tie {
    std::size_t input, output;
  };
  /// They say only where compiled code leaves its results, so all else ignores them.
  std::vector<Tie> ties = {};

  ValueId addValue(Spec spec);
  ValueId addInput(Spec spec);
  /// Throws what the primitive's type rule throws.
  ValueId append(const Primitive &primitive, const ValueIds &operands, bool weak = false);

  /// Each of these returns the new instruction's results.
  const ValueIds &append(const Check &check, const ValueIds &operands);
  const ValueIds &append(const Control &control, const ValueIds &operands);
  /// Throws what the target's type rule throws.
  const ValueIds &append(const Call &call, const ValueIds &operands);

  /// Whether it holds a check, at any depth.
  bool canFail() const;
  /// The foreign calls that running it can make, those of its solves included.
  std::vector<Call> calls() const;
  bool hasEffect() const { return std::ranges::any_of(body, &Instruction::hasEffect); }

  enum class Checks : bool { Drop, Keep };
  /// Drops the instructions that no output needs. An input needs none, even if it is also a result.
  /// One with an effect stays, unless inputs have all its results, and so it has already run.
  /// Returns whether each value is still needed.
  std::vector<bool> prune(Checks checks);

  /// Makes the users of each key of `replacements` use its value, and moves the instructions that
  /// this takes forward. No value may depend on its key.
  void substitute(const std::unordered_map<ValueId, ValueId> &replacements);

  /// Bytes that are equal for two programs only if they compute the same. Locations play no part.
  std::string fingerprint() const;

  /// Its own location, and then each instruction's, followed by those in the instruction's bodies.
  /// A position in this list means the same instruction in all programs of one fingerprint. So
  /// whatever is cached by fingerprint holds positions, and its user looks them up here.
  std::vector<Location> locations() const;
  std::uint64_t hashOfLocations() const;
  /// Replaces each location, at any depth. The bodies are copied, since other programs share them.
  void relocate(const std::function<Location(const Location &)> &replace);
};

} // namespace tnp::core
