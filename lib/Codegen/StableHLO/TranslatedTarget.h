// How a foreign call's target gives its form in StableHLO.
#pragma once

#include "Codegen/StableHLO/Ops.h"
#include "Core/CallTarget.h"

#include <optional>

namespace tnp::hlo {

/// A further base of a `core::CallTarget` whose work StableHLO can express. A function that calls
/// any other target has no StableHLO.
class TranslatedTarget {
public:
  virtual ~TranslatedTarget() = default;

  /// The call's results, or nothing if this call has no such form. It may create both StableHLO's
  /// ops and those of `ndarray`, which a later round translates.
  virtual std::optional<Tensors> translate(const core::CallSite &site,
                                           const Tensors &operands) const = 0;
};

} // namespace tnp::hlo
