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
  /// The largest value of each open symbol, by their indices.
  std::vector<std::int64_t> bounds = {};
};

struct Exported {
  /// The object file starts with these bytes, and ends with the captured arrays. LLVM would copy
  /// those several times.
  std::string object;
  /// Where in the file each of the hidden inputs goes, if it has bytes. Zeros fill the gaps.
  std::vector<std::size_t> offsets;
  /// The triple and the CPU, for people to read.
  std::string machine;
  /// What any call needs; or nothing, if the object has a function that computes it.
  std::optional<std::int64_t> scratchBytes;
  bool needsMathLibrary;
};

/// The object defines `int name(const void *const *in, void *const *out, void *scratch)`.
/// If there are keys, they are the successive values of a random state, which goes from a last
/// input to a last output. Further parameters are an `int64_t` for each open symbol, and an
/// `int64_t *` for each computed extent of an output. If an open symbol has no bound, there is also
/// `int64_t name_scratch_bytes(...)`, which takes the open symbols.
Exported exportFunction(const core::Program &program, const ExportRequest &request);

/// The text of a module whose `@main` holds the bytes as constants. Keys stay its last arguments.
std::string printStableHLO(const core::Program &program, std::string_view name,
                           const HiddenBytes &hidden, bool withLocations);

} // namespace tnp::compiler
