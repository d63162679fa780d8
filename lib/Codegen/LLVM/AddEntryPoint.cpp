// Gives a module on buffers the entry point of Core/Abi.h.
#include "Codegen/Buffers/Sizes.h"
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Kernels/ExpandExtents.h"
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/LLVM/Descriptors.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_ADDENTRYPOINTPASS
#include "Codegen/Passes.h.inc"

namespace {

/// The arguments of `abi::Entry`.
enum EntryArgument : uint8_t { Buffers, Layout, Failure };

/// Where the entry finds a buffer.
struct BufferSlot {
  /// Its position among the addresses.
  size_t buffer;
  /// The first word of its extents and strides in the layout, if those are there.
  std::optional<size_t> layoutWord = {};
  /// For a part of the arena: where it starts in that, and its size.
  Value offset = {}, bytes = {};
};

Value loadWord(ImplicitLocOpBuilder &b, Value array, Type word, size_t index) {
  const LLVM::GEPArg offset = static_cast<int32_t>(index);
  auto load = LLVM::LoadOp::create(
      b, word, LLVM::GEPOp::create(b, array.getType(), word, array, ArrayRef(offset)));
  load.setInvariant(true);
  return load;
}

/// Evaluates extents from the open symbols in a function's `layout`.
class OpenSymbols {
public:
  explicit OpenSymbols(BlockArgument layout) : layout(layout) {}

  /// Each is loaded once, at the start of the function.
  Value valueOf(const core::Atom &symbol) {
    Value &value = values[&symbol];
    if (!value) {
      auto top = ImplicitLocOpBuilder::atBlockBegin(layout.getLoc(), layout.getOwner());
      value = loadWord(top, layout, top.getI64Type(), symbol.index);
    }
    return value;
  }

