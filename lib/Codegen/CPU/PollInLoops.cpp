// Makes a function's long loops ask the application now and then whether to go on.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/LoopBuilder.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_POLLINLOOPSPASS
#include "Codegen/Passes.h.inc"

namespace {

/// Work counts ops, and the bytes that kernels take. A poll costs a few nanoseconds, which this
/// much between two of them hides.
constexpr double kWorkPerPoll = 1 << 16;
/// A loop of no more than this is over in some milliseconds, and needs no poll of its own.
constexpr double kMaxUnpolledWork = 1 << 24;

class Poller {
public:
  explicit Poller(func::FuncOp main) : main(main) {}

  /// Gives the work of `op` that no poll inside it counts.
  double visit(Operation *op) {
    double work = 1;
    if (isa<func::CallOp, rt::CallOp>(op))
      for (const Type type : op->getOperandTypes())
        work += isa<MemRefType>(type) ? bytesOf(type) : 0;
    for (Region &region : op->getRegions())
      for (Operation &inner : llvm::make_early_inc_range(region.getOps()))
        work += visit(&inner);
    if (!isa<scf::ForOp, scf::WhileOp>(op))
      return work;
    if (auto counted = dyn_cast<scf::ForOp>(op))
      if (const std::optional<APInt> iterations = counted.getStaticTripCount();
          iterations && work * iterations->roundToDouble() <= kMaxUnpolledWork)
        return work * iterations->roundToDouble();
    poll(op->getRegions().back().front(), static_cast<int64_t>(std::min(work, kWorkPerPoll)));
    return 1;
  }

private:
  void poll(Block &body, int64_t work) {
    LoopBuilder b(main.getLoc(), &main.front().front());
    if (!count) {
      count = b.allocate(b.getI64Type(), 1);
      b.store(b.zeros(b.getI64Type(), 1), count);
    }
    b.setInsertionPoint(body.getTerminator());
    const Int sum = Int(b, b.load(count, b.getI64Type(), 1)) + work;
    const Values next =
        b.branchIfBelow(sum, static_cast<int64_t>(kWorkPerPoll), b.getI64Type(), [&](bool isEarly) {
          if (isEarly)
            return Values{sum.materialize(b)};
          const Value stops = callRuntime(b, abi::kPollName, b.getI64Type(), {}).front();
          rt::RaiseOp::create(b, b.isBelow(0, {b, stops}), abi::ErrorKind::Value, "interrupted",
                              stops);
          return Values{stops};
        });
    b.store(next[0], count);
  }

  func::FuncOp main;
  /// The work since the last poll.
  Value count;
};

struct PollInLoopsPass : impl::PollInLoopsPassBase<PollInLoopsPass> {
  void runOnOperation() override {
    if (auto main = getOperation().lookupSymbol<func::FuncOp>("main"))
      Poller(main).visit(main);
  }
};

} // namespace

} // namespace tnp::codegen
