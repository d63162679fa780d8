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

/// The current mode's name.
std::string_view promotionMode();

} // namespace tnp::core
