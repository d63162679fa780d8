// Matrix and tensor products.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <string>
#include <string_view>

namespace tnp {

/// NumPy's `a @ b`: the matrix product over the last two axes, broadcast over the others.
/// An operand of one axis is a vector.
TNP_API Array matmul(const Array &a, const Array &b);
/// The sum of products over the last `axes` axes of `a` and the first `axes` of `b`.
TNP_API Array tensordot(const Array &a, const Array &b, std::int64_t axes = 2);
/// The sum of products over `axes_a` of `a`, paired in order with `axes_b` of `b`.
TNP_API Array tensordot(const Array &a, const Array &b, const Axes &axes_a, const Axes &axes_b);

/// The sum of products over the last axis of `a` and the second last of `b`, or its only one.
TNP_API Array dot(const Array &a, const Array &b);
/// The sum of products over the last axis of each.
TNP_API Array inner(const Array &a, const Array &b);
/// The sum of the products of all elements, those of `a` conjugated.
TNP_API Array vdot(const Array &a, const Array &b);
/// `vdot` along `axis`, broadcast over the others.
TNP_API Array vecdot(const Array &x1, const Array &x2, std::int64_t axis = -1);
/// The product of each element of `a` with each of `b`, as a matrix.
TNP_API Array outer(const Array &a, const Array &b);
/// A copy of `b` for each element of `a`, scaled by it and laid out as `a` is.
TNP_API Array kron(const Array &a, const Array &b);
/// The cross product of the vectors along `axisa` and `axisb`, along `axisc`; `axis` sets all
/// three. A vector of two elements has a third that is 0, and two of those give only that third.
TNP_API Array cross(const Array &a, const Array &b, std::int64_t axisa = -1,
                    std::int64_t axisb = -1, std::int64_t axisc = -1,
                    std::optional<std::int64_t> axis = {});
/// The product of each matrix of `x1` with each vector along the last axis of `x2`.
TNP_API Array matvec(const Array &x1, const Array &x2);
/// The product of each vector along the last axis of `x1`, conjugated, with each matrix of `x2`.
TNP_API Array vecmat(const Array &x1, const Array &x2);
/// Sums of products in Einstein's notation, in which "ij,jk->ik" is a matmul. It contracts the
/// operands in pairs, in a cheap order.
TNP_API Array einsum(std::string_view subscripts, const std::vector<Array> &operands);

/// What `einsum_path` gives.
struct EinsumPath {
  /// For each step, the positions of the operands that it takes off the list. Its result joins the
  /// end.
  std::vector<Shape> steps;
  /// A line for each step, with its number of products.
  std::string report;
};

/// The order in which `einsum` contracts the operands.
TNP_API EinsumPath einsum_path(std::string_view subscripts, const std::vector<Array> &operands);

} // namespace tnp
