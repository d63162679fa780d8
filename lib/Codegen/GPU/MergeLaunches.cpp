// Moves each small run into a launch of one block. There every scalar is the same in all threads.
#include "Codegen/Buffers/Storage.h"
#include "Codegen/GPU/ExtentChecks.h"
#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/GPU/SmallRuns.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/GpuAbi.h"
#include "NDArray/IR/Locations.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_MERGELAUNCHESPASS
#include "Codegen/Passes.h.inc"

namespace {

template <class... Ops> SmallVector<Operation *> collect(Operation *root) {
  SmallVector<Operation *> found;
  root->walk([&](Operation *op) {
    if (op != root && isa<Ops...>(op))
      found.push_back(op);
  });
  return found;
}

class Merger {
public:
  Merger(func::FuncOp function, const SymbolTable &symbols, size_t &messageCount)
      : b(&function.front().front()), symbols(symbols),
        writesArguments(function->hasAttr(kWritesArgumentsAttribute)) {
    const SmallVector<Operation *> raises = collect<rt::RaiseOp>(function);
    for (Operation *raise : raises)
      messages[raise] = b.addressOf(LLVM::createGlobalString(
          b.getLoc(), b, ("message" + Twine(messageCount++)).str(),
          cast<rt::RaiseOp>(raise).getMessage().str() + '\0', LLVM::Linkage::External));
    if (!raises.empty())
      status = callRuntime(b, abi::kStatusName, b.getType<LLVM::LLVMPointerType>(), {}).front();
  }

  void merge(const SmallRun &run) {
    b.setInsertionPointAfter(run.back());
    b.setLoc(run.front()->getLoc());
    launch = cast<gpu::LaunchOp>(b.launch(1, 1, [](Int) {}));
    for (Operation *op : run)
      op->moveBefore(launch.getBody().front().getTerminator());
    inlineCalls();
    awaitChecks();
    const auto parts =
        llvm::map_to_vector(collect<gpu::LaunchOp>(launch), llvm::CastTo<gpu::LaunchOp>);
    resize(parts);
    for (Operation *op : collect<memref::LoadOp, memref::StoreOp, rt::RaiseOp>(launch))
      lower(op);
    llvm::for_each(parts, [&](gpu::LaunchOp part) { flatten(part); });
    if (status)
      leaveIfFailed();
    if (threads == 1)
      sinkVariables();
  }

private:
  void inlineCalls() {
    SmallVector<Location> locations;
    for (Operation *op : collect<func::CallOp>(launch)) {
      auto callee = symbols.lookup<func::FuncOp>(cast<func::CallOp>(op).getCallee());
      b.setInsertionPoint(op);
      IRMapping mapping;
      mapping.map(callee.getArguments(), op->getOperands());
      for (Operation &inner : callee.front().without_terminator())
        b.clone(inner, mapping);
      // Equal kernels share a function, so only the call knows its own lines.
      locations.push_back(op->getLoc());
      op->erase();
    }
    if (!locations.empty())
      launch->setLoc(b.getFusedLoc(locations));
  }

  /// A large launch runs even after a check has failed, on indices that are clamped. The caller
  /// would see what that leaves in its arguments, so the host fetches the status before it goes on.
  /// It must also do so if a check of extents has failed.
  void awaitChecks() {
    const auto raises = llvm::filter_to_vector(collect<rt::RaiseOp>(launch), [&](Operation *op) {
      return writesArguments || isExtentCheck(cast<rt::RaiseOp>(op));
    });
    const auto rest = llvm::make_range(++launch->getIterator(), launch->getBlock()->end());
    if (raises.empty() || (isa<func::FuncOp>(launch->getParentOp()) &&
                           llvm::all_of(llvm::make_pointer_range(rest), isMemoryEffectFree)))
      return;
    b.setInsertionPointAfter(launch);
    // If the host can evaluate all conditions itself, it waits only when one of them fails.
    IRMapping copies;
    Int failures = 0;
    for (Operation *raise : raises) {
      const Value fails = repeatOnHost(cast<rt::RaiseOp>(raise).getCondition(), copies);
      if (!fails) {
        failures = 1;
        break;
      }
      failures = failures + Int(b, arith::ExtUIOp::create(b, b.getI64Type(), fails));
    }
    b.ifBelow(0, failures, [&] {
      callRuntime(b, abi::kReadName, b.getI64Type(), {status, Int(sizeof(int64_t)).materialize(b)});
    });
  }

