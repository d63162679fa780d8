// `vectorized_map`: traces one row, has the pass batch it, and replays the result.
#include "tnp/vectorized_map.h"

#include "Array/Placement.h"
#include "Core/Fingerprint.h"
#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "Jit/Transform.h"
#include "Tracing/Bind/Replay.h"
#include "Tracing/Function/Builtin.h"
#include "Tracing/Keys/Cursors.h"
#include "Tracing/Keys/Keys.h"
#include "Tracing/Traces/Trace.h"
#include "Tracing/Transforms/TransformCache.h"

namespace tnp {
using namespace tracing;

constexpr std::string_view kName = "vectorized_map";

/// The rows of two arrays together, of which one may have a single row for all.
static Extent commonRows(Extent a, Extent b) {
  if (core::surelyEqual(a, 1))
    return b;
  if (core::surelyEqual(b, 1) || core::surelyEqual(a, b))
    return a;
  // One guard serves all calls in which they are equal.
  if (core::mayBroadcast(a) && core::mayBroadcast(b) && a != b && (a == 1 || b == 1))
    return a == 1 ? b : a;
  core::require(core::isEqual(a, b), kName, ": the numbers of rows differ: ", a, " and ", b);
  return core::isComputed(a) ? b : a;
}

static Extent countRows(const std::vector<Array> &arrays) {
  if (arrays.empty())
    core::fail<ValueError>(kName, ": needs at least one array to map over");
  Extent rows = 1;
  for (const Array &array : arrays) {
    if (array.ndim() == 0)
      core::fail<ValueError>(kName, ": needs an axis to map over, got an array of shape (); "
                                    "capture what all rows share");
    rows = commonRows(rows, array.extent(0));
  }
  return rows;
}

static Shape rowShape(const Array &array) { return core::dropFront(array.shape(), 1); }

/// A check that a computed extent equals `rows` proves nothing to the type rules, but a slice does.
static Array withRows(const Array &array, Extent rows) {
  if (core::surelyEqual(array.extent(0), rows))
    return array;
  return bind(core::StridedSlice{core::concat(rows, rowShape(array)),
                                 core::repeated(0, array.ndim()), core::repeated(1, array.ndim())},
              array);
}

static Array drawKeyPerRow(const Stream &stream, Extent rows) {
  return bind(core::Arithmetic{core::Opcode::RandomBits},
              bind(core::Broadcast{rows, {}}, drawKey(stream)), bind(core::Iota{rows}));
}

/// Whether running `program` one primitive at a time would store far more than it takes and gives.
/// Functions choose what to store by the size of one row, which a map multiplies.
static bool storesTooMuch(const core::Program &program) {
  // Writing so many elements takes about as long as a compile.
  constexpr double kMinElements = 1 << 24, kMaxGrowth = 8;
  const auto sizeOf = [&](core::ValueId id) {
    return static_cast<double>(core::estimateOf(program.specs[id].shape.product()));
  };
  double job = 0;
  for (const auto *ids : {&program.inputs, &program.outputs})
    for (const core::ValueId id : *ids)
      job += sizeOf(id);
  return std::ranges::any_of(program.body, [&](const core::Instruction &step) {
    const auto *primitive = std::get_if<core::Primitive>(&step.operation);
    if (const auto *control = std::get_if<core::Control>(&step.operation);
        control && control->kind == core::Control::Kind::Cond)
      return std::ranges::any_of(control->bodies,
                                 [](const auto &body) { return storesTooMuch(*body); });
    const bool isView =
        std::get_if<core::Broadcast>(primitive) || std::get_if<core::Constant>(primitive);
    return !isView && std::ranges::any_of(step.results, [&](core::ValueId id) {
      return sizeOf(id) > std::max(kMinElements, kMaxGrowth * job);
    });
  });
}

namespace {
/// A row's program, batched. What follows from it is worked out once, and cached with it.
struct Batched {
  core::Program program;
  bool needsCompiling = storesTooMuch(program);

  void relocate(const auto &replace) { program.relocate(replace); }
};
} // namespace

std::vector<Array> detail::map_rows(const FlatFunction &f, const std::vector<Array> &arrays) {
  Extent rows = countRows(arrays);
  Trace trace{std::string(kName)};
  trace.markRepeated();
  std::vector<Array> arguments;
  arguments.reserve(arrays.size());
  for (const Array &array : arrays)
    arguments.push_back(trace.addArgument({rowShape(array), array.dtype()}, false, array.device()));
  Traced row = trace.finish(f(std::move(arguments)));
  row.program = core::withSimplifiedExtents(std::move(row.program));
  rows = core::simplified(rows);
  const OperationScope pinned(row.scope), scope(pointersTo(arrays));

  std::vector<Array> inputs;
  std::vector<unsigned> stacked;
  const auto addInput = [&](Array input, bool differsByRow) {
    if (differsByRow)
      stacked.push_back(inputs.size());
    inputs.push_back(std::move(input));
  };
  for (const Array &array : arrays) {
    const bool differs = !core::surelyEqual(array.extent(0), 1) || core::surelyEqual(rows, 1);
    addInput(differs ? withRows(array, rows) : bind(core::Reshape{rowShape(array)}, array),
             differs);
  }
  for (const HiddenInput &input : row.hidden)
    if (const auto *stream = std::get_if<Stream>(&input))
      addInput(drawKeyPerRow(*stream, rows), true);
    else if (const auto *block = std::get_if<KeyBlock>(&input))
      addInput(takeKeys(block->stream, block->count.value()), false);
    else if (std::holds_alternative<RowIndex>(input))
      addInput(bind(core::Iota{rows}), true);
    else
      addInput(std::get<Array>(input), false);

  const auto vectorize = [&] {
    for (const Spec &spec : row.program.specs)
      core::checkSpec(kName, {core::concat(rows, spec.shape), spec.dtype});
    return Batched{compiler::vectorize(row.program, stacked, rows)};
  };
  const auto batched =
      cachedTransform<Batched>(row.program, row.program.fingerprint() + core::keyOf(stacked, rows),
                               &core::Program::locations, vectorize);
  const auto run = [&](Arrays operands) {
    return replayAsCall(batched->program, std::move(operands));
  };
  return isUnobserved() && batched->needsCompiling
             ? callBuiltin(kName,
                           batched->program.fingerprint() +
                               core::keyOf(batched->program.hashOfLocations()),
                           std::move(inputs), run)
             : run(std::move(inputs));
}

} // namespace tnp
