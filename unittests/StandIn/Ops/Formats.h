// Emits the steps that floating-point instructions share: unpacking, rounding and flushing.
#pragma once

#include "Ops/Lanewise.h"

#include <cfenv>

namespace standin {

/// Operations on `f32` run in float. The others run in double, which is wide enough that rounding
/// twice does not change a 16-bit sum, product or quotient.
inline bool runsInFloat(Type type) { return type.bits == 32; }

/// Returns an element of `value` in the type that operations run in.
Reg unpack(Statement &s, Type type, Reg value, bool flush, unsigned element = 0);
/// Returns the 16 bits that a double rounds to.
Reg narrow(Statement &s, Type type, Reg value);
/// Replaces a subnormal number by a zero of its sign.
Reg flushToZero(Statement &s, Type type, Reg value);
/// Clamps an unpacked value to [0, 1].
Reg saturate(Statement &s, Type type, Reg value);

/// Takes `.rn` and its like, or with `integral` `.rni` and its like, as an `FE_` constant.
std::optional<int> takeRounding(Statement &s, bool integral = false);

/// Makes the host round in `direction` during the instructions that `emit` emits.
template <class Emit> Reg withRounding(Statement &s, int direction, Emit emit) {
  if (direction == FE_TONEAREST)
    return emit();
  Handler set = [](Warp &, const Instruction &i) { std::fesetround(i.immediate); };
  s.emit(set).immediate = direction;
  Reg result = emit();
  s.emit(set).immediate = FE_TONEAREST;
  return result;
}

/// Makes `value` the statement's result.
void finish(Statement &s, Reg value);
/// Makes two 16-bit values the statement's result.
void finishPair(Statement &s, Reg low, Reg high);

} // namespace standin
