// One backward sweep: when an op is reached, it is known whether the host needs its results.
#include "Codegen/GPU/SmallRuns.h"

#include "Codegen/Kernels/Kernel.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// One block does the work of this many in less time than another launch takes, if they have no
/// loop.
constexpr int64_t kMaxBlocks = 4;
/// LLVM's time grows faster than a function's length.
constexpr int64_t kMaxOps = 8 << 10;

bool isPlumbing(Operation *op) { return op->getNumRegions() == 0 && isMemoryEffectFree(op); }

class Finder {
public:
  explicit Finder(const SymbolTable &symbols) : symbols(symbols) {}

  void search(Block &block) {
    SetVector<Operation *> run;
    int64_t size = 0;
    const auto join = [&](Operation &op) {
      const int64_t own = sizeOf(&op);
      if (size + own > kMaxOps || !llvm::all_of(op.getUsers(), [&](Operation *user) {
            return run.contains(block.findAncestorOpInBlock(*user));
          }))
        return false;
      size += own;
      return run.insert(&op);
    };
    const auto close = [&] {
      const auto work = llvm::filter_to_vector(run, std::not_fn(isPlumbing));
      if (work.size() > 1 || (work.size() == 1 && !isa<func::CallOp, gpu::LaunchOp>(work[0])))
        runs.emplace_back(llvm::reverse(run));
      run.clear();
      size = 0;
    };
    for (Operation &op : llvm::reverse(block.without_terminator())) {
      if ((isPlumbing(&op) && op.use_empty()) || join(op) || isPlumbing(&op))
        continue;
      close();
      if (!join(op) && !isa<gpu::LaunchOp>(op))
        for (Region &region : op.getRegions())
          llvm::for_each(region, [&](Block &inner) { search(inner); });
    }
    close();
  }

  SmallVector<SmallRun, 0> runs;

private:
  /// How many ops it would bring into a launch; too many if it cannot be in one.
  int64_t sizeOf(Operation *op) const {
    constexpr int64_t kTooMany = kMaxOps + 1;
    int64_t size = 0;
    if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
      int64_t mostBlocks = kMaxBlocks;
      launch.walk([&](Operation *inner) {
        ++size;
        mostBlocks = isa<LoopLikeOpInterface>(inner) ? 1 : mostBlocks;
      });
      return getConstantIntValue(launch.getGridSizeX()).value_or(kTooMany) <= mostBlocks ? size
                                                                                         : kTooMany;
    }
    auto call = dyn_cast<func::CallOp>(op);
    Operation *holder = call ? symbols.lookup(call.getCallee()) : op;
    const bool hasPlainBuffers = llvm::all_of(op->getOperandTypes(), [](Type type) {
      const auto buffer = dyn_cast<MemRefType>(type);
      return !buffer || buffer.getLayout().isIdentity() ||
             LLVMTypeConverter::canConvertToBarePtr(buffer);
    });
    const bool fits = call ? holder && !holder->getRegion(0).empty()
                           : isPlumbing(op) || isa<memref::LoadOp, memref::StoreOp, rt::RaiseOp,
                                                   scf::ForOp, scf::WhileOp, scf::IfOp>(op);
    if (!fits || !hasPlainBuffers)
      return kTooMany;
    for (Region &region : holder->getRegions())
      for (Operation &inner : region.getOps()) {
        size += sizeOf(&inner);
        if (size > kMaxOps)
          return kTooMany;
      }
    return size + 1;
  }

  const SymbolTable &symbols;
};

} // namespace

SmallVector<SmallRun, 0> findSmallRuns(func::FuncOp function, const SymbolTable &symbols) {
  Finder finder(symbols);
  for (Block &block : function.getBody())
    finder.search(block);
  return finder.runs;
}

} // namespace tnp::codegen
