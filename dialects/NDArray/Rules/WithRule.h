// Lets a derivative rule compute a slope by one formula, and have it differentiated by another.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::nd {

/// What `value` makes of `inputs`, as a `custom` op. `tangent` gives its derivative from the
/// inputs, the op's result and the inputs' tangents. The op is inlined before code is generated, so
/// an input that only `tangent` reads costs a compiled first derivative nothing.
inline Tensor withRule(const Tensors &inputs, llvm::function_ref<Tensor(const Tensors &)> value,
                       llvm::function_ref<Tensor(const Primals &, const Tensors &)> tangent) {
  using Kind = core::Control::Kind;
  mlir::ImplicitLocOpBuilder &b = inputs[0].builder();
  Spec spec;
  const auto build = [&](unsigned region, const Tensors &arguments) -> Tensors {
    if (region == 0) {
      const Tensor result = value(arguments);
      spec = specOf(result.value());
      return {result};
    }
    const Tensors primals(llvm::ArrayRef(arguments).take_front(inputs.size())),
        tangents(llvm::ArrayRef(arguments).drop_front(inputs.size()));
    const Tensor result =
        createControl(b, {.kind = Kind::Recur, .results = {spec}}, primals, {})[0];
    return {result, tangent({primals, result}, tangents)};
  };
  return createControl(b, Kind::Custom, 0, inputs, build)[0];
}

} // namespace tnp::nd
