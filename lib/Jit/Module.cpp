// Runs passes, turns their diagnostics into exceptions, and writes dumps.
#include "Jit/Module.h"

#include "Core/Text.h"
#include "NDArray/IR/Programs.h"
#include "tnp/error.h"

#include "Runtime/Memory.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace tnp::compiler {

static std::string dumpFolder() { return llvm::sys::Process::GetEnv("TNP_DUMP_DIR").value_or(""); }
bool Module::isDumping() { return !dumpFolder().empty(); }

static OwningOpRef<ModuleOp> importIfRoom(MLIRContext &context, const core::Program &program,
                                          std::string_view name) {
  // Well above what compiles have been seen to take.
  constexpr std::size_t kLeastBytes = 96 << 20, kBytesPerValue = 32 << 10, kMostBytes = 1 << 30;
  runtime::requireHeadroom(
      name, std::min(kLeastBytes + (program.specs.size() * kBytesPerValue), kMostBytes));
  return nd::importProgram(context, program);
}

Module::Module(const core::Program &program, std::string_view name)
    : module(importIfRoom(context, program, name)), name(name) {
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    diagnostics += (diagnostics.empty() ? "" : "; ") + diagnostic.str();
  });
  if (!isDumping())
    return;
  if (const std::error_code error = llvm::sys::fs::create_directories(dumpFolder()))
    core::fail<Error>("TNP_DUMP_DIR: cannot make '", dumpFolder(), "': ", error.message());
  // Leaves room in a file's name for the hash and the stage.
  constexpr size_t kLongestStem = 64;
  std::string stem(name.substr(0, kLongestStem));
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  dumpPrefix = dumpFolder() + "/" + stem;
}

void Module::dump(StringRef stage, PassManager &passes) {
  if (stagesRun == 0)
    dumpPrefix +=
        "-" + llvm::utohexstr(llvm::xxh3_64bits(text()), /*LowerCase=*/true, /*Width=*/16);
  const std::string path = llvm::formatv("{0}-{1}-to-{2}.mlir", dumpPrefix, stagesRun, stage);
  const std::string outcome = makeReproducer(ModuleOp::getOperationName(), passes.getPasses(), op(),
                                             path, /*disableThreads=*/true, /*verifyPasses=*/true);
  if (!llvm::sys::fs::exists(path))
    core::fail<Error>("TNP_DUMP_DIR: ", outcome);
}

void Module::run(StringRef stage, function_ref<void(OpPassManager &)> build) {
  auto passes = PassManager::on<ModuleOp>(&context);
  passes.enableVerifier(llvm::sys::Process::GetEnv("TNP_VERIFY_IR") == "1");
  build(passes);
  if (!dumpPrefix.empty())
    dump(stage, passes);
  ++stagesRun;
  if (failed(passes.run(op())))
    core::fail<Error>(name, ": ", diagnostics);
}

void Module::lower(codegen::Pipeline pipeline, const codegen::Target &target,
                   function_ref<bool(StringRef)> proceed) {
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
      throw;
    }
    if (proceed && !proceed(stage.name))
      return;
  }
}

std::string Module::text() {
  std::string result;
  llvm::raw_string_ostream out(result);
  module->print(out);
  return result;
}

} // namespace tnp::compiler
