// Functions with derivatives of their own.
//
// In general the function and its rule are both traced, on stand-ins for the arguments, so that the
// op that holds them can be mapped, compiled and differentiated to any order. A single eager
// derivative needs none of that. The function then runs on values, and so may use any library. Its
// rule gets values as primals, and only the tangents are stand-ins.
#include "tnp/custom.h"

#include "Core/Text.h"
#include "Tracing/Keys/Cursors.h"
#include "Tracing/Keys/Keys.h"
#include "Tracing/Regions/Parameters.h"
#include "Tracing/Regions/Regions.h"
#include "Tracing/Tapes/Tape.h"
#include "tnp/gradients.h"

namespace tnp {

using namespace tracing;
using Kind = core::Control::Kind;

namespace {

/// A rule that calls its function with other shapes each time gives derivatives up to this order.
constexpr int kDeepestRule = 6;

struct Results {
  std::vector<Spec> specs;
  std::any structure;
  HiddenInputs hidden;
};

class CustomTrace : public RegionTrace {
public:
  /// `results` is null for the function itself, and has the function's for its rule.
  CustomTrace(const detail::CustomCall &call, const Results *results)
      : RegionTrace(call.name), call(call), results(results) {}

  const detail::CustomCall &call;
  const Results *const results;
};

/// The trace of the rule whose own function `call` calls, and how many custom ones lie between.
/// Only regions may lie between: anything else would transform the call without its callee.
std::pair<const CustomTrace *, std::int64_t> findRecursion(const detail::CustomCall &call) {
  std::int64_t between = 0;
  for (Recorder *recorder = Recorder::innermost(); recorder; recorder = recorder->outer()) {
    auto *trace =
        recorder->kind() == Recorder::Kind::Trace ? static_cast<Trace *>(recorder) : nullptr;
    if (!dynamic_cast<RegionTrace *>(trace))
      break;
    const auto *custom = dynamic_cast<CustomTrace *>(trace);
    if (custom && custom->results && custom->call.signature == call.signature)
      return {custom, between};
    between += custom ? 1 : 0;
  }
  return {nullptr, 0};
}

int rulesBeingTraced() {
  int count = 0;
  for (Recorder *recorder = Recorder::innermost(); recorder; recorder = recorder->outer())
    if (recorder->kind() == Recorder::Kind::Trace)
      if (const auto *custom = dynamic_cast<CustomTrace *>(static_cast<Trace *>(recorder)))
        count += custom->results ? 1 : 0;
  return count;
}

/// Checks what a rule gave. For the tangent of an integer, anything will do.
Arrays conform(std::string_view name, std::string_view what, Arrays given,
               const std::vector<Spec> &specs, bool areTangents) {
  if (given.size() != specs.size())
    core::fail<TypeError>(name, ": the rule must give ", specs.size(), " ", what, ", got ",
                          given.size());
  for (std::size_t position = 0; position < specs.size(); ++position) {
    Array &x = given[position];
    const Spec &spec = specs[position];
    if (areTangents && !core::isInexact(spec.dtype))
      x = constant(0, spec);
    if (x.is_weak() && x.ndim() == 0)
      x = bind(core::Broadcast{spec.shape, {}}, bind(core::Convert{spec.dtype}, x));
    if (x.spec() != spec)
      core::fail<TypeError>(name, ": leaf ", position, " of the rule's ", what, " must be ",
                            spec.dtype, spec.shape, ", got ", x.dtype(), x.shape());
  }
  return given;
}

/// The arrays that a function gives, and their structure.
using Returned = std::pair<Arrays, std::any>;

Returned callPlainly(const detail::TraceCache::Body &f, const Arrays &arguments) {
  std::any structure;
  Arrays results = f(arguments, structure);
  return {std::move(results), std::move(structure)};
}

/// Runs `rule` on `primals` and on new arguments of `trace` as their tangents, and ends that.
Traced traceRule(Trace &trace, const detail::CustomCall &call, const detail::JvpRule &rule,
                 Arrays primals, const std::vector<Spec> &specs) {
  auto [results, tangents] = rule(std::move(primals), trace.addArguments(call.arrays));
  results = conform(call.name, "results", std::move(results), specs, false);
  for (Array &tangent : conform(call.name, "tangents", std::move(tangents), specs, true))
    results.push_back(std::move(tangent));
  return trace.finish(results);
}

//===--- Under a single eager derivative ---===//

/// Whether one tape is all that records, and cannot come to record its own derivative.
bool isSingleEagerDerivative() {
  const Recorder *recorder = Recorder::innermost(), *outer = recorder->outer();
  return recorder->kind() == Recorder::Kind::Tape &&
         (!outer || outer->kind() == Recorder::Kind::NanChecker) &&
         !static_cast<const Tape *>(recorder)->isPersistent();
}

/// A run of a function on values.
struct EagerRun {
  EagerRun(const detail::CustomCall &call, const detail::TraceCache::Body &f) : call(call) {
    // The rule covers the arguments. The tape still sees what the function does with its closure.
    for (const Array &argument : call.arrays)
      primals.push_back(Tape::anyFollows(argument) ? detail::stop_gradient(argument) : argument);
    KeyLog log;
    returned = callPlainly(f, primals);
    std::ranges::transform(returned.first, returned.first.begin(), unshared);
    keys = std::move(log.keys);
  }

  bool isRepeatedBy(const detail::CustomCall &other) const {
    const auto identity = [](const Array &x) { return &nodeOf(x); };
    return other.signature == call.signature &&
           std::ranges::equal(other.arrays, primals, {}, identity, identity);
  }

