// Rewrites PTX line by line. LLVM prints one instruction on each, and predicates only branches.
#include "Codegen/GPU/Negations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tnp::codegen {

/// The instruction that gives the result of `opcode` from its first source and its negated last
/// one. It is empty for an opcode that the assembler gets right.
static StringRef combinerFor(StringRef opcode) {
  return StringSwitch<StringRef>(opcode)
      .Cases({"abs.s16", "abs.s32", "abs.s64"}, "max")
      .Cases({"neg.s16", "neg.s32", "sub.s16", "sub.s32"}, "add")
      .Default("");
}

std::string expandNegations(StringRef ptx) {
  std::string result;
  raw_string_ostream out(result);
  ListSeparator newline("\n");
  for (const StringRef line : split(ptx, '\n')) {
    out << newline;
    const auto [opcode, rest] = getToken(line);
    const StringRef combiner = combinerFor(opcode);
    if (combiner.empty()) {
      out << line;
      continue;
    }
    SmallVector<StringRef, 3> operands;
    SplitString(rest, operands, " \t,;");
    out << formatv("\t{{ .reg .b{0} minus; not.b{0} minus, {1}; add.s{0} minus, minus, 1; "
                   "{2}.s{0} {3}, {4}, minus; }",
                   opcode.take_back(2), operands.back(), combiner, operands[0],
                   opcode.starts_with("neg") ? "0" : operands[1]);
  }
  return result;
}

} // namespace tnp::codegen
