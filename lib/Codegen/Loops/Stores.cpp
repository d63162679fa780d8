// What a kernel does at one point of its results: stores, a scatter, or a running combination.
#include "Codegen/Loops/Evaluator.h"

using namespace mlir;

namespace tnp::codegen {

static void emitCumulative(const Node &node, const Evaluator &point) {
  const LoopId loop = node.loops.front();
  const auto step = [&](Int index, const Values &sofar) {
    Evaluator here = point.at(loop, index);
    Value next = here.evaluate(node.operands[0]);
    if (!sofar.empty())
      next = here.applyBody(node.op, {next, sofar[0]}).front();
    here.write(node, next);
    return Values{here.b.widen(next, here.widthOf(node))};
  };
  // The first element is its own result, so the combiner needs no identity.
  point.b.fold({{1, point.graph.extent(loop)}}, step(0, {}), step);
}

void emitStores(Evaluator &point) {
  Nodes stores = point.graph.stores();
  if (stores[0]->kind == Node::Kind::Cumulative)
    return emitCumulative(*stores[0], point);
  // All loads come before any store, since LLVM cannot know that the buffers are distinct.
  const auto values = llvm::map_to_vector(
      stores, [&](const Node *store) { return point.evaluate(store->operands[0]); });
  if (stores[0]->kind == Node::Kind::Scatter)
    return point.scatter(*stores[0], values[0]);
  // The stores to one buffer go together, since they may merge into one.
  while (!stores.empty()) {
    const Nodes group =
        stores.take_while([&](const Node *store) { return store->buffer == stores[0]->buffer; });
    point.write(group, ArrayRef(values).take_back(stores.size()).take_front(group.size()));
    stores = stores.drop_front(group.size());
  }
}

} // namespace tnp::codegen
