// Records primitives, captures the arrays that they use, and evaluates what is read on the way.
#include "Tracing/Traces/Trace.h"

#include "Array/Layout.h"
#include "Array/Placement.h"
#include "Core/CallTarget.h"
#include "Core/Requirements.h"
#include "Core/Slicing.h"
#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Eager/Interpreter.h"
#include "Tracing/Recorders/Snapshots.h"
#include "Tracing/Traces/Dependences.h"
#include "Tracing/Traces/TracedExtents.h"
#include "tnp/detail/variables.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

constinit std::atomic<int> tnp::detail::open_traces = 0;

tnp::detail::TraceId tnp::detail::innermost_trace() {
  const tracing::Trace *trace = tracing::Trace::current();
  return trace ? trace->id() : 0;
}

namespace tnp::tracing {

static constinit std::atomic<std::uint64_t> serials = 0;

/// The innermost trace from `recorder` outwards.
static Trace *traceFrom(Recorder *recorder) {
  while (recorder && recorder->kind() != Recorder::Kind::Trace)
    recorder = recorder->outer();
  return static_cast<Trace *>(recorder);
}

Trace::Trace(std::string name, bool isKept)
    : Recorder(Kind::Trace), label(std::make_shared<const std::string>(std::move(name))),
      serial(++serials), isKept(isKept) {
  traced.program.location = core::currentLocation();
  if (isKept)
    draws = Draws::Counted;
  const Trace *enclosing = around();
  scope = enclosing ? enclosing->scope : &ownScope.emplace(static_cast<Checker &>(*this));
  ++detail::open_traces;
}

Trace::~Trace() { --detail::open_traces; }

Trace *Trace::current() { return traceFrom(innermost()); }

Trace *Trace::around() const { return traceFrom(outer()); }

bool Trace::anyWith(bool Trace::*flag) {
  const Trace *trace = current();
  while (trace && !(trace->*flag))
    trace = trace->around();
  return trace != nullptr;
}

bool Trace::isOpen(const TraceLabel &identity) {
  const Trace *trace = current();
  while (trace && trace->label != identity)
    trace = trace->around();
  return trace != nullptr;
}

bool Trace::isOpen(std::uint64_t id) {
  const Trace *trace = current();
  while (trace && trace->serial != id)
    trace = trace->around();
  return trace != nullptr;
}

Trace &Trace::ownerOf(const Node &node) {
  for (Trace *trace = current(); trace; trace = trace->around())
    if (trace->label == node.trace)
      return *trace;
  failLeaked(node);
}

Array Trace::wrap(core::ValueId value, bool weak, Device device) const {
  Array array = makeTraced(traced.program.specs[value], label, value, device);
  setWeak(array, weak);
  return array;
}

Array Trace::addArgument(Spec spec, bool weak, Device device) {
  const core::ValueId input = traced.program.addInput(std::move(spec));
  if (weak && isRepeated)
    counters.insert(input);
  return wrap(input, weak, device);
}

Device Trace::place(Operands operands) {
  const Device device = placeOf(operands);
  if (DeviceScope::current() && !traced.scope)
    traced.scope = device;
  if ((DeviceScope::current() || device.is_gpu()) &&
      std::ranges::find(devices, device) == devices.end())
    devices.push_back(device);
  if (traced.scope && devices.size() > 1)
    core::fail<DeviceError>(
        *label, ": what is traced together runs on one device, but has operations for both ",
        devices[0].name(), " and ", devices[1].name(), "; make a function for each");
  return device;
}

Arrays Trace::addArguments(const Arrays &like) {
  Arrays standIns;
  standIns.reserve(like.size());
  for (const Array &array : like) {
    const Array standIn = addArgument(array.spec(), array.is_weak(), array.device());
    standIns.push_back(nodeOf(array).isDefault ? markedAsDefault(standIn) : standIn);
  }
  return standIns;
}

Array Trace::addCapture(const Array &x) {
  if (isLent(x))
    lentCaptures.emplace_back(x, Snapshots::take(x));
  traced.hidden.emplace_back(x);
  return addArguments({x}).front();
}

bool Trace::anyLentOperand(const std::function<bool(const Array &)> &predicate) const {
  return std::ranges::any_of(lent, [&](const auto &entry) {
    return predicate(std::get<Array>(*hiddenInputAt(entry.second[0])));
  });
}

Array Trace::addKey(const Stream &stream) {
  traced.hidden.emplace_back(stream);
  TNP_ASSERT(this == current(), "only the innermost trace draws keys");
  Array key = addArgument({{}, int64}, false);
  if (!salt)
    return key;
  return append(core::Arithmetic{core::Opcode::RandomBits},
                std::array{&std::as_const(key), &std::as_const(*salt)}, false);
}

Array Trace::addKeyBlock(const Stream &stream) {
  traced.hidden.emplace_back(KeyBlock{stream, std::nullopt});
  return addArgument({{}, int64}, false);
}

KeyCursor *Trace::findCursor(const Stream &stream) {
  const auto found = std::ranges::find(cursors, stream, &KeyCursor::stream);
  return found == cursors.end() ? nullptr : &*found;
}

Array Trace::indexToMix() {
  if (salt)
    return *salt;
  if (!rowIndex) {
    traced.hidden.emplace_back(RowIndex());
    rowIndex = addArgument({{}, int64}, false);
  }
  return *rowIndex;
}

void Trace::countKeyBlocks() {
  for (HiddenInput &input : traced.hidden)
    if (auto *block = std::get_if<KeyBlock>(&input)) {
      const KeyCursor &cursor = *findCursor(block->stream);
      block->count = cursor.count;
      if (!cursor.count)
        traced.program.outputs.push_back(
            traced.program.append(core::Arithmetic{core::Opcode::Subtract},
                                  {idOf(cursor.position.value()), idOf(cursor.start)}));
    }
}

core::ValueId Trace::idOf(const Array &x) {
  const Node &node = nodeOf(x);
  if (node.trace && &ownerOf(node) == this)
    return node.value;
  if (isLent(x))
    return captureLent(x);
  // Any other array becomes a hidden input, be it concrete or a value of a trace further out.
  const auto [entry, isNew] = captured.try_emplace(&node);
  if (isNew) {
    traced.hidden.emplace_back(x);
    entry->second = traced.program.addInput(x.spec());
  }
  return entry->second;
}

// The user may write to `x` while the trace goes on, as to a buffer that a loop fills again.
core::ValueId Trace::captureLent(const Array &x) {
  for (const Array &memory : writtenMemory)
    if (&arrays::ownerOf(x) != &arrays::ownerOf(memory) &&
        mayOverlap(Layout::of(x), Layout::of(memory)))
      core::fail<TracerError>(*label,
                              ": reads another library's memory after it has written to that by "
                              "way of another array; call asarray() once, and use only its result");
  core::ValueIds &states = lent[&nodeOf(x)];
  if (states.empty() || !haveSameBytes(x, known[states.back()])) {
    Array snapshot = Snapshots::take(x);
    traced.hidden.emplace_back(x);
    states.push_back(traced.program.addInput(x.spec()));
    known[states.back()] = std::move(snapshot);
  }
  return states.back();
}

// A tape may come to watch an array that outlives the trace, so that stays the captured one. A
// temporary gives way to its snapshots, and the inputs that stand for one array become one input.
void Trace::settleHiddenInputs() {
  const auto failChanged = [&] {
    core::fail<TracerError>(*label, ": a captured array shares memory that was written to "
                                    "during the trace; use a copy, from array()");
  };
  for (const auto &[array, snapshot] : lentCaptures)
    if (!haveSameBytes(array, snapshot))
      failChanged();
  std::unordered_set<core::ValueId> temporaries;
  for (const auto &[node, states] : lent) {
    // `traced.hidden` holds the array once for each state. If that is all, it was a temporary.
    if (node->references == states.size())
      temporaries.insert(states.begin(), states.end());
    else if (states.size() > 1 ||
             !haveSameBytes(std::get<Array>(*hiddenInputAt(states[0])), known[states[0]]))
      failChanged();
  }
  std::vector<core::ValueId> &inputs = traced.program.inputs;
  const std::vector<core::ValueId> ids(inputs.end() - std::ssize(traced.hidden), inputs.end());
  inputs.resize(inputs.size() - ids.size());
  inputs.insert(inputs.end(), lateArguments.begin(), lateArguments.end());
  const std::unordered_set<core::ValueId> arguments(lateArguments.begin(), lateArguments.end());
  HiddenInputs hidden = std::exchange(traced.hidden, {});
  std::unordered_map<const Node *, core::ValueId> firstOf;
  for (std::size_t position = 0; position < ids.size(); ++position) {
    const core::ValueId id = ids[position];
    if (arguments.contains(id))
      continue;
    if (temporaries.contains(id))
      hidden[position] = known[id];
    const auto *array = std::get_if<Array>(&hidden[position]);
    if (array && !firstOf.emplace(&nodeOf(*array), id).second) {
      superseded.emplace(id, firstOf[&nodeOf(*array)]);
    } else {
      inputs.push_back(id);
      traced.hidden.push_back(std::move(hidden[position]));
    }
  }
}

core::ValueIds Trace::idsOf(Operands operands) {
  core::ValueIds ids;
  for (const Array *operand : operands)
    ids.push_back(idOf(*operand));
  return ids;
}

Array Trace::append(const core::Primitive &primitive, Operands operands, bool weak) {
  const Device device = place(operands);
  // A type rule may add a check, which has to come first. It adds none a second time.
  if (scope->hasSymbols()) {
    detail::SmallVector<const Spec *, 4> specs;
    for (const Array *operand : operands)
      specs.push_back(&operand->spec());
    core::inferSpec(primitive, specs);
  }
  const core::ValueId result = traced.program.append(primitive, idsOf(operands), weak);
  if (const auto *constant = std::get_if<core::Constant>(&primitive))
    constants.emplace(result, constant->value);
  return wrap(result, weak, device);
}

void Trace::append(const core::Check &check, const Array &x) {
  traced.program.append(check, {idOf(x)});
}

TracedExtents &Trace::extents() {
  if (!tracedExtents)
    tracedExtents = std::make_unique<TracedExtents>(*this);
  return *tracedExtents;
}

Dependences &Trace::dependences() {
  if (!foundDependences)
    foundDependences = std::make_unique<Dependences>(*this);
  return *foundDependences;
}

void Trace::setRange(const Array &argument, Extent lowest, Extent highest) {
  extents().ranges.insert_or_assign(nodeOf(argument).value, std::pair(lowest, highest));
}

// The outermost trace gets this call. The check belongs where the traced code is now.
void Trace::check(const core::Condition &condition, abi::ErrorKind error,
                  const core::Message &message) {
  Trace *trace = current();
  const auto [relation, extent] = condition;
  if (!trace || !trace->extents().checked[static_cast<std::size_t>(relation)].insert(extent).second)
    return;
  core::appendCheck(trace->traced.program, condition, error, message);
}

Arrays Trace::append(const core::Control &control, const Arrays &operands) {
  const Device device = place(pointersTo(operands));
  Arrays results;
  for (const core::ValueId id : traced.program.append(control, idsOf(pointersTo(operands))))
    results.push_back(wrap(id, false, device));
  return results;
}

Arrays Trace::append(const core::Call &call, Operands operands) {
  const Device device = place(operands);
  Arrays results;
  for (const core::ValueId id : traced.program.append(call, idsOf(operands)))
    results.push_back(wrap(id, false, device));
  return results;
}

void Trace::supersede(const Array &earlier, const Array &later) {
  if (nodeOf(earlier).trace == label && nodeOf(later).trace == label)
    superseded.emplace(nodeOf(earlier).value, nodeOf(later).value);
}

Traced Trace::finish(const std::vector<Array> &outputs) {
  for (const Array &output : outputs) {
    traced.program.outputs.push_back(idOf(output));
    traced.weakOutputs.push_back(output.is_weak());
  }
  countKeyBlocks();
  stop();
  // No tape can come to watch an array that only this trace still holds.
  for (const auto &[node, array] : converted)
    if (node->references > 1)
      traced.converted.push_back(array);
  if (!lent.empty() || imports)
    settleHiddenInputs();
  const auto tidy = [&] {
    if (!superseded.empty())
      traced.program.substitute(superseded);
    traced.program.prune(core::Program::Checks::Keep);
  };
  if (tracedExtents && !tracedExtents->bindings.empty())
    formExtentRegions(traced.program, tracedExtents->bindings, tidy);
  else
    tidy();
  if (draws == Draws::Static)
    spawnBlocks(traced.program, traced.hidden, Blocks::Uncounted);
  if (ownScope && scope->hasSymbols()) {
    traced.program = core::withSimplifiedExtents(std::move(traced.program));
    traced.guards = scope->guards;
    if (std::ranges::any_of(core::freeSymbolsOf(traced.program), &core::Atom::dependsOnComputed))
      core::fail<TracerError>(*label, ": uses an extent after the loop or the branch that computed "
                                      "it has ended; return it from there as an integer");
  }
  return std::move(traced);
}

std::optional<Scalar> Trace::constantOf(const Array &x) const {
  const auto found = constants.find(nodeOf(x).value);
  return nodeOf(x).trace == label && found != constants.end() ? std::optional(found->second)
                                                              : std::nullopt;
}

Array Trace::valueOf(const Array &x) {
  if (std::optional<Array> value = tryValueOf(x, Guards::Allowed))
    return std::move(*value);
  ownerOf(nodeOf(x)).failToRead(nodeOf(x).value);
}

std::optional<Array> Trace::tryValueOf(const Array &x) { return tryValueOf(x, Guards::Refused); }

std::optional<Array> Trace::tryValueOf(const Array &x, Guards guards) {
  const Node &node = nodeOf(x);
  if (!node.trace)
    return x;
  std::optional<Array> value = ownerOf(node).evaluate(node.value, guards);
  // Whoever asked may keep a pointer to the elements for as long as `x` lives.
  if (value)
    node.base = *value;
  return value;
}

const HiddenInput *Trace::hiddenInputAt(core::ValueId input) const {
  const std::vector<core::ValueId> &inputs = traced.program.inputs;
  // Inputs ascend, and the hidden ones are the last.
  TNP_ASSERT(std::ranges::binary_search(inputs, input), "a value without a producer is an input");
  const auto fromEnd =
      static_cast<std::size_t>(inputs.end() - std::ranges::lower_bound(inputs, input));
  return fromEnd > traced.hidden.size() ? nullptr : &*(traced.hidden.end() - fromEnd);
}

std::optional<Array> Trace::inputValue(core::ValueId input, Guards guards) const {
  const Array *capture = std::get_if<Array>(hiddenInputAt(input));
  return capture && !carriedInputs.contains(input) ? tryValueOf(*capture, guards) : std::nullopt;
}

// Results ascend along the body, and a check has none.
const core::Instruction *Trace::producerOf(core::ValueId value) const {
  const std::vector<core::Instruction> &body = traced.program.body;
  const auto withResults = [&](const core::Instruction *step) {
    return std::find_if(step, body.data() + body.size(),
                        [](const core::Instruction &next) { return !next.results.empty(); });
  };
  const core::Instruction *end = body.data() + body.size();
  const core::Instruction *found =
      withResults(std::partition_point(body.data(), end, [&](const core::Instruction &step) {
        const core::Instruction *next = withResults(&step);
        return next != end && next->results.back() < value;
      }));
  return found != end && found->results[0] <= value ? found : nullptr;
}

// It goes back no further than to values that were read before, so a loop of reads stays linear.
std::optional<Array> Trace::evaluate(core::ValueId value, Guards guards) {
  if (guards == Guards::Refused && dependences().of(value) != Dependence::constants)
    return std::nullopt;
  std::map<core::ValueId, Array> values;
  std::vector<core::ValueId> inputs;
  // Ordered by their results, which is the order of the program. Each is a copy that computes
  // only what is needed, and prints nothing, since the program itself is still to run.
  std::map<core::ValueId, core::Instruction> steps;
  // The latest goes first, so an instruction is reached when all its users have been.
  for (std::set pending{value}; !pending.empty();) {
    const core::ValueId id = pending.extract(std::prev(pending.end())).value();
    const core::Instruction *producer = producerOf(id);
    if (known.contains(id)) {
      values[id] = known.at(id);
    } else if (!producer) {
      std::optional<Array> input = inputValue(id, guards);
      if (!input)
        return std::nullopt;
      values[id] = std::move(*input);
      inputs.push_back(id);
    } else {
      std::vector<bool> wanted;
      for (const core::ValueId result : producer->results)
        wanted.push_back(result == id || pending.erase(result) > 0);
      core::Instruction &step = steps.emplace(id, core::sliceFor(*producer, wanted)).first->second;
      if (scope->hasSymbols() && !prepareToRead(step, guards))
        return std::nullopt;
      if (const core::Call *effect = step.findEffect())
        core::fail<TracerError>(*label, ": cannot read a traced value, since it comes from ",
                                effect->target->library(),
                                "; make that call before the function, or return its result");
      pending.insert(step.operands.begin(), step.operands.end());
    }
  }
  readInputs.insert(inputs.begin(), inputs.end());
  if (scope->hasSymbols())
    for (auto &[first, step] : steps)
      core::mapExtents(step.operation, [](Extent extent) {
        return core::substitute(extent, [](const core::Atom &atom) -> std::optional<Extent> {
          return atom.dependsOnComputed ? std::nullopt : std::optional(extentOf(atom).value());
        });
      });
  // A signal handler of the user may run meanwhile, and is no part of this trace.
  const Suspension eagerly;
  for (const auto &[first, step] : steps)
    eager::Interpreter().runStep(step, [&](core::ValueId id) -> Array & { return values[id]; });
  return known[value] = eager::rowMajor(eager::moveTo(values[value], {}));
}

bool Trace::prepareToRead(core::Instruction &step, Guards guards) {
  // `n > 5` then holds the trace to that answer, and not to the present n.
  if (guards == Guards::Allowed)
    if (const std::optional<bool> answer = extents().decide(step))
      step = {core::Constant{*answer, traced.program.specs[step.results[0]]}, {}, step.results};
  core::mapExtents(step.operation, core::simplified);
  return std::ranges::none_of(core::freeSymbolsOf(step.operation), [&](const core::Atom *symbol) {
    return symbol->dependsOnComputed || guards == Guards::Refused;
  });
}

static bool stopsGradients(const core::Instruction &step) {
  const auto *primitive = std::get_if<core::Primitive>(&step.operation);
  return primitive && std::holds_alternative<core::StopGradient>(*primitive);
}

void Trace::visitNewSourcesOf(const Array &x, const std::function<void(const Array &)> &visit) {
  Trace &trace = ownerOf(nodeOf(x));
  const core::Program &program = trace.traced.program;
  // They count as visited only if `visit` throws for none.
  std::unordered_set<core::ValueId> reached;
  for (std::vector pending{nodeOf(x).value}; !pending.empty();) {
    const core::ValueId id = pending.back();
    pending.pop_back();
    if (!core::isInexact(program.specs[id].dtype) || trace.visited.contains(id) ||
        !reached.insert(id).second)
      continue;
    if (const core::Instruction *step = trace.producerOf(id)) {
      if (!stopsGradients(*step))
        pending.insert(pending.end(), step->operands.begin(), step->operands.end());
    } else if (const Array *capture = std::get_if<Array>(trace.hiddenInputAt(id))) {
      visit(*capture);
    }
  }
  trace.visited.merge(reached);
}

void Trace::noteConverted(const Array &x) {
  for (Trace *trace = current(); trace; trace = trace->around())
    if (trace->isKept)
      trace->converted.emplace(&nodeOf(x), x);
}

} // namespace tnp::tracing
