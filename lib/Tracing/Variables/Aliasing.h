// Finds the variables that a trace must not take to be apart, or row-major.
#pragma once

#include "Tracing/Variables/Storage.h"

namespace tnp::tracing {

/// Whether a trace that made this use of a variable depends on which others overlap it.
inline bool dependsOnAliasing(const Use &use) { return use.isWritten || use.needsIdentity; }

struct Aliasing {
  /// `variables` may be of outer traces. `uses` has what a trace did with each.
  Aliasing(std::span<const Variable> variables, std::span<const Use> uses);

  /// One for each group of variables: all of their storage, or of the memory that they lie in.
  std::vector<Variable> roots;
  /// The roots of the storages whose links (Choices.h) may carry a write from one variable to
  /// another. A trace must share them, or else it would miss that write.
  std::vector<Variable> linked;
  /// Equal for two calls only if their variables lie in their roots alike.
  std::vector<std::int64_t> key;
};

/// Where `variable` itself first stands in `variables`, or their count if it is not among them.
std::size_t positionOf(const std::vector<Variable> &variables, const Variable &variable);

/// A variable with a traced index could be anywhere in its parent, which this gives.
const Variable &withoutTracedIndices(const Variable &variable);
const Variable &withoutTracedIndices(const Variable &&) = delete;

/// Where `variable` lies in `root`, if it does. Both are of the innermost trace.
std::optional<Layout> layoutIn(const Variable &root, const Variable &variable);
/// Whether it lies in any of `roots`, perhaps by way of a traced index.
bool liesInAny(const std::vector<Variable> &roots, const Variable &variable);

} // namespace tnp::tracing
