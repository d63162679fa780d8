// Opcodes are looked up by name, since each version of Python numbers them anew. The module `dis`
// would take longer to decode a function than tnp takes to trace it.
#include "Bytecode.h"

#include "Origin.h"

#include <array>
#include <map>

namespace tnp::python {
namespace {
using Op = Instruction::Op;

/// What the argument of an opcode stands for.
enum class Argument : std::uint8_t {
  Number,
  Name,
  Constant,
  Integer,
  Cell,
  Operator,
  Prefix,
  Filler
};

struct Opcode {
  Op op = Op::Other;
  Argument argument = Argument::Number;
  /// How many low bits of the argument are flags.
  int flagBits = 0;
};

/// From Python 3.12 on, a flag of LOAD_ATTR replaces LOAD_METHOD.
constexpr int kMethodBits = PY_VERSION_HEX >= 0x030C0000 ? 1 : 0;

/// What BINARY_OP does with this argument.
Op operatorOf(std::uint32_t argument) {
  // From `+=` to `^=`. Python 3.14 has added the subscript after those.
  constexpr std::uint32_t kFirstInPlace = 13, kLastInPlace = 25, kSubscript = 26;
  if (argument == kSubscript)
    return Op::LoadItem;
  return argument >= kFirstInPlace && argument <= kLastInPlace ? Op::InPlaceOperator : Op::Other;
}

std::array<Opcode, 256> makeOpcodes() {
  const std::map<std::string_view, Opcode> known = {
      {"BINARY_OP", {Op::Other, Argument::Operator}},
      {"BINARY_SUBSCR", {Op::LoadItem}},
      {"CACHE", {Op::Other, Argument::Filler}},
      {"CALL", {Op::Call}},
      {"COPY", {Op::Copy}},
      {"DELETE_ATTR", {Op::StoreAttribute, Argument::Name}},
      {"DELETE_DEREF", {Op::StoreCell, Argument::Cell}},
      {"DELETE_GLOBAL", {Op::StoreGlobal, Argument::Name}},
      {"DELETE_SUBSCR", {Op::StoreItem}},
      {"EXTENDED_ARG", {Op::Other, Argument::Prefix}},
      {"IMPORT_FROM", {Op::LoadAttribute, Argument::Name}},
      {"IMPORT_NAME", {Op::Import, Argument::Name}},
      {"IS_OP", {Op::Is}},
      {"LOAD_ATTR", {Op::LoadAttribute, Argument::Name, kMethodBits}},
      {"LOAD_CLASSDEREF", {Op::LoadCell, Argument::Cell}},
      {"LOAD_CONST", {Op::LoadConstant, Argument::Constant}},
      {"LOAD_DEREF", {Op::LoadCell, Argument::Cell}},
      {"LOAD_FAST", {Op::LoadLocal}},
      {"LOAD_FAST_BORROW", {Op::LoadLocal}},
      {"LOAD_FAST_CHECK", {Op::LoadLocal}},
      {"LOAD_FROM_DICT_OR_DEREF", {Op::LoadCell, Argument::Cell}},
      {"LOAD_FROM_DICT_OR_GLOBALS", {Op::LoadGlobal, Argument::Name}},
      {"LOAD_GLOBAL", {Op::LoadGlobal, Argument::Name, 1}},
      {"LOAD_METHOD", {Op::LoadAttribute, Argument::Name}},
      {"LOAD_NAME", {Op::LoadGlobal, Argument::Name}},
      {"LOAD_SMALL_INT", {Op::LoadConstant, Argument::Integer}},
      {"LOAD_SUPER_ATTR", {Op::LoadAttribute, Argument::Name, 2}},
      {"MATCH_CLASS", {Op::MatchClass}},
      {"NOP", {Op::Other, Argument::Filler}},
      {"PRECALL", {Op::Other, Argument::Filler}},
      {"PUSH_EXC_INFO", {Op::Catch}},
      {"PUSH_NULL", {Op::Other, Argument::Filler}},
      {"STORE_ATTR", {Op::StoreAttribute, Argument::Name}},
      {"STORE_DEREF", {Op::StoreCell, Argument::Cell}},
      {"STORE_GLOBAL", {Op::StoreGlobal, Argument::Name}},
      {"STORE_SUBSCR", {Op::StoreItem}},
      {"WITH_EXCEPT_START", {Op::ExitWith}},
  };
  const nb::object names = importModule("opcode").attr("opname");
  std::array<Opcode, 256> opcodes;
  for (std::size_t number = 0; number < opcodes.size(); ++number)
    if (const auto found = known.find(nb::cast<std::string>(names[number])); found != known.end())
      opcodes[number] = found->second;
  return opcodes;
}

const std::array<Opcode, 256> &opcodes() {
  // No static's initializer may import: that releases the GIL while it holds the static's lock.
  static std::optional<std::array<Opcode, 256>> table;
  if (!table)
    table = makeOpcodes();
  return *table;
}

} // namespace

std::vector<Instruction> decode(nb::handle code) {
  const std::array<Opcode, 256> &table = opcodes();
  auto *const object = reinterpret_cast<PyCodeObject *>(code.ptr());
  const auto bytes = nb::steal<nb::bytes>(PyCode_GetCode(object));
  const auto *const units = static_cast<const std::uint8_t *>(bytes.data());
  // The free variables come last among the variables of a frame.
  const int firstFree = object->co_nlocalsplus - object->co_nfreevars;

  std::vector<Instruction> instructions;
  std::uint32_t prefix = 0;
  for (std::size_t at = 0, size = bytes.size(); at < size; at += 2) {
    const Opcode &opcode = table[units[at]];
    const std::uint32_t argument = std::exchange(prefix, 0) | units[at + 1];
    switch (opcode.argument) {
    case Argument::Number:
      instructions.push_back({.op = opcode.op, .count = argument});
      break;
    case Argument::Name:
      instructions.push_back(
          {opcode.op, PyTuple_GET_ITEM(object->co_names, argument >> opcode.flagBits)});
      break;
    case Argument::Constant:
      instructions.push_back({opcode.op, PyTuple_GET_ITEM(object->co_consts, argument)});
      break;
    case Argument::Integer:
      // Python never frees a small integer.
      instructions.push_back({opcode.op, nb::int_(argument)});
      break;
    case Argument::Cell:
      if (std::cmp_less(argument, firstFree))
        instructions.push_back({opcode.op == Op::LoadCell ? Op::LoadLocal : Op::Other});
      else
        instructions.push_back({opcode.op, PyTuple_GET_ITEM(object->co_localsplusnames, argument)});
      break;
    case Argument::Operator:
      instructions.push_back({operatorOf(argument)});
      break;
    case Argument::Prefix:
      prefix = argument << 8;
      break;
    case Argument::Filler:
      break;
    }
  }
  return instructions;
}

} // namespace tnp::python
