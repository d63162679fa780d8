// The operations that are no primitives: those that can fail, and those that hold programs.
// NDArrayControlOps.td documents each one.
#pragma once

#include "Core/Abi.h"
#include "Core/Primitives.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tnp::core {

struct Program;

/// Fails unless each element of its int64 operand is from `lowest` to `highest`.
struct Check {
  Extent lowest, highest;
  abi::ErrorKind error;
  /// In an IndexError or an OverflowError, the element that failed takes the place of "{}".
  std::string message;
  /// The values of these take the places of "{0}", "{1}" and so on. There are at most
  /// `abi::kMaxShownExtents`.
  Shape shown = {};
  auto fields() const { return std::tie(lowest, highest, error, message, shown); }
};

/// The check that a weak array of `from` needs before it takes the dtype `to`, if it needs one.
std::optional<Check> overflowCheck(DType from, DType to);

/// Throws the error of a check that has failed.
[[noreturn]] void raise(const abi::Failure &failure);

/// An operation on programs. Its first `arity` operands are its own. The rest are what its bodies
/// capture, and are the last inputs of each.
struct Control {
  enum class Kind : std::uint8_t {
    Cond,
    For,
    While,
    Checkpoint,
    Custom,
    Recur,
    Adjoint,
    WithExtents
  };
  /// Indexed by `Kind`.
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"cond", "for", "while", "checkpoint", "custom", "recur", "adjoint", "with_extents"});

  Kind kind;
  /// The iterations of a `For`, or the depth of a `Recur`. For a `Custom` or an `Adjoint`, zero or
  /// one of the marks in Core/RuleOps.h.
  Extent number = 0;
  std::size_t arity = 0;
  std::vector<std::shared_ptr<const Program>> bodies = {};
  std::vector<Spec> results = {};
  /// Those that a `WithExtents` binds in its body: each to one of its own operands, clamped to the
  /// symbol's range. The body does not take those operands.
  Shape symbols = {};
};

using Operation = std::variant<Primitive, Check, Control, Call>;

} // namespace tnp::core
