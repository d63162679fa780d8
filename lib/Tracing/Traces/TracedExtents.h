// Turns the integers that a trace computes into extents.
#pragma once

#include "Core/Conditions.h"
#include "Tracing/Traces/ExtentRegions.h"
#include "Tracing/Traces/Trace.h"

#include <set>

namespace tnp::tracing {

class TracedExtents {
public:
  explicit TracedExtents(Trace &trace) : trace(trace) {}

  /// The one element of `integer`, as an expression of as few symbols as can be.
  static Extent of(const Array &integer);
  /// The same, if it follows from numbers, open axes and the indices of loops alone.
  static std::optional<Extent> unlessData(const Array &integer);
  /// The result of `step`, if that compares two extents that a guard can decide between.
  std::optional<bool> decide(const core::Instruction &step);
  /// The one bool in `flag`, if it is known, or if proofs about extents settle it.
  static std::optional<bool> prove(const Array &flag, int depth = 0);

  /// The symbols that stand for values of this trace.
  Bindings bindings;
  /// What `Trace::setRange` was given.
  std::unordered_map<core::ValueId, std::pair<Extent, Extent>> ranges;
  /// The conditions that the trace checks already, by their relation.
  std::array<std::set<Extent, core::ExpressionOrder>, 3> checked;

private:
  struct Expression {
    Extent extent;
    /// If not, it stops at `kMaxExtent`. That is as good for a slice or a size, but not for a sum.
    bool isExact;
  };

  static Expression expressionOf(const Array &integer, int depth);
  Expression expressionOf(core::ValueId value, int depth);
  std::optional<Expression> follow(core::ValueId value, int depth);
  std::optional<Expression> combine(const core::Instruction &step, int depth);
  /// The elements of a short list of integers that was put together in the trace, as
  /// `array(x.shape)` is.
  std::optional<Shape> elementsOf(core::ValueId value, int depth);
  /// The result of `step`, if that picks one element of such a list, or combines them all.
  std::optional<Extent> fromList(const core::Instruction &step, int depth);
  /// What `step` tests, if it compares two extents.
  std::optional<core::Condition> conditionOf(const core::Instruction &step);
  std::optional<bool> prove(core::ValueId flag, int depth);
  std::optional<bool> proveLogical(const core::Instruction &step, int depth);
  Expression bind(core::ValueId value);
  /// The first value that is computed just as `value` is.
  core::ValueId firstEqualTo(core::ValueId value);

  Trace &trace;
  std::unordered_map<core::ValueId, Expression> expressions;
  /// For the value numbering, which has got as far as instruction `numbered`.
  std::unordered_map<std::string, core::ValueId> firstByKey;
  std::unordered_map<core::ValueId, core::ValueId> firstByValue;
  std::size_t numbered = 0;
};

} // namespace tnp::tracing
