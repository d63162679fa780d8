// The linear map that a tape's record gives, between its sources and its targets.
#pragma once

#include "Tracing/Bind/Bind.h"
#include "Tracing/Tapes/Tape.h"

#include <functional>

namespace tnp::tracing {

class Derivative {
public:
  /// From the tangents of `sources`, which must be distinct, to those of `targets`.
  static Derivative forward(Record record, const Arrays &targets, const Arrays &sources);
  /// From the cotangents of `targets` to those of `sources`. What does not depend on the cotangents
  /// is computed at once.
  static Derivative reverse(Record record, const Arrays &targets, const Arrays &sources);

  /// The same map for seeds whose zeros are exact, as those of a Jacobian are.
  Derivative withExactZeros() const;

  /// Nothing stands for a result that no seed reaches. Apply a copy to apply it again: it frees
  /// each value after its last use.
  std::vector<std::optional<Array>> operator()(const Arrays &seeds) &&;

private:
  std::shared_ptr<const core::Program> program;
  /// The program's first inputs, and the recorded values that its last outputs equal.
  Arrays known, repeated;
  /// The seeds that are the program's last inputs, and its output for each result.
  std::vector<std::size_t> used;
  std::vector<std::optional<std::size_t>> outputs;
  /// The GPU of the targets or the sources, if they are on one.
  std::optional<Device> gpu;
  /// Whether `known` holds recorded values, where reverse mode holds slopes too.
  bool isForward = false;
};

/// What `f` gives for new arrays with the values of `arrays`, which those replace.
struct Recording {
  Recording(const std::function<Arrays(Arrays)> &f, Arrays arrays);

  Arrays sources, results;
  Record record;
};

} // namespace tnp::tracing
