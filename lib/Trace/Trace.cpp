// Records primitives, captures the arrays that they use, and evaluates what is read on the way.
#include "Trace/Trace.h"

#include "Core/Text.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Replay.h"

#include <utility>

namespace tnp::trace {

Trace::Trace(std::string name)
    : Recorder(Kind::Trace), label(std::make_shared<const std::string>(std::move(name))) {}

Trace *Trace::current() {
  Recorder *recorder = innermost();
  while (recorder && recorder->kind() != Kind::Trace)
    recorder = recorder->outer();
  return static_cast<Trace *>(recorder);
}

const Trace &Trace::ownerOf(const Node &node) {
  for (const Recorder *recorder = innermost(); recorder; recorder = recorder->outer())
    if (recorder->kind() == Kind::Trace &&
        static_cast<const Trace *>(recorder)->label == node.trace)
      return *static_cast<const Trace *>(recorder);
  failLeaked(node);
}

Array Trace::wrap(core::ValueId value, bool weak) const {
  Array array = makeTraced(traced.program.specs[value], label, value);
  setWeak(array, weak);
  return array;
}

Array Trace::addArgument(Spec spec, bool weak) {
  return wrap(traced.program.addInput(std::move(spec)), weak);
}

Array Trace::addKey() {
  traced.hidden.emplace_back();
  return addArgument({{}, int64}, false);
}

core::ValueId Trace::idOf(const Array &x) {
  const Node &node = nodeOf(x);
  if (node.trace && &ownerOf(node) == this)
    return node.value;
  const auto [entry, isNew] = captured.try_emplace(&node);
  if (isNew) {
    traced.hidden.emplace_back(x);
    entry->second = traced.program.addInput(x.spec());
  }
  return entry->second;
}

Array Trace::append(const core::Primitive &primitive, Operands operands, bool weak) {
  core::ValueIds ids;
  for (const Array *operand : operands)
    ids.push_back(idOf(*operand));
  const core::ValueId result = traced.program.append(primitive, ids, weak);
  if (const auto *constant = std::get_if<core::Constant>(&primitive))
    constants.emplace(result, constant->value);
  return wrap(result, weak);
}

Traced Trace::finish(const std::vector<Array> &outputs) {
  for (const Array &output : outputs) {
    traced.program.outputs.push_back(idOf(output));
    traced.weakOutputs.push_back(output.weak());
  }
  stop();
  traced.program.prune();
  return std::move(traced);
}

std::optional<Scalar> Trace::constantOf(const Array &x) const {
  const auto found = constants.find(nodeOf(x).value);
  return nodeOf(x).trace == label && found != constants.end() ? std::optional(found->second)
                                                              : std::nullopt;
}

const Array &Trace::valueOf(const Array &x) {
  const Node &node = nodeOf(x);
  if (!node.trace)
    return x;
  const Traced &sofar = ownerOf(node).traced;
  if (node.base.size() > 0)
    return node.base;

  core::Program ancestors = sofar.program;
  ancestors.outputs = {node.value};
  const std::vector<bool> needed = ancestors.prune();
  std::vector<Array> inputs(ancestors.inputs.size());
  const std::size_t arguments = inputs.size() - sofar.hidden.size();
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!needed[ancestors.inputs[input]])
      continue;
    const std::optional<Array> capture =
        input < arguments ? std::nullopt : sofar.hidden[input - arguments];
    if (!capture)
      core::fail<TracerError>(*node.trace, ": cannot read a traced value, since it depends on ",
                              input < arguments ? "an array argument" : "a random draw",
                              "; choose with where(), return the value, or pass a static argument");
    inputs[input] = valueOf(*capture);
  }
  return node.base = eager::rowMajor(replay(ancestors, std::move(inputs), eager::run).front());
}

} // namespace tnp::trace
