// Holds one PTX instruction while it is turned into the machine's instructions.
#pragma once

#include "Machine/Kernel.h"

#include <optional>
#include <unordered_map>

namespace standin {

struct Type {
  enum Kind : uint8_t { Predicate, Bits, Unsigned, Signed, Float, Brain };

  static std::optional<Type> parse(std::string_view name);
  bool isFloat() const { return kind >= Float; }

  Kind kind;
  /// Of one element, where two are packed.
  unsigned bits;
  bool packed = false;
};

struct Operand {
  /// Several for `{a, b}` and `p|q`.
  std::array<Reg, 4> regs{};
  unsigned count = 0;
  bool isAddress = false;
  int64_t offset = 0;
  /// The space of the variable that the operand names, if it names one.
  Space space = Space::Generic;
};

/// A decoder takes the modifiers and operands that it understands; any that are left make the
/// instruction unknown. It may emit several instructions, which pass values in scratch registers:
/// that is how rounding, flushing and 16-bit formats combine with every operation without a
/// handler for each combination.
class Statement {
public:
  Statement(Kernel &kernel, int target) : kernel(kernel), target(target) {}

  void begin(std::string_view opcode, uint32_t line, Reg guard, bool negated);
  void add(const Operand &operand) { operands.push_back(operand); }
  /// Emits the instructions that the statement stands for.
  void decode();

  bool take(std::string_view modifier);
  /// Takes one of `choices` and returns its position, or -1.
  int takeOneOf(std::initializer_list<std::string_view> choices);
  /// Takes the first of the remaining types.
  Type takeType();
  Space takeSpace();

  size_t operandCount() const { return operands.size(); }
  const Operand &operand(size_t index);
  const Operand &list(size_t index, unsigned count);
  const Operand &address(size_t index);
  Reg reg(size_t index) { return list(index, 1).regs[0]; }

  Reg constant(uint64_t value);
  /// Successive calls return successive registers.
  Reg scratch() { return nextScratch++; }
  Instruction &emit(Handler run, std::initializer_list<Reg> regs = {});
  /// Emits an instruction whose registers are the statement's first `count` operands.
  void emitOperands(Handler run, size_t count);
  /// Emits an instruction whose result is a scratch register.
  Reg compute(Handler run, Reg a, Reg b = kSink, Reg c = kSink, Reg d = kSink);

  void requireTarget(int lowest) const;
  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void unknown() const { refuse("unknown opcode"); }

  Kernel &kernel;
  /// The opcode without its modifiers.
  std::string_view name;

private:
  int target;
  std::string_view opcode;
  Instruction pattern{};
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  size_t usedOperands = 0;
  Reg nextScratch = kFirstScratch;
  std::unordered_map<uint64_t, Reg> constants;
};

using Decoder = void (*)(Statement &);
using Opcodes = std::unordered_map<std::string_view, Decoder>;

/// A name such as `add` has one decoder for floating-point types and one for the others.
void addFloatOps(Opcodes &opcodes);
void addIntegerOps(Opcodes &opcodes);
void addBitOps(Opcodes &opcodes);
void addCompareOps(Opcodes &opcodes);
void addConvertOps(Opcodes &opcodes);
void addMemoryOps(Opcodes &opcodes);
void addCooperativeOps(Opcodes &opcodes);

/// Emits a read of a register such as `%tid.x`, if `name` is one.
std::optional<Reg> readSpecialRegister(Statement &s, std::string_view name);

} // namespace standin
