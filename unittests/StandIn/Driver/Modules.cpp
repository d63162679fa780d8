// Loads modules and launches their kernels.
#include "Driver/Driver.h"
#include "Ptx/Module.h"

#include <cstdio>
#include <cstring>

#include <unistd.h>

namespace standin {

namespace {
struct Loaded {
  int device;
  std::shared_ptr<Module> module;
  /// One for each kernel.
  std::vector<Handle> functions{};
};

struct LoadedKernel {
  int device;
  std::weak_ptr<Module> module;
  const Kernel *kernel;
};
} // namespace

constexpr Dim kMaxGrid{0x7fffffff, 65535, 65535}, kMaxBlock{1024, 1024, 64};

static void saveText(std::string_view text) {
  const char *folder = std::getenv("STAND_IN_PTX_DIR");
  if (!folder || !*folder)
    return;
  // Other processes may save the same module, or read it, at the same time.
  std::string path = concat(folder, "/", hex(std::hash<std::string_view>()(text)), ".ptx");
  std::string draft = concat(path, ".", getpid());
  std::FILE *file = std::fopen(draft.c_str(), "w");
  bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (!file || std::fclose(file) || !written || std::rename(draft.c_str(), path.c_str()))
    fail(InvalidValue, "cannot write ", path, ", as STAND_IN_PTX_DIR asks");
}

namespace {
/// A buffer among the options of cuModuleLoadDataEx.
class Log {
public:
  Log(int bufferOption, int sizeOption, unsigned count, const int *options, void **values) {
    for (unsigned i = 0; i < count; ++i) {
      if (options[i] == bufferOption)
        buffer = static_cast<char *>(values[i]);
      if (options[i] == sizeOption)
        size = &values[i];
    }
  }

  /// The size is stored in place of a pointer, and is replaced by the length of the text.
  void write(std::string_view text) const {
    auto capacity = size ? static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size)) : 0;
    if (!buffer || !capacity)
      return;
    uintptr_t length = text.copy(buffer, capacity - 1);
    buffer[length] = 0;
    std::memcpy(static_cast<void *>(size), &length, sizeof(length));
  }

private:
  char *buffer = nullptr;
  void **size = nullptr;
};
} // namespace

Status cuModuleLoadDataEx(Handle *module, const void *image, unsigned count, int *options,
                          void **values) {
  return call("cuModuleLoadDataEx", [&] {
    Device &device = currentDevice();
    std::string_view text = &required(static_cast<const char *>(image));
    saveText(text);
    Log(kInfoLog, kInfoLogSize, count, options, values).write("");
    Log errors(kErrorLog, kErrorLogSize, count, options, values);
    Loaded loaded{device.ordinal, std::make_shared<Module>()};
    try {
      parseModule(*loaded.module, text, device.ordinal, device.capability);
    } catch (const Error &error) {
      errors.write(error.text);
      throw;
    }
    errors.write("");
    for (const Kernel &kernel : loaded.module->kernels)
      loaded.functions.push_back(
          Handles<LoadedKernel>::add({device.ordinal, loaded.module, &kernel}));
    required(module) = Handles<Loaded>::add(std::move(loaded));
  });
}

static Loaded &findModule(Handle module) {
  int device = currentDevice().ordinal;
  Loaded &loaded = Handles<Loaded>::get(module);
  if (loaded.device != device)
    fail(InvalidHandle, "the module is of device ", loaded.device,
         ", whose context is not current");
  return loaded;
}

Status cuModuleUnload(Handle module) {
  return call("cuModuleUnload", [&] {
    Loaded &loaded = findModule(module);
    checkNoCapture();
    synchronize(currentDevice());
    for (Handle function : loaded.functions)
      Handles<LoadedKernel>::remove(function);
    Handles<Loaded>::remove(module);
  });
}

Status cuModuleGetFunction(Handle *function, Handle module, const char *name) {
  return call("cuModuleGetFunction", [&] {
    const Loaded &loaded = findModule(module);
    for (size_t i = 0; i < loaded.functions.size(); ++i)
      if (loaded.module->kernels[i].name == &required(name)) {
        required(function) = loaded.functions[i];
        return;
      }
    fail(NotFound, "the module has no kernel '", &required(name), "'");
  });
}

static void checkLimits(const Launch &launch) {
  const Kernel &kernel = *launch.kernel;
  auto checkSizes = [&](const char *what, Dim sizes, Dim limits) {
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      if (!sizes[axis] || sizes[axis] > limits[axis])
        fail(InvalidValue, "kernel ", kernel.name, ": axis ", axis, " of the ", what, " is ",
             sizes[axis], ", not from 1 to ", limits[axis]);
  };
  checkSizes("grid", launch.grid, kMaxGrid);
  checkSizes("block", launch.block, kMaxBlock);
  uint64_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  if (threads > kernel.maxThreads)
    fail(InvalidValue, "kernel ", kernel.name, " allows ", kernel.maxThreads,
         " threads in a block, not ", threads);
  if (kernel.requiredBlock[0] && kernel.requiredBlock != launch.block)
    fail(InvalidValue, "kernel ", kernel.name, " requires another block size");
  if (kernel.sharedBytes + launch.dynamicSharedBytes > kMaxSharedBytes)
    fail(InvalidValue, "kernel ", kernel.name, " would have ",
         kernel.sharedBytes + launch.dynamicSharedBytes, " bytes of shared memory, above ",
         kMaxSharedBytes);
}

static std::vector<uint8_t> packArguments(const Kernel &kernel, void **arguments) {
  std::vector<uint8_t> bytes(kernel.parameterBytes);
  for (auto [offset, size] : kernel.parameters)
    std::memcpy(&bytes[offset], &required(static_cast<char *>(required(arguments++))), size);
  return bytes;
}

Status cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                      Handle stream, void **arguments, void **extra) {
  return call("cuLaunchKernel", [&] {
    Stream &found = findOwnStream(stream);
    const LoadedKernel &loaded = Handles<LoadedKernel>::get(function);
    if (loaded.device != found.device)
      fail(InvalidHandle, "kernel ", loaded.kernel->name, " was loaded on device ", loaded.device);
    if (extra)
      fail(NotSupported, "the stand-in takes arguments only as pointers to their values");
    Dim grid{gridX, gridY, gridZ}, block{blockX, blockY, blockZ};
    Launch launch{loaded.kernel, found.device, grid,
                  block,         sharedBytes,  packArguments(*loaded.kernel, arguments)};
    checkLimits(launch);
    enqueue(found, {"launch", [launch = std::move(launch), module = loaded.module] {
                      if (module.expired())
                        fail(LaunchFailed, "the kernel's module was unloaded");
                      count("kernels run");
                      execute(launch);
                    }});
  });
}

} // namespace standin
