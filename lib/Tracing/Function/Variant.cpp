// Calls a variant: reads what it captures, lends it the buffers that it writes, and makes its
// views.
#include "Tracing/Function/Variant.h"

#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Recorders/Snapshots.h"
#include "Tracing/Tapes/Marks.h"
#include "Tracing/Variables/Imports.h"
#include "Tracing/Variables/Strided.h"
#include "Tracing/Variables/Writing.h"
#include "tnp/detail/conversions.h"

#include <deque>

namespace tnp::tracing {

/// Whether `value` has the bits of `read`. That holds its buffer, so no write has changed it.
static bool isUnchanged(const Array &value, const Array &read) {
  const std::optional<Array> known = knownValueOf(value);
  if (!known)
    return false;
  return Layout::of(*known) == Layout::of(read) ||
         haveSameBytes(eager::rowMajor(eager::moveTo(*known, read.device())), read);
}

bool Variant::holdsWithCaptures(const FlatCall &call, Captured &captured) const {
  captured.variables = call.roots;
  captured.variables.reserve(captures.size());
  for (const Capture &capture : std::span(captures).subspan(call.roots.size()))
    captured.variables.push_back(capture.variable);
  if (guard && !guard->holds(std::span(captured.variables).subspan(call.roots.size())))
    return false;
  captured.values.clear();
  captured.values.reserve(captures.size());
  for (const Capture &capture : captures) {
    const Variable &variable = captured.variables[captured.values.size()];
    const Array &value = captured.values.emplace_back(variable.value());
    if (value.spec() != capture.spec || value.device() != capture.device ||
        value.is_weak() != capture.isWeak || (capture.read && !isUnchanged(value, *capture.read)))
      return false;
    if (uses[isScalar.size() + captured.values.size() - 1].assumesKind &&
        detail::is_scalar(variable) != capture.isScalar)
      return false;
  }
  return true;
}

bool Variant::writesToLentOperand(const FlatCall &call, const Captured &captured) const {
  return std::ranges::any_of(writtenSlots, [&](std::size_t slot) {
    const Variable written = variableAt(slot, call, captured);
    const std::optional<Array> &memory = storageOf(written).memory;
    return memory && std::ranges::any_of(lentOperands, [&](const Layout &operand) {
             return mayOverlap(operand, Layout::of(viewAt(*memory, viewOf(written).layout)));
           });
  });
}

std::string Variant::culprit() const {
  std::string own = guard ? guard->culprit() : "";
  return own.empty() ? "a captured array whose values it reads keeps changing; compute with it "
                       "instead, as `where` and `cond` do"
                     : own;
}

std::vector<std::int64_t> Variant::otherKinds(const FlatCall &call) const {
  const auto isScalarNow = [&](std::size_t leaf) {
    return call.arguments[leaf].ndim() == 0 && detail::is_scalar(call.invocation.variable(leaf));
  };
  bool differ = false;
  for (std::size_t leaf = 0; leaf < isScalar.size(); ++leaf)
    differ |= uses[leaf].assumesKind && isScalarNow(leaf) != isScalar[leaf];
  std::vector<std::int64_t> kinds;
  for (std::size_t leaf = 0; differ && leaf < isScalar.size(); ++leaf)
    kinds.push_back(isScalarNow(leaf) ? 1 : 0);
  return kinds;
}

Variable Variant::variableAt(std::size_t slot, const FlatCall &call,
                             const Captured &captured) const {
  return slot < isScalar.size() ? call.invocation.variable(slot)
                                : captured.variables[slot - isScalar.size()];
}

Aliasing Variant::aliasingOf(const FlatCall &call, const Captured &captured) const {
  std::vector<Variable> variables;
  // Outside a trace, only what depends on aliasing has any use for the variables.
  if (std::ranges::any_of(uses, dependsOnAliasing) || Trace::current())
    for (std::size_t slot = 0; slot < uses.size(); ++slot)
      variables.push_back(variableAt(slot, call, captured));
  return {variables, uses};
}

bool Variant::capturesTracedValue() const {
  return capturesLocalVariable || sharesSymbols || running->capturesTracedValue();
}

Arrays Variant::inputsOf(Arrays arguments, Arrays captured) const {
  if (captured.empty())
    return arguments;
  std::size_t leaf = 0;
  std::erase_if(arguments, [&](const Array &) { return !hasInput[leaf++]; });
  std::ranges::move(captured, std::back_inserter(arguments));
  return arguments;
}

Arrays Variant::runAndWrite(Arrays inputs, const FlatCall &call, const Captured &captured) {
  const std::vector<core::Program::Tie> &ties = running->program().ties;
  std::vector<Variable> written;
  for (const std::size_t slot : writtenSlots)
    requireWriteable(name, localFor(written.emplace_back(variableAt(slot, call, captured))));
  for (const Variable &lent : borrowed)
    for (const Array &input : inputs)
      if (isLent(input) && mayOverlap(Layout::of(input), Layout::of(lent.value())))
        core::fail<TracerError>(name, ": writes to another library's array that it captures, and "
                                      "gets that memory by another way too; capture its asarray()");

  const WriteTurn turn(written);
  const bool isObserved = running->isObserved(inputs);
  const bool isRecording = isObserved || std::ranges::any_of(inputs, isRecorded);
  // Where each variable's elements are, if the code may change them there.
  std::vector<const std::byte *> places(written.size());
  std::deque<InPlaceWrite> writes;
  for (std::size_t tie = 0; tie < ties.size() && !isObserved; ++tie) {
    const Device device = running->device();
    const Variable &variable = written[tie];
    Array &input = inputs[ties[tie].input];
    // A callback could take a snapshot of the buffer, which must not change afterwards.
    if (!isRecording && !hasEffect && storageOf(variable).device == device &&
        viewOf(variable).layout.isRowMajor() && InPlaceWrite::isPossible(variable)) {
      input = Array();
      input = writes.emplace_back(variable, inputs).target();
      if (eager::CompiledProgram::isReadable(input, device))
        places[tie] = nodeOf(input).data;
    } else if (!isRecording) {
      // Another thread may have had its turn since the call began.
      input = variable.value();
    }
    if (!places[tie]) {
      const Array own = eager::copy(eager::moveTo(input, device));
      passMarks(std::array{&std::as_const(input)}, {&own, 1});
      input = own;
    }
  }

  const auto countWrites = [&] {
    std::uint64_t count = 0;
    for (const Variable &variable : written)
      count += isRecording ? 0 : storageOf(variable).version;
    return count;
  };
  const std::uint64_t writesBefore = countWrites();
  Arrays outputs = running->call(std::move(inputs), call.streams);
  writes.clear();
  if (countWrites() != writesBefore)
    core::fail<TracerError>(name, ": a callback has written to an array that the function writes "
                                  "too; return the values from the callback instead");
  for (std::size_t tie = 0; tie < ties.size(); ++tie)
    if (Array &output = outputs[ties[tie].output];
        !places[tie] || nodeOf(output).data != places[tie])
      store(written[tie], std::move(output));
  for (std::size_t lent = 0; lent < borrowed.size(); ++lent)
    store(borrowed[lent], std::move(outputs[outputs.size() - borrowed.size() + lent]));
  outputs.resize(outputs.size() - ties.size() - borrowed.size());
  return outputs;
}

/// The view of `whole` that has `layout` if `whole` is row-major.
static Variable viewIn(const Variable &whole, Layout layout) {
  const Variable local = localFor(whole);
  if (!layout.isStatic() || !viewOf(local).layout.isStatic() || !viewOf(local).layout.isRowMajor())
    return local.view([&](const Array &value) { return readThrough(value, layout); });
  layout.offset += viewOf(local).layout.offset;
  return makeView(local, std::move(layout));
}

Variant::Source Variant::Source::withExtents(const ExtentMap &map) const {
  const auto mapBound = [&](const std::optional<Extent> &bound) {
    return bound ? std::optional(map(*bound)) : std::nullopt;
  };
  Source source = *this;
  if (layout)
    source.layout = mapped(*layout, map);
  for (Selection &selection : source.selections) {
    if (selection.layout)
      selection.layout = mapped(*selection.layout, map);
    for (Index &item : selection.items)
      if (const auto *range = std::get_if<ExtentSlice>(&detail::Access::item(item)))
        item = ExtentSlice{mapBound(range->start), mapBound(range->stop), map(range->step)};
  }
  return source;
}

detail::TraceCache::Result Variant::resultsOf(Arrays outputs, const FlatCall &call,
                                              const Captured &captured) const {
  detail::TraceCache::Result result;
  result.arrays.resize(sources.size());
  result.variables.resize(sources.size());
  std::unordered_map<std::size_t, Variable> shared;
  const auto valueOf = [&](const core::Atom &atom) -> std::optional<Extent> {
    for (const auto &[symbol, output] : symbolOutputs)
      if (symbol == &atom)
        return Extent(outputs[output]);
    return std::nullopt;
  };
  for (std::size_t leaf = 0; leaf < sources.size(); ++leaf) {
    std::optional<Source> evaluated;
    if (!symbolOutputs.empty() && sources[leaf].kind != Source::Kind::Output)
      evaluated = sources[leaf].withExtents(
          [&](Extent extent) { return core::substitute(extent, valueOf); });
    const Source &source = evaluated ? *evaluated : sources[leaf];
    std::optional<Variable> &variable = result.variables[leaf];
    if (source.kind == Source::Kind::Output) {
      Array &output = outputs[source.position];
      if (source.isScalar || output.ndim() > 0)
        result.arrays[leaf] = std::move(output);
      else
        variable = detail::make_variable(std::move(output), {});
      continue;
    }
    if (source.kind == Source::Kind::SharedOutput && !shared.contains(source.position))
      shared.emplace(source.position,
                     detail::make_variable(std::move(outputs[source.position]), {}));
    variable = source.kind == Source::Kind::Slot ? variableAt(source.position, call, captured)
                                                 : shared.at(source.position);
    if (source.layout)
      variable = viewIn(*variable, *source.layout);
    for (const Selection &selection : source.selections) {
      std::vector<Index> items = selection.items;
      for (const auto &[item, output] : selection.outputs)
        items[item] = outputs[output];
      variable = selection.select(variable.value(), items);
      if (const std::optional<Layout> &layout = selection.layout)
        variable = viewIn(variable.value(), *layout);
    }
    if (source.layout || !source.selections.empty())
      viewOf(*variable).isWriteable &= source.isWriteable;
  }
  return result;
}

detail::TraceCache::Result Variant::call(FlatCall &call, Captured &captured) {
  if (!captures.empty()) {
    for (std::size_t position = 0; position < captures.size(); ++position) {
      Array &value = captured.values[position];
      if (captures[position].isConverted)
        detail::require_no_gradient(value, name + ", which converts an array that it captures");
      if (!Recorder::innermost() && !isRecorded(value) &&
          !uses[isScalar.size() + position].isWritten &&
          !eager::CompiledProgram::isReadable(value, running->device()))
        value = loadReadable(captured.variables[position], running->device());
    }
    call.arguments = inputsOf(std::move(call.arguments), std::move(captured.values));
  }
  Arrays outputs = writtenSlots.empty() && borrowed.empty()
                       ? running->call(std::move(call.arguments), call.streams)
                       : runAndWrite(std::move(call.arguments), call, captured);
  if (sources.empty())
    return {std::move(outputs), {}};
  return resultsOf(std::move(outputs), call, captured);
}

std::string Variant::explain(FlatCall call, Captured captured) const {
  return running->explain(inputsOf(std::move(call.arguments), std::move(captured.values)),
                          call.streams);
}

Standalone Variant::standalone(const FlatCall &call, const Captured &captured) const {
  if (!writtenSlots.empty() || !borrowed.empty())
    core::fail<ValueError>(name, ": cannot be compiled by itself, since it writes to an argument "
                                 "or to a captured array; write to a copy, and return that");
  if (capturesLocalVariable || sharesSymbols || std::ranges::any_of(captured.values, isTraced))
    core::fail<TracerError>(
        name, ": cannot be compiled by itself, since it uses a value of the trace around it");
  Standalone function = whole().standalone(call.streams);
  // Results that share a storage have its root as one more output.
  if (!sources.empty()) {
    std::vector<core::ValueId> &outputs = function.program.outputs;
    outputs.erase(outputs.begin() + std::ssize(sources),
                  outputs.begin() + std::ssize(function.outputs));
    function.outputs.resize(sources.size());
  }
  function.inputs.resize(function.inputs.size() - captures.size());
  if (!declared.symbols.empty()) {
    function.symbols = declared.symbols;
    function.axisNames = declared.names;
    function.guards = declared.guards;
    for (std::size_t leaf = 0; leaf < function.inputs.size(); ++leaf)
      function.inputs[leaf].shape = declared.shapes[leaf];
  }
  HiddenInputs snapshots;
  for (const Array &value : captured.values)
    snapshots.emplace_back(
        eager::CompiledProgram::asInput(isLent(value) ? eager::copy(value) : value, Device()));
  function.hidden.insert(function.hidden.begin(), snapshots.begin(), snapshots.end());
  return function;
}

} // namespace tnp::tracing
