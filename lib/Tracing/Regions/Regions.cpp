// Gives the bodies of an operation one list of captures, and their results one type.
#include "Tracing/Regions/Regions.h"

#include "Array/Placement.h"
#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "Tracing/Keys/Cursors.h"
#include "Tracing/Keys/Keys.h"
#include "Tracing/Regions/Bodies.h"
#include "Tracing/Regions/Parameters.h"
#include "Tracing/Variables/Writing.h"
#include "tnp/custom.h"

#include <algorithm>
#include <map>

namespace tnp::tracing {

using core::Program;
using core::ValueId;
using Kind = core::Control::Kind;

std::vector<Spec> specsOf(const Arrays &arrays) {
  std::vector<Spec> specs;
  specs.reserve(arrays.size());
  for (const Array &array : arrays)
    specs.push_back(array.spec());
  return specs;
}

void requireOuterExtents(std::string_view name, const Program &body, std::string_view tree,
                         std::size_t rowsFrom) {
  for (std::size_t output = 0; output < body.outputs.size(); ++output) {
    const Shape &shape = body.specs[body.outputs[output]].shape;
    if (!core::isComputed(shape))
      continue;
    std::vector<const core::Atom *> symbols;
    for (const Extent extent : shape.extents())
      core::collectSymbols(extent, symbols);
    const std::vector<const core::Atom *> outer = core::freeSymbolsOf(body);
    const auto isOuter = [&](const core::Atom *each) {
      return std::ranges::count(outer, each) > 0;
    };
    const bool isRow = output >= rowsFrom;
    if (!std::ranges::all_of(symbols, isOuter))
      core::fail<TypeError>(
          name, ": the shape of a result must be known before the body runs, but got ", shape,
          " for leaf ", isRow ? output - rowsFrom : output, " of ", isRow ? "the row" : tree,
          ", with an extent that the body computes; reduce it, write it into an array of a fixed "
          "size, or slice outside");
  }
}

/// The captured array, or a new key.
static Array valueFor(const HiddenInput &input, BlockSupply &blocks) {
  if (const auto *block = std::get_if<KeyBlock>(&input))
    return blocks.take(block->stream, block->count);
  const auto *stream = std::get_if<Stream>(&input);
  return stream ? drawKey(*stream) : std::get<Array>(input);
}

Arrays bindRegions(core::Control control, Arrays own, std::vector<Traced> bodies, bool shareKeys) {
  // A custom rule is tnp's own as often as not, and its constants never change.
  if (control.kind != Kind::Custom && control.kind != Kind::Adjoint && !Trace::anyKept())
    std::ranges::for_each(bodies, captureParameters);
  if (shareKeys)
    shareKeyBlocks(bodies);
  BlockSupply blocks;
  // Each body has hidden inputs of its own, but the operation has one list of captures for all.
  // `slots` says where in that list each hidden input of each body is.
  Arrays captures;
  std::unordered_map<const Node *, std::size_t> captured;
  std::map<Stream, std::vector<std::size_t>> keys;
  std::vector<std::vector<std::size_t>> slots(bodies.size());
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    std::map<Stream, std::size_t> draws;
    if (!shareKeys)
      keys.clear();
    for (const HiddenInput &input : bodies[body].hidden) {
      std::size_t slot = captures.size();
      if (const auto *stream = std::get_if<Stream>(&input)) {
        if (draws[*stream] == keys[*stream].size())
          keys[*stream].push_back(slot);
        slot = keys[*stream][draws[*stream]++];
      } else if (const auto *array = std::get_if<Array>(&input)) {
        slot = captured.emplace(&nodeOf(*array), slot).first->second;
      }
      if (slot == captures.size())
        captures.push_back(valueFor(input, blocks));
      slots[body].push_back(slot);
    }
  }
  // Every body then takes the whole list, and ignores what only the others use.
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    Program &program = bodies[body].program;
    const std::size_t arity = program.inputs.size() - slots[body].size();
    const std::vector<ValueId> hidden(program.inputs.begin() + arity, program.inputs.end());
    program.inputs.resize(arity);
    for (const Array &capture : captures)
      program.addInput(capture.spec());
    for (std::size_t input = 0; input < hidden.size(); ++input)
      program.inputs[arity + slots[body][input]] = hidden[input];
    control.bodies.push_back(std::make_shared<const Program>(std::move(program)));
  }
  control.arity = own.size();
  own.insert(own.end(), captures.begin(), captures.end());
  // A body that was traced in a device's scope takes the whole operation to that device.
  const auto pinned =
      std::ranges::find_if(bodies, [](const Traced &body) { return body.scope.has_value(); });
  const OperationScope scope(pinned == bodies.end() ? std::nullopt : pinned->scope);
  control.results.resize(control.results.size() + blocks.uncounted(), Spec{{}, int64});
  Arrays results = bindControl(control, std::move(own));
  blocks.settle(results);
  return results;
}

