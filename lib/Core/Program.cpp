// Building, pruning, fingerprinting and relocating programs.
#include "Core/Program.h"

#include "Core/CallTarget.h"
#include "Core/Fingerprint.h"

#include <ranges>
#include <utility>

namespace tnp::core {

ValueId Program::addValue(Spec spec) {
  specs.push_back(std::move(spec));
  return static_cast<ValueId>(specs.size() - 1);
}

ValueId Program::addInput(Spec spec) { return inputs.emplace_back(addValue(std::move(spec))); }

ValueId Program::append(const Primitive &primitive, const ValueIds &operands, bool weak) {
  detail::SmallVector<const Spec *, 4> operandSpecs;
  for (ValueId operand : operands)
    operandSpecs.push_back(&specs[operand]);
  const ValueId result = addValue(inferSpec(primitive, operandSpecs));
  body.emplace_back(primitive, operands, ValueIds{result}, weak);
  return result;
}

const ValueIds &Program::append(const Check &check, const ValueIds &operands) {
  return body.emplace_back(check, operands).results;
}

const ValueIds &Program::append(const Control &control, const ValueIds &operands) {
  ValueIds results;
  for (const Spec &spec : control.results)
    results.push_back(addValue(spec));
  return body.emplace_back(control, operands, results).results;
}

const ValueIds &Program::append(const Call &call, const ValueIds &operands) {
  std::vector<Spec> operandSpecs;
  for (const ValueId operand : operands)
    operandSpecs.push_back(specs[operand]);
  const CallSite site(call, std::move(operandSpecs));
  ValueIds results;
  for (const Spec &spec : site.results)
    results.push_back(addValue(spec));
  return body.emplace_back(call, operands, results).results;
}

static bool canFail(const Instruction &step) {
  const auto *control = std::get_if<Control>(&step.operation);
  return control ? std::ranges::any_of(control->bodies, &Program::canFail)
                 : std::holds_alternative<Check>(step.operation);
}

bool Program::canFail() const { return std::ranges::any_of(body, core::canFail); }

/// The bodies that running `step` can run. A custom rule is not among them.
static std::span<const std::shared_ptr<const Program>> runningBodies(const Instruction &step) {
  const auto *control = std::get_if<Control>(&step.operation);
  if (!control)
    return {};
  const std::span bodies(control->bodies);
  return control->kind == Control::Kind::Custom ? bodies.first(1) : bodies;
}

const Call *Instruction::findEffect() const {
  if (const auto *call = std::get_if<Call>(&operation))
    return call->hasEffect ? call : nullptr;
  for (const auto &nested : runningBodies(*this))
    for (const Instruction &step : nested->body)
      if (const Call *found = step.findEffect())
        return found;
  return nullptr;
}

std::vector<Call> Program::calls() const {
  std::vector<Call> all;
  for (const Instruction &step : body) {
    if (const auto *call = std::get_if<Call>(&step.operation))
      all.push_back(*call);
    if (const auto *solve = std::get_if<Solve>(std::get_if<Primitive>(&step.operation)))
      all.push_back(solve->call());
    for (const auto &nested : runningBodies(step))
      std::ranges::move(nested->calls(), std::back_inserter(all));
  }
  return all;
}

static bool hasObserver(const Instruction &step) {
  if (const auto *call = std::get_if<Call>(&step.operation))
    return call->target->traits.isObserver;
  return std::ranges::any_of(runningBodies(step), [](const auto &nested) {
    return std::ranges::any_of(nested->body, hasObserver);
  });
}

/// Whether `step` has an effect that is still to happen. If all its results are `given`, it has run
/// before. But a `for` may have to run again to stack its residuals. Whether it does must not
/// depend on which of them are needed, since another process that shares the effect may need
/// others. An observer has never run: `dropObservers` has taken out those that have.
static bool hasPendingEffect(const Instruction &step, const std::vector<bool> &given) {
  const auto *control = std::get_if<Control>(&step.operation);
  return step.hasEffect() &&
         ((control && control->kind == Control::Kind::For) || step.results.empty() ||
          hasObserver(step) ||
          !std::ranges::all_of(step.results, [&](ValueId id) { return given[id]; }));
}

std::vector<bool> Program::prune(Checks checks) {
  std::vector<bool> given(specs.size()), needed(specs.size());
  for (ValueId input : inputs)
    given[input] = true;
  for (ValueId output : outputs)
    needed[output] = true;
  const auto isDead = [&](const Instruction &step) {
    return std::ranges::none_of(step.results,
                                [&](ValueId id) { return needed[id] && !given[id]; }) &&
           (checks == Checks::Drop || !core::canFail(step)) && !hasPendingEffect(step, given);
  };
  for (const Instruction &step : std::views::reverse(body))
    if (!isDead(step))
      for (ValueId operand : step.operands)
        needed[operand] = true;
  std::erase_if(body, isDead);
  return needed;
}

void Program::substitute(const std::unordered_map<ValueId, ValueId> &replacements) {
  const auto update = [&](ValueId &id) {
    while (replacements.contains(id))
      id = replacements.at(id);
  };
  std::ranges::for_each(outputs, update);
  std::vector<Instruction> old = std::exchange(body, {});
  std::vector<Instruction *> waiting(specs.size());
  for (Instruction &step : old) {
    std::ranges::for_each(step.operands, update);
    for (const ValueId result : step.results)
      waiting[result] = &step;
  }

  for (Instruction &step : old) {
    if (!step.results.empty() && !waiting[step.results[0]])
      continue;
    for (std::vector path{&step}; !path.empty();) {
      const Instruction &next = *path.back();
      const ValueId *missing =
          std::ranges::find_if(next.operands, [&](ValueId id) { return waiting[id] != nullptr; });
      if (missing != next.operands.end()) {
        path.push_back(waiting[*missing]);
        continue;
      }
      for (const ValueId result : next.results)
        waiting[result] = nullptr;
      body.push_back(next);
      path.pop_back();
    }
  }
}

static void describe(std::string &key, const Primitive &primitive) {
  appendToKey(key, static_cast<std::uint8_t>(primitive.index()));
  std::visit([&](const auto &p) { appendToKey(key, p.fields()); }, primitive);
}

static void describe(std::string &key, const Check &check) { appendToKey(key, check.fields()); }

static void describe(std::string &key, const Call &call) {
  appendToKey(key, std::tuple(call.name(), call.hasEffect, call.attributes.size()));
  for (const auto &[name, value] : call.attributes) {
    appendToKey(key, std::tuple(std::string_view(name), value.index()));
    std::visit([&](const auto &held) { appendToKey(key, held); }, value);
  }
}

static void describe(std::string &key, const Program &program);

static void describe(std::string &key, const Control &control) {
  appendToKey(
      key, std::tie(control.kind, control.number, control.arity, control.results, control.symbols));
  appendToKey(key, control.bodies.size());
  for (const auto &nested : control.bodies)
    describe(key, *nested);
}

static void describe(std::string &key, const Program &program) {
  key += keyOf(program.inputs, program.outputs, program.body.size());
  for (ValueId input : program.inputs)
    appendToKey(key, program.specs[input]);
  for (const Instruction &step : program.body) {
    appendToKey(key, std::tie(step.operands, step.results, step.weak));
    appendToKey(key, static_cast<std::uint8_t>(step.operation.index()));
    std::visit([&](const auto &operation) { describe(key, operation); }, step.operation);
    // A target's type rule is no part of the compiler, and may differ in a later process.
    if (std::holds_alternative<Call>(step.operation))
      for (const ValueId result : step.results)
        appendToKey(key, program.specs[result]);
  }
}

std::string Program::fingerprint() const {
  std::string key;
  describe(key, *this);
  for (const auto [input, output] : ties)
    appendToKey(key, std::tie(input, output));
  return key;
}

/// Visits the locations of the instructions, in the order of `Program::locations`.
static void visitLocations(const Program &program, const auto &visit) {
  for (const Instruction &step : program.body) {
    visit(step.location);
    if (const auto *control = std::get_if<Control>(&step.operation))
      for (const auto &body : control->bodies)
        visitLocations(*body, visit);
  }
}

std::vector<Location> Program::locations() const {
  std::vector<Location> all{location};
  visitLocations(*this, [&](const Location &next) { all.push_back(next); });
  return all;
}

std::uint64_t Program::hashOfLocations() const {
  std::uint64_t hash = 0;
  // The multiplier is 2^64 over the golden ratio. It spreads each bit upwards, and the shift brings
  // the high bits back down.
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  };
  const auto add = [&](const Location &next) {
    mix(reinterpret_cast<std::uintptr_t>(next.file));
    mix(reinterpret_cast<std::uintptr_t>(next.scope));
    mix(reinterpret_cast<std::uintptr_t>(next.callee));
    mix((std::uint64_t{next.line} << 2) | (std::uint64_t{next.isInFormula} << 1) |
        std::uint64_t{next.isBackward});
  };
  add(location);
  visitLocations(*this, add);
  return hash;
}

void Program::relocate(const std::function<Location(const Location &)> &replace) {
  location = replace(location);
  for (Instruction &step : body) {
    step.location = replace(step.location);
    if (auto *control = std::get_if<Control>(&step.operation))
      for (std::shared_ptr<const Program> &nested : control->bodies) {
        auto copy = std::make_shared<Program>(*nested);
        copy->relocate(replace);
        nested = std::move(copy);
      }
  }
}

} // namespace tnp::core
