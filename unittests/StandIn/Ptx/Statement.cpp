// Finds an instruction's decoder, and hands it modifiers and operands.
#include "Ptx/Statement.h"

#include <algorithm>

namespace standin {

std::optional<Type> Type::parse(std::string_view name) {
  if (name == "pred")
    return Type{Predicate, 1};
  if (name == "bf16" || name == "bf16x2")
    return Type{Brain, 16, name.ends_with("x2")};
  if (name == "f16x2")
    return Type{Float, 16, true};
  size_t letter = name.empty() ? std::string_view::npos : std::string_view("busf").find(name[0]);
  if (letter == std::string_view::npos || name == "f8")
    return std::nullopt;
  unsigned bits = 8;
  for (std::string_view width : {"8", "16", "32", "64"}) {
    if (name.substr(1) == width)
      return Type{Kind(Bits + letter), bits};
    bits *= 2;
  }
  return std::nullopt;
}

void Statement::begin(std::string_view text, uint32_t line, Reg guard, bool negated) {
  opcode = text;
  pattern = {.run = nullptr, .line = line, .guard = guard, .negated = negated};
  operands.clear();
  modifiers.clear();
  usedOperands = 0;
  nextScratch = kFirstScratch;
  name = text.substr(0, text.find('.'));
  for (text.remove_prefix(name.size()); !text.empty();) {
    text.remove_prefix(1);
    modifiers.push_back(text.substr(0, text.find('.')));
    text.remove_prefix(modifiers.back().size());
  }
}

namespace {
struct Tables {
  Tables() {
    addFloatOps(floating);
    for (auto add :
         {addIntegerOps, addBitOps, addCompareOps, addConvertOps, addMemoryOps, addCooperativeOps})
      add(others);
  }
  Opcodes floating, others;
};
} // namespace

void Statement::decode() {
  static const auto *tables = new Tables;
  std::optional<Type> type = modifiers.empty() ? std::nullopt : Type::parse(modifiers.back());
  const Opcodes &opcodes = type && type->isFloat() && tables->floating.contains(name)
                               ? tables->floating
                               : tables->others;
  auto found = opcodes.find(name);
  if (found == opcodes.end())
    unknown();
  found->second(*this);
  if (!modifiers.empty())
    unknown();
  if (usedOperands != operands.size())
    refuse("too many operands for");
}

bool Statement::take(std::string_view modifier) {
  auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

int Statement::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return -1;
}

Type Statement::takeType() {
  for (std::string_view modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier)) {
      if (type->kind == Type::Brain)
        requireTarget(80);
      take(modifier);
      return *type;
    }
  unknown();
}

Space Statement::takeSpace() {
  if (take("const"))
    return Space::Global;
  return Space(takeOneOf({"global", "shared", "local", "param"}) + 1);
}

const Operand &Statement::operand(size_t index) {
  if (index >= operands.size())
    refuse("too few operands for");
  usedOperands = std::max(usedOperands, index + 1);
  return operands[index];
}

const Operand &Statement::list(size_t index, unsigned count) {
  if (operand(index).count != count || operands[index].isAddress)
    refuse("wrong form of operand for");
  return operands[index];
}

const Operand &Statement::address(size_t index) {
  if (!operand(index).isAddress)
    refuse("no address for");
  return operands[index];
}

Reg Statement::constant(uint64_t value) {
  auto [entry, isNew] = constants.try_emplace(value, kernel.registers);
  if (isNew)
    kernel.constants.emplace_back(kernel.registers++, value);
  return entry->second;
}

Instruction &Statement::emit(Handler run, std::initializer_list<Reg> regs) {
  Instruction &instruction = kernel.code.emplace_back(pattern);
  instruction.run = run;
  std::copy(regs.begin(), regs.end(), instruction.regs.begin());
  return instruction;
}

void Statement::emitOperands(Handler run, size_t count) {
  Instruction &instruction = emit(run);
  for (size_t i = 0; i < count; ++i)
    instruction.regs[i] = reg(i);
}

Reg Statement::compute(Handler run, Reg a, Reg b, Reg c, Reg d) {
  return emit(run, {scratch(), a, b, c, d}).regs[0];
}

void Statement::requireTarget(int lowest) const {
  if (target < lowest)
    refuse(concat("sm_", target, " lacks"));
}

void Statement::refuse(std::string_view reason) const {
  fail(InvalidPtx, "PTX line ", pattern.line, ": ", reason, " '", opcode, "'");
}

} // namespace standin
