// ORC's linker, with a library for each executable and one for the runtime.
#include "Jit/Loader.h"

#include "Codegen/LLVM/CallTable.h"
#include "Core/Abi.h"
#include "Core/Text.h"
#include "Jit/Profilers.h"
#include "Runtime/Blocking.h"
#include "Runtime/CallMemory.h"
#include "Runtime/Cuda/Call.h"
#include "Runtime/Cuda/Code.h"
#include "Runtime/ForeignCalls.h"
#include "Runtime/Machine.h"
#include "Runtime/Process/Fork.h"
#include "Runtime/Sort.h"
#include "Runtime/Stopwatch.h"
#include "Runtime/Threads.h"
#include "tnp/error.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mutex>

using namespace llvm;

namespace tnp::compiler {
namespace {

struct Rounding {
  StringRef name;
  double (*wide)(double);
  float (*narrow)(float);
};

constexpr auto kRoundings = std::to_array<Rounding>({{"floor", ::floor, ::floorf},
                                                     {"ceil", ::ceil, ::ceilf},
                                                     {"trunc", ::trunc, ::truncf},
                                                     {"roundeven", ::roundeven, ::roundevenf}});

class Linker {
public:
  /// Never destroyed, even in the tools and tests, whose static objects may own executables.
  static Linker &instance() {
    static auto *const linker = new Linker;
    return *linker;
  }

  Executable load(const Objects &objects, std::string_view name, Device device) {
    if (!isProfiled)
      return link(objects, "", device);
    const std::string prefix = std::string(name.substr(0, name.find('\0'))) + '.';
    return link(withPrefixedFunctions(objects, prefix), prefix, device);
  }

private:
  /// The names of the functions in `objects` start with `prefix`.
  Executable link(const Objects &objects, const std::string &prefix, Device device) {
    orc::JITDylib &library = createLibrary();
    Executable executable;
    // The code points to these, so its deleter keeps them.
    const auto sites = std::make_shared<std::vector<core::CallSite>>();
    executable.code.reset(&library, [this, sites](orc::JITDylib *unused) {
      // ORC never tells gdb that code is gone, so other code at its address would get its name.
      if (isProfiled)
        return;
      const runtime::ForkSafeLock lock(mutex);
      consumeError(session.removeJITDylib(*unused));
      session.getSymbolStringPool()->clearDeadEntries();
    });

    std::unique_lock lock(mutex);
    for (const std::string &object : objects)
      check(layer.add(library, MemoryBuffer::getMemBufferCopy(object)));
    // ORC is lazy: the first look-up is what links the objects.
    executable.entry = lookUp(library, prefix + std::string(abi::kEntryName)).toPtr<abi::Entry>();
    executable.arenaBytes = *lookUp(library, abi::kArenaBytesName).toPtr<const int64_t *>();
    executable.openArenaBytes = lookUpIfAny(library, prefix + std::string(abi::kOpenArenaBytesName))
                                    .toPtr<abi::OpenArenaBytes>();
    executable.device = device;
    resolveCalls(library, *sites);
    if (!device.is_gpu())
      return executable;
    const auto *ptx = lookUp(library, abi::kPtxName).toPtr<const char *>();
    const auto *names = lookUp(library, abi::kKernelListName).toPtr<const char *>();
    // The driver compiles the PTX, which can take seconds. Other threads may link meanwhile.
    lock.unlock();
    executable.kernels = std::make_shared<cuda::Code>(cuda::Gpu::of(device), ptx, names);
    return executable;
  }

