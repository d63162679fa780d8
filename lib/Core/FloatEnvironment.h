// Keeps the host's floating-point modes out of tnp's results, and tnp's flags out of the host's.
#pragma once

#include <cstdint>

namespace tnp::core {

/// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing. Then the host
/// has its own modes and exception flags again. Generated code needs that: its `exp` rounds by
/// adding a constant, and it computes both sides of a select.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() noexcept {
    if (!hasDefaultModes())
      setDefaultModes();
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() {
    if (!hasDefaultModes())
      restoreX87();
    __builtin_ia32_ldmxcsr(hostMxcsr);
  }

private:
  /// SSE's control and status register, MXCSR, as a process starts; and its bits that are flags.
  static constexpr std::uint32_t kDefaultMxcsr = 0x1F80, kFlagBits = 0x3F;

  bool hasDefaultModes() const { return (hostMxcsr & ~kFlagBits) == kDefaultMxcsr; }
  void setDefaultModes() noexcept;
  void restoreX87() const noexcept;

  std::uint32_t hostMxcsr = __builtin_ia32_stmxcsr();
  std::uint16_t hostX87Control = 0;
};

} // namespace tnp::core
