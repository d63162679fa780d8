// One trace of a user's function, and what that does with variables.
//
// Its program knows only values. It takes the arguments and then the captured variables. It gives
// the results that are new, and then the next value of each variable that it writes, in that
// variable's own buffer. A result that is a view of an argument is no output, and is made again.
#pragma once

#include "Array/ViewSteps.h"
#include "Tracing/Function/ArgumentShapes.h"
#include "Tracing/Function/Specialization.h"
#include "Tracing/Variables/Aliasing.h"

namespace tnp::tracing {

/// What one call brings along.
struct FlatCall {
  const detail::Invocation &invocation;
  const std::vector<Stream> &streams;
  /// The values of the arguments' leaves.
  Arrays arguments;
  /// Those that the arguments and the captured variables share (Aliasing.h).
  std::vector<Variable> roots = {};
};

/// The variables that a variant captures, as one call finds them.
struct Captured {
  std::vector<Variable> variables;
  Arrays values;
};

class Variant {
public:
  /// Traces the function. It needs a `declaration` unless the signature has the call's extents.
  Variant(const core::FunctionOrigin &origin, const FlatCall &call,
          const Declaration &declaration = {});

  /// Fills in `captured`, and says whether the trace still stands for the function.
  bool holds(const FlatCall &call, Captured &captured) const {
    const auto holdsOtherwise = [&] {
      return (captures.empty() ? !guard || guard->holds({}) : holdsWithCaptures(call, captured)) &&
             (lentOperands.empty() || !writesToLentOperand(call, captured));
    };
    return (declared.shapes.empty() || declared.admit(call.arguments, holdsOtherwise)) &&
           holdsOtherwise();
  }
  const ArgumentShapes &argumentShapes() const { return declared; }
  /// The variables as they were while it was traced. Only the call that traced it may ask, once.
  Captured takeFirstCaptured() { return std::move(first); }
  /// What has changed, if it does not hold.
  std::string culprit() const;

  /// Whether it cannot tell from the signature alone that it serves a call.
  bool makesAssumptions() const { return assumes; }
  /// Nothing if each argument is a scalar or an array as it assumed; else which are scalars.
  std::vector<std::int64_t> otherKinds(const FlatCall &call) const;
  /// See `Specialization::otherDraws`. A trace that has captured the indices to mix needs no other.
  std::vector<std::int64_t> otherDraws(const FlatCall &call) const {
    return running->takesKeyBlocks() && !capturesTracedValue() ? running->otherDraws(call.streams)
                                                               : std::vector<std::int64_t>();
  }
  Aliasing aliasingOf(const FlatCall &call, const Captured &captured) const;

  /// It uses up the arrays of both.
  detail::TraceCache::Result call(FlatCall &call, Captured &captured);
  std::string explain(FlatCall call, Captured captured) const;
  /// With the present values of the captured variables as constants.
  Standalone standalone(const FlatCall &call, const Captured &captured) const;

  /// Whether it captured a value of an enclosing trace, and so is of no use after that one.
  bool capturesTracedValue() const;
  /// It has every result as an output.
  const Specialization &whole() const { return withAllResults ? *withAllResults : *running; }
  const std::any &resultStructure() const { return structure; }

private:
  /// A variable from outside. Those of the roots come first, and each call supplies them.
  struct Capture {
    Variable variable;
    Spec spec;
    Device device;
    bool isWeak, isScalar;
    /// The values that the traced code has read, if it has.
    std::optional<Array> read = {};
    /// Whether they have left tnp, so that no gradient can reach them.
    bool isConverted = false;
  };

  /// A step from a variable to the view that traced positions select of it.
  struct Selection {
    std::vector<Index> items;
    decltype(Derivation::select) select;
    /// For each traced position, its place among the items and the output that gives it.
    std::vector<std::pair<std::size_t, std::size_t>> outputs = {};
    /// Set if the step goes on to a view of that.
    std::optional<Layout> layout = {};
  };

  /// Where a result comes from. A *slot* counts through the arguments and then the captures.
  struct Source {
    enum class Kind : std::uint8_t { Output, Slot, SharedOutput };
    Kind kind;
    std::size_t position;
    /// Set if it is a view of that, and not that itself.
    std::optional<Layout> layout = {};
    bool isWriteable = true, isScalar = false;
    std::vector<Selection> selections = {};

    /// With `map` applied to each extent in its layouts and its slices.
    Source withExtents(const ExtentMap &map) const;
  };

  class Tracer;

  bool holdsWithCaptures(const FlatCall &call, Captured &captured) const;
  bool writesToLentOperand(const FlatCall &call, const Captured &captured) const;
  Arrays inputsOf(Arrays arguments, Arrays captured) const;
  Variable variableAt(std::size_t slot, const FlatCall &call, const Captured &captured) const;
  Arrays runAndWrite(Arrays inputs, const FlatCall &call, const Captured &captured);
  detail::TraceCache::Result resultsOf(Arrays outputs, const FlatCall &call,
                                       const Captured &captured) const;

  std::string name;
  ArgumentShapes declared;
  /// Whether its trace shared the symbols of an enclosing one, which has the guards.
  bool sharesSymbols = false;
  std::unique_ptr<Specialization> running, withAllResults;
  std::any structure;
  std::unique_ptr<detail::Guard> guard;

  /// For each slot.
  std::vector<Use> uses;
  bool assumes = false;
  /// For each argument. One that is a view of a root has no input of its own.
  std::vector<bool> isScalar, hasInput;
  std::vector<Capture> captures;
  Captured first;
  bool capturesLocalVariable = false;

  bool hasEffect = false;
  /// The slot that each of the program's ties writes.
  std::vector<std::size_t> writtenSlots;
  /// The application's memory that the last outputs go to (`Imports::borrowed`).
  std::vector<Variable> borrowed;
  /// If it writes to any slot, where the other libraries' arrays lay that the trace took as they
  /// were. They may be gone, so a call that writes there only needs a new trace, which can tell.
  std::vector<Layout> lentOperands;
  /// Empty if the results are just the outputs.
  std::vector<Source> sources;
  /// Each symbol in their layouts and slices, and the output that gives its value.
  std::vector<std::pair<const core::Atom *, std::size_t>> symbolOutputs;
};

} // namespace tnp::tracing