  Linker() {
    session.setErrorReporter([this](llvm::Error error) { cause = toString(std::move(error)); });
    if (isProfiled)
      addProfilerPlugins(layer);
    orc::SymbolMap symbols;
    const auto offer = [&]<class F>(StringRef name, F *function) {
      symbols[session.intern(name)] =
          orc::ExecutorSymbolDef::fromPtr(function, JITSymbolFlags::Exported);
    };
    offer(abi::kParallelForName, runtime::runTasks);
    offer(abi::kThreadCountName, +[]() -> int64_t { return runtime::threadsForCaller(); });
    offer(abi::kWorkspaceName, runtime::workspace);
    offer(abi::kAllocateName, runtime::CallMemory::allocate);
    offer(abi::kAllocateResultName, runtime::CallMemory::allocateResult);
    offer(abi::kSortName, runtime::sortRows);
    offer(abi::kCallName, runtime::callFromCode);
    offer(abi::kGpuCallName, cuda::Call::foreignCall);
    offer(abi::kLapName, runtime::Stopwatch::lap);
    offer(abi::kPollName, runtime::pollFromCode);
    offer(abi::kLaunchName, cuda::Call::launch);
    offer(abi::kReadName, cuda::Call::read);
    offer(abi::kScratchName, cuda::Call::scratch);
    offer(abi::kStatusName, cuda::Call::status);
    offer(abi::kProductName, cuda::Call::product);
    // What LLVM calls where a CPU lacks an instruction. All are exact, so no result depends on it.
    for (const auto &[name, wide, narrow] : kRoundings) {
      offer(name, wide);
      offer(name.str() + "f", narrow);
    }
    offer("fma", static_cast<double (*)(double, double, double)>(::fma));
    offer("fmod", static_cast<double (*)(double, double)>(::fmod));
    offer("fmaf", ::fmaf);
    offer("fmodf", ::fmodf);
    offer("memcpy", ::memcpy);
    offer("memset", ::memset);
    offer("__extendhfsf2", +[](_Float16 x) -> float { return x; });
    offer("__truncsfhf2", +[](float x) { return static_cast<_Float16>(x); });
    // For the plain pipeline.
    offer("malloc", ::malloc);
    offer("free", ::free);
    cantFail(runtimeLibrary.define(orc::absoluteSymbols(std::move(symbols))));

    // It stays out of the global scope, where it would displace the copy that PyTorch has.
    void *math = dlopen(abi::kMathLibrary, RTLD_LAZY | RTLD_LOCAL);
    if (!math)
      core::fail<tnp::Error>("cannot load the math library: ", dlerror());
    runtimeLibrary.addGenerator(std::make_unique<orc::DynamicLibrarySearchGenerator>(
        sys::DynamicLibrary(math), '\0',
        [](const orc::SymbolStringPtr &name) { return (*name).starts_with(abi::kMathPrefix); }));
  }

  orc::JITDylib &createLibrary() {
    const std::scoped_lock lock(mutex);
    orc::JITDylib &library = session.createBareJITDylib(std::to_string(++libraries));
    library.addToLinkOrder(runtimeLibrary);
    return library;
  }

  /// Finds the target of each foreign call that `library` lists, and tells the code where it is.
  void resolveCalls(orc::JITDylib &library, std::vector<core::CallSite> &sites) {
    const orc::ExecutorAddr table = lookUpIfAny(library, abi::kCallTableName);
    if (!table)
      return;
    sites = codegen::readCallTable(table.toPtr<const char *>());
    copy(make_pointer_range(sites),
         lookUp(library, abi::kCallSitesName).toPtr<const core::CallSite **>());
  }

  orc::ExecutorAddr lookUp(orc::JITDylib &library, StringRef name) {
    Expected<orc::ExecutorSymbolDef> symbol = session.lookup({&library}, name);
    check(symbol.takeError());
    return symbol->getAddress();
  }

  /// Null if there is none.
  orc::ExecutorAddr lookUpIfAny(orc::JITDylib &library, StringRef name) {
    Expected<orc::SymbolMap> found = session.lookup(
        orc::makeJITDylibSearchOrder(&library),
        orc::SymbolLookupSet(session.intern(name), orc::SymbolLookupFlags::WeaklyReferencedSymbol));
    check(found.takeError());
    return found->empty() ? orc::ExecutorAddr() : found->begin()->second.getAddress();
  }

  void check(llvm::Error error) {
    if (error)
      core::fail<tnp::Error>("cannot load compiled code: ", toString(std::move(error)), ". ",
                             std::exchange(cause, ""));
  }

  const bool isProfiled = runtime::profilerIsOn();
  std::mutex mutex;
  orc::ExecutionSession session{cantFail(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{session};
  orc::JITDylib &runtimeLibrary = session.createBareJITDylib("runtime");
  uint64_t libraries = 0;
  /// ORC reports why a link failed here, and only that it failed to the caller.
  std::string cause;
};

} // namespace

Executable load(const Objects &objects, std::string_view name, Device device) {
  const runtime::ForkDelay forkDelay;
  return Linker::instance().load(objects, name, device);
}

} // namespace tnp::compiler
