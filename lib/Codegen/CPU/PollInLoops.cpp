// Makes a function's long loops ask the application now and then whether to go on.
#include "Codegen/CPU/InlineSmallKernels.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/LoopBuilder.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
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
/// In a body of fewer ops, counting each iteration would show.
constexpr double kTightBody = 256;

class Poller {
public:
  explicit Poller(func::FuncOp main) : main(main), functions(main->getParentOp()) {}

  /// Gives the work of `op` that nothing inside it counts.
  double visit(Operation *op) {
    double work = 1;
    const size_t countedBefore = countedAtRunTime;
    if (isa<func::CallOp, rt::CallOp>(op))
      work += visitCall(op);
    for (Region &region : op->getRegions())
      for (Operation &inner : llvm::make_early_inc_range(region.getOps()))
        work += visit(&inner);
    if (!isa<scf::ForOp, scf::WhileOp>(op))
      return work;
    if (auto counted = dyn_cast<scf::ForOp>(op)) {
      if (const std::optional<APInt> iterations = counted.getStaticTripCount();
          iterations && countedAtRunTime == countedBefore &&
          work * iterations->roundToDouble() <= kMaxUnpolledWork)
        return work * iterations->roundToDouble();
      // A poll would slow a kernel's own loop down, whose length the size of an array limits.
      if (op->hasAttr(kInlinedLoopAttribute)) {
        LoopBuilder b(op->getLoc(), op);
        add(b, asInt(b, counted.getUpperBound()) - asInt(b, counted.getLowerBound()));
        return work;
      }
      if (work <= kTightBody && !holdsLoop(counted) && countedAtRunTime == countedBefore &&
          counted.getConstantStep() == 1 && counted.getStep().getType().isInteger(64)) {
        pollInBlocks(counted, static_cast<int64_t>(work));
        return 1;
      }
    }
    LoopBuilder b(main.getLoc(), op->getRegions().back().front().getTerminator());
    poll(b, static_cast<int64_t>(std::min(work, kWorkPerPoll)));
    return 1;
  }

private:
  /// A call with run-time extents counts for itself, and only if it is reached: short rows skip it.
  double visitCall(Operation *op) {
    const auto buffers = llvm::filter_to_vector(
        op->getOperands(), [](Value operand) { return isa<MemRefType>(operand.getType()); });
    if (!hasRunTimeExtents(op)) {
      double bytes = 0;
      for (const Value buffer : buffers)
        bytes += bytesOf(buffer.getType());
      return bytes;
    }
    if (!op->getParentOfType<LoopLikeOpInterface>())
      return 0;
    LoopBuilder b(op->getLoc(), op);
    Int sum = 0;
    for (const Value buffer : buffers) {
      const auto type = cast<MemRefType>(buffer.getType());
      Int bytes = type.getElementTypeBitWidth() / 8;
      for (auto [axis, extent] : llvm::enumerate(type.getShape()))
        bytes =
            bytes * (ShapedType::isStatic(extent)
                         ? Int(extent)
                         : asInt(b, memref::DimOp::create(b, buffer, static_cast<int64_t>(axis))));
      sum = sum + bytes;
    }
    add(b, sum);
    return 0;
  }

  bool hasRunTimeExtents(Operation *op) const {
    if (auto call = dyn_cast<func::CallOp>(op))
      if (auto callee = functions.lookup<func::FuncOp>(call.getCallee());
          callee && takesSymbols(callee))
        return true;
    return llvm::any_of(op->getOperandTypes(), [](Type type) {
      return isa<MemRefType>(type) && !cast<MemRefType>(type).hasStaticShape();
    });
  }

  static Int asInt(LoopBuilder &b, Value number) {
    return {b, getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getI64Type(), number)};
  }

  Int loadCount(LoopBuilder &b) {
    if (!count) {
      LoopBuilder top(main.getLoc(), &main.front().front());
      count = top.allocate(top.getI64Type(), 1);
      top.store(top.zeros(top.getI64Type(), 1), count);
    }
    return {b, b.load(count, b.getI64Type(), 1)};
  }

  void add(LoopBuilder &b, Int work) {
    const Value sum = (loadCount(b) + work).materialize(b);
    b.store(sum, count);
    ++countedAtRunTime;
  }

  static bool holdsLoop(scf::ForOp loop) {
    return loop.getBody()
        ->walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); })
        .wasInterrupted();
  }

  /// Puts a loop around `loop` that gives it a block of iterations at a time, and polls after each.
  void pollInBlocks(scf::ForOp loop, int64_t work) {
    LoopBuilder b(loop.getLoc(), loop);
    const Int end(b, loop.getUpperBound());
    // A power of two leaves no remainder if the loop is vectorized.
    const auto block =
        static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(kWorkPerPoll) / work));
    const auto body = [&](Int first, const Values &carries) {
      const Int iterations = min(end - first, block);
      const Value last = (first + iterations).materialize(b);
      auto copy = cast<scf::ForOp>(b.clone(*loop));
      copy.setLowerBound(first.materialize(b));
      copy.setUpperBound(last);
      copy.getInitArgsMutable().assign(carries);
      poll(b, iterations * work);
      return Values(copy.getResults());
    };
    loop->replaceAllUsesWith(
        b.fold({{{b, loop.getLowerBound()}, end}, block}, Values(loop.getInitArgs()), body));
    loop.erase();
  }

  void poll(LoopBuilder &b, Int work) {
    const Int sum = loadCount(b) + work;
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
  const SymbolTable functions;
  /// How many places so far add to the count by themselves. A loop around one may be long.
  size_t countedAtRunTime = 0;
  /// The work since the last poll.
  Value count;
};

struct PollInLoopsPass : impl::PollInLoopsPassBase<PollInLoopsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    PollInLoopsPassBase::getDependentDialects(registry);
    registry.insert<memref::MemRefDialect>();
  }

  void runOnOperation() override {
    if (auto main = getOperation().lookupSymbol<func::FuncOp>("main"))
      Poller(main).visit(main);
  }
};

} // namespace

} // namespace tnp::codegen
