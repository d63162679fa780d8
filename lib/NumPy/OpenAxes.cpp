// `any` as an extent.
#include "Core/Text.h"
#include "tnp/error.h"
#include "tnp/reductions.h"

namespace tnp {

Extent Extent::placeholder(Array (&function)(const Array &, const Axes &, const LogicOptions &)) {
  if (&function != &any)
    core::fail<TypeError>("an extent can be an integer or tnp::any, and no other function");
  return OpenAxis();
}

} // namespace tnp
