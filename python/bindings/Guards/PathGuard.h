// The guard of a Python function's trace: a list of steps that each call goes through.
#pragma once

#include "Expectation.h"
#include "ReadGraph.h"

namespace tnp::python {

/// Gets one value from that of an earlier step, and checks it.
struct Step {
  static constexpr std::uint32_t kNoOwner = -1;

  std::uint32_t owner;
  Access access;
  Expectation expected;
  /// Set if the traced code has changed this value itself. It is what the latest trace of any
  /// function has left there. That passes too, and the check then goes on at step `end`.
  std::shared_ptr<const Expectation> left = {};
  std::uint32_t end = 0;
};

class PathGuard final : public detail::Guard {
public:
  /// `unsettled` is a step whose value the trace has changed so that it must be made again.
  PathGuard(std::vector<Step> steps, std::vector<ReadGraph::Run> runs,
            std::optional<std::uint32_t> unsettled)
      : steps(std::move(steps)), runs(std::move(runs)), unsettled(unsettled) {}

  bool holds(std::span<Variable> captured) const override;
  std::string culprit() const override;

private:
  std::optional<std::uint32_t> firstFailure(std::span<Variable> captured) const;
  std::string pathTo(std::uint32_t step) const;

  std::vector<Step> steps;
  std::vector<ReadGraph::Run> runs;
  std::optional<std::uint32_t> unsettled;
  /// The step at which the latest check failed, if it did. The GIL guards it.
  mutable std::optional<std::uint32_t> failed;
};

/// The guard for all that `graph` has, once its trace has ended. It empties those of the `captured`
/// variables that it supplies. `isRetrace` says that the signature was traced before.
std::unique_ptr<PathGuard> makeGuard(const ReadGraph &graph, std::span<Variable> captured,
                                     bool isRetrace);

} // namespace tnp::python
