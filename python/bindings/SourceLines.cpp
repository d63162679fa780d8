// Finds the innermost frame outside tnp, and keeps a table of lines with each code object.
#include "SourceLines.h"

#include "Bindings.h"
#include "CodeSlot.h"
#include "Guards/Origin.h"

#include <memory>
#include <utility>

namespace tnp::python {
namespace {

/// The lines of one code object. `PyFrame_GetLineNumber` would decode Python's own table from its
/// start each time, which makes the tracing of a long function quadratic.
struct LineTable {
  /// Null for tnp's own code.
  const char *file = nullptr;
  /// One for each instruction of the bytecode.
  std::vector<std::uint32_t> lines;
};

constexpr int kInstructionBytes = 2;

const CodeSlot<LineTable> *tableSlot = nullptr;
constinit thread_local const PyFrameObject *firstHidden = nullptr;

bool belongsToTnp(PyFrameObject *frame) {
  const nb::object globals = nb::steal(PyFrame_GetGlobals(frame));
  const std::string_view package = textAt(globals, "__package__");
  return package.substr(0, package.find('.')) == "tnp";
}

std::unique_ptr<LineTable> readLines(PyFrameObject *frame, nb::handle code) {
  auto table = std::make_unique<LineTable>();
  if (belongsToTnp(frame))
    return table;
  // A file's name need not be valid Unicode.
  const auto file =
      nb::cast<nb::bytes>(code.attr("co_filename").attr("encode")("utf-8", "backslashreplace"));
  table->file = detail::intern({file.c_str(), file.size()});
  // Each range is a start, an end and a line, and starts where the last one ended.
  for (const nb::handle range : code.attr("co_lines")())
    table->lines.resize(nb::cast<std::size_t>(range[1]) / kInstructionBytes,
                        range[2].is_none() ? 0 : nb::cast<std::uint32_t>(range[2]));
  return table;
}

/// It is made when an operation is first recorded under that code.
const LineTable &linesOf(PyFrameObject *frame) {
  const nb::object code = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
  const LineTable *known = tableSlot->find(code);
  return known ? *known : tableSlot->keep(code, readLines(frame, code));
}

detail::SourceLine findLine() {
  // tnp traces some of its own functions with the GIL released, and those serve every caller.
  if (!holdsGil())
    return {};
  nb::object caller;
  for (PyFrameObject *frame = PyEval_GetFrame(); frame && frame != firstHidden;) {
    if (const LineTable &table = linesOf(frame); table.file) {
      const std::size_t instruction = PyFrame_GetLasti(frame) / kInstructionBytes;
      return {table.file, instruction < table.lines.size() ? table.lines[instruction] : 0};
    }
    frame = PyFrame_GetBack(frame);
    caller = nb::steal(reinterpret_cast<PyObject *>(frame));
  }
  return {};
}

} // namespace

void installLineFinder() {
  static const CodeSlot<LineTable> slot;
  tableSlot = &slot;
  detail::set_line_finder(findLine);
}

HiddenCallers::HiddenCallers() : outer(std::exchange(firstHidden, PyEval_GetFrame())) {}
HiddenCallers::~HiddenCallers() { firstHidden = outer; }

} // namespace tnp::python
