// Sets up ORC's plugins for perf and gdb, and renames the symbols that they read.
#include "Jit/Profilers.h"

#include "Core/Text.h"
#include "tnp/error.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h"
#include "llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderPerf.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace tnp::compiler {

static void check(llvm::Error error, std::string_view remedy = "") {
  if (error)
    core::fail<tnp::Error>("TNP_PROFILER: ", StringRef(toString(std::move(error))).trim().str(),
                           remedy);
}

void addProfilerPlugins(orc::ObjectLinkingLayer &layer) {
  using namespace orc::shared;
  orc::ExecutionSession &session = layer.getExecutionSession();
  const auto address = [](auto *function) { return orc::ExecutorAddr::fromPtr(function); };

  // The plugin would open perf's file itself, but would drop the reason if that failed.
  llvm::Error opened = llvm::Error::success();
  check(session.callSPSWrapper<SPSError()>(address(llvm_orc_registerJITLoaderPerfStart), opened));
  check(std::move(opened), "; set JITDUMPDIR to a folder that can be written");
  const orc::ExecutorAddr nothing =
      address(+[](const char *, size_t) { return WrapperFunctionBuffer().release(); });
  layer.addPlugin(std::make_shared<orc::PerfSupportPlugin>(
      session.getExecutorProcessControl(), nothing, address(llvm_orc_registerJITLoaderPerfEnd),
      address(llvm_orc_registerJITLoaderPerfImpl), /*EmitDebugInfo=*/false,
      /*EmitUnwindInfo=*/false));

  llvm::Error error = llvm::Error::success();
  auto debugger = std::make_shared<orc::ELFDebugObjectPlugin>(
      session, /*RequireDebugSections=*/false, /*AutoRegisterCode=*/true, error);
  check(std::move(error));
  layer.addPlugin(std::move(debugger));
}

namespace {

/// The symbol table of an object file, which can be changed in place.
class Symbols {
public:
  using Elf = object::ELF64LE;

  explicit Symbols(std::string &object) : object(object) {
    const auto file = cantFail(object::ELFFile<Elf>::create(object));
    const Elf::ShdrRange sections = cantFail(file.sections());
    const Elf::Shdr *table = find_if(
        sections, [](const Elf::Shdr &section) { return section.sh_type == ELF::SHT_SYMTAB; });
    const Elf::SymRange found = cantFail(file.symbols(table));
    all = {const_cast<Elf::Sym *>(found.data()), found.size()};
    namesHeader = const_cast<Elf::Shdr *>(&sections[table->sh_link]);
    names = cantFail(file.getStringTable(*namesHeader));
  }

  void addFunctionsTo(StringSet<> &functions) const {
    for (const Elf::Sym &symbol : all)
      if (symbol.isDefined() && symbol.getType() == ELF::STT_FUNC)
        functions.insert(nameOf(symbol));
  }

  /// The table of names has no room to grow, so a longer copy goes at the end of the file.
  void rename(const StringSet<> &functions, const std::string &prefix) && {
    for (Elf::Sym &symbol : all)
      if (const std::string name = nameOf(symbol).str(); functions.contains(name)) {
        symbol.st_name = names.size();
        names += prefix + name + '\0';
      }
    namesHeader->sh_offset = object.size();
    namesHeader->sh_size = names.size();
    object += names;
  }

private:
  StringRef nameOf(const Elf::Sym &symbol) const { return &names[symbol.st_name]; }

  std::string &object;
  MutableArrayRef<Elf::Sym> all;
  Elf::Shdr *namesHeader;
  std::string names;
};

} // namespace

Objects withPrefixedFunctions(Objects objects, const std::string &prefix) {
  // One object's calls of another's functions must follow.
  StringSet<> functions;
  for (std::string &object : objects)
    Symbols(object).addFunctionsTo(functions);
  for (std::string &object : objects)
    Symbols(object).rename(functions, prefix);
  return objects;
}

} // namespace tnp::compiler
