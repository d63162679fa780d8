// Has LLVM make machine code. The loops arrive tiled and vectorized, so its optimizer has only to
// tidy up.
#include "Jit/Backend.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Jit/LongFunctions.h"
#include "Runtime/Threads.h"
#include "tnp/error.h"
#include "tnp/settings.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopLoadElimination.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

#include <deque>
#include <mutex>

using namespace mlir;

namespace tnp::compiler {

/// Setting up the back end for one more partition takes about as long as compiling this many ops.
constexpr size_t kOpsPerPartition = 200;

std::unique_ptr<llvm::TargetMachine> createMachine(StringRef cpu, const llvm::Triple &triple) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  static std::once_flag registeredArm;
  if (triple.isAArch64())
    std::call_once(registeredArm, [] {
      LLVMInitializeAArch64TargetInfo();
      LLVMInitializeAArch64Target();
      LLVMInitializeAArch64TargetMC();
      LLVMInitializeAArch64AsmPrinter();
    });
  llvm::orc::JITTargetMachineBuilder builder(triple);
  builder.setCPU(cpu.str())
      .setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small);
  // Only an explicit `fma` rounds once. If LLVM chose which to fuse, results would vary with the
  // CPU.
  builder.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return llvm::cantFail(builder.createTargetMachine());
}

namespace {
/// Vectorizes the loops over single elements, which `tnp-inline-small-kernels` has marked. Without
/// fast-math flags it reorders no sum of floats, so no result changes.
struct VectorizeElementLoops : llvm::PassInfoMixin<VectorizeElementLoops> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses) {
    // The register allocator takes quadratic time over the versions of many loops in one function.
    constexpr int kMaxLoops = 16;
    int marked = 0;
    for (llvm::Loop *loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      if (loop->isInnermost() && llvm::hasMustProgress(loop))
        ++marked;
      else
        llvm::addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    if (marked == 0 || marked > kMaxLoops)
      return llvm::PreservedAnalyses::all();
    return llvm::LoopVectorizePass(llvm::LoopVectorizeOptions().setInterleaveOnlyWhenForced(true))
        .run(function, analyses);
  }
};
} // namespace

void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  module.setDataLayout(machine.createDataLayout());
  module.setTargetTriple(machine.getTargetTriple());
  for (llvm::Function &function : module) {
    // Nothing unwinds through generated code, so it needs no unwind tables.
    function.setDoesNotThrow();
    // The emitters have chosen the vector width. LLVM's own tuning would prefer 256 bits.
    function.addFnAttr("prefer-vector-width", "512");
    // A loop then keeps its values in registers, and saves them only when it does poll.
    if (function.getName() == StringRef(abi::kPollName))
      function.addFnAttr(llvm::Attribute::Cold);
    // The math library's functions are pure, so LLVM may hoist, merge and drop calls of them.
    if (function.getName().starts_with(abi::kMathPrefix) ||
        function.getName().starts_with(abi::kApplyPrefix)) {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
    }
  }

  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callAnalyses, moduleAnalyses);

  // LLVM's standard pipeline would spend its time trying to vectorize and unroll what the emitters
  // already have. What is left to do is to merge and hoist address arithmetic.
  llvm::LoopPassManager loops;
  loops.addPass(llvm::LoopRotatePass());
  loops.addPass(llvm::LICMPass(llvm::LICMOptions()));
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::EarlyCSEPass());
  // The descriptors of small buffers must be gone before those can become registers.
  passes.addPass(llvm::ADCEPass());
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(loops), /*UseMemorySSA=*/true));
  passes.addPass(llvm::ADCEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  llvm::createModuleToFunctionPassAdaptor(std::move(passes)).run(module, moduleAnalyses);

  // The rest concerns the entry point alone, which another partition may hold.
  llvm::Function *entry = module.getFunction(abi::kEntryName);
  if (!entry || entry->isDeclaration())
    return;
  // The user's own loops work on single elements. Their indices need no clamping where the bounds
  // show that, and what one iteration stores the next need not load.
  llvm::FunctionPassManager scalar;
  scalar.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::IndVarSimplifyPass()));
  scalar.addPass(llvm::EarlyCSEPass());
  scalar.addPass(llvm::InstCombinePass());
  // Nor do they after a check. And a branch on a flag that an earlier one has set can be skipped.
  scalar.addPass(llvm::CorrelatedValuePropagationPass());
  scalar.addPass(llvm::JumpThreadingPass());
  scalar.addPass(VectorizeElementLoops());
  scalar.addPass(llvm::LoopLoadEliminationPass());
  scalar.addPass(llvm::ADCEPass());
  if (!functionAnalyses.getResult<llvm::LoopAnalysis>(*entry).empty())
    scalar.run(*entry, functionAnalyses);
  spillLoopAddresses(*entry, functionAnalyses.getResult<llvm::LoopAnalysis>(*entry));
  splitLongBlocks(*entry);
}

