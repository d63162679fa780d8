// Traces a variant: finds what it writes, and which of its results are views.
#include "Core/FloatEnvironment.h"
#include "Core/ProgramExtents.h"
#include "Eager/Copies.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Function/Variant.h"
#include "Tracing/Variables/Imports.h"

namespace tnp::tracing {

class Variant::Tracer {
public:
  Tracer(Variant &variant, const FlatCall &call, const Declaration &declaration)
      : variant(variant), call(call), trace(variant.name, /*isKept=*/true),
        imports(Imports::of(trace)) {
    trace.outerWrites = Trace::OuterWrites::ToAnyMemory;
    variant.declared = {declaration, call.arguments, trace.extentScope()};
  }

  /// The program's outputs are all results, the shared roots of results, and what is written.
  Traced run() {
    addArguments();
    std::vector<Variable> results = call.invocation.run(slots, variant.structure);
    for (Variable &result : results) {
      result = localFor(result);
      outputs.push_back(load(result));
    }
    noteLayoutsThatShow(results);
    addCaptures();
    findSources(results);
    results.clear();
    addWrites();
    Traced traced = trace.finish(outputs);
    traced.program.ties = std::move(ties);
    noteReads(traced);
    variant.declared.guards = std::move(traced.guards);
    variant.sharesSymbols = Trace::current() && trace.extentScope().hasSymbols() &&
                            !core::freeSymbolsOf(traced.program).empty();
    return traced;
  }

  /// Which outputs a call needs.
  std::vector<bool> isComputed;

private:
  void addArguments() {
    for (std::size_t leaf = 0; leaf < call.arguments.size(); ++leaf) {
      const Recorder::Outside outside(trace);
      // Only one without axes can be a scalar, and the others need no variable yet.
      variant.isScalar.push_back(call.arguments[leaf].ndim() == 0 &&
                                 viewOf(call.invocation.variable(leaf)).isScalar);
      variant.hasInput.push_back(call.roots.empty() ||
                                 !liesInAny(call.roots, localFor(call.invocation.variable(leaf))));
    }
    // The inputs of the arguments come before those of any import.
    std::vector<std::optional<Variable>> locals(call.arguments.size());
    for (std::size_t leaf = 0; leaf < locals.size(); ++leaf)
      if (variant.hasInput[leaf])
        locals[leaf] =
            detail::make_variable(standInFor(leaf), {.is_scalar = variant.isScalar[leaf]});
    imports.share(call.roots);
    for (const std::optional<Variable> &local : locals)
      slots.push_back(local ? *local : imports.localFor(outerArgument(slots.size())));
  }

  Array standInFor(std::size_t leaf) {
    const Array &argument = call.arguments[leaf];
    if (variant.declared.shapes.empty() || variant.declared.shapes[leaf].is_static())
      return trace.addArguments({argument}).front();
    return trace.addArgument({variant.declared.shapes[leaf], argument.dtype()}, argument.is_weak(),
                             argument.device());
  }

  Variable outerArgument(std::size_t leaf) const {
    const Recorder::Outside outside(trace);
    return call.invocation.variable(leaf);
  }

  /// Whether a result is a view or a copy of an argument can depend on that one's layout.
  static void noteLayoutsThatShow(const std::vector<Variable> &results) {
    for (const Variable &result : results)
      for (Storage *storage = &storageOf(result); storage; storage = storage->copiedFrom.get())
        storage->use.needsIdentity |= storage->use.assumesRowMajor;
  }

  void addCaptures() {
    for (const Import &each : imports.all()) {
      trace.makeArgument(each.standIn);
      slots.push_back(each.local);
      const bool isRoot = variant.captures.size() < call.roots.size();
      variant.captures.push_back({isRoot ? Variable() : each.outer, each.value.spec(),
                                  each.value.device(), each.value.is_weak(),
                                  viewOf(each.outer).isScalar});
      variant.first.variables.push_back(each.outer);
      variant.first.values.push_back(each.value);
      variant.capturesLocalVariable |= !isRoot && Trace::isOpen(storageOf(each.outer).home);
    }
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const Use &use =
          variant.uses.emplace_back(hasInput(slot) ? storageOf(slots[slot]).use : Use());
      variant.assumes |= use != Use();
    }
  }

