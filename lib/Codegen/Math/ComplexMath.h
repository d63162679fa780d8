// The elementary functions of a complex128, for every CPU and GPU.
#pragma once

#include "Codegen/Math/Elements.h"

#include <optional>

namespace tnp::codegen {

/// Nothing, if `opcode` is no such function. Only a power reads `second`. The parts may be vectors,
/// and the code has branches.
std::optional<Complex> emitComplexFunction(core::Opcode opcode, Complex z, Complex second);

} // namespace tnp::codegen
