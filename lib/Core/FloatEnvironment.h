// Keeps the application's floating-point modes out of tnp's results, and tnp's flags out of its
// own.
#pragma once

#include <cstdint>

namespace tnp::core {

/// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing. Then the
/// caller has its own modes and exception flags again. Generated code needs that: its `exp` rounds
/// by adding a constant, and it computes both sides of a select.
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
    __builtin_ia32_ldmxcsr(callersMxcsr);
  }

private:
  /// SSE's control and status register, MXCSR, as a process starts; and its bits that are flags.
  static constexpr std::uint32_t kDefaultMxcsr = 0x1F80, kFlagBits = 0x3F;

  bool hasDefaultModes() const { return (callersMxcsr & ~kFlagBits) == kDefaultMxcsr; }
  void setDefaultModes() noexcept;
  void restoreX87() const noexcept;

  std::uint32_t callersMxcsr = __builtin_ia32_stmxcsr();
  std::uint16_t callersX87Control = 0;
};

} // namespace tnp::core
