// Branches and calls for arithmetic that is written once for any number of lanes.
#include "Codegen/Math/Lanes.h"

#include "Codegen/Loops/Calls.h"
#include "Core/Assert.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {

Expr inAnyLane(Expr condition) {
  if (widthOf(condition) == 1)
    return condition;
  ImplicitLocOpBuilder &b = condition.builder();
  return {b, vector::ReductionOp::create(b, vector::CombiningKind::OR, Value(condition))};
}

Exprs selectLazily(Expr condition, function_ref<Exprs()> compute, const Exprs &otherwise) {
  ImplicitLocOpBuilder &b = condition.builder();
  const auto unchanged = llvm::to_vector_of<Value>(otherwise);
  auto branch = scf::IfOp::create(b, ValueRange(unchanged).getTypes(), inAnyLane(condition),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  SmallVector<Value> selected;
  for (const Exprs computed = compute(); auto [next, old] : llvm::zip_equal(computed, otherwise))
    selected.push_back(select(condition, next, old));
  scf::YieldOp::create(b, selected);
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, unchanged);
  return llvm::map_to_vector<2>(branch.getResults(), [&](Value value) { return Expr(b, value); });
}

/// The `lanes` of `whole` from `first` on. Those beyond its end repeat its last one, since other
/// values could take a slow path.
static Value takeLanes(LoopBuilder &b, Value whole, int64_t first, int64_t lanes) {
  const int64_t width = widthOf(whole);
  if (width == 1 || width == lanes)
    return b.widen(whole, lanes);
  if (lanes == 1)
    return b.lane(whole, first);
  return b.shuffle(whole, lanes, [&](int64_t lane) { return std::min(first + lane, width - 1); });
}

/// The first `width` lanes of `parts`, in a row.
static Value joinLanes(LoopBuilder &b, ArrayRef<Value> parts, int64_t width) {
  const int64_t lanes = widthOf(parts.front());
  if (width == 1)
    return b.lane(parts.front(), 0);
  if (width == lanes)
    return parts.front();
  if (lanes == 1)
    return vector::FromElementsOp::create(b, typeAtWidth(parts.front().getType(), width), parts);
  return b.shuffle(parts, width, std::identity());
}

void replaceByCalls(Operation *op, StringRef function, int64_t lanes) {
  const Type type = op->getResult(0).getType();
  TNP_ASSERT(llvm::all_of(op->getOperandTypes(), [&](Type each) { return each == type; }),
             "a function of lanes takes the type that it gives");
  LoopBuilder b(op->getLoc(), op);
  const int64_t width = widthOf(op->getResult(0));
  const SmallVector<Type> types(op->getNumResults(),
                                typeAtWidth(getElementTypeOrSelf(type), lanes));
  SmallVector<SmallVector<Value>, 2> parts(op->getNumResults());
  for (int64_t first = 0; first < width; first += lanes) {
    const auto arguments = llvm::map_to_vector(
        op->getOperands(), [&](Value whole) { return takeLanes(b, whole, first, lanes); });
    for (auto [list, part] : llvm::zip_equal(parts, callRuntime(b, function, types, arguments)))
      list.push_back(part);
  }
  IRRewriter(op).replaceOp(op, llvm::map_to_vector(parts, [&](ArrayRef<Value> list) {
                             return joinLanes(b, list, width);
                           }));
}

} // namespace tnp::codegen
