// Moves each sort into a kernel of its own.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINESORTSPASS
#include "Codegen/Passes.h.inc"

namespace {

struct OutlineSortsPass : impl::OutlineSortsPassBase<OutlineSortsPass> {
  void runOnOperation() override {
    SmallVector<ordered::SortOp> sorts;
    getOperation().walk([&](ordered::SortOp sort) { sorts.push_back(sort); });
    SymbolTable symbols(getOperation());
    for (auto [number, sort] : llvm::enumerate(sorts)) {
      func::FuncOp kernel = createKernel(symbols, sort.getLoc(), "sort" + Twine(number));
      ImplicitLocOpBuilder b(sort.getLoc(), sort);
      kernel.setFunctionType(b.getFunctionType(sort.getInput().getType(), sort.getType()));
      sort->replaceAllUsesWith(func::CallOp::create(b, kernel, sort.getInput()));
      b.setInsertionPointToEnd(kernel.addEntryBlock());
      sort->moveBefore(func::ReturnOp::create(b, sort.getResult()));
      sort->setOperand(0, kernel.getArgument(0));
    }
  }
};

} // namespace

} // namespace tnp::codegen
