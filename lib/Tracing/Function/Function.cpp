// Finds or makes the trace of a function that serves a call.
#include "tnp/function.h"

#include "Core/Text.h"
#include "Runtime/Interrupts.h"
#include "Runtime/Threads.h"
#include "Runtime/Warnings.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Function/Export.h"
#include "Tracing/Function/Standalone.h"
#include "Tracing/Function/VariantTable.h"
#include "Tracing/Traces/PlainMode.h"

#include <algorithm>

namespace tnp::detail {
using tracing::Captured;
using tracing::Declaration;
using tracing::FlatCall;
using tracing::Variant;
using tracing::Variants;
using tracing::VariantTable;

/// A few signatures are normal, as for a last, shorter batch. This many suggest a mistake.
constexpr std::int64_t kRetracesBeforeWarning = 5;

static std::size_t firstDifferentArgument(const Signature &a, const Signature &b) {
  const auto agreeing = [](const auto &x, const auto &y) {
    return static_cast<std::size_t>(std::ranges::mismatch(x, y).in1 - x.begin());
  };
  const std::size_t words = agreeing(a.words, b.words), opaque = agreeing(a.opaque, b.opaque);
  return std::ranges::count_if(
      a.ends, [&](Signature::End end) { return end.words <= words && end.opaque <= opaque; });
}

/// The first of `variants` that serves `call`, or null. It then takes them over, and shares in
/// their count of owners, which saves a call one atomic operation.
static std::shared_ptr<Variant> takeServing(Variants &variants, const FlatCall &call,
                                            Captured &captured) {
  if (variants)
    for (const std::shared_ptr<Variant> &variant : *variants)
      if (variant->holds(call, captured))
        return {std::move(variants), variant.get()};
  return nullptr;
}

class TraceCache::State {
public:
  explicit State(FunctionOptions given)
      : options(std::move(given)), origin(options.name, options.location),
        table(static_cast<std::size_t>(options.max_traces)) {
    if (options.max_traces < 1 || options.num_threads.value_or(1) < 1)
      core::fail<ValueError>(options.name, ": max_traces and num_threads must be at least 1");
  }

  /// The variant for `call`, which it traces if there is none. It fills in `captured`.
  std::shared_ptr<Variant> specialize(const Signature &signature, const FlatCall &call,
                                      Captured &captured) {
    Variants seen = table.find(signature);
    if (auto found = takeServing(seen, call, captured))
      return found;
    return trace(signature, std::move(seen), call, captured);
  }

  /// The same, for the variables that this call has. The first trace of a signature takes them to
  /// be apart, and tells which of their properties matter. A call that differs in those has a
  /// longer signature, and a trace of its own.
  std::shared_ptr<Variant> specializeFully(const Signature &signature, FlatCall &call,
                                           Captured &captured) {
    std::shared_ptr<Variant> variant = specialize(signature, call, captured);
    if (!variant->makesAssumptions())
      return variant;
    std::optional<Signature> longer;
    const auto refine = [&](const std::vector<std::int64_t> &words) {
      if (!longer)
        longer = signature;
      longer->words.push_back(std::ssize(words));
      longer->words.append(words);
      captured = {};
      variant = specialize(*longer, call, captured);
    };
    if (const std::vector<std::int64_t> kinds = variant->otherKinds(call); !kinds.empty())
      refine(kinds);
    if (tracing::Aliasing aliasing = variant->aliasingOf(call, captured); !aliasing.roots.empty()) {
      call.roots = std::move(aliasing.roots);
      refine(aliasing.key);
    }
    if (const std::vector<std::int64_t> draws = variant->otherDraws(call); !draws.empty())
      refine(draws);
    return variant;
  }

  /// A trace that is not kept, for the open axes of `declaration`. No call has told their extents.
  std::shared_ptr<Variant> traceAbstractly(const FlatCall &call, Declaration declaration) {
    if (declaration.hasOpenAxis() && tracing::Trace::current())
      core::fail<TracerError>(options.name, ": cannot be compiled for open axes inside a trace");
    declaration.mode = core::ExtentScope::Mode::Abstract;
    auto made = std::make_shared<Variant>(origin, call, declaration);
    ++traces;
    return made;
  }

