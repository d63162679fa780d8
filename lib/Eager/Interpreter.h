// Runs a program one primitive at a time.
#pragma once

#include "Core/Program.h"
#include "Eager/Dispatch.h"

#include <vector>

namespace tnp::eager {

/// Runs each instruction at once. A subclass may do something else with them, and keep the walk.
class Interpreter {
public:
  virtual ~Interpreter() = default;

  /// Applies one instruction, with its extents as they are. `valueOf(id)` is the variable that
  /// holds a value.
  void runStep(const core::Instruction &step, const auto &valueOf) const try {
    const core::ReplayedLocation replaying(step.location);
    detail::SmallVector<const Array *, 4> operands;
    for (const core::ValueId operand : step.operands)
      operands.push_back(&valueOf(operand));
    if (const auto *primitive = std::get_if<core::Primitive>(&step.operation)) {
      valueOf(step.results[0]) = apply(*primitive, operands, step.weak);
    } else if (const auto *check = std::get_if<core::Check>(&step.operation)) {
      apply(*check, *operands[0]);
    } else if (const auto *foreign = std::get_if<core::Call>(&step.operation)) {
      define(step.results, apply(*foreign, operands), valueOf);
    } else {
      Arrays arrays;
      for (const Array *operand : operands)
        arrays.push_back(*operand);
      define(step.results, apply(std::get<core::Control>(step.operation), std::move(arrays)),
             valueOf);
    }
  } catch (...) {
    core::locateException(step.location.forUsers());
    throw;
  }

  /// A symbol that is the extent of an input's axis stands for that of the array given for it. Any
  /// other that `program` does not bind is one of the caller's.
  Arrays runProgram(const core::Program &program, Arrays inputs) const;

  /// The same, for results that a user gets. Each is a new array, even where simplifying has made
  /// it equal to an input or to another, so that a tape can watch it by itself. None shows the
  /// user's later writes.
  Arrays call(const core::Program &program, Arrays inputs) const;

private:
  class Symbols;

  Arrays runWith(const core::Program &program, Arrays inputs, Symbols *symbols) const;
  Arrays runRegion(const core::Control &region, Arrays operands, Symbols &symbols) const;
  /// What a `with_extents` binds a symbol to.
  virtual Extent extentWithin(const Array &integer, Extent lowest, Extent highest) const;

  static void define(const core::ValueIds &ids, Arrays arrays, const auto &valueOf) {
    for (std::size_t result = 0; result < arrays.size(); ++result)
      valueOf(ids[result]) = std::move(arrays[result]);
  }

  virtual Array apply(const core::Primitive &primitive, Operands operands, bool weak) const;
  virtual void apply(const core::Check &check, const Array &x) const;
  virtual Arrays apply(const core::Control &control, Arrays operands) const;
  virtual Arrays apply(const core::Call &foreign, Operands operands) const;
};

} // namespace tnp::eager
