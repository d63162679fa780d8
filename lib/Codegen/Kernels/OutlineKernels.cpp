// Gives each kernel a function of its own.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Kernel/Symbols.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "Codegen/Passes.h.inc"

/// What `explain` and a profiler call it, before its number.
static StringRef kindOf(Operation *op) {
  auto dispatch = dyn_cast<kernel::DispatchOp>(op);
  if (!dispatch)
    return "sweep";
  Operation *sole = dispatch.getSoleOp();
  return sole ? sole->getName().stripDialect() : "kernel";
}

namespace {

struct OutlineKernelsPass : impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    llvm::StringMap<size_t> counts;
    for (kernel::KernelOpInterface op : kernelsIn(getOperation())) {
      if (!op.isOnBuffers()) {
        op.emitOpError("must be on buffers");
        return signalPassFailure();
      }
      ImplicitLocOpBuilder b(op.getLoc(), op);
      const StringRef kind = kindOf(op);
      auto function = func::FuncOp::create(op.getLoc(), (kind + Twine(counts[kind]++)).str(),
                                           b.getFunctionType(op.getArrays().getTypes(), {}));
      function.setPrivate();
      symbols.insert(function);
      func::CallOp::create(b, function, op->getOperands());
      b.setInsertionPointToEnd(function.addEntryBlock());
      // A static kernel needs no second walk over its body.
      if (!op.getSymbols().empty())
        for (const core::Atom *symbol : kernel::symbolsIn(op))
          kernel::addSymbolArgument(function, *symbol);
      op->moveBefore(func::ReturnOp::create(b));
      op->setOperands(function.getArguments());
    }
  }
};

} // namespace

} // namespace tnp::codegen
