// Has the object of a C function compiled, and writes it with its header.
#include "Tracing/Function/Export.h"

#include "Array/Handles.h"
#include "Core/CallTarget.h"
#include "Core/Text.h"
#include "Jit/Export.h"
#include "Runtime/Callbacks.h"
#include "Runtime/Interrupts.h"
#include "Tracing/Function/ExportHeader.h"
#include "Tracing/Function/ExportName.h"

#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <system_error>

namespace tnp::tracing {

/// The C functions that the object calls, and that its user must link.
static std::set<std::string> importsOf(const Standalone &function) {
  std::set<std::string> symbols;
  for (const core::Call &call : function.program.calls())
    symbols.emplace(call.target->exportedSymbolOf(call));
  std::ranges::for_each(symbols, requireLinkable);
  // Inside tnp a callback goes by its handle, but the object has only the name.
  std::map<std::string, std::int64_t> handles;
  for (const HiddenInput &input : function.hidden) {
    const auto *captured = std::get_if<Array>(&input);
    const std::optional<std::int64_t> handle = captured ? numberOfHandle(*captured) : std::nullopt;
    if (!handle)
      continue;
    const std::string &name = runtime::Callback::find(*handle).name;
    if (symbols.contains(name) && handles.emplace(name, *handle).first->second != *handle)
      core::fail<ValueError>("export_to: two foreign functions have the name ", name,
                             "; give each its own, or make one with `foreign` and call it twice");
  }
  return symbols;
}

static void writeFile(const std::filesystem::path &path, const auto &write) {
  std::ofstream file(path, std::ios::binary);
  write(file);
  file.close();
  if (const int code = errno; !file)
    throw OSError(
        core::text("export_to: cannot write ", path, ": ", std::generic_category().message(code)),
        code);
}

void exportTo(const std::filesystem::path &path, const ExportOptions &options,
              Standalone function) {
  std::filesystem::path stem = path;
  if (stem.extension() == ".o" || stem.extension() == ".h")
    stem.replace_extension();
  if (stem.filename().string().find_first_not_of('.') == std::string::npos ||
      path.string().find('\0') != std::string::npos)
    core::fail<ValueError>(
        "export_to: the path must end in a file's name, and hold no null character");
  function.requireCalls(core::canExport);
  const std::set<std::string> imports = importsOf(function);
  function.requireBoundedOutputs();
  function.checkGuards();
  // The object's random state is no counter, so it has no successive keys to give.
  spawnBlocks(function.program, function.hidden, Blocks::All);
  compiler::ExportRequest request{exportName(options.name, function.name), options.triple,
                                  options.cpu, function.hiddenBytes()};
  for (const Extent symbol : function.symbols)
    request.bounds.push_back(core::rangeOf(symbol).highest);
  const runtime::BlockingSection compiling;
  const compiler::Exported exported = runtime::runInterruptibly(
      [function, request] { return compiler::exportFunction(function.program, request); });
  writeFile(stem.string() + ".o", [&](std::ostream &file) {
    file << exported.object;
    std::size_t end = exported.object.size();
    for (std::size_t input = 0; input < request.hidden.size(); ++input) {
      const std::string_view bytes = request.hidden[input].value_or("");
      file << std::string(exported.offsets[input] - end, '\0') << bytes;
      end = exported.offsets[input] + bytes.size();
    }
  });
  writeFile(stem.string() + ".h",
            [&](std::ostream &file) { file << headerFor(function, request, exported, imports); });
}

} // namespace tnp::tracing
