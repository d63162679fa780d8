// The guard of a Python function's trace: a list of steps that each call goes through.
#pragma once

#include "Pins.h"
#include "ReadGraph.h"

namespace tnp::python {

class PathGuard final : public detail::Guard {
public:
  /// `unsettled` is a step whose value the trace has changed so that it must be made again.
  PathGuard(std::vector<Step> steps, std::vector<ReadGraph::Run> runs,
            std::optional<std::uint32_t> unsettled)
      : steps(std::move(steps)), pins(unsettled ? std::nullopt : Pins::of(this->steps)),
        runs(std::move(runs)), unsettled(unsettled) {}

  bool holds(std::span<Variable> captured) const override;
  std::string culprit() const override;

private:
  /// Sets `failed` if they do not.
  bool stepsPass(std::span<Variable> captured) const;
  std::string pathTo(std::uint32_t step) const;

  std::vector<Step> steps;
  std::optional<Pins> pins;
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
