// Reads the reports off the emitted code, so that they cannot disagree with it.
#include "Codegen/Reports.h"

#include "Codegen/Buffers/Sizes.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Nesting.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/LoopBuilder.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"
#include "Core/Primitives.h"
#include "Kernel/Symbols.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Locations.h"
#include "NDArray/IR/Types.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;

namespace tnp::codegen {

constexpr auto kUnremarkable =
    std::to_array<StringRef>({core::Constant::kName, core::Broadcast::kName, core::Reshape::kName});

/// The lowering names each op's location for its primitive, and a kernel's is fused from those.
static SetVector<NameLoc> primitivesIn(Location kernel) {
  SetVector<NameLoc> primitives;
  kernel->walk([&](Location location) {
    // The names inside an instruction's own location are those of scopes.
    if (isa<OpaqueLoc>(location))
      return WalkResult::skip();
    if (auto named = dyn_cast<NameLoc>(location))
      primitives.insert(named);
    return WalkResult::advance();
  });
  return primitives;
}

static bool isRemarkable(NameLoc primitive) {
  return !llvm::is_contained(kUnremarkable, primitive.getName().getValue());
}

/// Equal kernels share one function, so only the location of a `call` tells where it comes from.
static std::vector<size_t> positionsOf(Operation *call) {
  // One constant serves many lines, and has the location of the first.
  std::vector<size_t> positions;
  for (const NameLoc primitive : primitivesIn(call->getLoc()))
    if (const std::optional<size_t> position = nd::positionOf(primitive);
        position && isRemarkable(primitive))
      positions.push_back(*position);
  if (positions.empty())
    positions.push_back(nd::positionOf(call->getLoc()).value_or(0));
  return positions;
}

static core::LoopReport describeLoops(Operation *op) {
  core::LoopReport report;
  for (const NameLoc primitive : primitivesIn(op->getLoc()))
    if (isRemarkable(primitive) &&
        !llvm::is_contained(report.primitives, primitive.getName().getValue()))
      report.primitives.push_back(primitive.getName().str());
  op->walk([&](LLVM::LoadOp load) { report.lanes = std::max(report.lanes, widthOf(load)); });
  op->walk([&](Operation *inner) {
    if (isa_and_present<arith::ArithDialect>(inner->getDialect()))
      report.lanes = std::max(report.lanes, widthOf(inner->getResult(0)));
  });
  return report;
}

namespace {

/// What the numbers in the code come to in the call that is explained.
class Sizes {
public:
  explicit Sizes(const Shape &symbols) : symbols(symbols) {}

  /// `shape`, with numbers for its open symbols.
  Shape of(const Shape &shape) const {
    return core::substitute(shape, [&](const core::Atom &atom) -> std::optional<Extent> {
      if (atom.kind != core::Atom::Kind::Open)
        return std::nullopt;
      return symbols[atom.index];
    });
  }

  /// A count of tasks or of threads, with no shortage of those. Nothing if it depends on the data.
  std::optional<int64_t> countOf(OpFoldResult count) {
    const auto number = dyn_cast_if_present<IntegerAttr>(fold(count));
    return number ? std::optional(number.getInt()) : std::nullopt;
  }

  /// What a loop over tasks that is not counted is reported to have.
  static constexpr int64_t kAllThreads = std::numeric_limits<int32_t>::max();

private:
  Attribute fold(OpFoldResult number) {
    const auto value = dyn_cast<Value>(number);
    if (!value)
      return cast<Attribute>(number);
    if (const auto found = folded.find(value); found != folded.end())
      return found->second;
    const Attribute result = compute(value);
    return folded[value] = result;
  }

  Attribute compute(Value value) {
    if (const core::Atom *symbol = kernel::symbolOf(value))
      return symbol->kind == core::Atom::Kind::Open
                 ? IntegerAttr::get(value.getType(), symbols[symbol->index])
                 : nullptr;
    Operation *op = value.getDefiningOp();
    if (auto call = dyn_cast_if_present<func::CallOp>(op);
        call && call.getCallee() == StringRef(abi::kThreadCountName))
      return IntegerAttr::get(value.getType(), kAllThreads);
    if (!op || !isa<arith::ArithDialect>(op->getDialect()))
      return nullptr;
    const auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) { return fold(operand); });
    // With all operands known, no folder changes its op.
    SmallVector<OpFoldResult> results;
    if (llvm::is_contained(operands, Attribute()) || failed(op->fold(operands, results)) ||
        results.size() != 1)
      return nullptr;
    return fold(results.front());
  }

  const Shape &symbols;
  DenseMap<Value, Attribute> folded;
};

} // namespace

/// The most bytes that `op` loads and stores; infinite if its code does not show that.
static double trafficOf(Operation *op) {
  if (isa<LLVM::LoadOp, LLVM::StoreOp>(op)) {
    const Value data = isa<LLVM::LoadOp>(op) ? op->getResult(0) : op->getOperand(0);
    return static_cast<double>(widthOf(data) * getElementTypeOrSelf(data).getIntOrFloatBitWidth()) /
           8;
  }
  double bytes = 0;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      bytes += trafficOf(&inner);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (const std::optional<APInt> iterations = loop.getStaticTripCount();
        iterations && !iterations->isZero())
      return bytes * iterations->roundToDouble();
  const bool isCounted =
      isa<scf::IfOp, func::FuncOp>(op) || (op->getNumRegions() == 0 && isMemoryEffectFree(op));
  return isCounted ? bytes : std::numeric_limits<double>::infinity();
}