namespace {

struct Type {
  Spec spec;
  bool weak;

  friend bool operator==(const Type &, const Type &) = default;
};

Type outputType(const Traced &body, std::size_t output) {
  return {body.program.specs[body.program.outputs[output]], body.weakOutputs[output]};
}

/// The type that can stand for both: a weak one gives way, where a number would. They belong
/// to that `leaf` of `tree`.
Type commonType(std::string_view name, std::string_view what, std::string_view tree,
                std::size_t leaf, const Type &a, const Type &b) {
  const auto givesWay = [](const Type &weak, const Type &other) {
    return weak.weak && core::levelOf(weak.spec.dtype) <= core::levelOf(other.spec.dtype);
  };
  // No guard can say whether two computed extents are equal.
  const bool isComputed = core::isComputed(a.spec.shape) || core::isComputed(b.spec.shape);
  const bool isOneShape =
      isComputed ? core::surelyEqual(a.spec.shape, b.spec.shape) : a.spec.shape == b.spec.shape;
  if (isOneShape) {
    if (givesWay(b, a) || (a.spec == b.spec && !a.weak))
      return a;
    if (givesWay(a, b))
      return b;
  }
  core::fail<TypeError>(name, ": ", what, ", got ", a.spec.dtype, a.spec.shape, " and ",
                        b.spec.dtype, b.spec.shape, " for leaf ", leaf, " of ", tree,
                        isComputed && !isOneShape
                            ? "; give both the same bounds, or write them into arrays of one size"
                            : "; use astype or broadcast_to");
}

void convertOutput(Traced &body, std::size_t output, DType dtype) {
  ValueId &id = body.program.outputs[output];
  if (const auto check = core::overflowCheck(body.program.specs[id].dtype, dtype))
    body.program.append(*check, {id});
  if (body.program.specs[id].dtype != dtype)
    id = body.program.append(core::Convert{dtype}, {id});
}

Array withType(const Array &x, const Type &type) {
  if (const auto check = core::overflowCheck(x.dtype(), type.spec.dtype))
    bindCheck(*check, x);
  if (x.dtype() != type.spec.dtype)
    return bindAll(core::Convert{type.spec.dtype}, std::array{&x}, type.weak);
  return x.is_weak() == type.weak ? x : alias(x, type.weak);
}

Body traceThunk(std::string_view name, const std::function<Arrays()> &thunk,
                const std::vector<Variable> &roots) {
  BodyTrace trace(name);
  trace.share(roots);
  Body body = trace.finishBody(thunk(), BodyTrace::Written::AsCaptures);
  requireOuterExtents(name, body.program, "the result");
  return body;
}

/// Traces `body` until the carries keep their types, and gives `initial` those. The program takes
/// the carries, the variables that it writes and the index. It gives the first two, and then the
/// rest of what `body` gives. The index stays below `limit`.
Body traceLoop(std::string_view name, const LoopBody &body, Arrays &initial,
               std::optional<Extent> limit) {
  // Slices by the index have the same extents in a loop that never runs as in its first iteration.
  const Extent last = !limit                                    ? core::kMaxExtent
                      : core::surely(core::isAtMost(*limit, 0)) ? 0
                                                                : *limit - 1;
  SharedRoots shared(name);
  std::vector<Variable> carried;
  while (true) {
    BodyTrace trace(name);
    trace.markRepeated();
    Arrays carries = trace.addArguments(initial);
    const Array index = trace.addArgument({{}, int64}, true);
    trace.setRange(index, 0, last);
    trace.varyKeysWith(index);
    trace.carry(carried);
    trace.share(shared.roots());
    Body traced =
        trace.finishBody(body(index, std::move(carries)), BodyTrace::Written::AsArguments);
    requireOuterExtents(name, traced.program, "the carry", initial.size());
    // What the trace has read of a variable that it writes holds for the first iteration only.
    bool settled = shared.suffice({&traced, 1}) && traced.readAndWritten.empty();
    carried.insert(carried.end(), traced.readAndWritten.begin(), traced.readAndWritten.end());
    for (std::size_t carry = 0; carry < initial.size(); ++carry) {
      const Type before{initial[carry].spec(), initial[carry].is_weak()};
      const Type common = commonType(name, "a carry must keep its dtype and shape", "the carry",
                                     carry, before, outputType(traced, carry));
      convertOutput(traced, carry, common.spec.dtype);
      initial[carry] = withType(initial[carry], common);
      settled &= common == before;
    }
    if (!settled)
      continue;
    std::vector<ValueId> &inputs = traced.program.inputs, &outputs = traced.program.outputs;
    const auto counter = inputs.begin() + std::ssize(initial);
    std::rotate(counter, counter + 1, counter + 1 + std::ssize(traced.written));
    std::rotate(outputs.begin() + std::ssize(initial), outputs.end() - std::ssize(traced.written),
                outputs.end());
    return traced;
  }
}

void restoreWeakness(Arrays &results, const Arrays &like) {
  for (std::size_t carry = 0; carry < like.size(); ++carry)
    results[carry] = withType(results[carry], {like[carry].spec(), like[carry].is_weak()});
}

} // namespace

