// Follows updates through a block, and finds the way of each value that it yields.
#include "Codegen/Buffers/Lifetimes.h"

#include "Codegen/Kernels/Tensors.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Lifetimes::Lifetimes(Block &block, ArrayRef<Value> carries, const Nesting &nesting)
    : carries(carries) {
  findChains(block, nesting);
  findRoutes(block);
}

Value Lifetimes::rootOf(Value tensor) const {
  return roots.lookup_or(ownerOf(tensor), ownerOf(tensor));
}

static bool isMadeIn(Block &block, Value value) {
  return value.getDefiningOp() && value.getParentBlock() == &block;
}

void Lifetimes::findChains(Block &block, const Nesting &nesting) {
  DenseMap<Value, Operation *> lastUser;
  for (Operation &op : block)
    for (Value value : nesting.valuesUsedBy(&op))
      lastUser[ownerOf(value)] = &op;

  for (Operation &op : block) {
    DenseMap<Value, int> uses;
    for (Value value : nesting.valuesUsedBy(&op)) {
      ++uses[ownerOf(value)];
      ends[rootOf(value)] = &op;
    }
    for (OpResult result : op.getResults()) {
      // A branch orders its own reads before its updates. Anything else may do both at once.
      const Value origin = nesting.originOf(result), owner = origin ? ownerOf(origin) : Value();
      if (owner && (isMadeIn(block, owner) || llvm::is_contained(carries, owner)) &&
          lastUser[owner] == &op && (isa<scf::IfOp>(op) || uses[owner] == 1)) {
        roots[result] = rootOf(owner);
        lastUser[owner] = nullptr;
      }
      ends[rootOf(result)] = &op;
    }
  }
}

void Lifetimes::findRoutes(Block &block) {
  DenseSet<Value> placed;
  for (auto [carry, yielded] : llvm::zip_equal(carries, block.getTerminator()->getOperands())) {
    const Value root = rootOf(yielded);
    Operation *needed = carry ? endOf(carry) : nullptr;
    if (root == carry)
      routes.push_back(Route::InPlace);
    else if (!isMadeIn(block, root) || !placed.insert(root).second)
      routes.push_back(Route::Copy);
    else if (needed && !needed->isBeforeInBlock(root.getDefiningOp()))
      routes.push_back(Route::Blocked);
    else
      routes.push_back(Route::Direct);
  }
}

} // namespace tnp::codegen
