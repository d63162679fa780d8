// Reductions: each thread folds its share of the terms, and a group of threads combines their
// results by shuffles and through shared memory. A second launch combines those of several blocks.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Loops/Accumulator.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// The terms that one thread takes: every `step`th from `first`, which is less than `step`.
struct Share {
  Int first = 0, step = 1;
};

/// Folds a `share` of `count` terms, of which there are `most` at most.
Values foldShare(Accumulator &accumulator, Share share, Int count, Int most, int64_t width,
                 Accumulator::Step take) {
  const Int iterations =
      (count % share.step).is(0) ? count / share.step : ceilDiv(count - share.first, share.step);
  const auto step = [&](Int iteration, const Values &sofar) {
    return take(share.first + iteration * share.step, sofar);
  };
  return ceilDiv(most, share.step).isAtMost(kPlainRun)
             ? accumulator.foldPlainly({{0, iterations}}, width, step)
             : accumulator.foldCompensated({{0, iterations}}, width, step);
}

Values foldTerms(const Node &node, Evaluator point, const ThreadMapping &mapping, Share share) {
  point.hoist(operandsOf(node));
  Accumulator accumulator(node, point);
  Values total;
  if (!mapping.vectors.is(0))
    total = accumulator.combineLanes(
        foldShare(accumulator, share, mapping.vectors, mapping.maxPoints / mapping.width,
                  mapping.width, [&](Int index, const Values &sofar) {
                    return accumulator.accumulate(mapping.vectorAt(point, index), sofar);
                  }));
  if (mapping.singles.is(0))
    return total;
  const Values rest =
      foldShare(accumulator, share, mapping.singles,
                mapping.singles.known() ? mapping.singles : mapping.maxPoints, 1,
                [&](Int index, const Values &sofar) {
                  return accumulator.accumulate(mapping.singleAt(point, index), sofar);
                });
  return total.empty() ? rest : accumulator.combine(rest, total);
}

/// Each warp leaves its values in shared memory, and every thread combines those of its group.
Values combineWarps(GpuBuilder &b, const ThreadGroup &group, Accumulator &accumulator,
                    Values values) {
  const Int stride = group.stride;
  b.borrowingShared([&] {
    const Int lane = b.thread() % kWarpThreads, warp = b.thread() / kWarpThreads,
              warps = group.span() / kWarpThreads;
    const auto buffers = llvm::map_to_vector(values, [&](Value value) {
      return b.shared(value.getType(), kBlockWarps * stride.known().value_or(kWarpThreads));
    });
    b.ifBelow(lane, stride, [&] {
      for (auto [value, buffer] : llvm::zip_equal(values, buffers))
        b.storeAt(value, buffer, warp * stride + lane);
    });
    b.barrier();
    const auto valuesOf = [&](Int other) {
      return llvm::map_to_vector<2>(llvm::seq(values.size()), [&](size_t result) {
        return b.loadAt(buffers[result], values[result].getType(),
                        (warp - warp % warps + other) * stride + lane % stride);
      });
    };
    values = b.fold({{1, warps}}, valuesOf(0), [&](Int other, const Values &sofar) {
      return accumulator.combine(valuesOf(other), sofar);
    });
  });
  return values;
}

/// What the whole group makes of each member's `values`.
Values combineGroup(GpuBuilder &b, const ThreadGroup &group, Accumulator &accumulator,
                    Values values) {
  const SmallVector<Type> types(ValueRange(values).getTypes());
  // A butterfly over the lanes of the group, which leaves the total with each of them.
  for (int32_t distance = 1; distance < kWarpThreads; distance *= 2)
    values = b.branchIfBelow(
        distance - group.stride, group.span() - group.stride, types, [&](bool isWithin) {
          return isWithin
                     ? accumulator.combine(
                           llvm::map_to_vector<2>(
                               values, [&](Value value) { return b.exchange(value, distance); }),
                           values)
                     : values;
        });
  return b.branchIfBelow(kWarpThreads, group.span(), types, [&](bool spansWarps) {
    return spansWarps ? combineWarps(b, group, accumulator, values) : values;
  });
}

class Reductions {
public:
  Reductions(GpuBuilder &builder, const Evaluator &outside)
      : b(builder), outside(outside), graph(outside.graph), nodes(sharedReductions(graph)),
        results(graph, graph.loops()) {}