  Value valueOf(ImplicitLocOpBuilder &b, Extent extent) {
    return evaluate(b, extent, [&](const core::Atom &symbol) { return valueOf(symbol); });
  }

private:
  BlockArgument layout;
  DenseMap<const core::Atom *, Value> values;
};

/// The size of a part of the arena that holds each of `sizes` in turn. It saturates.
Value bytesOfPart(ImplicitLocOpBuilder &b, OpenSymbols &symbols, ArrayAttr sizes) {
  const auto valueOf = [&](Extent extent) { return symbols.valueOf(b, extent); };
  Value largest = valueOf(0);
  for (const nd::ExtentsAttr factors : sizes.getAsRange<nd::ExtentsAttr>())
    largest = arith::MaxSIOp::create(b, largest, saturatedProduct(b, factors.getValue(), valueOf));
  const Value padded = arith::AddIOp::create(b, largest, valueOf(abi::kAlignment - 1));
  return arith::AndIOp::create(b, padded, valueOf(-abi::kAlignment));
}

ArrayAttr sizesOfPart(func::FuncOp main, unsigned argument) {
  return main.getArgAttrOfType<ArrayAttr>(argument, kArenaPartAttribute);
}

int64_t arenaBytes(func::FuncOp main) {
  for (BlockArgument argument : llvm::reverse(main.getArguments()))
    if (main.getArgAttr(argument.getArgNumber(), kArenaAttribute))
      return cast<MemRefType>(argument.getType()).getNumElements();
  return 0;
}

/// Defines the `abi::OpenArenaBytes`, if the arena of `main` has parts.
void defineOpenArenaBytes(ImplicitLocOpBuilder b, func::FuncOp main) {
  SmallVector<ArrayAttr> parts;
  for (const unsigned argument : llvm::seq(main.getNumArguments()))
    if (const ArrayAttr sizes = sizesOfPart(main, argument))
      parts.push_back(sizes);
  if (parts.empty())
    return;
  auto function =
      func::FuncOp::create(b, abi::kOpenArenaBytesName,
                           b.getFunctionType(b.getType<LLVM::LLVMPointerType>(), b.getI64Type()));
  b.setInsertionPointToEnd(function.addEntryBlock());
  OpenSymbols symbols(function.getArgument(0));
  const Value limit = symbols.valueOf(b, abi::kUnattainableBytes);
  Value sum = symbols.valueOf(b, 0);
  for (const ArrayAttr sizes : parts) {
    const Value bytes = bytesOfPart(b, symbols, sizes);
    sum = arith::MinSIOp::create(b, arith::AddIOp::create(b, sum, bytes), limit);
  }
  func::ReturnOp::create(b, sum);
}

/// Builds the memref of one buffer from the entry's `arguments`.
Value loadBuffer(ImplicitLocOpBuilder &b, ValueRange arguments, OpenSymbols &symbols, Value buffer,
                 const BufferSlot &slot) {
  const auto type = cast<MemRefType>(buffer.getType());
  const Type pointer = arguments[Buffers].getType();
  const Value data = loadWord(b, arguments[Buffers], pointer, slot.buffer);
  if (slot.offset)
    return rowMajorAt(b, type, LLVM::GEPOp::create(b, pointer, b.getI8Type(), data, slot.offset),
                      slot.bytes);
  SmallVector<Value> words;
  if (slot.layoutWord) {
    for (const size_t word : llvm::seq<size_t>(2 * type.getRank()))
      words.push_back(loadWord(b, arguments[Layout], b.getI64Type(), *slot.layoutWord + word));
    return stridedAt(b, type, data, words);
  }
  for (const Extent extent : extentsOfBuffer(buffer).extents())
    words.push_back(symbols.valueOf(b, extent));
  return rowMajorAt(b, type, data, words);
}

/// Each block loads a buffer where it first needs it. As parameters, thousands of buffers would all
/// be live at once and fill the stack, and LLVM would take quadratic time over them.
void turnIntoEntry(func::FuncOp main) {
  Block &body = main.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(main.getLoc(), &body);
  const unsigned count = body.getNumArguments();
  const int64_t staticBytes = arenaBytes(main);
  const SmallVector<Type> pointers(Failure + 1, b.getType<LLVM::LLVMPointerType>());
  body.addArguments(pointers, SmallVector<Location>(pointers.size(), b.getLoc()));
  const ValueRange arguments = body.getArguments().drop_front(count);
  OpenSymbols symbols(cast<BlockArgument>(arguments[Layout]));

  DenseMap<Value, BufferSlot> slots;
  size_t addresses = 0, layoutWords = 0;
  // The parts lie behind the static offsets of the arena, which is the next address after them.
  Value partsEnd;
  for (BlockArgument argument : body.getArguments().take_front(count)) {
    const unsigned position = argument.getArgNumber();
    const auto type = dyn_cast<MemRefType>(argument.getType());
    if (!type) {
      // The one that is neither buffer nor symbol is the pointer that `tnp-lower-raises` added.
      const core::Atom *symbol = kernel::symbolOf(argument);
      argument.replaceAllUsesWith(symbol ? symbols.valueOf(*symbol) : arguments[Failure]);
    } else if (const ArrayAttr sizes = sizesOfPart(main, position)) {
      const Value offset = partsEnd ? partsEnd : symbols.valueOf(b, staticBytes);
      const Value bytes = bytesOfPart(b, symbols, sizes);
      slots[argument] = {.buffer = addresses, .offset = offset, .bytes = bytes};
      partsEnd = arith::AddIOp::create(b, offset, bytes);
    } else if (main.getArgAttr(position, kExtentsAttribute) ||
               (type.hasStaticShape() && type.getLayout().isIdentity())) {
      slots[argument] = {addresses++};
    } else {
      slots[argument] = {addresses++, layoutWords};
      layoutWords += 2 * type.getRank();
    }
  }
  DenseMap<std::pair<Value, Block *>, Value> loaded;
  main.walk([&](Operation *user) {
    b.setInsertionPoint(user);
    b.setLoc(user->getLoc());
    for (OpOperand &use : user->getOpOperands())
      if (const auto slot = slots.find(use.get()); slot != slots.end()) {
        Value &buffer = loaded[{use.get(), user->getBlock()}];
        if (!buffer)
          buffer = loadBuffer(b, arguments, symbols, use.get(), slot->second);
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
  if (addresses > 0)
    main.setArgAttr(Buffers, LLVM::LLVMDialect::getDereferenceableAttrName(),
                    b.getI64IntegerAttr(static_cast<int64_t>(addresses * sizeof(void *))));
}

struct AddEntryPointPass : impl::AddEntryPointPassBase<AddEntryPointPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto main = module.lookupSymbol<func::FuncOp>("main");
    if (!main || main.isDeclaration() || main.getNumResults() > 0 ||
        !llvm::all_of(main.getArguments(), [](Value argument) {
          return isBufferType(argument.getType()) || kernel::symbolOf(argument) ||
                 isa<LLVM::LLVMPointerType>(argument.getType());
        })) {
      module.emitError(
          "needs a function @main that takes only buffers and symbols, and returns nothing");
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
    defineOpenArenaBytes(b, main);
    turnIntoEntry(main);
  }
};

} // namespace
} // namespace tnp::codegen
