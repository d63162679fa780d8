// Follows updates through a block, and finds the way of each value that it yields.
#include "Codegen/Buffers/Lifetimes.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Core/Conditions.h"
#include "RuntimeCalls/RuntimeCalls.h"

using namespace mlir;

namespace tnp::codegen {

Lifetimes::Lifetimes(Block &block, ArrayRef<Value> carries, const Nesting &nesting,
                     ArrayRef<Value> preserved)
    : carries(carries) {
  findChains(block, nesting, preserved);
  findRoutes(block);
}

/// A check or a call can fail, and so can the allocation for a computed extent. A loop can be
/// interrupted.
static bool canStopEarly(func::FuncOp function) {
  const auto visit = [](Operation *op) {
    if (isa<rt::RaiseOp, rt::CallOp, kernel::BindOp, LoopLikeOpInterface>(op))
      return WalkResult::interrupt();
    return isa<kernel::KernelOpInterface>(op) ? WalkResult::skip() : WalkResult::advance();
  };
  return function.walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

Lifetimes Lifetimes::of(func::FuncOp function, const Nesting &nesting) {
  Block &body = function.front();
  Lifetimes life(body, tiedArgumentsOf(function), nesting);
  if (llvm::count(life.carries, Value()) == std::ssize(life.carries) || !canStopEarly(function))
    return life;

  // After a failure the caller still sees its buffers, so they must not serve other values on the
  // way. An argument is updated in place only if that leads to its result. Any other result is
  // written at once, by a kernel or a copy, since neither can fail.
  SmallVector<Value> preserved;
  for (auto [route, argument] : llvm::zip_equal(life.routes, life.carries))
    if (route != Route::InPlace)
      preserved.push_back(argument);
  life = Lifetimes(body, life.carries, nesting, preserved);
  for (auto [route, argument, result] :
       llvm::zip_equal(life.routes, life.carries, body.getTerminator()->getOperands()))
    if (const Value root = life.rootOf(result);
        argument && route == Route::Direct &&
        (root != ownerOf(result) || !root.getDefiningOp<kernel::KernelOpInterface>()))
      route = Route::Copy;
  return life;
}

SmallVector<Value> Lifetimes::carriesOf(scf::IfOp branch, const Nesting &nesting) const {
  return llvm::map_to_vector(branch->getResults(), [&](OpResult result) {
    return rootOf(result) == result ? Value() : ownerOf(nesting.originOf(result));
  });
}

Value Lifetimes::rootOf(Value tensor) const {
  return roots.lookup_or(ownerOf(tensor), ownerOf(tensor));
}

static bool isMadeIn(Block &block, Value value) {
  return value.getDefiningOp() && value.getParentBlock() == &block;
}

/// The value whose memory `result` can take over, or null.
static Value predecessorOf(OpResult result, const Nesting &nesting) {
  // A time sweep alternates between its scratch and its result, and ends in the result. If it has
  // an even number of iterations, it can start there too.
  if (auto sweep = dyn_cast<kernel::TimeSweepOp>(result.getOwner()))
    return core::surelyEqual(sweep.getIterations() % 2, 0)
               ? sweep.getCarries()[result.getResultNumber()]
               : Value();
  return nesting.originOf(result);
}

void Lifetimes::findChains(Block &block, const Nesting &nesting, ArrayRef<Value> preserved) {
  DenseMap<Value, Operation *> lastUser;
  for (Operation &op : block)
    for (Value value : nesting.valuesUsedBy(&op))
      lastUser[ownerOf(value)] = &op;
  for (const Value value : preserved)
    lastUser.erase(value);

  for (Operation &op : block) {
    DenseMap<Value, int> uses;
    for (Value value : nesting.valuesUsedBy(&op)) {
      ++uses[ownerOf(value)];
      ends[rootOf(value)] = &op;
    }
    for (OpResult result : op.getResults()) {
      // A branch orders its own reads before its updates. Anything else may do both at once.
      const Value origin = predecessorOf(result, nesting),
                  owner = origin ? ownerOf(origin) : Value();
      if (owner && (isMadeIn(block, owner) || llvm::is_contained(carries, owner)) &&
          lastUser[owner] == &op && (isa<scf::IfOp>(op) || uses[owner] == 1)) {
        roots[result] = rootOf(owner);
        lastUser[owner] = nullptr;
      }
      ends[rootOf(result)] = &op;
    }
  }
}

/// Whether `root` surely fits the memory for `yielded`, and the size of that is known in time. A
/// reshape between computed extents is checked only after its operand has been written.
static bool fitsPlaceOf(Value root, Value yielded) {
  const Shape own = extentsOf(root), wanted = extentsOf(yielded);
  return (!core::isComputed(own) && !core::isComputed(wanted)) ||
         (!own.product().is_static() && core::areIdentical(own.product(), wanted.product()));
}

void Lifetimes::findRoutes(Block &block) {
  DenseSet<Value> placed;
  for (auto [carry, yielded] : llvm::zip_equal(carries, block.getTerminator()->getOperands())) {
    const Value root = rootOf(yielded);
    Operation *needed = carry ? endOf(carry) : nullptr;
    if (root == carry)
      routes.push_back(Route::InPlace);
    else if (!isMadeIn(block, root) || !fitsPlaceOf(root, yielded) || !placed.insert(root).second)
      routes.push_back(Route::Copy);
    else if (needed && !needed->isBeforeInBlock(root.getDefiningOp()))
      routes.push_back(Route::Blocked);
    else
      routes.push_back(Route::Direct);
  }
}

} // namespace tnp::codegen