Arrays branch(std::string_view name, const Array &predicate, const std::function<Arrays()> &onTrue,
              const std::function<Arrays()> &onFalse) {
  SharedRoots shared(name);
  std::vector<Body> bodies;
  do
    bodies = {traceThunk(name, onTrue, shared.roots()), traceThunk(name, onFalse, shared.roots())};
  while (!shared.suffice(bodies));
  const std::size_t count = bodies[0].resultCount();
  if (bodies[1].resultCount() != count)
    core::fail<TypeError>(name, ": the branches return ", count, " and ", bodies[1].resultCount(),
                          " arrays");
  core::Control control{Kind::Cond};
  std::vector<Type> types;
  for (std::size_t output = 0; output < count; ++output) {
    types.push_back(commonType(name, "the branches must agree in dtype and shape", "the result",
                               output, outputType(bodies[0], output),
                               outputType(bodies[1], output)));
    control.results.push_back(types.back().spec);
    for (Traced &body : bodies)
      convertOutput(body, output, types.back().spec.dtype);
  }
  const std::vector<Variable> written = writeTheSameVariables(bodies);
  for (const Variable &variable : written)
    control.results.push_back(variable.spec());
  Arrays results = bindRegions(control, {predicate}, {std::move(bodies[0]), std::move(bodies[1])});
  writeBack(written, results, count);
  std::ranges::transform(results, types, results.begin(), withType);
  return results;
}

Array nextCarry(std::string_view name, std::size_t leaf, const Array &before, const Array &after) {
  return withType(after,
                  commonType(name, "a carry must keep its dtype and shape", "the carry", leaf,
                             {before.spec(), before.is_weak()}, {after.spec(), after.is_weak()}));
}

