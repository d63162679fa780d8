// CPython's bytecode, reduced to the few kinds of instruction that guards tell apart.
#pragma once

#include "../Casters.h"

namespace tnp::python {

struct Instruction {
  enum class Op : std::uint8_t {
    /// Any other one. A value that reaches it counts as read in full, so new opcodes are safe.
    Other,
    LoadConstant,
    LoadLocal,
    LoadGlobal,
    LoadCell,
    LoadAttribute,
    LoadItem,
    /// The stores stand for the deletions too.
    StoreGlobal,
    StoreCell,
    StoreAttribute,
    StoreItem,
    InPlaceOperator,
    Is,
    Copy,
    Call,
    Import,
    MatchClass,
    /// The start of a handler of exceptions; and what follows that if it ends a `with`.
    Catch,
    ExitWith,
  };

  Op op = Op::Other;
  /// The name or the constant, which the code object keeps alive.
  nb::handle operand = {};
  /// How many arguments a call has.
  std::uint32_t count = 0;
};

/// Without caches, prefixes and other filler. A cell that the code itself makes counts as a local.
std::vector<Instruction> decode(nb::handle code);

} // namespace tnp::python
