// Maps a kernel's loops to threads, so that neighbouring threads touch neighbouring memory.
#include "Codegen/GPU/ChooseSchedule.h"

#include "Codegen/GPU/Schedule.h"

using namespace mlir;
using tnp::kernel::GpuStrategy;

namespace tnp::codegen {

/// The first GPUs with `mma.m16n8k16`.
constexpr int kTensorCoreCapability = 80;

static NestSchedule chooseElementwise(const KernelGraph &graph) {
  const ArrayRef<LoopId> loops = graph.loops();
  if (!runsOnOneBlock(graph) && loops.size() > 1)
    for (const LoopId across : llvm::reverse(loops.drop_back()))
      if (!transposedLoads(graph, across, loops.back()).empty()) {
        NestSchedule nest{.loops = llvm::to_vector(loops), .transposes = true};
        llvm::erase(nest.loops, across);
        nest.loops.insert(nest.loops.end() - 1, across);
        return nest;
      }
  return vectorizeForThreads(graph, loops, graph.stores());
}

/// Whether a load of the terms is contiguous along `loop`, and each result has its own.
static bool streams(const KernelGraph &graph, const Node &reduction, LoopId loop) {
  return llvm::any_of(reachable(operandsOf(reduction), false), [&](const Node *load) {
    return load->buffer && isCoalesced(*load, loop) &&
           (graph.loops().empty() || load->variesAlong(graph.loops().back()));
  });
}

/// The contiguous loop goes last, unless an arg-reduction needs its terms in their order.
static SmallVector<LoopId> orderOf(const KernelGraph &graph, const Node &reduction) {
  SmallVector<LoopId> loops = reduction.loops;
  const auto contiguous = llvm::find_if(
      llvm::reverse(loops), [&](LoopId loop) { return streams(graph, reduction, loop); });
  if (canReorderTerms(reduction) && contiguous != loops.rend())
    std::rotate(loops.rbegin(), contiguous, contiguous + 1);
  return loops;
}

static kernel::GpuAttr chooseReductions(const KernelGraph &graph, Nodes reductions) {
  const bool alongTerms =
      graph.loops().empty() || llvm::any_of(reductions, [&](const Node *node) {
        return llvm::any_of(node->loops, [&](LoopId loop) { return streams(graph, *node, loop); });
      });
  Builder b(graph.kernel);
  SmallVector<NestSchedule> nests;
  SmallVector<Attribute> attributes;
  for (const Node *node : reductions) {
    const SmallVector<LoopId> loops = orderOf(graph, *node);
    nests.push_back(alongTerms ? vectorizeForThreads(graph, loops, operandsOf(*node))
                               : NestSchedule{loops});
    attributes.push_back(nests.back().toAttribute(b.getContext(), node->loops));
  }
  const auto [group, chunks] = ReductionGrid::of(graph, nests, alongTerms);
  const std::optional<int64_t> size = group.size.known(), stride = group.stride.known();
  return b.getAttr<kernel::GpuAttr>(
      alongTerms ? GpuStrategy::RowReduction : GpuStrategy::ColumnReduction,
      NestSchedule{llvm::to_vector(graph.loops())}.toAttribute(b.getContext(), graph.loops()),
      b.getArrayAttr(attributes),
      size && stride ? b.getDenseI64ArrayAttr({*size, *stride}) : nullptr, chunks.known(),
      /*tries_library=*/false);
}

kernel::GpuAttr chooseGpuSchedule(const KernelGraph &graph, int capability) {
  const NestSchedule inOrder{llvm::to_vector(graph.loops())};
  const auto by = [&](GpuStrategy strategy, const NestSchedule &results,
                      bool triesLibrary = false) {
    MLIRContext *context = graph.kernel.getContext();
    return kernel::GpuAttr::get(context, strategy, results.toAttribute(context, graph.loops()),
                                /*reductions=*/nullptr, /*group=*/nullptr, /*chunks=*/std::nullopt,
                                triesLibrary);
  };
  if (const Node *contraction = graph.contraction()) {
    const bool hasTensorCores =
        capability >= kTensorCoreCapability && suitsTensorCores(*contraction);
    const Int products = maxPointsOf(graph, graph.loops()) * maxPointsOf(graph, contraction->loops);
    return by(hasTensorCores ? GpuStrategy::TensorCoreMatmul : GpuStrategy::Matmul, inOrder,
              isa<FloatType>(contraction->element()) &&
                  !products.isAtMost(kMinLibraryProducts - 1));
  }
  if (!graph.isStage() && graph.work().isAtMost(kMaxSerialWork))
    return by(GpuStrategy::Serial, inOrder);
  if (graph.stores()[0]->kind == Node::Kind::Cumulative)
    return by(GpuStrategy::Scan, inOrder);
  if (graph.orderedScatter())
    return by(GpuStrategy::Scatter, inOrder);
  const SmallVector<const Node *> reductions = sharedReductions(graph);
  return reductions.empty() ? by(GpuStrategy::Elementwise, chooseElementwise(graph))
                            : chooseReductions(graph, reductions);
}

} // namespace tnp::codegen
