// Takes a program through the disk cache or a pipeline, and loads the result.
#include "Jit/Compile.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Pipelines.h"
#include "Codegen/Reports.h"
#include "Core/Assert.h"
#include "Core/Fingerprint.h"
#include "Core/Text.h"
#include "Jit/Backend.h"
#include "Jit/DiskCache.h"
#include "Jit/Loader.h"
#include "Jit/Module.h"
#include "Runtime/Cuda/Gpu.h"
#include "Runtime/Interrupts.h"
#include "Runtime/Machine.h"
#include "tnp/error.h"

#include <limits>

using namespace mlir;

namespace tnp::compiler {
using codegen::Pipeline;

static_assert(kAnyStride == ShapedType::kDynamic);

namespace {
/// The code asks for the number of threads as it runs, so it serves any.
constexpr int64_t kAnyThreads = std::numeric_limits<int32_t>::max();

codegen::GpuTarget targetOf(Device gpu) {
  const int capability = cuda::Gpu::of(gpu).capability;
  const std::optional<codegen::Chip> chip = codegen::newestChipFor(capability);
  if (!chip)
    core::fail<DeviceError>(gpu.name(), " has compute capability ", capability / 10, '.',
                            capability % 10, "; tnp needs at least 7.5");
  return {chip->capability, runtime::cudaToolkit()};
}

/// All that decides what code comes out. It owns that, for a compile that outlives its caller.
struct Request {
  core::Program program;
  Pipeline pipeline;
  Device device = {};
  std::vector<core::Dims> strides = {};
  std::string cpu = runtime::cpuLevel();
  codegen::Target target{{codegen::vectorBytesOf(cpu), runtime::l2CacheBytes(), kAnyThreads},
                         device.is_gpu() ? targetOf(device) : codegen::GpuTarget()};

  /// The cache adds a hash of the compiler itself. Names and source locations are no part of it, so
  /// a file that is moved or edited elsewhere still finds its code.
  std::string key() const {
    return core::keyOf(program.fingerprint(), pipeline, strides, cpu, target.cpu.cacheBytes,
                       target.gpu.capability, target.gpu.toolkit);
  }
};

Request functionFor(const core::Program &program, Device device) {
  return {program, device.is_gpu() ? Pipeline::Gpu : Pipeline::Cpu, device};
}

} // namespace

static void setStrides(func::FuncOp function, std::span<const core::Dims> strides) {
  TNP_ASSERT(strides.empty() ||
                 strides.size() == function.getNumArguments() + function.getNumResults(),
             "a kernel has strides for each input and output, and a function has none");
  for (auto [buffer, list] : llvm::enumerate(strides)) {
    const auto layout = StridedLayoutAttr::get(function.getContext(), 0, list);
    if (buffer < function.getNumArguments())
      function.setArgAttr(buffer, codegen::kStridesAttribute, layout);
    else
      function.setResultAttr(buffer - function.getNumArguments(), codegen::kStridesAttribute,
                             layout);
  }
}

/// The whole way from the program to object files, with no look at the cache.
static Objects generate(const Request &request, std::string_view name) {
  Module module(request.program, name);
  setStrides(module.function("main"), request.strides);
  module.lower(request.pipeline, request.target);
  return generateObjects(module.op(), request.cpu);
}

static Executable compile(Request request, std::string_view name) {
  TNP_ASSERT(!request.target.withLineTables, "no path of the user's may enter the disk cache");
  const CacheEntry entry(request.key());
  const Device device = request.device;
  // Whoever asks for dumps wants them for a program that is cached, too.
  if (!Module::isDumping())
    if (const std::optional<Objects> cached = entry.read())
      return load(*cached, name, device);
  // A function's compile takes as long as the function is large, so it runs on a thread that the
  // caller can abandon at Ctrl-C. One kernel takes milliseconds, and is not worth a thread.
  const bool isKernel =
      request.pipeline == Pipeline::Eager || request.pipeline == Pipeline::GpuEager;
  auto work = [request = std::move(request), name = std::string(name)] {
    return generate(request, name);
  };
  const Objects objects = isKernel ? work() : runtime::runInterruptibly(std::move(work));
  entry.write(objects);
  return load(objects, name, device);
}

Executable compileFunction(const core::Program &program, std::string_view name, Device device) {
  return compile(functionFor(program, device), name);
}

Executable compileTimed(const core::Program &program, std::string_view name, Device device,
                        const core::Dims &symbols, std::vector<core::KernelReport> &kernels) {
  Objects objects;
  std::tie(objects, kernels) = runtime::runInterruptibly(
      [request = functionFor(program, device), name = std::string(name), symbols] {
        Module module(request.program, name);
        const codegen::KernelReporter reporter(*module.op().getContext());
        std::vector<core::KernelReport> reports;
        // After this stage the kernels have their final loops, and are still separate functions.
        module.lower(request.pipeline, request.target, [&](StringRef stage) {
          if (stage == "loops")
            reports = reporter.reportAndTime(module.function("main"), symbols);
          return true;
        });
        return std::pair(generateObjects(module.op(), request.cpu), std::move(reports));
      });
  return load(objects, name, device);
}

Executable compileStandalone(const core::Program &program, std::string_view name) {
  return compile({program, Pipeline::Standalone}, name);
}

Executable compileOracle(const core::Program &program) {
  return compile({program, Pipeline::Plain}, "oracle");
}

Executable compileKernel(const core::Program &program, std::span<const core::Dims> strides,
                         Device device) {
  return compile({program,
                  device.is_gpu() ? Pipeline::GpuEager : Pipeline::Eager,
                  device,
                  {strides.begin(), strides.end()}},
                 program.body.size() == 1
                     ? core::nameOf(std::get<core::Primitive>(program.body[0].operation))
                     : "composite");
}

std::string printStage(const core::Program &program, std::string_view name, std::string_view stage,
                       Device device, bool withLocations) {
  if (stage != "ndarray" && stage != "linalg" && stage != "llvm" && stage != "ptx")
    core::fail<ValueError>(
        R"(ir: the stage must be "ndarray", "linalg", "llvm", "ptx" or "stablehlo", got ")", stage,
        '"');
  Request request = functionFor(program, device);
  request.target.withLineTables = withLocations;
  if (stage == "ptx") {
    request.pipeline = Pipeline::Gpu;
    request.target.gpu.toolkit = runtime::cudaToolkit();
  }
  return runtime::runInterruptibly([request = std::move(request), name = std::string(name),
                                    stage = std::string(stage), withLocations] {
    Module module(request.program, name);
    module.lower(request.pipeline, request.target,
                 [&](std::string_view done) { return done != stage; });
    if (stage == "ptx")
      return codegen::ptxOf(module.op()).str();
    return stage == "llvm" ? printLLVM(module.op(), request.cpu) : module.text(withLocations);
  });
}

} // namespace tnp::compiler
