// Functions with derivatives of their own. A rule is traced along with its function.
#include "tnp/custom.h"

#include "Core/Text.h"
#include "Tracing/Bind/Keys.h"
#include "Tracing/Regions/Regions.h"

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
      core::fail<TypeError>(name, ": the rule's ", what, " must be ", spec.dtype, spec.shape,
                            ", got ", x.dtype(), x.shape());
  }
  return given;
}

} // namespace

std::pair<Arrays, std::any> detail::with_jvp(const CustomCall &call, const TraceCache::Body &f,
                                             const JvpRule &rule) {
  Results own;
  if (!Recorder::anyRecording()) {
    Arrays results = f(call.arrays, own.structure);
    return {std::move(results), own.structure};
  }
  if (const auto [outer, between] = findRecursion(call); outer) {
    // The call uses the function's draws, so the rule's next ones are others.
    for (const HiddenInput &input : outer->results->hidden)
      if (const auto *stream = std::get_if<Stream>(&input))
        drawKey(*stream);
    const core::Control recursion{
        .kind = Kind::Recur, .number = between, .results = outer->results->specs};
    return {bindRegions(recursion, call.arrays, {}), outer->results->structure};
  }
  std::vector<Traced> bodies;
  {
    CustomTrace trace(call, nullptr);
    const Arrays results = f(trace.addArguments(call.arrays), own.structure);
    own.specs = specsOf(results);
    own.hidden = bodies.emplace_back(trace.finish(results)).hidden;
  }
  if (rulesBeingTraced() < kDeepestRule) {
    CustomTrace trace(call, &own);
    Arrays primals = trace.addArguments(call.arrays);
    auto [results, tangents] = rule(std::move(primals), trace.addArguments(call.arrays));
    results = conform(call.name, "results", std::move(results), own.specs, false);
    for (Array &tangent : conform(call.name, "tangents", std::move(tangents), own.specs, true))
      results.push_back(std::move(tangent));
    bodies.push_back(trace.finish(results));
  }
  return {bindRegions({.kind = Kind::Custom, .results = own.specs}, call.arrays, std::move(bodies),
                      /*shareKeys=*/true),
          own.structure};
}

Arrays detail::adjoint(std::string_view name, Arrays tangents, const Arrays &results,
                       const FlatFunction &backward) {
  RegionTrace trace(name);
  Arrays cotangents;
  for (const Array &result : results)
    cotangents.push_back(trace.addArgument(result.spec(), false));
  Traced body = trace.finish(
      conform(name, "cotangents", backward(std::move(cotangents)), specsOf(tangents), true));
  return bindRegions({.kind = Kind::Adjoint, .results = specsOf(results)}, std::move(tangents),
                     {std::move(body)});
}

} // namespace tnp
