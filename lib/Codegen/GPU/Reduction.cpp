// Reductions: each thread folds its share of the terms, and a team of threads combines their
// results by shuffles and through shared memory. A second launch combines those of several blocks.
#include "Codegen/GPU/Emitters.h"
#include "Codegen/Loops/Accumulator.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// Fewer terms for each thread would spend the time on combining.
constexpr int64_t kMinShare = 4;
/// A second launch costs about as much as this many more terms for each thread.
constexpr int64_t kMinChunkShare = 16;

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

Values foldTerms(const Node &node, Evaluator point, const Walk &walk, Share share) {
  point.hoist(operandsOf(node));
  Accumulator accumulator(node, point);
  Values total;
  if (!walk.vectors.is(0))
    total = accumulator.combineLanes(
        foldShare(accumulator, share, walk.vectors, walk.mostPoints / walk.width, walk.width,
                  [&](Int index, const Values &sofar) {
                    return accumulator.accumulate(walk.vectorAt(point, index), sofar);
                  }));
  if (walk.singles.is(0))
    return total;
  const Values rest = foldShare(accumulator, share, walk.singles,
                                walk.singles.known() ? walk.singles : walk.mostPoints, 1,
                                [&](Int index, const Values &sofar) {
                                  return accumulator.accumulate(walk.singleAt(point, index), sofar);
                                });
  return total.empty() ? rest : accumulator.combine(rest, total);
}

/// The `size` threads that work on one result. They lie `stride` apart, between those of the
/// neighbouring results. Both are powers of two.
struct Team {
  /// For terms that lie side by side, or else for results whose terms do.
  static Team of(Int results, Int terms, bool alongTerms, bool isInLaunch) {
    const Int threads = (isInLaunch ? 1 : kEnoughBlocks) * kBlockThreads;
    const Int useful = terms / kMinShare, needed = ceilDiv(threads, results);
    if (alongTerms)
      return {1, powerOfTwoFor(min(useful, max(needed, kWarpThreads)), kBlockThreads)};
    // The stages of a sweep have taken most of the shared memory.
    const Int stride = isInLaunch ? 1 : powerOfTwoFor(results, kWarpThreads);
    return {stride, min(powerOfTwoFor(min(useful, needed), kBlockThreads), kBlockThreads / stride)};
  }

  Int span() const { return stride * size; }
  Int blocksFor(Int results) const { return ceilDiv(results, kBlockThreads / size); }

  /// What the whole team makes of each member's `values`.
  Values combine(GpuBuilder &b, Accumulator &accumulator, Values values) const {
    const SmallVector<Type> types(ValueRange(values).getTypes());
    for (int32_t distance = 1; distance < kWarpThreads; distance *= 2)
      values = b.branchIfBelow(distance - stride, span() - stride, types, [&](bool isWithin) {
        return isWithin ? accumulator.combine(
                              llvm::map_to_vector<2>(
                                  values, [&](Value value) { return b.exchange(value, distance); }),
                              values)
                        : values;
      });
    return b.branchIfBelow(kWarpThreads, span(), types, [&](bool spansWarps) {
      return spansWarps ? combineWarps(b, accumulator, values) : values;
    });
  }

  Values combineWarps(GpuBuilder &b, Accumulator &accumulator, Values values) const {
    b.borrowingShared([&] {
      const Int lane = b.thread() % kWarpThreads, warp = b.thread() / kWarpThreads,
                warps = span() / kWarpThreads;
      const auto tables = llvm::map_to_vector(values, [&](Value value) {
        return b.shared(value.getType(), kBlockWarps * stride.known().value_or(kWarpThreads));
      });
      b.ifBelow(lane, stride, [&] {
        for (auto [value, table] : llvm::zip_equal(values, tables))
          b.storeAt(value, table, warp * stride + lane);
      });
      b.barrier();
      const auto valuesOf = [&](Int other) {
        return llvm::map_to_vector<2>(llvm::seq(values.size()), [&](size_t result) {
          return b.loadAt(tables[result], values[result].getType(),
                          (warp - warp % warps + other) * stride + lane % stride);
        });
      };
      values = b.fold({{1, warps}}, valuesOf(0), [&](Int other, const Values &sofar) {
        return accumulator.combine(valuesOf(other), sofar);
      });
    });
    return values;
  }

  Int stride, size;
};

