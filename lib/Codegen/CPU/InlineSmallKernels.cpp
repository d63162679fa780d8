// Copies the kernels that take less time than a call into the loops that call them.
#include "Codegen/CPU/InlineSmallKernels.h"

#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_INLINESMALLKERNELSPASS
#include "Codegen/Passes.h.inc"

/// Enough for two reductions at three widths each. The caller is one function, which LLVM compiles
/// on one thread, and in more than linear time.
constexpr int64_t kMaxInlinedOps = 512;

static bool isStraight(Block &body) {
  return llvm::none_of(body, [](Operation &op) { return op.getNumRegions() > 0; });
}

/// Whether `block` is little code, and needs no threads and no workspace.
static bool isLight(Block &block) {
  int64_t count = 0;
  const auto visit = [&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    count += op->hasTrait<OpTrait::ConstantLike>() ? 0 : 1;
    return count > kMaxInlinedOps || isa<scf::ForallOp>(op) ||
                   (call && call.getCallee() == StringRef(abi::kWorkspaceName))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !block.walk(visit).wasInterrupted();
}

bool takesSymbols(func::FuncOp function) {
  return !function.isDeclaration() && llvm::any_of(function.getArguments(), kernel::symbolOf);
}

/// The branch between short rows and long ones, if all the kernel does before it is to find its
/// buffers and extents, and the short side is light.
static scf::IfOp findShortRows(Block &body) {
  auto branch = dyn_cast_if_present<scf::IfOp>(body.getTerminator()->getPrevNode());
  const auto isPrologue = [&](Operation &op) {
    return &op == branch || wouldOpBeTriviallyDead(&op);
  };
  return branch && branch.elseBlock() && llvm::all_of(body.without_terminator(), isPrologue) &&
                 isLight(*branch.thenBlock())
             ? branch
             : nullptr;
}

/// Puts a copy of `body` before `call`, and gives its ops.
static SmallVector<Operation *> copyBefore(func::CallOp call, Block &body) {
  OpBuilder b(call);
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  return llvm::map_to_vector(body.without_terminator(), [&](Operation &op) {
    Operation *copy = b.clone(op, mapping);
    copy->walk([&](scf::ForOp loop) { loop->setAttr(kInlinedLoopAttribute, b.getUnitAttr()); });
    return copy;
  });
}

/// Gives `call` copies of the single elements on the stack. If it had their addresses, they could
/// not stay in registers in the iterations that skip it.
static void passCopiesOfScalars(func::CallOp call) {
  for (const Value operand : SetVector<Value>(llvm::from_range, call->getOperands())) {
    auto scalar = operand.getDefiningOp<memref::AllocaOp>();
    if (!scalar || !scalar.getType().hasStaticShape() || scalar.getType().getNumElements() != 1)
      continue;
    ImplicitLocOpBuilder b(call.getLoc(), scalar);
    const Value copy = b.clone(*scalar)->getResult(0);
    call->replaceUsesOfWith(operand, copy);
    b.setInsertionPoint(call);
    memref::CopyOp::create(b, operand, copy);
    b.setInsertionPointAfter(call);
    memref::CopyOp::create(b, copy, operand);
  }
}

/// Long rows keep the call, and the kernel then tests their length again.
static void inlineShortRows(func::CallOp call, Block &body) {
  const SmallVector<Operation *> copies = copyBefore(call, body);
  Block &longRows = *cast<scf::IfOp>(copies.back()).elseBlock();
  while (Operation *op = longRows.getTerminator()->getPrevNode())
    op->erase();
  call->moveBefore(longRows.getTerminator());
  passCopiesOfScalars(call);
  // Stack space that only tasks used must not be taken anew in each iteration.
  for (Operation *op : llvm::reverse(copies))
    if (isOpTriviallyDead(op))
      op->erase();
}

/// The back end leaves other loops alone, since a kernel's own are vectorized already.
static void offerToVectorizer(scf::ForOp loop) {
  MLIRContext *context = loop.getContext();
  loop->setAttr("loop_annotation",
                LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, {}, {}, {}, {}, {}, {}, {},
                                              /*mustProgress=*/BoolAttr::get(context, true), {}, {},
                                              {}, {}));
}

namespace {

struct InlineSmallKernelsPass : impl::InlineSmallKernelsPassBase<InlineSmallKernelsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    const SymbolTable symbols(getOperation());
    SmallVector<func::CallOp> calls;
    getOperation().walk([&](func::CallOp call) { calls.push_back(call); });
    DenseSet<Operation *> inlined;
    for (func::CallOp call : calls) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (!call->getParentOfType<LoopLikeOpInterface>() || !callee || !callee.isPrivate() ||
          !callee.getBody().hasOneBlock() || callee.getNumResults() > 0)
        continue;
      Block &body = callee.front();
      // A loop of run-time extent may be short. One of static extent hides the call, or it would
      // have been unrolled. A stage is called from a task, for a whole tile.
      const bool mayBeShort =
          takesSymbols(callee) && call->getParentOfType<func::FuncOp>().isPublic();
      if (auto loop =
              dyn_cast<scf::ForOp>(call->getParentOfType<LoopLikeOpInterface>().getOperation());
          loop && isStraight(body))
        offerToVectorizer(loop);
      if (isStraight(body) || (mayBeShort && isLight(body))) {
        copyBefore(call, body);
        inlined.insert(callee);
        call.erase();
      } else if (mayBeShort && findShortRows(body)) {
        inlineShortRows(call, body);
      }
    }
    getOperation().walk(
        [&](func::CallOp call) { inlined.erase(symbols.lookup(call.getCallee())); });
    for (Operation *callee : inlined)
      callee->erase();
  }
};

} // namespace
} // namespace tnp::codegen
