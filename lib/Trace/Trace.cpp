// Records primitives, captures the arrays that they use, and evaluates what is read on the way.
#include "Trace/Trace.h"

#include "Core/Text.h"
#include "Trace/Eager/Eager.h"

#include <algorithm>
#include <map>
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

Trace &Trace::ownerOf(const Node &node) {
  for (Recorder *recorder = innermost(); recorder; recorder = recorder->outer())
    if (recorder->kind() == Kind::Trace && static_cast<Trace *>(recorder)->label == node.trace)
      return *static_cast<Trace *>(recorder);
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

Array Trace::valueOf(const Array &x) {
  const Node &node = nodeOf(x);
  if (!node.trace)
    return x;
  // Whoever asked may keep a pointer to the elements for as long as `x` lives.
  node.base = ownerOf(node).evaluate(node.value);
  return node.base;
}

Array Trace::inputValue(core::ValueId input) const {
  const std::vector<core::ValueId> &inputs = traced.program.inputs;
  const auto fromEnd =
      static_cast<std::size_t>(inputs.end() - std::ranges::lower_bound(inputs, input));
  const bool isArgument = fromEnd > traced.hidden.size();
  const std::optional<Array> capture = isArgument ? std::nullopt : *(traced.hidden.end() - fromEnd);
  if (!capture)
    core::fail<TracerError>(*label, ": cannot read a traced value, since it depends on ",
                            isArgument ? "an array argument" : "a random draw",
                            "; choose with where(), return the value, or pass a static argument");
  return valueOf(*capture);
}

// It goes back no further than to values that were read before, so a loop of reads stays linear.
const Array &Trace::evaluate(core::ValueId value) {
  const std::vector<core::Instruction> &body = traced.program.body;
  std::map<core::ValueId, Array> values;
  std::map<core::ValueId, const core::Instruction *> steps;
  for (std::vector pending{value}; !pending.empty();) {
    const core::ValueId id = pending.back();
    pending.pop_back();
    const auto step = std::ranges::lower_bound(body, id, {}, &core::Instruction::result);
    if (known.contains(id))
      values[id] = known.at(id);
    else if (step == body.end() || step->result != id)
      values[id] = inputValue(id);
    else if (steps.emplace(id, &*step).second)
      pending.insert(pending.end(), step->operands.begin(), step->operands.end());
  }
  for (const auto &[id, step] : steps) {
    detail::SmallVector<const Array *, 4> operands;
    for (const core::ValueId operand : step->operands)
      operands.push_back(&values[operand]);
    values[id] = eager::run(step->primitive, operands, step->weak);
  }
  return known[value] = eager::rowMajor(values[value]);
}

} // namespace tnp::trace
