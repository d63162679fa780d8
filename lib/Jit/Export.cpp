// Wraps the entry of a function that needs no runtime in the one that C programs call.
#include "Jit/Export.h"

#include "Core/Abi.h"
#include "Core/Assert.h"
#include "Core/Extents.h"
#include "Core/Text.h"
#include "Jit/Backend.h"
#include "Jit/Module.h"
#include "Runtime/Machine.h"
#include "tnp/error.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace tnp::compiler {

/// The object may run anywhere, so it takes a core to have a small second-level cache.
constexpr int64_t kCacheBytes = 512 << 10;

/// Knuth's linear congruential generator, of full period, steps the random state. A counter would
/// make the stream of state 1 that of state 0, one draw later.
constexpr uint64_t kStateMultiplier = 6364136223846793005, kStateIncrement = 1442695040888963407;

constexpr StringLiteral kCapturedSection = ".rodata.captured";

/// Where in their section the hidden inputs lie, and last, the size of that.
static std::vector<size_t> layOut(const HiddenBytes &hidden) {
  std::vector<size_t> offsets;
  size_t end = 0;
  for (const std::optional<std::string_view> &bytes : hidden) {
    const size_t size = bytes.value_or("").size();
    end = offsets.emplace_back(size > 0 ? alignTo(end, abi::kAlignment) : end) + size;
  }
  offsets.push_back(end);
  return offsets;
}

/// Makes the section of the captured arrays the `size` bytes that will follow `object`.
static void moveCapturedSectionToEnd(std::string &object, size_t size) {
  object.resize(alignTo(object.size(), abi::kAlignment));
  const auto file = cantFail(object::ELF64LEFile::create(object));
  for (const object::ELF64LE::Shdr &section : cantFail(file.sections()))
    if (cantFail(file.getSectionName(section)) == kCapturedSection) {
      auto &header = const_cast<object::ELF64LE::Shdr &>(section);
      header.sh_offset = object.size();
      header.sh_size = size;
    }
}

static std::unique_ptr<TargetMachine> machineFor(const ExportRequest &request) {
  const Triple triple(Triple::normalize(request.triple.empty() ? kNativeTriple : request.triple));
  const bool isArm = triple.getArch() == Triple::aarch64;
  if ((!isArm && triple.getArch() != Triple::x86_64) || !triple.isOSLinux() || triple.isX32())
    core::fail<ValueError>(
        "export_to: the triple must be x86_64-linux-gnu or aarch64-linux-gnu, got \"",
        request.triple, '"');
  const std::string cpu = !request.cpu.empty() ? request.cpu
                          : isArm              ? "generic"
                                               : runtime::cpuLevel();
  if (isArm ? !createMachine("generic", triple)->getMCSubtargetInfo()->isCPUStringValid(cpu)
            : !is_contained({"x86-64", "x86-64-v3", "x86-64-v4"}, StringRef(cpu)))
    core::fail<ValueError>("export_to: the cpu must be ",
                           isArm ? "one that Clang knows" : "x86-64, x86-64-v3 or x86-64-v4",
                           ", got \"", cpu, '"');
  return createMachine(cpu, triple);
}

/// What `core::DefaultFloatEnvironment` does for the code that runs inside tnp.
static void callInDefaultFloatEnvironment(IRBuilder<> &b, Function *callee,
                                          ArrayRef<Value *> arguments) {
  if (callee->getParent()->getTargetTriple().isAArch64()) {
    Value *modes = b.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, {});
    Value *flags = b.CreateIntrinsic(Intrinsic::aarch64_get_fpsr, {});
    b.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {b.getInt64(0)});
    b.CreateCall(callee, arguments);
    b.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {modes});
    b.CreateIntrinsic(Intrinsic::aarch64_set_fpsr, {flags});
    return;
  }
  // MXCSR holds both modes and flags, and is read and written through memory.
  constexpr uint32_t kDefaultMxcsr = 0x1F80;
  BasicBlock &start = b.GetInsertBlock()->getParent()->getEntryBlock();
  IRBuilder<> top(&start, start.begin());
  Value *callers = top.CreateAlloca(b.getInt32Ty()), *own = top.CreateAlloca(b.getInt32Ty());
  b.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {callers});
  b.CreateStore(b.getInt32(kDefaultMxcsr), own);
  b.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {own});
  b.CreateCall(callee, arguments);
  b.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {callers});
}

