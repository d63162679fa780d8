// Has the passes differentiate a record, and replays the result.
#include "Tracing/Transforms/Derivative.h"

#include "Array/Placement.h"
#include "Core/ExactZeros.h"
#include "Core/Fingerprint.h"
#include "Core/Observers.h"
#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "Jit/Transform.h"
#include "Tracing/Bind/Replay.h"
#include "Tracing/Recorders/OperationNames.h"
#include "Tracing/Traces/Trace.h"
#include "Tracing/Transforms/BackwardPass.h"
#include "Tracing/Transforms/ProgramFamily.h"
#include "Tracing/Transforms/TransformCache.h"

#include <algorithm>
#include <unordered_set>

namespace tnp::tracing {

using core::Program;
using core::ValueId;

namespace {

/// Cuts a record down to the part between some sources and targets. Its outputs become every value
/// that it computes, and then the targets.
struct Problem {
  Problem(Record &record, const Arrays &targets, const Arrays &sources) {
    Program &program = record.program;
    program.location = core::currentLocation();
    // What was recorded has shown its values already.
    std::ranges::for_each(program.body, core::dropObservers);
    for (const Array &target : targets) {
      const std::optional<ValueId> id = record.find(target);
      targetSlots.push_back(id ? std::optional(program.outputs.size()) : std::nullopt);
      if (id)
        program.outputs.push_back(*id);
    }
    const std::vector<bool> needed = program.prune(Program::Checks::Drop);
    std::vector<ValueId> connected;
    std::unordered_map<ValueId, std::size_t> slots;
    for (const Array &source : sources) {
      const std::optional<ValueId> id = record.find(source);
      if (id && needed[*id] && slots.emplace(*id, connected.size()).second)
        connected.push_back(*id);
      sourceSlots.push_back(id && needed[*id] ? std::optional(slots[*id]) : std::nullopt);
    }
    chooseInputs(record, connected);

    const std::vector<ValueId> ends = std::exchange(program.outputs, {});
    for (const core::Instruction &step : program.body)
      program.outputs.insert(program.outputs.end(), step.results.begin(), step.results.end());
    for (const ValueId target : ends) {
      variables.targets.push_back(program.outputs.size());
      program.outputs.push_back(target);
    }
    program = core::withSimplifiedExtents(std::move(program));
    key = program.fingerprint() + core::keyOf(variables.sources, variables.targets);
  }

  /// For a source that was computed on the tape, it makes a new input that gets added to that
  /// value. The sum is among the recorded values, so it never runs.
  void chooseInputs(Record &record, const std::vector<ValueId> &sources) {
    Program &program = record.program;
    std::unordered_map<ValueId, ValueId> inputOf;
    for (const ValueId source : sources)
      inputOf.emplace(source, source);
    for (core::Instruction &step : std::exchange(program.body, {})) {
      const core::ValueIds results = step.results;
      const std::size_t position = program.body.size();
      program.body.push_back(std::move(step));
      for (std::size_t number = 0; number < results.size(); ++number) {
        const ValueId result = results[number];
        if (!inputOf.contains(result))
          continue;
        const Array value = record.values[result];
        const ValueId nudge = inputOf[result] = record.addInput(value);
        record.values.push_back(value);
        const ValueId plain = program.body[position].results[number] =
            program.addValue(value.spec());
        program.body.push_back({core::Arithmetic{core::Opcode::Add},
                                {plain, nudge},
                                {result},
                                /*weak=*/false,
                                program.body[position].location});
      }
    }
    for (const ValueId source : sources)
      variables.sources.push_back(std::ranges::lower_bound(program.inputs, inputOf[source]) -
                                  program.inputs.begin());
  }

  Programs transform(std::string_view mode, const Program &program, const auto &passes) const {
    return transformAsFamily(program, core::keyOf(mode, variables.sources, variables.targets),
                             passes);
  }

  compiler::Variables variables;
  /// Where each is among the variables, if it is connected.
  std::vector<std::optional<std::size_t>> targetSlots, sourceSlots;
  std::string key;
};

/// A program that takes recorded values instead of computing them.
struct Continuation {
  Program program;
  /// The values, by their ids in the record, that are its first inputs.
  std::vector<ValueId> given;
  /// The recorded values that a loop in it computes all the same, which are its last outputs.
  std::vector<ValueId> repeated;

  void relocate(const auto &replace) { program.relocate(replace); }
};

/// Whether the derivative of `program` has checks that `program` itself has not run. Forward mode
/// may check that an adjoint is linear.
bool rulesCanFail(const Program &program, bool isForward) {
  return std::ranges::any_of(program.body, [&](const core::Instruction &step) {
    const auto *control = std::get_if<core::Control>(&step.operation);
    if (control && control->kind == core::Control::Kind::Adjoint)
      return isForward;
    return control && std::ranges::any_of(control->bodies, [&](const auto &body) {
             const bool isRule =
                 control->kind == core::Control::Kind::Custom && body != control->bodies[0];
             return (isRule && body->canFail()) || rulesCanFail(*body, isForward);
           });
  });
}

/// `extended` starts with the inputs and the outputs of `record`. The result takes all of those
/// first, and so computes only what is new. Where values are equal, the earliest is used.
Continuation continuationOf(const Program &record, Program extended, bool isForward) {
  Continuation result{.program = {}, .given = record.inputs, .repeated = {}};
  std::unordered_set<ValueId> taken(extended.inputs.begin(), extended.inputs.end());
  std::unordered_map<ValueId, ValueId> recordedAs;
  for (std::size_t output = 0; output < record.outputs.size(); ++output)
    if (const ValueId id = extended.outputs[output]; taken.insert(id).second) {
      extended.inputs.insert(extended.inputs.begin() + std::ssize(result.given), id);
      result.given.push_back(recordedAs[id] = record.outputs[output]);
    }
  extended.outputs.erase(extended.outputs.begin(),
                         extended.outputs.begin() + std::ssize(record.outputs));
  extended.prune(rulesCanFail(record, isForward) ? Program::Checks::Keep : Program::Checks::Drop);
  for (const core::Instruction &step : extended.body)
    for (const ValueId id : step.results)
      // Taking the place of the recorded loop could move one effect past another.
      if (recordedAs.contains(id) && !step.hasEffect()) {
        extended.outputs.push_back(id);
        result.repeated.push_back(recordedAs[id]);
      }
  result.program = std::move(extended);
  return result;
}

Arrays lookUp(const Record &record, const std::vector<ValueId> &ids) {
  Arrays values;
  values.reserve(ids.size());
  for (const ValueId id : ids)
    values.push_back(record.values[id]);
  return values;
}

std::vector<std::size_t> positionsOfPresent(const std::vector<std::optional<std::size_t>> &slots) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < slots.size(); ++position)
    if (slots[position])
      positions.push_back(position);
  return positions;
}