  /// `value`, computed again outside the launch. Null if it needs what only the launch has.
  Value repeatOnHost(Value value, IRMapping &copies) {
    if (!launch.getBody().isAncestor(value.getParentRegion()) || copies.contains(value))
      return copies.lookupOrDefault(value);
    Operation *op = value.getDefiningOp();
    if (!op || op->getNumRegions() > 0 || !isPure(op) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return !!repeatOnHost(operand, copies); }))
      return nullptr;
    b.clone(*op, copies);
    return copies.lookup(value);
  }

  void resize(ArrayRef<gpu::LaunchOp> parts) {
    const auto most = [&](auto operandOf) {
      int64_t largest = 0;
      for (gpu::LaunchOp part : parts)
        if (const Value size = operandOf(part))
          largest = std::max(largest, getConstantIntValue(size).value_or(0));
      return largest;
    };
    b.setInsertionPoint(launch);
    threads = std::max<int64_t>(most([](gpu::LaunchOp part) { return part.getBlockSizeX(); }), 1);
    launch.getBlockSizeXMutable().assign(arith::ConstantIndexOp::create(b, threads));
    if (const int64_t bytes =
            most([](gpu::LaunchOp part) { return part.getDynamicSharedMemorySize(); }))
      launch.getDynamicSharedMemorySizeMutable().assign(arith::ConstantIntOp::create(b, bytes, 32));
  }

  /// No thread goes on before all are done with memory so far.
  void meet() {
    if (threads > 1)
      b.barrier();
  }

  void onFirstThread(function_ref<void()> body) {
    b.ifBelow(threads > 1 ? b.thread() : 0, 1, body);
  }

  void lower(Operation *op) {
    b.setInsertionPointAfter(op);
    if (auto raise = dyn_cast<rt::RaiseOp>(op)) {
      b.branch(raise.getCondition(), [&](bool fails) {
        if (!fails)
          return;
        SmallVector<Int> fields{messages.lookup(op),
                                raise.getErrorAttr().getInt(),
                                {b, raise.getElement()},
                                nd::failurePositionOf(raise.getLoc())};
        if (!raise.getShown().empty())
          fields.push_back(static_cast<int64_t>(raise.getShown().size()));
        for (const Value extent : raise.getShown())
          fields.emplace_back(b, extent);
        onFirstThread([&] {
          for (auto [word, field] : llvm::enumerate(fields))
            b.storeAt(field.materialize(b), status, static_cast<int64_t>(word));
        });
        NVVM::Exit::create(b);
      });
      return raise.erase();
    }
    if (isa<memref::StoreOp>(op)) {
      onFirstThread([&] { b.clone(*op); });
      op->erase();
    }
    meet();
  }

  void flatten(gpu::LaunchOp part) {
    b.setInsertionPoint(part);
    b.forEach(getConstantIntValue(part.getGridSizeX()).value_or(0), [&](Int block) {
      const auto moveBody = [&] {
        const Value number = arith::IndexCastOp::create(b, b.getIndexType(), block.materialize(b));
        part.walk([&](gpu::BlockIdOp id) { IRRewriter(id).replaceOp(id, number); });
        for (Operation &op :
             llvm::make_early_inc_range(part.getBody().front().without_terminator()))
          op.moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
      };
      if (isOneInteger(part.getBlockSizeX()))
        onFirstThread(moveBody);
      else
        moveBody();
      meet();
    });
    part.erase();
  }

  /// So the first failure stays, and no loop runs on what came after one.
  void leaveIfFailed() {
    b.setInsertionPointToStart(&launch.getBody().front());
    b.ifBelow(0, {b, b.loadAt(status, b.getI64Type(), 0)}, [&] { NVVM::Exit::create(b); });
    meet();
  }

  /// What only this one thread uses of the host's stack can be in its registers.
  void sinkVariables() {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(launch.getBody(), used);
    for (const Value value : used)
      if (auto variable = value.getDefiningOp<memref::AllocaOp>();
          variable && llvm::all_of(value.getUsers(),
                                   [&](Operation *user) { return launch->isAncestor(user); })) {
        variable.setAlignment(abi::kGpuAlignment);
        variable->moveBefore(&launch.getBody().front().front());
      }
  }

  GpuBuilder b;
  const SymbolTable &symbols;
  const bool writesArguments;
  /// The `abi::Failure` on the GPU, and the host's address of each raise's message.
  Value status;
  DenseMap<Operation *, Int> messages;
  gpu::LaunchOp launch;
  int64_t threads = 1;
};

struct MergeLaunchesPass : impl::MergeLaunchesPassBase<MergeLaunchesPass> {
  void runOnOperation() override {
    const SymbolTable symbols(getOperation());
    auto functions =
        llvm::filter_to_vector(getOperation().getOps<func::FuncOp>(),
                               [](func::FuncOp function) { return !function.isDeclaration(); });
    // The kernels come first, so that their callers take in fewer launches.
    llvm::sort(functions, [](func::FuncOp a, func::FuncOp b) {
      return a.isPrivate() != b.isPrivate() ? a.isPrivate() : a->isBeforeInBlock(b);
    });
    size_t messageCount = 0;
    for (func::FuncOp function : functions) {
      Merger merger(function, symbols, messageCount);
      for (const SmallRun &run : findSmallRuns(function, symbols))
        merger.merge(run);
    }
    DenseSet<StringRef> called;
    getOperation().walk([&](func::CallOp call) { called.insert(call.getCallee()); });
    for (func::FuncOp function : functions)
      if (function.isPrivate() && !called.contains(function.getName()))
        function.erase();
  }
};

} // namespace

} // namespace tnp::codegen