/// Starts a function that C programs call, with the builder at its first block.
static Function *startFunction(IRBuilder<> &b, llvm::Module &module, const std::string &name,
                               Type *result, ArrayRef<Type *> parameters) {
  Function *function = Function::Create(FunctionType::get(result, parameters, false),
                                        Function::ExternalLinkage, name, module);
  // A wrapper with the name of a function of the C library would intercept the calls of that: those
  // that the back end adds, such as `memcpy`, and the application's.
  LibFunc known{};
  if (function->getName() != name ||
      TargetLibraryInfoImpl(module.getTargetTriple()).getLibFunc(name, known))
    core::fail<ValueError>("export_to: a library has the name ", name,
                           "; give another as the option `name`");
  b.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

/// The entry's `layout`: the extents of the open axes, which are the parameters from `first` on.
static Value *layoutOf(IRBuilder<> &b, size_t first, size_t count) {
  if (count == 0)
    return Constant::getNullValue(b.getPtrTy());
  Value *layout = b.CreateAlloca(ArrayType::get(b.getInt64Ty(), count));
  for (const size_t axis : seq(count))
    b.CreateStore(b.GetInsertBlock()->getParent()->getArg(first + axis),
                  b.CreateConstGEP1_64(b.getInt64Ty(), layout, axis));
  return layout;
}

/// Returns `refusal` unless each of those extents is from 0 to its one of `bounds`.
static void returnUnlessInRange(IRBuilder<> &b, size_t first, ArrayRef<int64_t> bounds,
                                Value *refusal) {
  Function *function = b.GetInsertBlock()->getParent();
  for (const auto [axis, bound] : enumerate(bounds)) {
    BasicBlock *refuse = BasicBlock::Create(b.getContext(), "", function),
               *proceed = BasicBlock::Create(b.getContext(), "", function);
    b.CreateCondBr(b.CreateICmpUGT(function->getArg(first + axis), b.getInt64(bound)), refuse,
                   proceed);
    IRBuilder<>(refuse).CreateRet(refusal);
    b.SetInsertPoint(proceed);
  }
}

/// Adds the C function that gives the size of the scratch memory, or -1. `openBytes` may be null.
static void addScratchBytes(llvm::Module &module, const ExportRequest &request, int64_t staticBytes,
                            Function *openBytes) {
  IRBuilder<> b(module.getContext());
  startFunction(b, module, request.name + "_scratch_bytes", b.getInt64Ty(),
                SmallVector<Type *>(request.bounds.size(), b.getInt64Ty()));
  Value *layout = layoutOf(b, 0, request.bounds.size());
  Value *refusal = Constant::getAllOnesValue(b.getInt64Ty());
  returnUnlessInRange(b, 0, request.bounds, refusal);
  Value *bytes = b.getInt64(staticBytes);
  if (openBytes)
    bytes = b.CreateAdd(bytes, b.CreateCall(openBytes, layout));
  // What malloc gives for no bytes may be null.
  bytes = b.CreateBinaryIntrinsic(Intrinsic::smax, bytes, b.getInt64(1));
  b.CreateRet(
      b.CreateSelect(b.CreateICmpSLT(bytes, b.getInt64(abi::kUnattainableBytes)), bytes, refusal));
}

/// Adds the exported C function. It lists the buffers in the order that the entry expects: the
/// arguments, the hidden inputs, the outputs, their computed extents and the arena.
static void addWrapper(llvm::Module &module, Function *entry, const core::Program &program,
                       const ExportRequest &request, ArrayRef<size_t> offsets) {
  IRBuilder<> b(module.getContext());
  Type *pointer = b.getPtrTy(), *word = b.getInt64Ty();
  size_t computedCount = 0;
  for (const core::ValueId output : program.outputs)
    computedCount += count_if(program.specs[output].shape.extents(),
                              [](Extent extent) { return core::isComputed(extent); });
  SmallVector<Type *> parameters(3, pointer);
  const size_t firstOpen = parameters.size(), firstComputed = firstOpen + request.bounds.size();
  parameters.append(request.bounds.size(), word);
  parameters.append(computedCount, pointer);
  Function *wrapper = startFunction(b, module, request.name, b.getInt32Ty(), parameters);
  const auto buffer = [&](unsigned list, size_t position) {
    return b.CreateLoad(pointer, b.CreateConstGEP1_64(pointer, wrapper->getArg(list), position));
  };

  SmallVector<Value *> buffers;
  TNP_ASSERT(request.hidden.size() <= program.inputs.size(),
             "the hidden inputs are the program's last");
  const size_t arguments = program.inputs.size() - request.hidden.size();
  for (const size_t position : seq(arguments))
    buffers.push_back(buffer(0, position));
  Value *state = is_contained(request.hidden, std::nullopt)
                     ? b.CreateLoad(word, buffer(0, arguments))
                     : nullptr;
  // A stand-in of one byte. `moveCapturedSectionToEnd` later points its section at the real arrays.
  GlobalVariable *captured = b.CreateGlobalString("", "tnp.captured");
  captured->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  captured->setSection(kCapturedSection);
  captured->setAlignment(Align(abi::kAlignment));
  for (const auto [bytes, offset] : zip(request.hidden, offsets)) {
    if (bytes) {
      buffers.push_back(b.CreateConstGEP1_64(b.getInt8Ty(), captured, offset));
    } else {
      b.CreateStore(state, buffers.emplace_back(b.CreateAlloca(word)));
      state = b.CreateAdd(b.CreateMul(state, b.getInt64(kStateMultiplier)),
                          b.getInt64(kStateIncrement));
    }
  }
  for (const size_t position : seq(program.outputs.size()))
    buffers.push_back(buffer(1, position));
  Value *computed = nullptr;
  if (computedCount > 0) {
    Type *extents = ArrayType::get(word, computedCount);
    computed = buffers.emplace_back(b.CreateAlloca(extents));
    b.CreateStore(Constant::getNullValue(extents), computed);
  }
  buffers.push_back(wrapper->getArg(2));
  if (state)
    b.CreateStore(state, buffer(1, program.outputs.size()));

  Value *list = b.CreateAlloca(ArrayType::get(pointer, buffers.size()));
  for (auto [position, address] : enumerate(buffers))
    b.CreateStore(address, b.CreateConstGEP1_64(pointer, list, position));
  // The `abi::Failure`, whose kind starts one below the first, so that adding 1 gives the result.
  Value *failure = b.CreateAlloca(ArrayType::get(word, sizeof(abi::Failure) / sizeof(int64_t)));
  Value *kind = b.CreateConstGEP1_64(b.getInt8Ty(), failure, offsetof(abi::Failure, error));
  b.CreateStore(Constant::getAllOnesValue(word), kind);
  Value *layout = layoutOf(b, firstOpen, request.bounds.size());
  returnUnlessInRange(b, firstOpen, request.bounds,
                      b.getInt32(to_underlying(abi::ErrorKind::Value) + 1));
  callInDefaultFloatEnvironment(b, entry, {list, layout, failure});
  for (const size_t position : seq(computedCount))
    b.CreateStore(b.CreateLoad(word, b.CreateConstGEP1_64(word, computed, position)),
                  wrapper->getArg(firstComputed + position));
  b.CreateRet(b.CreateAdd(b.CreateTrunc(b.CreateLoad(word, kind), b.getInt32Ty()), b.getInt32(1)));
}

Exported exportFunction(const core::Program &program, const ExportRequest &request) {
  Module source(program, request.name);
  const std::unique_ptr<TargetMachine> machine = machineFor(request);
  const bool isArm = machine->getTargetTriple().isAArch64();
  source.lower(codegen::Pipeline::Standalone,
               {.cpu = {codegen::vectorBytesOf(machine->getTargetCPU()), kCacheBytes, 1},
                .isArm = isArm,
                .isExport = true});

  Partition part(source.op());
  llvm::Module &module = *part.module;
  optimize(module, *machine);
  Function *entry = module.getFunction(abi::kEntryName);
  TNP_ASSERT(entry && !entry->isDeclaration(), "the pipeline defines the entry point");
  const int64_t scratchBytes =
      cast<ConstantInt>(module.getGlobalVariable(abi::kArenaBytesName)->getInitializer())
          ->getSExtValue();
  Function *openBytes = module.getFunction(abi::kOpenArenaBytesName);
  // Several exported objects can go into one program, so only the C functions get external names.
  for (GlobalObject &object : module.global_objects())
    if (!object.isDeclaration()) {
      object.setLinkage(GlobalValue::InternalLinkage);
      object.setName("tnp." + object.getName().str());
    }
  std::vector<size_t> offsets = layOut(request.hidden);
  addWrapper(module, entry, program, request, offsets);
  const bool isBounded = !openBytes && !is_contained(request.bounds, core::kMaxExtent);
  if (!isBounded)
    addScratchBytes(module, request, scratchBytes, openBytes);
  std::string object = emitObject(module, *machine);
  moveCapturedSectionToEnd(object, offsets.back());
  offsets.pop_back();
  for (size_t &offset : offsets)
    offset += object.size();
  return {std::move(object), std::move(offsets),
          core::text(machine->getTargetTriple().str(), " on ", machine->getTargetCPU().str()),
          // C has no array of no bytes.
          isBounded ? std::optional(std::max<int64_t>(scratchBytes, 1)) : std::nullopt,
          any_of(module, [](const Function &function) {
            return function.getName().starts_with(abi::kMathPrefix);
          })};
}

} // namespace tnp::compiler
