// Gives a module on buffers the entry point of Core/Abi.h.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/Assert.h"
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

/// Where the entry finds a buffer: its position among the addresses, and its first word of the
/// layout.
struct BufferSlot {
  size_t buffer, layoutWord;
};

} // namespace

static bool hasFixedLayout(MemRefType type) {
  return type.hasStaticShape() && type.getLayout().isIdentity();
}

/// Builds the memref of one buffer from the entry's `arguments`.
static Value loadBuffer(ImplicitLocOpBuilder &b, const LLVMTypeConverter &converter,
                        ValueRange arguments, MemRefType type, BufferSlot slot) {
  const Type pointer = b.getType<LLVM::LLVMPointerType>(), i64 = b.getI64Type();
  const auto element = [&](EntryArgument array, Type word, size_t index) -> Value {
    const LLVM::GEPArg offset = static_cast<int32_t>(index);
    auto load = LLVM::LoadOp::create(
        b, word, LLVM::GEPOp::create(b, pointer, word, arguments[array], ArrayRef(offset)));
    load.setInvariant(true);
    return load;
  };
  const Value data = element(Buffers, pointer, slot.buffer);
  const Shape shape = nd::dimsOf(type.getShape());
  // A descriptor is the allocated and the aligned pointer, the offset, the extents and the strides.
  SmallVector<Value> fields{data, data, LLVM::ConstantOp::create(b, i64, 0)};
  if (hasFixedLayout(type))
    for (int64_t known : core::concat(shape, core::denseStrides(shape)))
      fields.push_back(LLVM::ConstantOp::create(b, i64, known));
  else
    for (size_t word = 0; word < 2 * shape.size(); ++word)
      fields.push_back(element(Layout, i64, slot.layoutWord + word));
  const Value descriptor = MemRefDescriptor::pack(b, b.getLoc(), converter, type, fields);
  // The conversion to LLVM casts this memref back to a descriptor, and the two casts cancel.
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

  DenseMap<Value, BufferSlot> slots;
  size_t layoutWords = 0;
  for (BlockArgument argument : body.getArguments().take_front(count)) {
    if (auto type = dyn_cast<MemRefType>(argument.getType())) {
      slots[argument] = {argument.getArgNumber(), layoutWords};
      layoutWords += hasFixedLayout(type) ? 0 : 2 * type.getRank();
    } else {
      // The one argument that is no buffer is the pointer that `tnp-lower-raises` added.
      argument.replaceAllUsesWith(arguments[Failure]);
    }
  }
  const LLVMTypeConverter converter(b.getContext());
  DenseMap<std::pair<Value, Block *>, Value> loaded;
  main.walk([&](Operation *user) {
    b.setInsertionPoint(user);
    b.setLoc(user->getLoc());
    for (OpOperand &use : user->getOpOperands())
      if (const auto slot = slots.find(use.get()); slot != slots.end()) {
        Value &buffer = loaded[{use.get(), user->getBlock()}];
        if (!buffer)
          buffer = loadBuffer(b, converter, arguments, cast<MemRefType>(use.get().getType()),
                              slot->second);
        use.set(buffer);
      }
  });

  TNP_ASSERT(llvm::all_of(body.getArguments().take_front(count),
                          [](Value old) { return old.use_empty(); }),
             "each use of a buffer now loads it from the entry's arguments");
  body.eraseArguments(0, count);
  main.removeArgAttrsAttr();
  main.setFunctionType(b.getFunctionType(pointers, {}));
  main.setName(abi::kEntryName);
  // These let LLVM hoist the loads out of loops and branches, and repeat one in place of a spill.
  main.setArgAttr(Buffers, LLVM::LLVMDialect::getAlignAttrName(),
                  b.getI64IntegerAttr(alignof(void *)));
  if (!slots.empty())
    main.setArgAttr(Buffers, LLVM::LLVMDialect::getDereferenceableAttrName(),
                    b.getI64IntegerAttr(static_cast<int64_t>(slots.size() * sizeof(void *))));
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
