// What the GPU's code generators need to know about the machine.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace tnp::codegen {

struct Chip {
  /// As in `sm_80`.
  int capability;
  /// The lowest that can name it, so that the oldest driver for the chip takes the code.
  int ptxVersion;
};

inline constexpr auto kChips =
    std::to_array<Chip>({{75, 63}, {80, 70}, {86, 71}, {89, 78}, {90, 78}, {100, 86}, {120, 87}});

/// A GPU runs the PTX of any chip up to its own.
constexpr std::optional<Chip> newestChipFor(int capability) {
  std::optional<Chip> newest;
  for (const Chip chip : kChips)
    newest = chip.capability <= capability ? chip : newest;
  return newest;
}

struct GpuTarget {
  /// That of one of `kChips`.
  int capability = 80;
  /// The folder of the CUDA toolkit, for libdevice. Most programs need none.
  std::string toolkit = {};
};

} // namespace tnp::codegen
