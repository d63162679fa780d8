// A kernel changes the layout, and the array layer moves the bytes between devices.
#include "Eager/Copies.h"

#include "Array/Placement.h"
#include "Array/Views.h"
#include "Eager/Elementwise.h"

namespace tnp::eager {

Array copy(const Array &x) {
  Array dense = allocateArray(concreteNodeOf(x).spec, x.device());
  copyElements(x, dense);
  return dense;
}

Array rowMajor(const Array &x) { return isRowMajor(concreteNodeOf(x)) ? x : copy(x); }

Array moveTo(const Array &x, Device device) {
  if (concreteNodeOf(x).device == device)
    return x;
  // What a broadcast repeats travels once.
  const Array distinct = withoutRepeats(x);
  Array moved = transferTo(rowMajor(distinct), device);
  if (distinct.shape() != x.shape())
    moved = broadcastView(moved, {x.shape(), core::range(0, x.ndim())});
  setWeak(moved, x.is_weak());
  return moved;
}

Arrays moveTo(Operands operands, Device device) {
  Arrays moved;
  for (const Array *operand : operands)
    moved.push_back(moveTo(*operand, device));
  return moved;
}

Scalar readScalar(const Array &x) {
  return core::loadScalar(concreteNodeOf(x.device().is_gpu() ? moveTo(x, {}) : x).data, x.dtype());
}

} // namespace tnp::eager