/// `op` is a call, a copy, or a launch that stands for several.
static core::KernelReport describe(Operation *op, const SymbolTable &symbols, Sizes &sizes) {
  auto call = dyn_cast<func::CallOp>(op);
  Operation *kernel = call ? symbols.lookup(call.getCallee()) : op;
  core::KernelReport report{(call ? call.getCallee() : op->getName().stripDialect()).str(), {}};
  report.positions = positionsOf(op);
  if (report.name == abi::kSortName)
    report.name.erase(0, report.name.find('_') + 1);
  if (auto foreign = dyn_cast<rt::CallOp>(op)) {
    const core::Call made =
        nd::callOf(foreign.getTarget(), foreign.getTargetAttributesAttr(), foreign.getEffect());
    report.name = made.target->nameOf(made);
  }
  SetVector<Operation *> stages;
  kernel->walk([&](func::CallOp inner) {
    if (auto stage = symbols.lookup<func::FuncOp>(inner.getCallee()); !stage.isDeclaration())
      stages.insert(stage);
  });
  if (stages.empty() && kernel->getNumRegions() > 0 && !kernel->getRegion(0).empty())
    stages.insert(kernel);
  llvm::append_range(report.stages, llvm::map_range(stages, describeLoops));
  kernel->walk([&](scf::ForallOp tasks) {
    const std::optional<int64_t> count = sizes.countOf(tasks.getMixedUpperBound().front());
    report.tasks = std::max(report.tasks, count.value_or(Sizes::kAllThreads));
  });

  kernel->walk([&](gpu::LaunchOp launch) {
    report.tasks = std::max(report.tasks, sizes.countOf(launch.getGridSizeX()).value_or(0) *
                                              sizes.countOf(launch.getBlockSizeX()).value_or(0));
  });
  double largest = 0;
  const SmallVector<Value> used = Nesting(op).valuesUsedBy(op);
  for (Value operand : SetVector<Value>(used.begin(), used.end())) {
    // The runtime takes a buffer as its address.
    while (!isa<MemRefType>(operand.getType()) && operand.getDefiningOp() &&
           operand.getDefiningOp()->getNumOperands() == 1)
      operand = operand.getDefiningOp()->getOperand(0);
    const auto type = dyn_cast<MemRefType>(operand.getType());
    if (!type)
      continue;
    const Shape shape = sizes.of(extentsOfBuffer(operand));
    const double bytes = bytesOf(nd::tensorType(shape, type.getElementType()));
    report.bytes += bytes;
    if (bytes > largest) {
      largest = bytes;
      report.shape = shape;
    }
  }
  // A gather or a scatter may touch little of its array.
  if (!report.stages.empty())
    report.bytes = std::min(report.bytes, trafficOf(kernel));
  return report;
}

static bool isReported(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCallee() != StringRef(abi::kStatusName) &&
           call.getCallee() != StringRef(abi::kReadName);
  if (auto copy = dyn_cast<memref::CopyOp>(op))
    return !Storage::isSmall(cast<MemRefType>(copy.getSource().getType()));
  return isa<gpu::LaunchOp, rt::CallOp>(op);
}

/// Keeps what `remarkStored` says, by the location of the op. That ends up among those of the
/// kernel that stores its result.
class KernelReporter::Listener : public remark::detail::MLIRRemarkStreamerBase {
public:
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    const auto argument = [&](StringRef key) {
      return llvm::find_if(remark.getArgs(), [&](const auto &each) { return each.key == key; });
    };
    const SetVector<NameLoc> primitives = primitivesIn(remark.getLocation());
    if (primitives.empty())
      return;
    const NameLoc primitive = primitives.back();
    const auto type = cast<ShapedType>(cast<TypeAttr>(argument("Type")->getAttribute()).getValue());
    stores[primitive].push_back({primitive.getName().str(), nd::positionOf(primitive).value_or(0),
                                 extentsOf(type), argument("Reason")->val});
  }

  DenseMap<NameLoc, SmallVector<core::StoreReport, 1>> stores;
};

KernelReporter::KernelReporter(MLIRContext &context) {
  auto owned = std::make_unique<Listener>();
  listener = owned.get();
  remark::RemarkCategories categories;
  categories.missed = "fusion";
  // It fails only for an invalid pattern.
  (void)remark::enableOptimizationRemarks(
      context, std::move(owned), std::make_unique<remark::RemarkEmittingPolicyAll>(), categories);
}

std::vector<core::KernelReport> KernelReporter::reportAndTime(func::FuncOp main,
                                                              const Shape &symbols) const {
  Sizes sizes(symbols);
  const SymbolTable functions(main->getParentOp());
  std::vector<core::KernelReport> reports;
  SmallVector<Operation *> calls;
  DenseSet<NameLoc> listed;
  main.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isReported(op))
      return WalkResult::advance();
    core::KernelReport &report =
        reports.emplace_back(describe(calls.emplace_back(op), functions, sizes));
    // An instruction that became several kernels has its stores listed with the first.
    for (const NameLoc primitive : primitivesIn(op->getLoc()))
      if (listed.insert(primitive).second)
        for (core::StoreReport store : listener->stores.lookup(primitive)) {
          store.shape = sizes.of(store.shape);
          if (!llvm::is_contained(report.stores, store))
            report.stores.push_back(std::move(store));
        }
    return WalkResult::skip();
  });
  for (auto [number, call] : llvm::enumerate(calls)) {
    ImplicitLocOpBuilder b(call->getLoc(), call);
    callRuntime(b, abi::kLapName, {}, Int(static_cast<int64_t>(number)).materialize(b));
    b.setInsertionPointAfter(call);
    callRuntime(b, abi::kLapName, {}, Int(-1).materialize(b));
  }
  return reports;
}

} // namespace tnp::codegen