  void emit(kernel::GpuAttr schedule) {
    SmallVector<NestSchedule> nests;
    SmallVector<ThreadMapping, 1> mappings;
    for (auto [node, nest] : llvm::zip_equal(nodes, schedule.getReductions())) {
      nests.push_back(NestSchedule::of(cast<kernel::NestAttr>(nest), node->loops));
      mappings.emplace_back(b, graph, nests.back(), operandsOf(*node));
    }
    // What the schedule leaves open follows from the extents, as the code runs.
    auto [group, chunks] = ReductionGrid::of(
        graph, nests, schedule.getStrategy() == kernel::GpuStrategy::RowReduction);
    if (const DenseI64ArrayAttr given = schedule.getGroup())
      group = {given[0], given[1]};
    if (const std::optional<int64_t> given = schedule.getChunks())
      chunks = *given;
    for (const Node *node : chunks.is(1) ? Nodes() : Nodes(nodes))
      for (const Use identity : node->identities)
        partials[node].push_back(
            b.scratch(identity.node->element(), ifLess(1, chunks, chunks * results.singles, 0)));

    launch(group, chunks, [&](size_t number, const Evaluator &point, Int, Share share) {
      return foldTerms(*nodes[number], point, mappings[number], share);
    });
    b.ifBelow(1, chunks, [&] {
      launch(ThreadGroup::of(results.singles, chunks, /*alongTerms=*/false, /*onOneBlock=*/false),
             1, [&](size_t number, Evaluator point, Int result, Share share) {
               const Node &node = *nodes[number];
               Accumulator accumulator(node, point);
               return foldShare(
                   accumulator, share, chunks, chunks, 1, [&](Int chunk, const Values &sofar) {
                     Values part;
                     for (auto [pointer, like] : llvm::zip_equal(partials[&node], sofar))
                       part.push_back(
                           b.loadAt(pointer, like.getType(), chunk * results.singles + result));
                     return accumulator.combine(part, sofar);
                   });
             });
    });
  }

private:
  /// `fold` gives what a thread makes of its share, for one of the nodes and one result. Threads
  /// beyond the last result repeat its work, so that all come to each shuffle and barrier.
  void launch(const ThreadGroup &group, Int chunks,
              function_ref<Values(size_t, const Evaluator &, Int, Share)> fold) {
    const std::array<Int, 2> grid{chunks, group.blocksFor(results.singles)};
    b.forEachBlock(grid[0] * grid[1], [&](Int block) {
      const SmallVector<Int> position = delinearize(block, grid);
      const Int thread = b.thread(), member = thread / group.stride % group.size;
      const Int wanted = position[1] * (kBlockThreads / group.size) +
                         thread / group.span() * group.stride + thread % group.stride;
      const Int result = min(wanted, results.singles - 1);
      Evaluator point = results.singleAt(outside, result);
      SmallVector<Values> totals;
      for (auto [number, node] : llvm::enumerate(nodes)) {
        Accumulator accumulator(*node, point);
        const Values own =
            fold(number, point, result, {position[0] * group.size + member, chunks * group.size});
        point.define(*node, totals.emplace_back(combineGroup(b, group, accumulator, own)));
      }
      b.ifBelow(member + (wanted - result), 1, [&] {
        b.branchIfBelow(1, chunks, [&](bool isPartial) {
          if (!isPartial)
            return emitStores(point);
          for (auto [node, values] : llvm::zip_equal(nodes, totals))
            for (auto [value, pointer] : llvm::zip_equal(values, partials[node]))
              b.storeAt(value, pointer, position[0] * results.singles + result);
        });
      });
    });
  }

  GpuBuilder &b;
  const Evaluator &outside;
  const KernelGraph &graph;
  SmallVector<const Node *> nodes;
  const ThreadMapping results;
  /// For each result of a node: what each chunk of the terms gave, chunk after chunk.
  DenseMap<const Node *, Values> partials;
};

} // namespace

Values reduceSerially(const Node &node, Evaluator &point) {
  return foldTerms(node, point, ThreadMapping(point.graph, node.loops), {});
}

void emitReductions(GpuBuilder &builder, const Evaluator &outside, kernel::GpuAttr schedule) {
  Reductions(builder, outside).emit(schedule);
}

} // namespace tnp::codegen
