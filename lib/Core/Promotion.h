// The dtype that two operands are brought to, in each mode of `experimental_enable_numpy_behavior`.
#pragma once

#include "Core/DTypes.h"

#include <optional>

namespace tnp::core {

struct WeakDType {
  DType dtype;
  bool weak;
};

/// Nothing if the current mode refuses the pair.
std::optional<WeakDType> promote(WeakDType a, WeakDType b);

/// What a literal of `dtype` becomes when it meets no array.
DType literalDType(DType dtype);

/// Whether a function of weak operands gives a weak result, as in JAX. In NumPy it never does.
bool functionsKeepWeakness();

/// While it lives, the calling thread promotes as NumPy does, whatever the settings are. So a long
/// formula of tnp's own means the same in every mode.
class NumPyPromotion {
public:
  NumPyPromotion();
  NumPyPromotion(const NumPyPromotion &) = delete;
  ~NumPyPromotion();
};

/// The current mode's name.
std::string_view promotionMode();

} // namespace tnp::core
