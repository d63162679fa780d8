// What vectors, tiles and groups of threads need of a kernel, and how large they can be.
#include "Codegen/GPU/Schedule.h"

#include "Core/GpuAbi.h"

#include <numeric>

using namespace mlir;
using tnp::kernel::GpuStrategy;

namespace tnp::codegen {

/// Over fewer elements either way, most threads of a transposed tile would idle.
constexpr int64_t kMinTransposedExtent = 16;
/// So many tiles fit in shared memory.
constexpr size_t kMaxTransposed = 2;
/// The lanes of a vector are copies of the code, which take registers and time to compile.
constexpr int64_t kMaxInstructions = 384, kMaxLanes = 8;
/// Fewer steps for each thread would spend the time on combining.
constexpr int64_t kMinSteps = 4;
/// A second launch costs about as much as this many more steps for each thread.
constexpr int64_t kMinChunkSteps = 16;

bool isCoalesced(const Node &access, LoopId loop) {
  const int64_t stride = std::abs(access.address.strideAlong(loop).known().value_or(0));
  return stride > 0 && stride <= kMaxShuffledStride;
}

SmallVector<const Node *> contiguousAccesses(Nodes roots, LoopId loop) {
  SmallVector<const Node *> accesses;
  for (const Node *node : reachable(roots, false)) {
    const bool isContiguous =
        node->buffer && node->address.strideAlong(loop).is(1) && node->isEvenAlong(loop);
    if (node->kind == Node::Kind::Reduce ||
        (node->isStore() && (!isContiguous || node->kind != Node::Kind::Store)) ||
        llvm::any_of(node->bounds,
                     [&](const Bound &bound) { return bound.index.steps.contains(loop); }))
      return {};
    if (isContiguous)
      accesses.push_back(node);
  }
  return accesses;
}

// A stride that is not known now is tested as the code runs.
int64_t maxLanes(const KernelGraph &graph, Nodes roots, LoopId loop) {
  const SmallVector<const Node *> accesses = contiguousAccesses(roots, loop);
  int64_t lanes = accesses.empty() ? 1 : abi::kGpuAlignment;
  for (const Node *access : accesses) {
    lanes = std::min(lanes, abi::kGpuAlignment / access->bytes());
    for (const LoopId other : access->varying)
      if (other != loop)
        lanes = std::gcd(lanes, access->address.strideAlong(other).known().value_or(0));
  }
  return std::gcd(lanes, graph.span(loop).grain);
}

NestSchedule vectorizeForThreads(const KernelGraph &graph, ArrayRef<LoopId> loops, Nodes roots) {
  NestSchedule nest{llvm::to_vector(loops)};
  // With so few points, vectors would only leave threads idle.
  if (maxPointsOf(graph, loops).isAtMost(kBlockThreads))
    return nest;
  int64_t instructions = 0, lanes = std::min(maxLanes(graph, roots, loops.back()), kMaxLanes);
  for (const Node *node : reachable(roots, false))
    instructions += instructionsOf(*node);
  while (lanes > 1 && (lanes * instructions > kMaxInstructions ||
                       graph.maxTripCount(loops.back()).isAtMost(lanes - 1)))
    lanes /= 2;
  return lanes == 1 ? nest : NestSchedule{nest.loops, loops.back(), {lanes, lanes}};
}

SmallVector<const Node *> transposedLoads(const KernelGraph &graph, LoopId across, LoopId along) {
  if (graph.extent(across).isAtMost(kMinTransposedExtent - 1) ||
      graph.extent(along).isAtMost(kMinTransposedExtent - 1))
    return {};
  auto loads = llvm::filter_to_vector(reachable(graph.stores(), false), [&](const Node *node) {
    return node->kind == Node::Kind::Load && !node->isGuarded && node->starts().empty() &&
           node->variesAlong(along) && !isCoalesced(*node, along) &&
           node->address.strideAlong(across).is(1);
  });
  loads.truncate(std::min(loads.size(), kMaxTransposed));
  return loads;
}

SmallVector<const Node *> sharedReductions(const KernelGraph &graph) {
  return llvm::filter_to_vector(reachable(graph.stores(), false), [](const Node *node) {
    return node->kind == Node::Kind::Reduce && !node->isGuarded;
  });
}

bool runsOnOneBlock(const KernelGraph &graph) {
  if (graph.isStage())
    return true;
  if (graph.contraction() || graph.orderedScatter() ||
      graph.stores()[0]->kind == Node::Kind::Cumulative)
    return false;
  const Int work = graph.work();
  return !work.known() && !work.isAtMost(kMaxSerialWork) &&
         work.isAtMost(kMaxSerialWork * kBlockThreads);
}

Int maxPointsOf(const KernelGraph &graph, ArrayRef<LoopId> loops) {
  Int points = 1;
  for (const LoopId loop : loops)
    points = points * graph.maxTripCount(loop);
  const std::optional<int64_t> bound = points.bound();
  return bound && !points.known() && runsOnOneBlock(graph) ? *bound : points;
}

bool suitsTensorCores(const Node &contraction) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(contraction.op->getOperand(0)));
}

// An arg-reduction has two results, an element and its position.
bool canReorderTerms(const Node &reduction) {
  return reduction.identities.size() == reduction.combiners.size();
}

