// Describes a decoded kernel and a launch of it.
#pragma once

#include "Error.h"

#include <array>
#include <vector>

namespace standin {

struct Warp;
struct Instruction;

/// The index of a register. Every register has 64 bits, and its reader ignores those above its
/// type's. Immediates are registers too, so an operand has only one form.
using Reg = uint32_t;
using Handler = void (*)(Warp &, const Instruction &);
using Dim = std::array<uint32_t, 3>;

constexpr Reg kSink = 0, kCarry = 1, kFirstScratch = 2, kFirstDeclared = 32;
constexpr size_t kMaxSharedBytes = 49152, kMaxParameterBytes = 4096;

enum class Space : uint8_t { Generic, Global, Shared, Local, Param };

/// Each shared variable has a slot of addresses, so that one cannot overflow into the next.
constexpr int kSharedSlotShift = 20;
constexpr uint64_t sharedAddress(size_t variable) {
  return (2 * variable + 1) << (kSharedSlotShift - 1);
}

/// What `cvta` adds to an address. Both halves differ from zero, so that a missing conversion
/// fails even though these spaces ignore the upper half.
constexpr uint64_t window(Space space) {
  return space == Space::Global ? 0 : static_cast<uint64_t>(space) << 32 | 0x80000000;
}

struct Instruction {
  Handler run;
  /// Results come first.
  std::array<Reg, 6> regs{};
  /// An address's offset, or a branch's target.
  int64_t immediate = 0;
  uint32_t line = 0;
  /// `kSink` where the instruction always runs.
  Reg guard = kSink;
  bool negated = false;
  Space space = Space::Generic;
};

/// An entry point, with the functions that it calls inlined.
struct Kernel {
  struct Variable {
    std::string name;
    size_t size;
  };
  struct Parameter {
    size_t offset, size;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<std::pair<Reg, uint64_t>> constants;
  std::vector<Parameter> parameters;
  /// The first is the dynamic one, whose size comes with the launch.
  std::vector<Variable> shared{{"dynamic shared memory", 0}};
  Reg registers = kFirstDeclared;
  size_t parameterBytes = 0, sharedBytes = 0, localBytes = 0;
  uint64_t maxThreads = 1024;
  /// Zeros where any block will do.
  Dim requiredBlock{};
  bool hasBarrier = false;
};

struct Launch {
  const Kernel *kernel;
  int device;
  Dim grid, block;
  size_t dynamicSharedBytes;
  std::vector<uint8_t> parameters;
};

/// Runs every thread of a launch, and throws at the first fault.
void execute(const Launch &launch);

} // namespace standin