  const detail::CustomCall &call;
  Arrays primals;
  Returned returned;
  KeyLog::Keys keys;
};

class EagerRuleTrace : public RegionTrace {
public:
  explicit EagerRuleTrace(const EagerRun &run) : RegionTrace(run.call.name), run(run) {}

  /// Null unless it is the innermost recorder.
  static const EagerRuleTrace *innermostOrNull() {
    const Trace *trace = Trace::current();
    return trace == innermost() ? dynamic_cast<const EagerRuleTrace *>(trace) : nullptr;
  }

  /// Nothing differentiates this rule, so the custom functions that it calls need none.
  Returned callFromRule(const detail::CustomCall &call, const detail::TraceCache::Body &f) const {
    if (!run.isRepeatedBy(call))
      return callPlainly(f, call.arrays);
    // The call stands for the function's draws, so the rule's next ones are others.
    for (const auto &[stream, keys] : run.keys)
      for (std::size_t draw = 0; draw < keys.size(); ++draw)
        drawKey(stream);
    return run.returned;
  }

private:
  const EagerRun &run;
  /// Makes the rule take its keys one by one, so that each can be matched with the function's.
  KeyLog oneByOne;
};

/// The tape gets an op whose function only yields the results that it has captured.
Returned runEagerly(const detail::CustomCall &call, const detail::TraceCache::Body &f,
                    const detail::JvpRule &rule) {
  EagerRun run(call, f);
  const core::Control op{.kind = Kind::Custom, .results = specsOf(run.returned.first)};
  std::vector<Traced> bodies;
  {
    RegionTrace trace(call.name);
    trace.addArguments(call.arrays);
    bodies.push_back(trace.finish(run.returned.first));
  }
  EagerRuleTrace trace(run);
  trace.addArguments(call.arrays);
  Traced &linear = bodies.emplace_back(traceRule(trace, call, rule, run.primals, op.results));
  // The rule's nth draw from a stream is the function's.
  for (HiddenInput &input : linear.hidden)
    if (const auto *stream = std::get_if<Stream>(&input); stream && !run.keys[*stream].empty()) {
      std::deque<Array> &keys = run.keys[*stream];
      input = std::move(keys.front());
      keys.pop_front();
    }
  // A slope that another library gave as a number is new on each call, and the derivative is not.
  captureParameters(linear);
  return {bindRegions(op, call.arrays, std::move(bodies)), std::move(run.returned.second)};
}

} // namespace

bool detail::is_in_eager_rule() { return EagerRuleTrace::innermostOrNull() != nullptr; }

std::pair<Arrays, std::any> detail::with_jvp(const CustomCall &call, const TraceCache::Body &f,
                                             const JvpRule &rule) {
  if (!Recorder::anyRecording())
    return callPlainly(f, call.arrays);
  // tnp's own rules ask the passes about the op that holds them, as Core/RuleOps.h describes.
  if (!core::isLibraryLine(call.location)) {
    if (!Trace::current() && std::ranges::none_of(call.arrays, Tape::anyFollows))
      return callPlainly(f, call.arrays);
    if (isSingleEagerDerivative())
      return runEagerly(call, f, rule);
    if (const EagerRuleTrace *trace = EagerRuleTrace::innermostOrNull())
      return trace->callFromRule(call, f);
  }
  if (const auto [outer, between] = findRecursion(call); outer) {
    // The call uses the function's draws, so the rule's next ones are others.
    for (const HiddenInput &input : outer->results->hidden)
      if (const auto *stream = std::get_if<Stream>(&input))
        drawKey(*stream);
      else if (const auto *block = std::get_if<KeyBlock>(&input))
        takeKeys(block->stream, block->count.value());
    const core::Control recursion{
        .kind = Kind::Recur, .number = between, .results = outer->results->specs};
    return {bindRegions(recursion, call.arrays, {}), outer->results->structure};
  }
  Results own;
  std::vector<Traced> bodies;
  {
    CustomTrace trace(call, nullptr);
    const Arrays results = f(trace.addArguments(call.arrays), own.structure);
    own.specs = specsOf(results);
    own.hidden = bodies.emplace_back(trace.finish(results)).hidden;
    requireOuterExtents(call.name, bodies[0].program, "the result");
  }
  if (rulesBeingTraced() < kDeepestRule) {
    CustomTrace trace(call, &own);
    bodies.push_back(traceRule(trace, call, rule, trace.addArguments(call.arrays), own.specs));
  }
  return {bindRegions({.kind = Kind::Custom, .results = own.specs}, call.arrays, std::move(bodies),
                      /*shareKeys=*/true),
          own.structure};
}

Arrays detail::conform_cotangents(std::string_view name, Arrays cotangents,
                                  const std::vector<Spec> &specs) {
  return conform(name, "cotangents", std::move(cotangents), specs, true);
}

Arrays detail::adjoint(std::string_view name, Arrays tangents, const Arrays &results,
                       const FlatFunction &backward) {
  const bool isEager = is_in_eager_rule();
  RegionTrace trace(name);
  Arrays cotangents;
  for (const Array &result : results)
    cotangents.push_back(trace.addArgument(result.spec(), false));
  Traced body =
      trace.finish(conform_cotangents(name, backward(std::move(cotangents)), specsOf(tangents)));
  if (isEager)
    captureParameters(body);
  return bindRegions({.kind = Kind::Adjoint, .results = specsOf(results)}, std::move(tangents),
                     {std::move(body)});
}

} // namespace tnp