ThreadGroup ThreadGroup::of(Int results, Int steps, bool alongTerms, bool onOneBlock) {
  // As many as fill the GPU, or the one block, while each has a few steps of its own.
  const Int threads = (onOneBlock ? 1 : kEnoughBlocks) * kBlockThreads;
  const Int useful = steps / kMinSteps, needed = ceilDiv(threads, results);
  if (alongTerms)
    return {powerOfTwoFor(min(useful, max(needed, kWarpThreads)), kBlockThreads), 1};
  // Warps exchange a value for each result, and the stages of a sweep have taken most of the
  // shared memory.
  const Int stride = onOneBlock ? 1 : powerOfTwoFor(results, kWarpThreads);
  return {min(powerOfTwoFor(min(useful, needed), kBlockThreads), kBlockThreads / stride), stride};
}

ReductionGrid ReductionGrid::of(const KernelGraph &graph, ArrayRef<NestSchedule> nests,
                                bool alongTerms) {
  Int steps = 1;
  for (const NestSchedule &nest : nests)
    steps = max(steps, maxPointsOf(graph, nest.loops) / nest.widths.front());
  const Int results = maxPointsOf(graph, graph.loops());
  const bool onOneBlock = runsOnOneBlock(graph);
  const auto group = ThreadGroup::of(results, steps, alongTerms, onOneBlock);
  // Only a group that can grow no more is cut into chunks, so few steps rule that out for any
  // number of results.
  const int64_t fullGroup = alongTerms ? kBlockThreads : kBlockWarps;
  if (onOneBlock || steps.isAtMost(2 * kMinChunkSteps * fullGroup - 1))
    return {group, 1};
  return {
      group,
      max(min(kEnoughBlocks / group.blocksFor(results), steps / (group.size * kMinChunkSteps)), 1)};
}

/// Whether an emitter of that `strategy` can do the kernel.
static bool suits(GpuStrategy strategy, const KernelGraph &graph) {
  const bool isMatmul =
      strategy == GpuStrategy::Matmul || strategy == GpuStrategy::TensorCoreMatmul;
  if (const Node *contraction = graph.contraction(); contraction || isMatmul)
    return contraction && isMatmul && !graph.isStage() &&
           (strategy == GpuStrategy::Matmul || suitsTensorCores(*contraction));
  if (strategy == GpuStrategy::Serial)
    return !graph.isStage();
  if (graph.stores()[0]->kind == Node::Kind::Cumulative)
    return strategy == GpuStrategy::Scan && !graph.isStage();
  if (graph.orderedScatter())
    return strategy == GpuStrategy::Scatter;
  return strategy == GpuStrategy::Elementwise ||
         (strategy != GpuStrategy::Scan && strategy != GpuStrategy::Scatter &&
          !sharedReductions(graph).empty());
}

static bool hasLegalLanes(const KernelGraph &graph, const NestSchedule &nest, Nodes roots) {
  return !nest.vectorLoop || nest.widths.front() <= maxLanes(graph, roots, *nest.vectorLoop);
}

LogicalResult verifyGpuSchedule(const KernelGraph &graph) {
  kernel::DispatchOp op = graph.kernel;
  const auto schedule = dyn_cast_if_present<kernel::GpuAttr>(op.getScheduleAttr());
  if (!schedule)
    return op.emitOpError("needs a schedule of the kind #kernel.gpu");
  const GpuStrategy strategy = schedule.getStrategy();
  if (!suits(strategy, graph))
    return op.emitOpError("cannot run by the strategy ") << stringifyEnum(strategy);
  if (schedule.getTriesLibrary() &&
      !(graph.contraction() && isa<FloatType>(graph.contraction()->element())))
    return op.emitOpError("has no matmul of floats for the library");
  const bool sharesTerms =
      strategy == GpuStrategy::RowReduction || strategy == GpuStrategy::ColumnReduction;
  const auto reductions = sharesTerms ? sharedReductions(graph) : SmallVector<const Node *>();
  if (!fits(schedule.getResults(), graph, graph.loops()) ||
      !fit(schedule.getReductions(), graph, reductions))
    return op.emitOpError("needs a schedule for ")
           << graph.loops().size() << " loops over its results and " << reductions.size()
           << " reductions";

  const auto results = NestSchedule::of(schedule.getResults(), graph.loops());
  if ((strategy != GpuStrategy::Elementwise &&
       (results.loops != graph.loops() || results.vectorLoop || results.transposes)) ||
      (results.transposes && runsOnOneBlock(graph)))
    return op.emitOpError("cannot reorder, vectorize or transpose the loops over its results");
  bool areLegal = hasLegalLanes(graph, results, graph.stores());
  for (auto [number, node] : llvm::enumerate(reductions)) {
    const auto nest = cast<kernel::NestAttr>(schedule.getReductions()[number]);
    const auto terms = NestSchedule::of(nest, node->loops);
    if (terms.loops != node->loops && !canReorderTerms(*node))
      return op.emitOpError("must take the terms of an arg-reduction in their order");
    areLegal &= hasLegalLanes(graph, terms, operandsOf(*node));
  }
  if (!areLegal)
    return op.emitOpError("has more lanes than its accesses are aligned for");
  if (!sharesTerms && (schedule.getGroup() || schedule.getChunks()))
    return op.emitOpError("has no reduction whose terms a group or chunks could share");
  if (const DenseI64ArrayAttr group = schedule.getGroup();
      (group && (group[0] * group[1] > kBlockThreads || group[1] > kWarpThreads)) ||
      (runsOnOneBlock(graph) && schedule.getChunks().value_or(1) > 1))
    return op.emitOpError("needs groups that fit a block, and as a stage only one chunk");
  return success();
}

} // namespace tnp::codegen
