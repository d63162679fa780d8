// The regions that stand for Python's `if`, `for` and `while`.
#include "tnp/detail/converted.h"

namespace tnp {

std::vector<Array> detail::converted_cond(const Array &pred, const Thunk &on_true,
                                          const Thunk &on_false) {
  return cond(pred, on_true, on_false);
}

std::vector<Array> detail::converted_for(const Array &lower, const Array &upper, const Step &body,
                                         std::vector<Array> initial) {
  return fori_loop(lower, upper, body, std::move(initial));
}

std::vector<Array> detail::converted_while(const std::function<Array(std::vector<Array>)> &holds,
                                           const FlatFunction &body, std::vector<Array> initial) {
  return while_loop(holds, body, std::move(initial));
}

} // namespace tnp
