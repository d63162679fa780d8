// Has the object of a C function compiled, and words its header.
#include "Tracing/Function/Export.h"

#include "Array/Handles.h"
#include "Core/CallTarget.h"
#include "Core/Text.h"
#include "Jit/Export.h"
#include "Runtime/Callbacks.h"
#include "Runtime/Interrupts.h"
#include "Tracing/Function/ExportName.h"

#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <system_error>

namespace tnp::tracing {

static std::string describe(std::string_view list, const std::vector<Spec> &specs, bool draws) {
  std::string lines;
  std::size_t position = 0;
  for (const Spec &spec : specs)
    lines += core::text(" *   ", list, '[', position++, "]: ", spec.dtype, ' ', spec.shape, '\n');
  return draws
             ? core::text(lines, " *   ", list, '[', position, "]: the random state, one uint64\n")
             : lines;
}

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

static std::string declare(const std::set<std::string> &imports) {
  if (imports.empty())
    return "";
  std::string lines =
      "/* The program must define what follows. `buffers` has the inputs and then the outputs, "
      "and\n"
      " * `extents` their shapes, one after another. A result other than 0 fails as a value does.\n"
      " */\n";
  for (const std::string &name : imports)
    lines += "int " + name + "(void *const *buffers, const int64_t *extents);\n";
  return lines + '\n';
}

static std::string headerFor(const Standalone &function, const compiler::ExportRequest &request,
                             const compiler::Exported &exported,
                             const std::set<std::string> &imports) {
  const bool draws =
      !std::ranges::all_of(request.hidden, [](const auto &bytes) { return bytes.has_value(); });
  const std::string &name = request.name;
  return core::text("/* Written by tnp, for ", exported.machine,
                    ".\n"
                    " * Link its object file and: ",
                    exported.needsMathLibrary ? "-l:libsleef.so.3 " : "",
                    "-lm\n */\n"
                    "#pragma once\n\n",
                    imports.empty() ? "" : "#include <stdint.h>\n\n",
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
                    "#define ",
                    name, "_SCRATCH_BYTES ", exported.scratchBytes.value(),
                    "\n\n"
                    "/* Each buffer is row-major, and no output may overlap another buffer.\n",
                    describe("in", function.inputs, draws),
                    describe("out", function.outputs, draws),
                    " * It needs the default floating-point modes: to nearest, with subnormals.\n"
                    " * `scratch` is aligned as by malloc, and serves one call at a time.\n"
                    " * It returns 0; or if a check fails, 1 for a value, 2 for an index, 3 for "
                    "an overflow\n * and 4 for a singular or indefinite matrix.\n */\n"
                    "int ",
                    name, "(const void *const *in, void *const *out, void *scratch);\n\n",
                    declare(imports), "#ifdef __cplusplus\n}\n#endif\n");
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
              const Standalone &function) {
  std::filesystem::path stem = path;
  if (stem.extension() == ".o" || stem.extension() == ".h")
    stem.replace_extension();
  if (stem.filename().string().find_first_not_of('.') == std::string::npos ||
      path.string().find('\0') != std::string::npos)
    core::fail<ValueError>(
        "export_to: the path must end in a file's name, and hold no null character");
  function.requireCalls(core::canExport);
  const std::set<std::string> imports = importsOf(function);
  const compiler::ExportRequest request{exportName(options.name, function.name), options.triple,
                                        options.cpu, function.hiddenBytes()};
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