/// Drops the last of `outputs`, which have the values of `repeated`.
Arrays withoutRepeated(Arrays outputs, const Arrays &repeated) {
  const std::size_t count = outputs.size() - repeated.size();
  if (Trace *trace = Trace::current())
    for (std::size_t value = 0; value < repeated.size(); ++value)
      trace->supersede(repeated[value], outputs[count + value]);
  outputs.resize(count);
  return outputs;
}

std::optional<Device> gpuOf(const Arrays &targets, const Arrays &sources) {
  for (const Arrays *arrays : {&targets, &sources})
    for (const Array &x : *arrays)
      if (x.device().is_gpu())
        return x.device();
  return std::nullopt;
}

struct Pullback {
  Continuation forward;
  Program backward;
  std::size_t cotangents;

  void relocate(const auto &replace) {
    forward.relocate(replace);
    backward.relocate(replace);
    markBackwardPass(forward.program, backward, cotangents);
  }
};

} // namespace

Derivative Derivative::forward(Record record, const Arrays &targets, const Arrays &sources) {
  Problem problem(record, targets, sources);
  Derivative derivative;
  derivative.gpu = gpuOf(targets, sources);
  derivative.isForward = true;
  derivative.outputs = std::move(problem.targetSlots);
  derivative.used = positionsOfPresent(problem.sourceSlots);
  if (derivative.used.empty())
    return derivative;
  const auto tangents =
      cachedTransform<Continuation>(record.program, problem.key, locationsWithCallees, [&] {
        Programs parts = problem.transform("forward", record.program, [&](const Program &program) {
          return Programs{compiler::pushForward(program, problem.variables)};
        });
        return continuationOf(record.program, std::move(parts[0]), /*isForward=*/true);
      });
  derivative.program = {tangents, &tangents->program};
  derivative.known = lookUp(record, tangents->given);
  derivative.repeated = lookUp(record, tangents->repeated);
  return derivative;
}

Derivative Derivative::reverse(Record record, const Arrays &targets, const Arrays &sources) {
  Problem problem(record, targets, sources);
  Derivative derivative;
  derivative.gpu = gpuOf(targets, sources);
  derivative.outputs = std::move(problem.sourceSlots);
  derivative.used = positionsOfPresent(problem.targetSlots);
  if (problem.variables.sources.empty())
    return derivative;
  const auto pullback =
      cachedTransform<Pullback>(record.program, problem.key, locationsWithCallees, [&] {
        Programs parts = problem.transform("reverse", record.program, [&](const Program &program) {
          auto [forward, backward] = compiler::pullBack(program, problem.variables);
          return Programs{std::move(forward), std::move(backward)};
        });
        return Pullback{continuationOf(record.program, std::move(parts[0]), /*isForward=*/false),
                        std::move(parts[1]), problem.variables.targets.size()};
      });
  derivative.program = {pullback, &pullback->backward};
  Arrays given = lookUp(record, pullback->forward.given);
  const Arrays repeated = lookUp(record, pullback->forward.repeated);
  record = {};
  derivative.known = withoutRepeated(replay(pullback->forward.program, std::move(given)), repeated);
  return derivative;
}

Derivative Derivative::withExactZeros() const {
  Derivative exact = *this;
  if (program)
    exact.program =
        std::make_shared<Program>(core::withExactZeros(*program, used.size(), isForward));
  return exact;
}

std::vector<std::optional<Array>> Derivative::operator()(const Arrays &seeds) && {
  std::vector<std::optional<Array>> results(outputs.size());
  if (!program)
    return results;
  const OperationScope scope(DeviceScope::current() ? std::nullopt : gpu);
  for (const std::size_t seed : used)
    known.push_back(seeds[seed]);
  const Arrays computed = withoutRepeated(replayAsCall(*program, std::move(known)), repeated);
  for (std::size_t result = 0; result < results.size(); ++result)
    if (const std::optional<std::size_t> output = outputs[result])
      results[result] = computed[*output];
  return results;
}

Recording::Recording(const std::function<Arrays(Arrays)> &f, Arrays arrays)
    : sources(std::move(arrays)) {
  if (!sources.empty() && std::ranges::none_of(sources, hasTangents))
    core::fail<TypeError>("grad: needs a float to differentiate by, got only ", sources[0].dtype(),
                          "; write 1.0 for 1, or use astype");
  Tape tape(/*isPrivate=*/true);
  for (Array &source : sources) {
    // An array that is passed twice, or is captured too, must be a source in this one role.
    source = alias(unshared(source));
    tape.watch(source);
  }
  results = f(sources);
  std::ranges::transform(results, results.begin(), unshared);
  record = tape.finish();
}

} // namespace tnp::tracing
