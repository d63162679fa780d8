// Launches the kernels that have a fixed number of axes: reductions, scans, products and iota.
//
// Each operand has three axes, the first of which is a batch. `result` is row-major, and only its
// number of elements matters.
#pragma once

#include "Array/Node.h"
#include "Eager/Dispatch.h"

namespace tnp::eager {

/// The elements of an operand, along three axes. Unlike a view, it takes no allocation.
struct Matrices {
  static Matrices of(const Array &x) {
    const Node &node = nodeOf(x);
    const Shape &shape = node.spec.shape;
    TNP_ASSERT(shape.size() == 3, "dispatch has regrouped the operand into three axes");
    return {node.data,
            node.spec.dtype,
            {shape[0], shape[1], shape[2]},
            {node.strides[0], node.strides[1], node.strides[2]}};
  }

  Matrices transposed() const {
    return {data, dtype, {shape[0], shape[2], shape[1]}, {strides[0], strides[2], strides[1]}};
  }

  std::byte *data;
  DType dtype;
  std::array<std::int64_t, 3> shape, strides;
};

/// A column-major matrix times a vector runs as that vector times a row-major matrix, which is the
/// form that can go by blocks of rows.
inline bool runsTransposed(const Matrices &lhs, const Matrices &rhs) {
  return lhs.shape[1] > 1 && rhs.shape[2] == 1 && lhs.strides[1] == 1;
}

/// `primitive` is a `Reduce` or an `ArgReduce` of axis 1.
void reduceMiddleAxis(const core::Primitive &primitive, const Array &terms, const Array &result);
void scanMiddleAxis(core::Combiner combiner, const Array &terms, const Array &result);
/// The elements of `result` take the dtype of the operands.
void multiplyMatrices(const Matrices &lhs, const Matrices &rhs, const Array &result);
void fillWithIota(const Array &result);

} // namespace tnp::eager