Partition::Partition(ModuleOp source) : module(translateModuleToLLVMIR(source, context)) {
  if (!module)
    core::fail<Error>("a compiled module could not be translated to LLVM IR");
}

std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine) {
  return llvm::cantFail(llvm::orc::SimpleCompiler(machine)(module))->getBuffer().str();
}

/// A function without its body, or a global without its value.
static Operation *declarationOf(Operation *definition) {
  Operation *declaration = definition->cloneWithoutRegions();
  if (auto global = dyn_cast<LLVM::GlobalOp>(declaration))
    global.removeValueAttr();
  return declaration;
}

/// Moves the definitions of `module` into modules of about equal size, which declare the others.
static SmallVector<OwningOpRef<ModuleOp>> partition(ModuleOp module) {
  SmallVector<std::pair<size_t, Operation *>> definitions;
  size_t total = 0;
  for (Operation &op : *module.getBody()) {
    size_t size = 0;
    op.walk([&](Operation *) { ++size; });
    definitions.emplace_back(size, &op);
    total += size;
  }
  TNP_ASSERT(!definitions.empty(), "a module has at least its entry point");
  // The largest goes first, and each into the partition that is lightest so far.
  llvm::sort(definitions, [](const auto &a, const auto &b) { return a.first > b.first; });

  // The largest function bounds the time, so more partitions than it goes into the total gain
  // nothing.
  const size_t useful =
      llvm::divideNearest(total, std::max(definitions.front().first, kOpsPerPartition));
  SmallVector<size_t> loads(std::clamp<size_t>(useful, 1, get_num_threads()));
  auto parts = llvm::map_to_vector(
      loads, [&](size_t) { return OwningOpRef(ModuleOp::create(module.getLoc())); });
  for (auto [size, op] : definitions) {
    const size_t lightest = llvm::min_element(loads) - loads.begin();
    loads[lightest] += size;
    op->moveBefore(parts[lightest]->getBody(), parts[lightest]->end());
    for (auto [index, part] : llvm::enumerate(parts))
      if (index != lightest)
        part->push_back(declarationOf(op));
  }
  return parts;
}

Objects generateObjects(ModuleOp module, StringRef cpu) {
  // Translation reads the MLIR context, which is for one thread. Only LLVM's work runs in parallel.
  std::deque<Partition> parts;
  for (const OwningOpRef<ModuleOp> &part : partition(module))
    parts.emplace_back(*part);
  Objects objects(parts.size());
  runtime::parallelFor(std::ssize(parts), [&](int64_t index) {
    const std::unique_ptr<llvm::TargetMachine> machine = createMachine(cpu);
    optimize(*parts[index].module, *machine);
    objects[index] = emitObject(*parts[index].module, *machine);
  });
  return objects;
}

std::string printLLVM(ModuleOp module, StringRef cpu) {
  const Partition whole(module);
  optimize(*whole.module, *createMachine(cpu));
  std::string text;
  llvm::raw_string_ostream(text) << *whole.module;
  return text;
}

} // namespace tnp::compiler
