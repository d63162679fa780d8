// The branches and loops that stand for Python's own `if`, `for` and `while`. They are `cond`,
// `fori_loop` and `while_loop`, but draw the random numbers that the plain statements would, and
// leave each generator in the same state.
#pragma once

#include "tnp/control.h"

namespace tnp::detail {

TNP_API std::vector<Array> converted_cond(const Array &pred, const Thunk &on_true,
                                          const Thunk &on_false);
TNP_API std::vector<Array> converted_for(const Array &lower, const Array &upper, const Step &body,
                                         std::vector<Array> initial);
TNP_API std::vector<Array> converted_while(const std::function<Array(std::vector<Array>)> &holds,
                                           const FlatFunction &body, std::vector<Array> initial);

} // namespace tnp::detail
