// Says what a traced value follows from, without computing it.
#pragma once

#include "Tracing/Traces/Trace.h"
#include "tnp/detail/provenance.h"

namespace tnp::tracing {

using detail::Dependence;

/// It looks at each value once, so that any number of questions takes time linear in the trace.
class Dependences {
public:
  explicit Dependences(Trace &trace) : trace(trace) {}

  static Dependence of(const Array &x);
  static Dependence of(Extent extent);
  Dependence of(core::ValueId value);

private:
  /// A value depends on what is `found`, and on whatever the `operands` depend on.
  struct Visit {
    core::ValueId value;
    Dependence found;
    core::ValueIds operands = {};
  };

  static Dependence of(std::span<const core::Atom *const> symbols);
  Visit startVisit(core::ValueId value) const;
  Dependence ofInput(core::ValueId input) const;
  std::optional<Dependence> recall(core::ValueId value) const;

  Trace &trace;
  std::unordered_map<core::ValueId, Dependence> settled;
  /// The values that follow from open axes, as of so many `guards`. One more can make them known.
  std::unordered_set<core::ValueId> open;
  std::size_t guards = 0;
};

} // namespace tnp::tracing
