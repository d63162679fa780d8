// Runs primitives at once.
#pragma once

#include "Array/Operands.h"

namespace tnp::eager {
using namespace arrays;

/// The operands must have memory. Those that are not on `device` are copied there.
Array run(const core::Primitive &primitive, Operands operands, Device device, bool weak = false);

} // namespace tnp::eager
