// Runs passes, turns their diagnostics into exceptions, and writes dumps.
#include "Jit/Module.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/Transforms/Functions.h"
#include "Runtime/Interrupts.h"
#include "Runtime/Memory.h"
#include "tnp/error.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_os_ostream.h"
#include "llvm/Support/xxhash.h"

#include <fstream>

using namespace mlir;

namespace tnp::compiler {

static std::string dumpFolder() { return llvm::sys::Process::GetEnv("TNP_DUMP_DIR").value_or(""); }
bool Module::isDumping() { return !dumpFolder().empty(); }

/// Those of the bodies too.
static std::size_t countValues(const core::Program &program) {
  std::size_t count = program.specs.size();
  for (const core::Instruction &step : program.body)
    if (const auto *control = std::get_if<core::Control>(&step.operation))
      for (const auto &body : control->bodies)
        count += countValues(*body);
  return count;
}

/// LLVM aborts the process if an allocation fails, so a lack of memory has to be found beforehand.
static OwningOpRef<ModuleOp> importIfRoom(MLIRContext &context, const core::Program &program,
                                          std::string_view name, std::size_t extraBytes) {
  // Well above what compiles have been seen to take.
  constexpr std::size_t kBytesPerValue = 32 << 10, kMaxBytes = 1 << 30;
  const std::size_t forPasses = runtime::kMinCompileBytes + (countValues(program) * kBytesPerValue);
  runtime::requireHeadroom(name, std::min(forPasses, kMaxBytes) + extraBytes);
  return nd::importProgram(context, program);
}

Module::Module(const core::Program &program, std::string_view name, std::size_t extraBytes)
    : module(importIfRoom(context, program, name, extraBytes)), name(name) {
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    diagnostics += (diagnostics.empty() ? "" : "; ") + diagnostic.str();
  });
  if (!isDumping())
    return;
  if (const std::error_code error = llvm::sys::fs::create_directories(dumpFolder()))
    core::fail<Error>("TNP_DUMP_DIR: cannot make '", dumpFolder(), "': ", error.message());
  // Leaves room in a file's name for the hash and the stage.
  constexpr size_t kMaxStemLength = 64;
  std::string stem(name.substr(0, kMaxStemLength));
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  dumpPrefix = dumpFolder() + "/" + stem;
}

// MLIR's own destructors would visit all that a region holds at each level of a nest.
Module::~Module() {
  Operation *op = module.release();
  op->dropAllReferences();
  nd::eraseOps(op);
}

void Module::dump(StringRef stage, PassManager &passes) {
  // A hash of the first IR keeps apart the dumps of functions that share a name.
  if (stagesRun == 0)
    dumpPrefix +=
        "-" + llvm::utohexstr(llvm::xxh3_64bits(text()), /*LowerCase=*/true, /*Width=*/16);
  const std::string path = llvm::formatv("{0}-{1}-to-{2}.mlir", dumpPrefix, stagesRun, stage);
  std::string pipeline;
  llvm::raw_string_ostream pipelineOut(pipeline);
  passes.printAsTextualPipeline(pipelineOut);
  // MLIR's `makeReproducer` writes the same, but takes over the application's signals.
  AsmState state(op(), OpPrintingFlags().enableDebugInfo());
  state.attachResourcePrinter("mlir_reproducer", [&](Operation *, AsmResourceBuilder &builder) {
    builder.buildString("pipeline", pipeline);
    builder.buildBool("disable_threading", true);
    builder.buildBool("verify_each", true);
  });
  std::ofstream file(path);
  llvm::raw_os_ostream out(file);
  module->print(out, state);
  out.flush();
  if (!file.flush())
    core::fail<Error>("TNP_DUMP_DIR: cannot write '", path, "'");
}

void Module::run(StringRef stage, function_ref<void(OpPassManager &)> build) {
  auto passes = PassManager::on<ModuleOp>(&context);
  passes.enableVerifier(core::checksInvariants);
  build(passes);
  if (!dumpPrefix.empty())
    dump(stage, passes);
  ++stagesRun;
  if (failed(passes.run(op())))
    core::fail<Error>(name, ": ", diagnostics);
  runtime::stopIfAbandoned();
}

void Module::lower(codegen::Pipeline pipeline, const codegen::Target &target,
                   function_ref<bool(StringRef)> proceed) {
  // Only now: the transformations need just `ndarray`, and should not pay to register the rest.
  DialectRegistry registry;
  codegen::registerDialects(registry);
  context.appendDialectRegistry(registry);
  for (const codegen::PipelineStage &stage : codegen::stagesOf(pipeline)) {
    try {
      run(stage.name, [&](OpPassManager &passes) { stage.addPasses(passes, target); });
    } catch (const Error &error) {
      // What fails there is not the program, but the machine's toolkit.
      if (stage.name == "ptx")
        throw DeviceError(error.what());
      // And there the program needs memory that it cannot have.
      if (stage.name == "buffers" && pipeline == codegen::Pipeline::Standalone)
        throw ValueError(error.what());
      throw;
    }
    if (proceed && !proceed(stage.name))
      return;
  }
}

std::string Module::text(bool withLocations) {
  std::string result;
  llvm::raw_string_ostream out(result);
  OpPrintingFlags flags;
  // A local scope puts each location on its op's line, and not in a list of aliases at the end.
  if (withLocations)
    flags.enableDebugInfo().useLocalScope();
  module->print(out, flags);
  return result;
}

} // namespace tnp::compiler
