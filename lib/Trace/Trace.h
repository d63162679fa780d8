// Tracing: runs a function on stand-ins for its arguments, and records the primitives.
#pragma once

#include "Trace/Bind.h"
#include "Trace/Node.h"
#include "Trace/Recorder.h"
#include "tnp/detail/callable.h"

#include <unordered_map>

namespace tnp::trace {

/// The inputs of a traced program that follow the arguments: each is an array that the function
/// captured, or nothing, for a random key that each run draws afresh.
using HiddenInputs = std::vector<std::optional<Array>>;

struct Traced {
  core::Program program;
  HiddenInputs hidden;
  std::vector<bool> weakOutputs;
};

class Trace : public Recorder {
public:
  /// Starts to record. Errors go by `name`.
  explicit Trace(std::string name);

  /// The innermost trace of this thread, if any.
  static Trace *current();

  Array addArgument(Spec spec, bool weak);
  Array addKey();
  Array append(const core::Primitive &primitive, Operands operands, bool weak);
  /// Ends the trace.
  Traced finish(const std::vector<Array> &outputs);

  /// The value of `x`, if this trace made it as a constant.
  std::optional<Scalar> constantOf(const Array &x) const;

  /// An array with memory and the value of `x`. If `x` is traced, that takes running its
  /// ancestors, none of which may be an argument or a key.
  static Array valueOf(const Array &x);

private:
  static Trace &ownerOf(const Node &node);
  const Array &evaluate(core::ValueId value);
  Array inputValue(core::ValueId input) const;
  Array wrap(core::ValueId value, bool weak) const;
  core::ValueId idOf(const Array &x);

  TraceLabel label;
  Traced traced;
  std::unordered_map<const Node *, core::ValueId> captured;
  std::unordered_map<core::ValueId, Scalar> constants;
  /// The values that have been read.
  std::unordered_map<core::ValueId, Array> known;
};

} // namespace tnp::trace
