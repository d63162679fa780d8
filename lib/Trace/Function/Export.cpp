// Names the C function, has its object compiled, and words its header.
#include "Trace/Function/Export.h"

#include "Core/Text.h"
#include "Jit/Export.h"
#include "Runtime/Blocking.h"

#include <cerrno>
#include <fstream>
#include <regex>
#include <system_error>

namespace tnp::tracing {

static std::string identifierFor(const ExportOptions &options, const std::string &function) {
  // The matcher recurses for each character.
  constexpr std::size_t kLongest = 200;
  std::string name = (options.name.empty() ? function : options.name).substr(0, kLongest);
  name = std::regex_replace(name, std::regex("[^A-Za-z0-9_]"), "_");
  if (name.empty() || (name[0] >= '0' && name[0] <= '9'))
    name.insert(0, "_");
  if (!options.name.empty() && name != options.name)
    core::fail<ValueError>("export_to: the name must be an identifier of C, got \"", options.name,
                           '"');
  static const std::regex kReserved(
      "main|and|asm|auto|bool|break|case|catch|char|class|concept|const|constexpr|continue|default|"
      "delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline|int|"
      "long|mutable|namespace|new|not|operator|or|private|protected|public|register|requires|"
      "restrict|return|short|signed|sizeof|static|struct|switch|template|this|throw|true|try|"
      "typedef|typename|typeof|union|unsigned|using|virtual|void|volatile|while|xor");
  if (std::regex_match(name, kReserved))
    core::fail<ValueError>("export_to: C or C++ reserves the name ", name,
                           "; give another as the option `name`");
  return name;
}

static std::string describe(std::string_view list, const std::vector<Spec> &specs, bool draws) {
  std::string lines;
  std::size_t position = 0;
  for (const Spec &spec : specs)
    lines += core::text(" *   ", list, '[', position++, "]: ", spec.dtype, ' ', spec.shape, '\n');
  return draws
             ? core::text(lines, " *   ", list, '[', position, "]: the random state, one uint64\n")
             : lines;
}

static std::string headerFor(const Standalone &function, const compiler::ExportRequest &request,
                             const compiler::Exported &exported) {
  const bool draws =
      !std::ranges::all_of(request.hidden, [](const auto &bytes) { return bytes.has_value(); });
  const std::string &name = request.name;
  return core::text("/* Written by tnp, for ", exported.machine,
                    ".\n"
                    " * Link its object file and: ",
                    exported.needsMathLibrary ? "-l:libsleef.so.3 " : "",
                    "-lm\n */\n"
                    "#pragma once\n\n"
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
                    "#define ",
                    name, "_SCRATCH_BYTES ", exported.scratchBytes,
                    "\n\n"
                    "/* Each buffer is row-major, and no output may overlap another buffer.\n",
                    describe("in", function.inputs, draws),
                    describe("out", function.outputs, draws),
                    " * `scratch` is aligned as by malloc, and serves one call at a time.\n"
                    " * It returns 0; or if a check fails, 1 for a value, 2 for an index, 3 for "
                    "an overflow\n * and 4 for a singular or indefinite matrix.\n */\n"
                    "int ",
                    name,
                    "(const void *const *in, void *const *out, void *scratch);\n\n"
                    "#ifdef __cplusplus\n}\n#endif\n");
}

static void writeFile(const std::filesystem::path &path, const std::string &bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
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
  function.requireNoLibrary();
  const compiler::ExportRequest request{identifierFor(options, function.name), options.triple,
                                        options.cpu, function.hiddenBytes()};
  const runtime::BlockingSection compiling;
  const compiler::Exported exported = compiler::exportFunction(function.program, request);
  writeFile(stem.string() + ".o", exported.object);
  writeFile(stem.string() + ".h", headerFor(function, request, exported));
}

} // namespace tnp::tracing