  bool hasInput(std::size_t slot) const {
    return slot >= variant.hasInput.size() || variant.hasInput[slot];
  }

  /// The steps from `withoutTracedIndices(variable)` to it. Their positions become outputs.
  std::vector<Selection> selectionsOf(const Variable &variable) {
    const Derivation *derivation = storageOf(variable).derivation.get();
    if (!derivation)
      return {};
    std::vector<Selection> selections = selectionsOf(derivation->parent);
    Selection &last = selections.emplace_back(Selection{derivation->items, derivation->select});
    for (std::size_t item = 0; item < last.items.size(); ++item)
      if (const auto *position = std::get_if<Array>(&detail::Access::item(last.items[item]))) {
        last.outputs.emplace_back(item, outputs.size());
        outputs.push_back(*position);
        last.items[item] = 0;
      }
    if (!viewOf(variable).isRoot)
      last.layout = viewOf(variable).layout;
    return selections;
  }

  void findSources(const std::vector<Variable> &results) {
    std::unordered_map<const detail::View *, std::size_t> slotOfView;
    std::unordered_map<const Storage *, std::size_t> slotOfStorage, arraysOf, outputOf;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      slotOfView.emplace(&viewOf(slots[slot]), slot);
      if (hasInput(slot))
        slotOfStorage.emplace(&storageOf(slots[slot]), slot);
    }
    for (const Variable &result : results)
      arraysOf[&storageOf(withoutTracedIndices(result))] += viewOf(result).isScalar ? 0 : 1;

    bool areOutputs = true;
    for (const Variable &result : results) {
      const Variable &whole =
          slotOfView.contains(&viewOf(result)) ? result : withoutTracedIndices(result);
      const detail::View &view = viewOf(whole);
      const Storage *storage = view.storage.get();
      Source source{Source::Kind::Output, isComputed.size(), view.layout,
                    viewOf(result).isWriteable, viewOf(result).isScalar};
      if (slotOfView.contains(&view)) {
        source = {Source::Kind::Slot, slotOfView[&view], std::nullopt, source.isWriteable};
      } else if (slotOfStorage.contains(storage)) {
        source.kind = Source::Kind::Slot;
        source.position = slotOfStorage[storage];
      } else if (arraysOf[storage] > 1) {
        if (outputOf.emplace(storage, outputs.size()).second)
          outputs.push_back(load(rootOf(whole)));
        source.kind = Source::Kind::SharedOutput;
        source.position = outputOf[storage];
        if (view.isRoot)
          source.layout.reset();
      }
      if (source.kind != Source::Kind::Output && &whole != &result)
        source.selections = selectionsOf(result);
      isComputed.push_back(source.kind == Source::Kind::Output);
      // A caller takes a plain value without axes for a scalar.
      areOutputs &= isComputed.back() && (source.isScalar || result.ndim() > 0);
      variant.sources.push_back(std::move(source));
    }
    if (areOutputs)
      variant.sources.clear();
    addSymbolsOfSources();
  }

  /// A call makes each view again, and for that it needs the values of the symbols in it.
  void addSymbolsOfSources() {
    std::vector<const core::Atom *> symbols;
    for (const Source &source : variant.sources)
      if (source.kind != Source::Kind::Output)
        source.withExtents([&](Extent extent) {
          core::collectSymbols(extent, symbols);
          return extent;
        });
    for (const core::Atom *symbol : symbols) {
      variant.symbolOutputs.emplace_back(symbol, outputs.size());
      outputs.push_back(bind(core::ExtentValue{core::extentOf(*symbol)}));
    }
  }

  void addWrites() {
    std::size_t input = 0;
    for (std::size_t slot = 0; slot < slots.size(); input += hasInput(slot++) ? 1 : 0) {
      if (!variant.uses[slot].isWritten)
        continue;
      const std::size_t arguments = call.arguments.size();
      requireNoOtherAccess(trace, slot < arguments ? outerArgument(slot)
                                                   : imports.all()[slot - arguments].outer);
      variant.writtenSlots.push_back(slot);
      ties.push_back({input, outputs.size()});
      outputs.push_back(load(slots[slot]));
    }
    if (!variant.writtenSlots.empty())
      trace.anyLentOperand([&](const Array &operand) {
        variant.lentOperands.push_back(Layout::of(operand));
        return false;
      });
    for (const Variable &lent : imports.borrowed()) {
      outputs.push_back(load(lent));
      variant.borrowed.push_back(detail::make_variable(
          storageOf(lent).memory.value(), {.home = 0, .writes = detail::Writes::through}));
    }
    isComputed.resize(outputs.size(), true);
  }

  void noteReads(Traced &traced) {
    for (std::size_t position = 0; position < variant.captures.size(); ++position) {
      const Import &each = imports.all()[position];
      Capture &capture = variant.captures[position];
      if (trace.hasRead(each.standIn)) {
        const Array known = Trace::valueOf(each.value);
        capture.read = isLent(known) ? eager::copy(known) : known;
      }
      capture.isConverted = std::erase_if(traced.converted, [&](const Array &x) {
                              return &nodeOf(x) == &nodeOf(each.value);
                            }) > 0;
    }
  }

  Variant &variant;
  const FlatCall &call;
  Trace trace;
  Imports &imports;
  /// The local variable of each.
  std::vector<Variable> slots;
  Arrays outputs;
  std::vector<core::Program::Tie> ties;
};

