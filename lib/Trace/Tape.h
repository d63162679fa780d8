// A tape's record: the primitives that depend on a watched array, with their values.
#pragma once

#include "Trace/Bind.h"
#include "Trace/Node.h"
#include "Trace/Recorder.h"

#include <unordered_map>

namespace tnp::trace {

class Tape : public Recorder {
public:
  Tape() : Recorder(Kind::Tape) {}

  // These concern the tapes inside the innermost trace. Those outside it get to see its
  // primitives when its program is replayed.
  static void noteOnAll(const core::Primitive &primitive, Operands operands, const Array &result);
  static bool anyFollows(const Array &x);

  void watch(const Array &source);
  /// Stops recording, and gives up the record. An unconnected source gets nothing.
  std::vector<std::optional<Array>> gradient(const Array &target,
                                             const std::vector<Array> &sources);

private:
  bool follows(const Array &x) const { return followed.contains(&nodeOf(x)); }
  void note(const core::Primitive &primitive, Operands operands, const Array &result);
  core::ValueId addInput(const Array &x);
  std::vector<unsigned> inputsFor(const std::vector<core::ValueId> &sources);
  std::vector<Array> pullBack(const std::vector<unsigned> &positions, const Spec &target);

  core::Program program;
  /// By `ValueId`. Holding them also keeps their addresses from being used again.
  std::vector<Array> values;
  std::unordered_map<const Node *, core::ValueId> followed;
};

} // namespace tnp::trace
