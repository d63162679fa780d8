// `GradientTape`, and the transformations that record on a tape of their own.
#include "tnp/gradients.h"

#include "Array/Placement.h"
#include "Core/Text.h"
#include "Tracing/Traces/Trace.h"
#include "Tracing/Transforms/IndependentRows.h"
#include "Tracing/Transforms/Jacobians.h"
#include "Tracing/Variables/Imports.h"
#include "tnp/tape.h"

namespace tnp {

using namespace tracing;
using Optionals = std::vector<std::optional<Array>>;

/// `seeds` with the specs of `like`. A weak number is cast and repeated.
static Arrays conformSeeds(std::string_view function, std::string_view what, Arrays seeds,
                           const Arrays &like) {
  if (seeds.size() != like.size())
    core::fail<TypeError>(function, ": needs ", like.size(), " arrays as ", what, ", got ",
                          seeds.size());
  for (std::size_t position = 0; position < seeds.size(); ++position) {
    Array &seed = seeds[position];
    const Spec &spec = like[position].spec();
    if (!core::isInexact(spec.dtype) || seed.spec() == spec)
      continue;
    if (seed.shape() != spec.shape && (!seed.is_weak() || seed.ndim() > 0))
      core::fail<ValueError>(function, ": leaf ", position, " of ", what, " must have shape ",
                             spec.shape, ", got ", seed.shape());
    seed = bind(core::Broadcast{spec.shape, core::range(0, seed.ndim())},
                bind(core::Convert{spec.dtype}, seed));
  }
  return seeds;
}

class GradientTape::Recorder : public Tape {
public:
  explicit Recorder(bool persistent) : Tape(/*isPrivate=*/false, persistent) {}

  Recorder &checked(std::string_view function) {
    if (spent)
      core::fail<Error>("GradientTape::", function,
                        ": this tape has given its gradient already; "
                        "ask for all sources at once, or make the tape persistent");
    if (Trace::current() != scope)
      core::fail<TracerError>("GradientTape::", function,
                              ": a tape cannot be used across the boundary of a function, a map, "
                              "a branch or a loop; make it on the side where it is used");
    return *this;
  }

  Derivative derivative(const Arrays &targets, const Arrays &sources) {
    if (std::ranges::any_of(targets, [&](const Array &target) { return missed(target); }))
      core::fail<TracerError>(
          "GradientTape: another thread computed a part of the target from a watched array, and "
          "a tape sees only its own; compute it on this thread, or hand over stop_gradient(x)");
    spent = !isPersistent();
    // Holding those values any longer would make the next write to a variable copy it.
    if (spent)
      variables.clear();
    return Derivative::reverse(spent ? finish() : record(), targets, sources);
  }