Variant::Variant(const core::FunctionOrigin &origin, const FlatCall &call,
                 const Declaration &declaration)
    : name(origin.name()) {
  Traced traced;
  std::vector<bool> isComputed;
  {
    // The trace keeps what is computed now, for calls in any mode.
    const core::DefaultFloatEnvironment environment;
    const core::FunctionOrigin::Tracing inside(origin);
    Tracer tracer(*this, call, declaration);
    traced = tracer.run();
    isComputed = std::move(tracer.isComputed);
  }
  const Arrays inputs = inputsOf(call.arguments, first.values);

  if (std::ranges::count(isComputed, false) > 0) {
    withAllResults = std::make_unique<Specialization>(origin, traced, inputs, call.streams);
    // Each output that stays moves up by those that went before it.
    std::vector<std::size_t> positions;
    std::size_t kept = 0;
    for (std::size_t output = 0; output < isComputed.size(); ++output) {
      positions.push_back(kept);
      traced.program.outputs[kept] = traced.program.outputs[output];
      traced.weakOutputs[kept] = traced.weakOutputs[output];
      kept += isComputed[output] ? 1 : 0;
    }
    // The counts of keys come last, and stay.
    std::vector<core::ValueId> &outputs = traced.program.outputs;
    outputs.erase(outputs.begin() + static_cast<std::ptrdiff_t>(kept),
                  outputs.begin() + std::ssize(isComputed));
    traced.weakOutputs.resize(kept);
    traced.program.prune(core::Program::Checks::Keep);
    for (core::Program::Tie &tie : traced.program.ties)
      tie.output = positions[tie.output];
    for (Source &source : sources) {
      if (source.kind != Source::Kind::Slot)
        source.position = positions[source.position];
      for (Selection &selection : source.selections)
        for (auto &[item, output] : selection.outputs)
          output = positions[output];
    }
    for (auto &[symbol, output] : symbolOutputs)
      output = positions[output];
  }
  hasEffect = std::ranges::any_of(traced.program.body, &core::Instruction::hasEffect);
  running = std::make_unique<Specialization>(origin, std::move(traced), inputs, call.streams);
  assumes |= running->takesKeyBlocks();

  std::vector<Variable> supplied(first.variables.begin() + std::ssize(call.roots),
                                 first.variables.end());
  // The guard has to know that the trace is tied to that memory.
  supplied.insert(supplied.end(), borrowed.begin(), borrowed.end());
  guard = call.invocation.guard(supplied);
  for (std::size_t position = call.roots.size(); position < captures.size(); ++position)
    captures[position].variable = supplied[position - call.roots.size()];
}

} // namespace tnp::tracing
