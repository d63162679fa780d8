// Makes each launch a kernel of one `gpu.module`, and a call of the runtime.
#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINELAUNCHESPASS
#include "Codegen/Passes.h.inc"

/// Left to itself, the driver's assembler would spill to make room for more blocks than this.
constexpr int32_t kMinResidentBlocks = 2;
/// CUDA gives a kernel 4 KB of parameters, and each of tnp's is one word.
constexpr int64_t kWordBytes = 8, kMaxParameters = 4096 / kWordBytes;
constexpr int64_t kMaxWordsBesideTable = kMaxParameters - 1;
/// The mask of all lanes.
constexpr int64_t kWholeWarp = -1;

/// What it takes as a word: an address, or an integer's bits.
static Int wordOf(GpuBuilder &b, Value value) {
  if (isa<MemRefType>(value.getType()))
    value = pointerOf(b, value);
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return b.addressOf(value);
  return {b, getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getI64Type(), value)};
}

/// The inverse of `wordOf`.
static Value fromWord(GpuBuilder &b, Value word, Type type) {
  if (type.isIntOrIndex())
    return getValueOrCreateCastToIndexLike(b, b.getLoc(), type, word);
  const Value pointer = LLVM::IntToPtrOp::create(b, b.getType<LLVM::LLVMPointerType>(), word);
  const auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return pointer;
  const Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), LLVMTypeConverter(b.getContext()), buffer, pointer);
  return UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0);
}

/// Has `launch` load `values` from a table in the GPU's memory, in the scratch `slot`. Earlier
/// launches fill that from their own parameters, so it keeps its place in a stream and in a graph.
static void passInTable(gpu::LaunchOp launch, ArrayRef<Value> values, int64_t slot) {
  GpuBuilder b(launch);
  const Value bytes = Int(std::ssize(values) * kWordBytes).materialize(b);
  const Value table = callRuntime(b, abi::kScratchName, b.getType<LLVM::LLVMPointerType>(),
                                  {Int(slot).materialize(b), bytes})
                          .front();
  const auto words = llvm::map_to_vector(values, [&](Value value) { return wordOf(b, value); });
  for (int64_t first = 0; first < std::ssize(words); first += kMaxWordsBesideTable)
    b.alone([&] {
      for (const int64_t place :
           llvm::seq(first, std::min(first + kMaxWordsBesideTable, std::ssize(words))))
        b.storeAt(words[place].materialize(b), table, place);
    });
  // A load for each use keeps hundreds of addresses from being live at once.
  for (auto [place, value] : llvm::enumerate(values))
    for (OpOperand &use : llvm::make_early_inc_range(value.getUses()))
      if (launch->isProperAncestor(use.getOwner())) {
        b.setInsertionPoint(use.getOwner());
        use.set(fromWord(b, b.loadAt(table, b.getI64Type(), static_cast<int64_t>(place)),
                         value.getType()));
      }
}

/// A kernel takes a buffer as a bare pointer, which only a static type describes. So `launch` gets
/// the address and the sizes of a row-major `buffer` apart, and puts them together again.
static void passInParts(gpu::LaunchOp launch, TypedValue<MemRefType> buffer) {
  GpuBuilder b(launch);
  const MemRefType type = buffer.getType();
  const SmallVector<OpFoldResult> sizes = memref::getMixedSizes(b, b.getLoc(), buffer);
  const OpFoldResult start = b.getIndexAttr(0);
  const Value first =
      memref::ReinterpretCastOp::create(b, MemRefType::get({}, type.getElementType()), buffer,
                                        start, ArrayRef<OpFoldResult>(), ArrayRef<OpFoldResult>());
  b.setInsertionPointToStart(&launch.getBody().front());
  SmallVector<OpFoldResult> strides(sizes.size(), b.getIndexAttr(1));
  for (size_t axis = sizes.size() - 1; axis > 0; --axis)
    strides[axis - 1] = getAsOpFoldResult(
        b.createOrFold<arith::MulIOp>(getValueOrCreateConstantIndexOp(b, b.getLoc(), strides[axis]),
                                      getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[axis])));
  replaceAllUsesInRegionWith(
      buffer, memref::ReinterpretCastOp::create(b, type, first, start, sizes, strides),
      launch.getBody());
}

