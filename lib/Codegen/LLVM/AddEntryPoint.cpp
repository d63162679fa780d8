// Gives a module on buffers the entry point of Core/Abi.h.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "NDArray/IR/Types.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_ADDENTRYPOINTPASS
#include "Codegen/Passes.h.inc"

namespace {

/// The arguments of `abi::Entry`.
enum EntryArgument : uint8_t { Buffers, Layout, Failure };

/// Where the entry finds a buffer: its place among the addresses, and its first word of the layout.
struct Place {
  size_t buffer, layoutWord;
};

} // namespace

static bool hasFixedLayout(MemRefType type) {
  return type.hasStaticShape() && type.getLayout().isIdentity();
}

static Value loadBuffer(ImplicitLocOpBuilder &b, const LLVMTypeConverter &converter,
                        ValueRange arguments, MemRefType type, Place place) {
  const Type pointer = b.getType<LLVM::LLVMPointerType>(), i64 = b.getI64Type();
  const auto element = [&](EntryArgument array, Type word, size_t index) -> Value {
    const LLVM::GEPArg offset = static_cast<int32_t>(index);
    auto load = LLVM::LoadOp::create(
        b, word, LLVM::GEPOp::create(b, pointer, word, arguments[array], ArrayRef(offset)));
    load.setInvariant(true);
    return load;
  };
  const Value data = element(Buffers, pointer, place.buffer);
  const Shape shape = nd::dimsOf(type.getShape());
  SmallVector<Value> fields{data, data, LLVM::ConstantOp::create(b, i64, 0)};
  if (hasFixedLayout(type))
    for (int64_t known : core::concat(shape, core::denseStrides(shape)))
      fields.push_back(LLVM::ConstantOp::create(b, i64, known));
  else
    for (size_t word = 0; word < 2 * shape.size(); ++word)
      fields.push_back(element(Layout, i64, place.layoutWord + word));
  const Value descriptor = MemRefDescriptor::pack(b, b.getLoc(), converter, type, fields);
  return UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0);
}

/// Each block loads a buffer where it first needs it. As parameters, thousands of buffers would all
/// be live at once and fill the stack, and LLVM would take quadratic time over them.
static void turnIntoEntry(func::FuncOp main) {
  ImplicitLocOpBuilder b(main.getLoc(), main.getContext());
  Block &body = main.front();
  const unsigned count = body.getNumArguments();
  const SmallVector<Type> pointers(Failure + 1, b.getType<LLVM::LLVMPointerType>());
  body.addArguments(pointers, SmallVector<Location>(pointers.size(), b.getLoc()));
  const ValueRange arguments = body.getArguments().drop_front(count);

  DenseMap<Value, Place> places;
  size_t layoutWords = 0;
  for (BlockArgument argument : body.getArguments().take_front(count)) {
    if (auto type = dyn_cast<MemRefType>(argument.getType())) {
      places[argument] = {argument.getArgNumber(), layoutWords};
      layoutWords += hasFixedLayout(type) ? 0 : 2 * type.getRank();
    } else {
      argument.replaceAllUsesWith(arguments[Failure]);
    }
  }
  const LLVMTypeConverter converter(b.getContext());
  DenseMap<std::pair<Value, Block *>, Value> loaded;
  main.walk([&](Operation *user) {
    b.setInsertionPoint(user);
    for (OpOperand &use : user->getOpOperands())
      if (const auto place = places.find(use.get()); place != places.end()) {
        Value &buffer = loaded[{use.get(), user->getBlock()}];
        if (!buffer)
          buffer = loadBuffer(b, converter, arguments, cast<MemRefType>(use.get().getType()),
                              place->second);
        use.set(buffer);
      }
  });

  body.eraseArguments(0, count);
  main.removeArgAttrsAttr();
  main.setFunctionType(b.getFunctionType(pointers, {}));
  main.setName(abi::kEntryName);
  // These let LLVM hoist the loads out of loops and branches, and repeat one in place of a spill.
  main.setArgAttr(Buffers, LLVM::LLVMDialect::getAlignAttrName(),
                  b.getI64IntegerAttr(alignof(void *)));
  if (!places.empty())
    main.setArgAttr(Buffers, LLVM::LLVMDialect::getDereferenceableAttrName(),
                    b.getI64IntegerAttr(static_cast<int64_t>(places.size() * sizeof(void *))));
}

static int64_t arenaBytes(func::FuncOp main) {
  for (BlockArgument argument : main.getArguments())
    if (main.getArgAttr(argument.getArgNumber(), kArenaAttribute))
      return cast<MemRefType>(argument.getType()).getNumElements();
  return 0;
}

namespace {
struct AddEntryPointPass : impl::AddEntryPointPassBase<AddEntryPointPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto main = module.lookupSymbol<func::FuncOp>("main");
    if (!main || main.isDeclaration() || main.getNumResults() > 0 ||
        !llvm::all_of(main.getArgumentTypes(), [](Type type) {
          return isBufferType(type) || isa<LLVM::LLVMPointerType>(type);
        })) {
      module.emitError("needs a function @main that takes only buffers and returns nothing");
      return signalPassFailure();
    }

    // A buffer of fixed layout is passed as its address alone.
    auto b = ImplicitLocOpBuilder::atBlockEnd(main.getLoc(), module.getBody());
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (llvm::all_of(function.getArgumentTypes(), [](Type type) {
            auto memref = dyn_cast<MemRefType>(type);
            return !memref || LLVMTypeConverter::canConvertToBarePtr(memref);
          }))
        function->setAttr("llvm.bareptr", b.getUnitAttr());

    LLVM::GlobalOp::create(b, b.getI64Type(), /*isConstant=*/true, LLVM::Linkage::External,
                           abi::kArenaBytesName, b.getI64IntegerAttr(arenaBytes(main)));
    turnIntoEntry(main);
  }
};
} // namespace
} // namespace tnp::codegen