Arrays repeat(std::string_view name, Extent count, const LoopBody &body, Arrays initial) {
  Body traced = traceLoop(name, body, initial, count);
  const Extent iterations = max(count, 0);
  const std::vector<Variable> written = std::move(traced.written);
  Program &program = traced.program;
  const WriteTurn turn(written);
  Arrays carries = withValuesOf(written, initial);
  const ValueId index = program.inputs[carries.size()];
  // An output beyond the carries becomes one more: a stack, of which each iteration sets one row.
  while (carries.size() < program.outputs.size()) {
    ValueId &output = program.outputs[carries.size()];
    const Spec row = program.specs[output], stack{core::concat(iterations, row.shape), row.dtype};
    core::checkSpec(name, stack);
    const ValueId sofar = *program.inputs.insert(program.inputs.begin() + std::ssize(carries),
                                                 program.addValue(stack));
    const ValueId update = program.append(core::Reshape{core::concat(1, row.shape)}, {output});
    output =
        core::surelyEqual(iterations, 0)
            ? sofar
            : program.append(core::Scatter{core::Update::Set, 0, true}, {sofar, update, index});
    carries.push_back(constant(0, stack));
  }
  const core::Control loop{.kind = Kind::For, .number = iterations, .results = specsOf(carries)};
  Arrays results = bindRegions(loop, std::move(carries), {std::move(traced)});
  writeBack(written, results, initial.size());
  restoreWeakness(results, initial);
  return results;
}

Arrays repeatWhile(std::string_view name,
                   const std::function<Array(const Array &, const Arrays &)> &holds,
                   const LoopBody &body, Arrays initial, std::optional<Extent> limit) {
  const auto step = [&](const Array &index, Arrays carries) {
    const Arrays before = carries;
    Arrays next = body(index, std::move(carries));
    // The condition sees the types that the body does. A mismatch is reported afterwards.
    Arrays settled = next;
    for (std::size_t carry = 0; carry < next.size(); ++carry)
      if (next[carry].is_weak() && !before[carry].is_weak())
        settled[carry] = withType(next[carry], {before[carry].spec(), false});
    const Array one = constant(1, index.spec());
    next.push_back(bindAll(core::Arithmetic{core::Opcode::Add}, std::array{&index, &one}, true));
    next.push_back(holds(next.back(), settled));
    return next;
  };
  Body traced = traceLoop(name, step, initial, limit);
  const std::vector<Variable> written = std::move(traced.written);
  // The condition goes first, and the index stays last.
  Program &program = traced.program;
  program.inputs.insert(program.inputs.begin(), program.addValue({{}, bool_}));
  std::ranges::rotate(program.outputs, program.outputs.end() - 1);
  // The condition may write too, so the variables are read after it.
  const Array start = constant(0, {{}, int64}, true), first = holds(start, initial);
  const WriteTurn turn(written);
  Arrays carries = withValuesOf(written, initial);
  carries.insert(carries.begin(), first);
  carries.push_back(start);
  const core::Control loop{.kind = Kind::While, .results = specsOf(carries)};
  const Arrays all = bindRegions(loop, std::move(carries), {std::move(traced)});
  Arrays results(all.begin() + 1, all.end() - 1);
  writeBack(written, results, initial.size());
  restoreWeakness(results, initial);
  return results;
}

} // namespace tnp::tracing

std::vector<tnp::Array> tnp::detail::checkpoint(const std::function<std::vector<Array>()> &f) {
  using namespace tracing;
  if (!Recorder::anyRecording())
    return f();
  const auto countingDraws = [&] {
    Trace::current()->draws = Trace::Draws::Counted;
    return f();
  };
  SharedRoots shared("checkpoint");
  Body body;
  do
    body = traceThunk("checkpoint", countingDraws, shared.roots());
  while (!shared.suffice({&body, 1}));
  core::Control control{Kind::Checkpoint};
  std::vector<Type> types;
  for (std::size_t output = 0; output < body.weakOutputs.size(); ++output)
    control.results.push_back(types.emplace_back(outputType(body, output)).spec);
  Arrays results = bindRegions(control, {}, {body});
  writeBack(body.written, results, body.resultCount());
  std::ranges::transform(results, types, results.begin(), withType);
  return results;
}
