// Words the declarations and the comments of a C header.
//
// An open axis is the parameter `n0`, `n1` and so on, which is how its symbol is spelled anyway.
// The extents that the function computes for its outputs are `*size0`, `*size1` and so on.
#include "Tracing/Function/ExportHeader.h"

#include "Core/Bounds.h"
#include "Core/Text.h"

#include <regex>

namespace tnp::tracing {

/// A line for each buffer. It counts the computed extents in `computed`.
static std::string describe(std::string_view list, const std::vector<Spec> &specs, bool draws,
                            std::size_t &computed) {
  std::string lines;
  std::size_t position = 0;
  for (const auto &[shape, dtype] : specs) {
    std::string extents;
    for (const Extent extent : shape.extents())
      extents += (extents.empty() ? "" : ", ") +
                 (core::isComputed(extent) ? core::text("*size", computed++) : core::spell(extent));
    lines += core::text(" *   ", list, '[', position++, "]: ", dtype, " (", extents,
                        shape.size() == 1 ? ",)" : ")");
    if (core::isComputed(shape))
      lines += core::text(", in room for ", core::upperBoundsOf(shape).value());
    lines += '\n';
  }
  return draws
             ? core::text(lines, " *   ", list, '[', position, "]: the random state, one uint64\n")
             : lines;
}

/// What the parameters may be, and what the functions in the `shapes` of the buffers mean.
static std::string describeOpenAxes(const Standalone &function, const std::string &shapes) {
  std::string lines;
  for (std::size_t axis = 0; axis < function.symbols.size(); ++axis) {
    const std::optional<std::int64_t> bound = core::staticBoundOf(function.symbols[axis]);
    // A name must not end the comment.
    const std::string name =
        axis < function.axisNames.size()
            ? std::regex_replace(function.axisNames[axis], std::regex("[^A-Za-z0-9_ ]"), "_")
            : "";
    lines += core::text(" *   n", axis, ": the extent of ",
                        name.empty() ? "an open axis" : "the axis \"" + name + '"', ", from 0",
                        bound ? core::text(" to ", *bound) : "", '\n');
  }
  if (std::regex_search(shapes, std::regex(R"([a-z]\()")))
    lines += " * pos(a) is max(a, 0), div(a, b) rounds down, and clamp(a, l, h) is "
             "max(min(a, h), l).\n";
  return lines;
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

/// As in ", int64_t n0, int64_t n1".
static std::string moreParameters(std::string_view stem, std::size_t count) {
  std::string list;
  for (std::size_t number = 0; number < count; ++number)
    list += core::text(", ", stem, number);
  return list;
}

std::string headerFor(const Standalone &function, const compiler::ExportRequest &request,
                      const compiler::Exported &exported, const std::set<std::string> &imports) {
  const bool draws =
      !std::ranges::all_of(request.hidden, [](const auto &bytes) { return bytes.has_value(); });
  const std::string &name = request.name;
  std::size_t computed = 0;
  std::string buffers = describe("in", function.inputs, draws, computed);
  buffers += describe("out", function.outputs, draws, computed);
  const std::string open = moreParameters("int64_t n", function.symbols.size());
  const std::string extents = open + moreParameters("int64_t *size", computed);
  const std::string scratch =
      exported.scratchBytes
          ? core::text("#define ", name, "_SCRATCH_BYTES ", *exported.scratchBytes)
          : core::text("/* The size of `scratch`; or -1 if an extent is out of range, or no "
                       "machine has that much. */\nint64_t ",
                       name, "_scratch_bytes(", open.substr(2), ");");
  return core::text("/* Written by tnp, for ", exported.machine,
                    ".\n"
                    " * Link its object file and: ",
                    exported.needsMathLibrary ? "-l:libsleef.so.3 " : "",
                    "-lm\n */\n"
                    "#pragma once\n\n",
                    imports.empty() && extents.empty() ? "" : "#include <stdint.h>\n\n",
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n", scratch,
                    "\n\n"
                    "/* Each buffer is row-major, and no output may overlap another buffer.\n",
                    buffers, describeOpenAxes(function, buffers),
                    " * It needs the default floating-point modes: to nearest, with subnormals.\n"
                    " * `scratch` is aligned as by malloc, and serves one call at a time.\n"
                    " * It returns 0; or if a check fails, 1 for a value, 2 for an index, 3 for "
                    "an overflow\n * and 4 for a singular or indefinite matrix.",
                    open.empty() ? "" : " Extents that do not fit give 1.",
                    "\n */\n"
                    "int ",
                    name, "(const void *const *in, void *const *out, void *scratch", extents,
                    ");\n\n", declare(imports), "#ifdef __cplusplus\n}\n#endif\n");
}

} // namespace tnp::tracing
