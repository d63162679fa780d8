// Keeps integer negations from NVIDIA's assembler, which miscompiles them.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tnp::codegen {

/// The assembler of CUDA 13.0, in `ptxas` and in the driver, gets these instructions wrong:
///
///  - `abs` of any width. It takes the result as not negative, though the most negative integer
///    wraps to itself, and so folds `abs(x) < 0` to false.
///  - `neg.s16`. It negates in a 32-bit register, where a comparison or a widening finds 32768.
///  - `neg.s32`. For sm_90 and sm_100 it fuses `max(max(-a, b), c)` into one instruction, and loses
///    the sign.
///  - `sub.s16` and `sub.s32`, which become `neg` wherever it finds the first operand to be zero.
///
/// This returns `ptx`, as LLVM prints it, with `~x + 1` for each such `-x`. It works on the text,
/// because LLVM forms these instructions from others as late as instruction selection.
std::string expandNegations(llvm::StringRef ptx);

} // namespace tnp::codegen
