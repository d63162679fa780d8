// Keeps the promotion settings, and applies them.
#include "Core/Promotion.h"

#include "Core/Text.h"
#include "tnp/settings.h"

#include <algorithm>
#include <atomic>

namespace tnp {
namespace {

enum Mode : std::uint8_t { Legacy, All, Safe, Off };
constexpr std::array<std::string_view, 4> kModes{"legacy", "all", "safe", "off"};

/// Twice the mode, plus one for `prefer_float32`.
std::atomic<int> settings = 0;

constinit thread_local int overrides = 0;

int currentSettings() {
  const int chosen = detail::promotion_settings();
  return chosen == 0 || overrides > 0 ? 0 : chosen;
}

Mode currentMode() { return static_cast<Mode>(currentSettings() / 2); }

} // namespace

int detail::promotion_settings() { return settings.load(std::memory_order_relaxed); }

void experimental_enable_numpy_behavior(const BehaviorOptions &options) {
  const std::string_view wanted = options.dtype_conversion_mode;
  const auto *mode = std::ranges::find(kModes, wanted == "numpy" ? "legacy" : wanted);
  if (mode == kModes.end())
    core::fail<ValueError>(
        R"(dtype_conversion_mode must be "legacy", "all", "safe" or "off", got ")", wanted, '"');
  settings = static_cast<int>(2 * (mode - kModes.begin())) + (options.prefer_float32 ? 1 : 0);
}

namespace core {

NumPyPromotion::NumPyPromotion() { ++overrides; }
NumPyPromotion::~NumPyPromotion() { --overrides; }

std::string_view promotionMode() { return kModes[currentMode()]; }

bool functionsKeepWeakness() { return currentMode() != Legacy; }

DType literalDType(DType dtype) {
  if (currentSettings() % 2 == 0)
    return dtype;
  return dtype == float64 ? float32 : dtype == complex128 ? complex64 : dtype;
}

static std::optional<WeakDType> promoteWithWeak(Mode mode, DType strong, DType weak) {
  if (levelOf(weak) <= levelOf(strong))
    return WeakDType{strong, false};
  const DType dtype = isFloat(strong)   ? promote_types(strong, complex64)
                      : isComplex(weak) ? complex128
                      : isFloat(weak)   ? float64
                                        : weak;
  const bool isSafe = strong == bool_ || (dtype == complex128 && castsExactly(strong, dtype));
  if (mode == Off || (mode == Safe && !isSafe))
    return std::nullopt;
  return WeakDType{dtype, mode != Legacy && !isFloat(strong)};
}

std::optional<WeakDType> promote(WeakDType a, WeakDType b) {
  if (a.weak && b.weak)
    return WeakDType{isInteger(a.dtype) && isInteger(b.dtype)
                         ? std::max(a.dtype, b.dtype)
                         : literalDType(promote_types(a.dtype, b.dtype)),
                     true};
  if (a.dtype == b.dtype)
    return WeakDType{a.dtype, false};
  const Mode mode = currentMode();
  if (a.weak || b.weak)
    return promoteWithWeak(mode, (a.weak ? b : a).dtype, (a.weak ? a : b).dtype);
  if (mode == Off ||
      (mode == Safe && !castsExactly(a.dtype, b.dtype) && !castsExactly(b.dtype, a.dtype)))
    return std::nullopt;
  if (mode != Legacy && isInexact(a.dtype) != isInexact(b.dtype))
    return WeakDType{isInexact(a.dtype) ? a.dtype : b.dtype, false};
  const DType dtype = promote_types(a.dtype, b.dtype);
  return WeakDType{dtype, mode != Legacy && isInexact(dtype) && !isInexact(a.dtype)};
}

} // namespace core
} // namespace tnp