  bool spent = false;
  /// Each watched variable, with the value that it had then.
  std::unordered_map<const detail::View *, std::pair<Variable, Array>> variables;

private:
  const Trace *scope = Trace::current();
};

GradientTape::GradientTape(TapeOptions options)
    : recorder_(std::make_unique<Recorder>(options.persistent)) {}
GradientTape::~GradientTape() = default;

void GradientTape::watch_leaf(const Array &source) { recorder_->checked("watch").watch(source); }

void GradientTape::watch_leaf(const Variable &source) {
  Recorder &tape = recorder_->checked("watch");
  const Array value = loadToWatch(localFor(source));
  tape.watch(value);
  tape.variables.insert_or_assign(&viewOf(source), std::pair(source, value));
}

Array GradientTape::source_of(const Variable &source) const {
  const auto found = recorder_->variables.find(&viewOf(source));
  return found == recorder_->variables.end() ? source.value() : found->second.second;
}

void GradientTape::pause() { recorder_->pause(); }
void GradientTape::resume() { recorder_->checked("resume").resume(); }

GradientTape::Pause::Pause(GradientTape &tape) : tape_(tape) {
  tape.recorder_->checked("stop_recording").pause();
}

GradientTape::Pause::~Pause() {
  if (!tape_.recorder_->spent)
    tape_.recorder_->resume();
}

Optionals GradientTape::gradient_if_connected(const Arrays &targets, const Arrays &sources,
                                              const std::optional<Arrays> &output_gradients) {
  Recorder &tape = recorder_->checked("gradient");
  Arrays seeds;
  if (output_gradients)
    seeds = conformSeeds("gradient", "output_gradients", *output_gradients, targets);
  while (seeds.size() < targets.size())
    seeds.push_back(constant(1, targets[seeds.size()].spec()));
  return tape.derivative(targets, sources)(seeds);
}

Optionals GradientTape::jacobian_if_connected(const Array &target, const Arrays &sources) {
  return applyToBasis(recorder_->checked("jacobian").derivative({target}, sources), target);
}

std::optional<Array> GradientTape::batch_jacobian_if_connected(const Array &target,
                                                               const Array &source) {
  if (target.ndim() < 2 || source.ndim() < 2 || target.extent(0) != source.extent(0))
    core::fail<ValueError>("batch_jacobian: needs one first axis and at least one more on each "
                           "side, got ",
                           target.shape(), " by ", source.shape());
  const Derivative derivative = recorder_->checked("batch_jacobian").derivative({target}, {source});
  requireIndependentRows(derivative, target);
  const std::optional<Array> rows = applyToBasis(derivative, target, 1)[0];
  return rows ? std::optional(moveLeadingAxes(*rows, target.ndim() - 1, 1)) : std::nullopt;
}

Arrays detail::or_zeros(Optionals found, const Arrays &sources, const Shape &leading) {
  Arrays filled;
  for (std::optional<Array> &each : found) {
    const Array &source = sources[filled.size()];
    const OperationScope scope(source);
    filled.push_back(each ? std::move(*each)
                          : constant(0, {core::concat(leading, source.shape()), source.dtype()}));
  }
  return filled;
}

Array GradientTape::batch_jacobian(const Array &target, const Array &source) {
  const std::optional<Array> found = batch_jacobian_if_connected(target, source);
  const Shape features = core::dropFront(source.shape(), 1);
  return found ? *found : constant(0, {core::concat(target.shape(), features), source.dtype()});
}

std::pair<Array, Arrays> detail::value_and_gradient(const std::function<Array(Arrays)> &f,
                                                    Arrays arrays) {
  auto [sources, results, record] =
      Recording([&](Arrays watched) { return Arrays{f(std::move(watched))}; }, std::move(arrays));
  const Array &value = results[0];
  if (value.ndim() > 0 || !core::isFloat(value.dtype()))
    core::fail<TypeError>("grad: the function must return a float scalar, got ", value.dtype(),
                          " of shape ", value.shape(), "; sum it, or use jacrev");
  Derivative derivative = Derivative::reverse(std::move(record), results, sources);
  return {value, or_zeros(std::move(derivative)({constant(1, value.spec())}), sources)};
}

std::pair<Arrays, Arrays> detail::value_and_tangents(const FlatFunction &f, Arrays primals,
                                                     Arrays tangents) {
  tangents = conformSeeds("jvp", "the tangents", std::move(tangents), primals);
  for (std::size_t position = 0; position < primals.size(); ++position)
    if (!hasTangents(primals[position]) && hasTangents(tangents[position]))
      if (const std::optional<Array> known = knownValueOf(tangents[position]);
          known &&
          std::ranges::count(known->to_vector<std::complex<double>>(), 0.0) < known->size())
        core::fail<TypeError>("jvp: needs a float to differentiate by, got a tangent for ",
                              primals[position].dtype(), "; write 1.0 for 1, or use astype");
  auto [sources, results, record] = Recording(f, std::move(primals));
  return {results,
          or_zeros(Derivative::forward(std::move(record), results, sources)(tangents), results)};
}

std::pair<Arrays, detail::FlatFunction> detail::value_and_pullback(const FlatFunction &f,
                                                                   Arrays primals) {
  Recording run(f, std::move(primals));
  const Derivative derivative =
      Derivative::reverse(std::move(run.record), run.results, run.sources);
  return {run.results, [derivative, results = run.results, sources = run.sources](Arrays seeds) {
            seeds = conformSeeds("vjp", "the cotangents", std::move(seeds), results);
            return or_zeros(Derivative(derivative)(seeds), sources);
          }};
}

Array detail::stop_gradient(const Array &x) {
  return unshared(bindAll(core::StopGradient{}, std::array{&x}, x.is_weak()));
}

} // namespace tnp