class Reductions {
public:
  Reductions(GpuBuilder &builder, const Evaluator &outside, Nodes nodes)
      : b(builder), outside(outside), graph(outside.graph), nodes(nodes),
        results(graph, graph.loops()) {}

  void emit() {
    const bool alongTerms =
        llvm::any_of(nodes, [&](const Node *node) { return liesAlongTerms(*node); });
    SmallVector<Walk> walks;
    Int terms = 1;
    for (const Node *node : nodes) {
      const SmallVector<LoopId> loops = orderOf(*node);
      walks.push_back(alongTerms ? Walk(b, graph, loops, operandsOf(*node)) : Walk(graph, loops));
      terms = max(terms, walks.back().mostPoints / walks.back().width);
    }
    const Team team = Team::of(results.mostPoints, terms, alongTerms, b.isInLaunch());
    const Int chunks = b.isInLaunch() ? 1
                                      : max(min(kEnoughBlocks / team.blocksFor(results.singles),
                                                terms / (team.size * kMinChunkShare)),
                                            1);
    for (const Node *node : chunks.is(1) ? Nodes() : nodes)
      for (const Use identity : node->identities)
        partials[node].push_back(
            b.scratch(identity.node->element(), ifLess(1, chunks, chunks * results.singles, 0)));

    launch(team, chunks, [&](size_t number, const Evaluator &point, Int, Share share) {
      return foldTerms(*nodes[number], point, walks[number], share);
    });
    b.ifBelow(1, chunks, [&] {
      launch(Team::of(results.singles, chunks, false, false), 1,
             [&](size_t number, Evaluator point, Int result, Share share) {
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
  /// Whether a load of the terms is contiguous along `loop`, and each result has its own.
  bool streams(const Node &node, LoopId loop) const {
    return llvm::any_of(reachable(operandsOf(node), false), [&](const Node *load) {
      return load->buffer && isCoalesced(*load, loop) &&
             (graph.loops().empty() || load->variesAlong(graph.loops().back()));
    });
  }

  bool liesAlongTerms(const Node &node) const {
    return graph.loops().empty() ||
           llvm::any_of(node.loops, [&](LoopId loop) { return streams(node, loop); });
  }

  /// The contiguous loop goes last, unless an arg-reduction needs its terms in their order.
  SmallVector<LoopId> orderOf(const Node &node) const {
    SmallVector<LoopId> loops = node.loops;
    const auto contiguous =
        llvm::find_if(llvm::reverse(loops), [&](LoopId loop) { return streams(node, loop); });
    if (node.identities.size() == node.combiners.size() && contiguous != loops.rend())
      std::rotate(loops.rbegin(), contiguous, contiguous + 1);
    return loops;
  }

  /// `fold` gives what a thread makes of its share, for one of the nodes and one result. Threads
  /// beyond the last result repeat its work, so that all come to each shuffle and barrier.
  void launch(const Team &team, Int chunks,
              function_ref<Values(size_t, const Evaluator &, Int, Share)> fold) {
    const std::array<Int, 2> grid{chunks, team.blocksFor(results.singles)};
    b.forEachBlock(grid[0] * grid[1], [&](Int block) {
      const SmallVector<Int> position = delinearize(block, grid);
      const Int thread = b.thread(), member = thread / team.stride % team.size;
      const Int wanted = position[1] * (kBlockThreads / team.size) +
                         thread / team.span() * team.stride + thread % team.stride;
      const Int result = min(wanted, results.singles - 1);
      Evaluator point = results.singleAt(outside, result);
      SmallVector<Values> totals;
      for (auto [number, node] : llvm::enumerate(nodes)) {
        Accumulator accumulator(*node, point);
        const Values own =
            fold(number, point, result, {position[0] * team.size + member, chunks * team.size});
        point.define(*node, totals.emplace_back(team.combine(b, accumulator, own)));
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
  Nodes nodes;
  const Walk results;
  /// For each result of a node: what each chunk of the terms gave, chunk after chunk.
  DenseMap<const Node *, Values> partials;
};

} // namespace

Values reduceSerially(const Node &node, Evaluator &point) {
  return foldTerms(node, point, Walk(point.graph, node.loops), {});
}

void emitReductions(GpuBuilder &builder, const Evaluator &outside, Nodes reductions) {
  Reductions(builder, outside, reductions).emit();
}

} // namespace tnp::codegen
