// `Compiled::run`. The scratch memory holds the list of buffers, the random keys and their counts,
// the extents that the function computes for its outputs, and the arena.
#include "tnp/compiled.h"

#include "Core/Bounds.h"
#include "Core/CallTarget.h"
#include "Jit/Compile.h"
#include "Runtime/Blocking.h"
#include "Runtime/CallMemory.h"
#include "Runtime/ForeignCalls.h"
#include "Tracing/Function/Standalone.h"

#include <charconv>

namespace tnp {

namespace {
/// The extents that one open axis may have, and the error for any other.
struct AxisRange {
  bool admits(std::int64_t extent) const { return extent >= 0 && extent <= highest; }

  std::int64_t highest;
  core::Message message;
};
} // namespace

struct detail::CompiledState {
  explicit CompiledState(tracing::Standalone standalone);
  /// Throws a ValueError unless a run would take `extents`.
  void requireInRange(std::string_view member, const Shape &extents) const;

  tracing::Standalone function;
  compiler::Executable executable;
  /// Where the keys, their counts, the computed extents and the arena start in the scratch memory,
  /// in words.
  std::size_t keys = 0, counts = 0, computed = 0, arena = 0;
  /// Those of the program, which is not kept.
  std::vector<core::Location> locations;
  std::vector<AxisRange> ranges;
  /// Those of the outputs that are no numbers, in turn.
  std::vector<Extent> outputExtents;
  /// With an `OpenAxis` for each extent that is no number.
  std::vector<Spec> inputSpecs, outputSpecs;
};

static std::vector<Spec> withOpenAxes(std::vector<Spec> specs,
                                      const std::vector<std::string> &names) {
  for (Spec &spec : specs)
    for (std::size_t axis = 0; axis < spec.shape.size(); ++axis) {
      const Extent extent = spec.shape.extent(axis);
      if (extent.is_static())
        continue;
      OpenAxis open{.bound = core::staticBoundOf(extent)};
      if (const core::Atom *atom = core::asAtom(extent);
          atom && atom->kind == core::Atom::Kind::Open && atom->index < names.size())
        open.name = names[atom->index];
      spec.shape.set(axis, open);
    }
  return specs;
}

/// Its message shows the first input that has `symbol`, as it was declared and as a run gives it.
static AxisRange rangeOf(Extent symbol, const tracing::Standalone &function,
                         const std::vector<Spec> &declared) {
  const std::int64_t highest = core::rangeOf(symbol).highest;
  for (std::size_t input = 0;; ++input) {
    const Shape &shape = function.inputs.at(input).shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      if (core::areIdentical(shape.extent(axis), symbol))
        return {highest, core::Message::of(function.name, ": input ", input, " has shape ",
                                           declared[input].shape, ", with 0 to ", highest,
                                           " along axis ", axis, ", got shape ", shape)};
  }
}

/// The runtime gives such a call the shapes of each run, which it has to keep on the stack.
static void requireFewArraysInOpenCalls(std::string_view name, const core::Program &program) {
  using runtime::SiteOfRun;
  for (const core::Instruction &step : program.body) {
    if (const auto *control = std::get_if<core::Control>(&step.operation))
      for (const auto &body : control->bodies)
        requireFewArraysInOpenCalls(name, *body);
    const auto *call = std::get_if<core::Call>(&step.operation);
    if (!call)
      continue;
    bool isStatic = true;
    bool fits = step.operands.size() + step.results.size() <= SiteOfRun::kMaxInlineArrays;
    for (const core::ValueIds *ids : {&step.operands, &step.results})
      for (const core::ValueId id : *ids) {
        isStatic &= program.specs[id].shape.is_static();
        fits &= program.specs[id].shape.size() <= SiteOfRun::kMaxInlineRank;
      }
    if (!isStatic && !fits)
      core::fail<ValueError>(name, ": cannot call ", call->target->nameOf(*call),
                             " on open axes without allocating, unless that has under ",
                             SiteOfRun::kMaxInlineArrays, " arrays of at most ",
                             SiteOfRun::kMaxInlineRank, " axes; reshape or stack them");
  }
}

detail::CompiledState::CompiledState(tracing::Standalone standalone)
    : function(std::move(standalone)),
      executable(compiler::compileStandalone(function.program, function.name)),
      locations(function.program.locations()),
      inputSpecs(withOpenAxes(function.inputs, function.axisNames)),
      outputSpecs(withOpenAxes(function.outputs, function.axisNames)) {
  for (const Extent symbol : function.symbols)
    ranges.push_back(rangeOf(symbol, function, inputSpecs));
  for (const Spec &output : function.outputs)
    std::ranges::copy_if(output.shape.extents(), std::back_inserter(outputExtents),
                         [](Extent extent) { return !extent.is_static(); });
  const std::size_t computedCount =
      std::ranges::count_if(outputExtents, [](Extent extent) { return core::isComputed(extent); });
  keys = function.program.inputs.size() + function.program.outputs.size() +
         (computedCount > 0 ? 2 : 1);
  counts = keys + function.hidden.size();
  computed = counts + function.program.outputs.size() - function.outputs.size();
  // An even number of words keeps the arena as aligned as the scratch memory is.
  arena = (computed + computedCount + 1) / 2 * 2;
  function.program = {};
}

void detail::CompiledState::requireInRange(std::string_view member, const Shape &extents) const {
  if (extents.size() != ranges.size())
    core::fail<ValueError>(member, ": needs an extent for each of the ", ranges.size(),
                           " open axes of ", function.name, ", got ", extents);
  for (std::size_t axis = 0; axis < ranges.size(); ++axis)
    if (const core::Message &message = ranges[axis].message; !ranges[axis].admits(extents[axis]))
      throw ValueError(core::Message::fill(message.format, core::evaluate(message.shown, extents)));
}

Compiled tracing::compile(Standalone function) {
  function.requireCalls([](const core::Call &call) { return call.target->traits.isStandalone; });
  requireFewArraysInOpenCalls(function.name, function.program);
  function.requireBoundedOutputs();
  function.checkGuards();
  const runtime::BlockingSection compiling;
  return detail::Access::make<Compiled>(
      std::make_shared<const detail::CompiledState>(std::move(function)));
}

Status Compiled::run(std::span<const void *const> inputs, std::span<void *const> outputs,
                     void *scratch) const noexcept {
  return run(inputs, outputs, scratch, {}, {});
}

Status Compiled::run(std::span<const void *const> inputs, std::span<void *const> outputs,
                     void *scratch, std::span<const std::int64_t> extents,
                     std::span<std::int64_t> output_extents) const noexcept {
  constexpr auto kValueError = static_cast<std::int64_t>(abi::ErrorKind::Value);
  const detail::CompiledState &state = *state_;
  const tracing::Standalone &function = state.function;
  if (inputs.size() != function.inputs.size() || outputs.size() != function.outputs.size() ||
      !scratch)
    return {"run: needs a buffer for each of input_specs() and output_specs(), and scratch memory",
            kValueError, 0};
  if (extents.size() != state.ranges.size() ||
      (!output_extents.empty() && output_extents.size() != state.outputExtents.size()))
    return {"run: needs an extent for each open axis of input_specs(), and room for none or for "
            "one for each of output_specs()",
            kValueError, 0};
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    if (!state.ranges[axis].admits(extents[axis])) [[unlikely]] {
      const core::Message &message = state.ranges[axis].message;
      std::array<std::int64_t, abi::kMaxShownExtents> shown{};
      for (std::size_t next = 0; next < message.shown.size(); ++next)
        shown[next] = core::evaluate(message.shown.extent(next), extents);
      return Status(message.format.c_str(), kValueError, 0).showing(shown);
    }

  auto *const buffers = static_cast<void **>(scratch);
  auto *const words = static_cast<std::int64_t *>(scratch);
  void **next = buffers;
  for (const void *input : inputs)
    *next++ = const_cast<void *>(input);
  std::int64_t *key = words + state.keys;
  for (const tracing::HiddenInput &input : function.hidden) {
    if (const tracing::Stream *stream = tracing::streamOf(input)) {
      const auto *block = std::get_if<tracing::KeyBlock>(&input);
      *key = static_cast<std::int64_t>(tracing::reserveKeys(**stream, block ? block->count : 1));
      *next++ = key;
    } else {
      *next++ = arrays::nodeOf(*std::get_if<Array>(&input)).data;
    }
    ++key;
  }
  for (void *output : outputs)
    *next++ = output;
  for (std::size_t count = state.counts; count < state.computed; ++count)
    *next++ = words + count;
  // Without computed extents, the arena takes the place of their buffer.
  *next = words + state.computed;
  buffers[state.keys - 1] = words + state.arena;

  const abi::Failure failure = state.executable.runFunction(buffers, extents.data());
  if (failure.message)
    return Status(failure.message, failure.error, failure.element,
                  state.locations[failure.position].forUsers(), runtime::takeDeferred())
        .showing(std::span(failure.shown).first(failure.shownCount));
  const std::int64_t *count = words + state.counts;
  for (std::size_t input = 0; input < function.hidden.size(); ++input)
    if (tracing::isUncounted(function.hidden[input]))
      tracing::releaseKeys(**tracing::streamOf(function.hidden[input]), words[state.keys + input],
                           *count++);
  const std::int64_t *computed = words + state.computed;
  for (std::size_t axis = 0; axis < output_extents.size(); ++axis) {
    const Extent extent = state.outputExtents[axis];
    output_extents[axis] = core::isComputed(extent) ? *computed++ : core::evaluate(extent, extents);
  }
  return {};
}

std::size_t Compiled::scratch_bytes() const noexcept {
  const compiler::Executable &executable = state_->executable;
  return (state_->arena * sizeof(std::int64_t)) + executable.arenaBytes +
         (executable.openArenaBytes ? abi::kUnattainableBytes : 0);
}

std::size_t Compiled::scratch_bytes(const Shape &extents) const {
  state_->requireInRange("scratch_bytes", extents);
  const std::int64_t arenaBytes = state_->executable.arenaBytesFor(extents.data());
  runtime::requireAttainable(static_cast<double>(arenaBytes));
  return (state_->arena * sizeof(std::int64_t)) + arenaBytes;
}

const std::vector<Spec> &Compiled::input_specs() const noexcept { return state_->inputSpecs; }

const std::vector<Spec> &Compiled::output_specs() const noexcept { return state_->outputSpecs; }

std::vector<Spec> Compiled::output_specs(const Shape &extents) const {
  state_->requireInRange("output_specs", extents);
  std::vector<Spec> specs = state_->function.outputs;
  for (Spec &spec : specs) {
    spec.shape = core::evaluate(core::upperBoundsOf(spec.shape).value(), extents);
    core::checkSpec("output_specs", spec);
  }
  return specs;
}

// This is `core::Message::fill` without its allocations. What does not fit is cut off.
Status Status::showing(std::span<const std::int64_t> values) && noexcept {
  static_assert(abi::kMaxShownExtents <= 10, "a position is one digit");
  has_text_ = !values.empty();
  constexpr std::ptrdiff_t kMaxDigits = 20;
  char *out = text_.data(), *const end = out + text_.size() - 1;
  for (std::string_view rest = message_; !rest.empty() && end - out >= kMaxDigits;) {
    const bool isSlot = rest.size() >= 3 && rest[0] == '{' && rest[2] == '}' && rest[1] >= '0' &&
                        rest[1] - '0' < std::ssize(values);
    if (isSlot)
      out = std::to_chars(out, end, values[rest[1] - '0']).ptr;
    else
      *out++ = rest[0];
    rest.remove_prefix(isSlot ? 3 : 1);
  }
  *out = '\0';
  return std::move(*this);
}

void Status::throw_if_failed() const try {
  if (thrown_)
    std::rethrow_exception(thrown_);
  if (!ok())
    core::raise({message(), error_, element_});
} catch (...) {
  core::locateException(location_);
  throw;
}

} // namespace tnp