  /// What the `input_signature` makes of the call's arguments, if there is one.
  Declaration declarationFor(const FlatCall &call) const {
    return options.input_signature
               ? Declaration::of(options.name, *options.input_signature, call.arguments)
               : Declaration::of(call.arguments);
  }

  tracing::Standalone standalone(const Signature &signature, const FlatCall &call,
                                 const Declaration &declaration) {
    if (declaration.hasOpenAxis() || !signature.has_extents) {
      const std::shared_ptr<Variant> variant = traceAbstractly(call, declaration);
      return variant->standalone(call, variant->takeFirstCaptured());
    }
    Captured captured;
    const std::shared_ptr<Variant> variant = specialize(signature, call, captured);
    return variant->standalone(call, captured);
  }

  /// For `compile` and `export_to`, whose own arguments say which axes are open.
  tracing::Standalone standalone(const Signature &signature, const FlatCall &call,
                                 std::span<const DType> buffers) {
    declarationFor(call);
    tracing::Standalone function = standalone(signature, call, Declaration::of(call.arguments));
    function.readInputsAs(buffers);
    return function;
  }

  const FunctionOptions options;
  const core::FunctionOrigin origin;
  VariantTable table;
  std::atomic<std::int64_t> traces = 0;

private:
  std::shared_ptr<Variant> makeVariant(const Signature &signature, const Variants &seen,
                                       const FlatCall &call) const {
    if (signature.has_extents)
      return std::make_shared<Variant>(origin, call);
    const Declaration exact = Declaration::of(call.arguments), declared = declarationFor(call);
    // An enclosing trace has made its symbols already, and views of one root have fixed layouts.
    if (tracing::Trace::current() || !call.roots.empty())
      return std::make_shared<Variant>(origin, call, exact);
    if (options.input_signature || !seen)
      return std::make_shared<Variant>(origin, call, declared);
    const Declaration wider = seen->front()->argumentShapes().generalizedFor(call.arguments);
    try {
      return std::make_shared<Variant>(origin, call, wider);
    } catch (const std::exception &error) {
      // The code may work on plain integers alone. If the error is its own, it comes again.
      if (!wider.hasOpenAxis() || call.invocation.is_interruption(error))
        throw;
    }
    return std::make_shared<Variant>(origin, call, exact);
  }

  /// None of the variants that were `seen` serves `call`.
  std::shared_ptr<Variant> trace(const Signature &signature, Variants seen, const FlatCall &call,
                                 Captured &captured) {
    VariantTable::Claim claim(table, signature);
    while (Variants newer = claim.awaitTurn(seen)) {
      if (auto found = takeServing(newer, call, captured))
        return found;
      seen = std::move(newer);
    }
    std::string culprit = seen ? seen->front()->argumentShapes().culprit(call.arguments) : "";
    if (seen && culprit.empty())
      culprit = seen->front()->culprit();
    auto made = makeVariant(signature, seen, call);
    captured = made->takeFirstCaptured();
    ++traces;
    if (made->capturesTracedValue())
      return made;

    // Of traces that were made at the same time, the first to be finished is kept and compiled.
    VariantTable::Insertion insertion;
    while ((insertion = table.insert(signature, seen, made)).newer) {
      Captured others;
      if (auto found = takeServing(insertion.newer, call, others)) {
        captured = std::move(others);
        return found;
      }
      seen = std::move(insertion.newer);
    }
    if (!culprit.empty())
      countRetrace(culprit);
    else if (insertion.previous && *insertion.previous != signature)
      countRetrace(
          core::text("argument ", firstDifferentArgument(signature, *insertion.previous),
                     " keeps changing; keep its dtype fixed, pass a number that varies as an "
                     "array, and for shapes that vary use reduce_retracing or an input_signature"));
    return made;
  }

