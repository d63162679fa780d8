// Program in, an object file or StableHLO out. Nothing in this header needs LLVM.
#pragma once

#include "Core/Program.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tnp::compiler {

/// For each of a program's last inputs: its bytes, or nothing for a random key.
using HiddenBytes = std::vector<std::optional<std::string_view>>;

struct ExportRequest {
  /// As in `tnp::ExportOptions`, but the name is an identifier.
  std::string name, triple, cpu;
  HiddenBytes hidden;
};

struct Exported {
  std::string object;
  /// The triple and the CPU, for people to read.
  std::string machine;
  std::int64_t scratchBytes;
  bool needsMathLibrary;
};

/// The object's one symbol is `int name(const void *const *in, void *const *out, void *scratch)`.
/// If there are keys, they count up from a last input, and a last output gets the next one.
Exported exportFunction(const core::Program &program, const ExportRequest &request);

/// The text of a module whose `@main` holds the bytes as constants. Keys stay its last arguments.
std::string printStableHLO(const core::Program &program, std::string_view name,
                           const HiddenBytes &hidden);

} // namespace tnp::compiler
