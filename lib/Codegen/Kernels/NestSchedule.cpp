// Converts between the numbers of loops in the IR and those in a graph.
#include "Codegen/Kernels/NestSchedule.h"

using namespace mlir;

namespace tnp::codegen {

NestSchedule NestSchedule::of(kernel::NestAttr nest, ArrayRef<LoopId> loops) {
  NestSchedule schedule;
  for (const int64_t number : nest.getOrder().asArrayRef())
    schedule.loops.push_back(loops[number]);
  if (const std::optional<int64_t> number = nest.getVector()) {
    schedule.vectorLoop = loops[*number];
    schedule.widths = {nest.getUnroll() * nest.getLanes(), nest.getLanes()};
  }
  schedule.transposes = nest.getTransposes();
  return schedule;
}

kernel::NestAttr NestSchedule::toAttribute(MLIRContext *context, ArrayRef<LoopId> numbered,
                                           ArrayRef<int64_t> tile) const {
  const auto numberOf = [&](LoopId loop) -> int64_t {
    return llvm::find(numbered, loop) - numbered.begin();
  };
  return kernel::NestAttr::get(
      context, DenseI64ArrayAttr::get(context, llvm::map_to_vector(loops, numberOf)),
      llvm::transformOptional(vectorLoop, numberOf), widths.back(), widths.front() / widths.back(),
      tile.empty() ? nullptr : DenseI64ArrayAttr::get(context, tile), transposes);
}

bool fits(kernel::NestAttr nest, const KernelGraph &graph, ArrayRef<LoopId> loops) {
  const std::optional<int64_t> vector = nest.getVector();
  return nest.getOrder().size() == std::ssize(loops) &&
         (!vector || graph.canVectorize(loops[*vector]));
}

bool fit(ArrayAttr nests, const KernelGraph &graph, Nodes reductions) {
  return llvm::equal(nests ? nests.getValue() : ArrayRef<Attribute>(), reductions,
                     [&](Attribute nest, const Node *reduction) {
                       return fits(cast<kernel::NestAttr>(nest), graph, reduction->loops);
                     });
}

} // namespace tnp::codegen