/// Leaves `launch` no more values from outside than fit among a kernel's parameters.
static WalkResult limitCaptures(gpu::LaunchOp launch, int64_t slot) {
  (void)sinkOperationsIntoLaunchOp(launch, [](Operation *op) {
    return isa<arith::ConstantOp, memref::ViewOp, memref::ReinterpretCastOp>(op);
  });
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  for (const Value value : captured.takeVector())
    if (const auto buffer = dyn_cast<TypedValue<MemRefType>>(value);
        buffer && !buffer.getType().hasStaticShape())
      passInParts(launch, buffer);
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  if (!llvm::all_of(captured, [](Value value) {
        return value.getType().isIntOrIndex() ||
               isa<MemRefType, LLVM::LLVMPointerType>(value.getType());
      }))
    return launch.emitOpError("may capture only buffers, pointers and integers");
  if (std::ssize(captured) > kMaxParameters)
    passInTable(launch, captured.getArrayRef().drop_front(kMaxWordsBesideTable), slot);
  return WalkResult::advance();
}

/// The first scratch slot that no kernel of `module` asks for.
static int64_t freeSlotOf(ModuleOp module) {
  int64_t slot = 0;
  module.walk([&](func::CallOp call) {
    if (call.getCallee() == StringRef(abi::kScratchName))
      slot = std::max(slot, getConstantIntValue(call.getOperand(0)).value_or(0) + 1);
  });
  return slot;
}

/// A block's threads must meet at the same copy of a barrier, and a warp's at that of a shuffle.
/// LLVM would thread a loop's back edge through a header that tests the thread's number. Some
/// threads then have an inner loop to themselves, which it goes on to peel or unroll, barriers and
/// all. But it threads no jump through a convergent op, so each such loop gets one at its top.
static void keepLoopsConvergent(gpu::LaunchOp launch) {
  SetVector<Operation *> around;
  launch.walk([&](Operation *op) {
    if (isa<gpu::BarrierOp, gpu::ShuffleOp, NVVM::MmaOp>(op))
      for (op = op->getParentOp(); op != launch && around.insert(op);)
        op = op->getParentOp();
  });
  for (Operation *op : around)
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      for (Region *region : loop.getLoopRegions()) {
        auto b = ImplicitLocOpBuilder::atBlockBegin(op->getLoc(), &region->front());
        NVVM::SyncWarpOp::create(b, arith::ConstantIntOp::create(b, kWholeWarp, 32));
      }
}

static void outline(gpu::LaunchOp launch, int64_t number, SymbolTable &kernels,
                    std::string &names) {
  keepLoopsConvergent(launch);
  SmallVector<Value> operands;
  const std::string name =
      (launch->getParentOfType<func::FuncOp>().getName() + "_" + Twine(number)).str();
  gpu::GPUFuncOp kernel = outlineKernelFunc(launch, name, operands);
  names += kernels.insert(kernel).str() + ' ';

  GpuBuilder b(launch);
  kernel->setAttr("nvvm.minctasm", b.getI32IntegerAttr(kMinResidentBlocks));
  const Value shared = launch.getDynamicSharedMemorySize();
  SmallVector<Value> arguments;
  for (const Int word : {Int(number), wordOf(b, launch.getGridSizeX()),
                         wordOf(b, launch.getBlockSizeX()), shared ? wordOf(b, shared) : 0})
    arguments.push_back(word.materialize(b));
  arguments.push_back(
      b.pack(llvm::map_to_vector(operands, [&](Value value) { return wordOf(b, value); })));
  arguments.push_back(Int(std::ssize(operands)).materialize(b));
  callRuntime(b, abi::kLaunchName, {}, arguments);
  launch.erase();
}

namespace {

struct OutlineLaunchesPass : impl::OutlineLaunchesPassBase<OutlineLaunchesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const int64_t slot = freeSlotOf(module);
    if (module.walk([&](gpu::LaunchOp launch) { return limitCaptures(launch, slot); })
            .wasInterrupted())
      return signalPassFailure();
    SmallVector<gpu::LaunchOp> launches;
    module.walk([&](gpu::LaunchOp launch) { launches.push_back(launch); });
    auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    auto device = gpu::GPUModuleOp::create(b, "kernels");
    for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (function.getName().starts_with(abi::kApplyPrefix))
        function->moveBefore(device.getBody(), device.getBody()->end());
    for (gpu::LaunchOp launch : launches)
      launch.walk([&](LLVM::AddressOfOp use) {
        if (auto table = module.lookupSymbol<LLVM::GlobalOp>(use.getGlobalName());
            table && isa<ElementsAttr>(table.getValueOrNull()))
          table->moveBefore(device.getBody(), device.getBody()->end());
      });
    SymbolTable kernels(device);
    std::string names;
    for (auto [number, launch] : llvm::enumerate(launches))
      outline(launch, static_cast<int64_t>(number), kernels, names);
    defineString(b, abi::kKernelListName, names);
  }
};

} // namespace

} // namespace tnp::codegen
