// Program in, object file out. Nothing in this header needs LLVM.
#pragma once

#include "Core/Program.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tnp::jit {

struct ExportRequest {
  /// As in `tnp::ExportOptions`, but the name is an identifier.
  std::string name, triple, cpu;
  /// For each of the program's last inputs: its bytes, or nothing for a random key.
  std::vector<std::optional<std::string_view>> hidden;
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

} // namespace tnp::jit