  void countRetrace(std::string_view reason) {
    if (++retraces == kRetracesBeforeWarning)
      runtime::warn(core::text(options.name, ": traced again ", kRetracesBeforeWarning,
                               " times, because ", reason));
  }

  std::atomic<std::int64_t> retraces = 0;
};

TraceCache::TraceCache(FunctionOptions options)
    : has_static_shapes_(!options.input_signature && !options.reduce_retracing),
      state_(std::make_shared<State>(std::move(options))) {}

/// A call under `debug::eager`.
static TraceCache::Result callPlainly(const FunctionOptions &options, std::size_t leaves,
                                      const Invocation &invocation) {
  const CallSite site(options.location);
  const core::NamedScope scope(options.name);
  auto structure = std::make_shared<std::any>();
  std::vector<Variable> arguments;
  while (arguments.size() < leaves)
    arguments.push_back(invocation.variable(arguments.size()));
  const std::vector<Variable> results = invocation.run(std::move(arguments), *structure);
  return {
      std::vector<Array>(results.size()), std::move(structure), {results.begin(), results.end()}};
}

TraceCache::Result TraceCache::call(const Signature &signature, std::vector<Array> arrays,
                                    const Invocation &invocation) const {
  if (tracing::PlainMode::applies())
    return callPlainly(state_->options, std::exchange(arrays, {}).size(), invocation);
  FlatCall call{invocation, signature.streams, std::move(arrays)};
  Captured captured;
  std::shared_ptr<Variant> variant = state_->specializeFully(signature, call, captured);
  const std::any *structure = &variant->resultStructure();
  std::optional<runtime::ThreadCap> cap;
  if (state_->options.num_threads)
    cap.emplace(*state_->options.num_threads);
  Result result = variant->call(call, captured);
  result.structure = {std::move(variant), structure};
  return result;
}

std::string TraceCache::ir(const IrOptions &options, const Signature &signature,
                           const std::vector<Array> &arrays, const Invocation &invocation) const {
  FlatCall call{invocation, signature.streams, arrays};
  if (options.stage == "stablehlo") {
    tracing::Standalone function =
        state_->standalone(signature, call, state_->declarationFor(call));
    tracing::spawnBlocks(function.program, function.hidden, tracing::Blocks::All);
    const runtime::BlockingSection translating;
    return runtime::runInterruptibly([function, withLocations = options.locations] {
      return compiler::printStableHLO(function.program, function.name, function.hiddenBytes(),
                                      withLocations);
    });
  }
  Captured captured;
  const std::shared_ptr<Variant> variant =
      Declaration::of(arrays).hasOpenAxis()
          ? state_->traceAbstractly(call, state_->declarationFor(call))
          : state_->specializeFully(signature, call, captured);
  const runtime::BlockingSection compiling;
  return compiler::printStage(variant->whole().program(), state_->options.name, options.stage,
                              variant->whole().device(), options.locations);
}

std::string TraceCache::explain(const Signature &signature, const std::vector<Array> &arrays,
                                const Invocation &invocation) const {
  FlatCall call{invocation, signature.streams, arrays};
  Captured captured;
  const std::shared_ptr<Variant> variant = state_->specializeFully(signature, call, captured);
  return variant->explain(std::move(call), std::move(captured));
}

Compiled TraceCache::compile(const Signature &signature, const std::vector<Array> &arrays,
                             const Invocation &invocation, std::span<const DType> buffers) const {
  return tracing::compile(
      state_->standalone(signature, {invocation, signature.streams, arrays}, buffers));
}

void TraceCache::export_to(const std::filesystem::path &path, const ExportOptions &options,
                           const Signature &signature, const std::vector<Array> &arrays,
                           const Invocation &invocation, std::span<const DType> buffers) const {
  tracing::exportTo(
      path, options,
      state_->standalone(signature, {invocation, signature.streams, arrays}, buffers));
}

std::int64_t TraceCache::trace_count() const { return state_->traces; }
void TraceCache::clear() const { state_->table.clear(); }

} // namespace tnp::detail
