// Converts between arrays and Eigen's dense types. Only an application that has Eigen includes it.
#pragma once

#include "tnp/creation.h"
#include "tnp/error.h"

#include <Eigen/Core>

#include <sstream>

namespace tnp {

/// A copy of `dense`: one axis for a vector, and else two.
template <class Derived> Array from_eigen(const Eigen::DenseBase<Derived> &dense) {
  // NOLINTNEXTLINE(readability-redundant-typename): Clang needs it before version 16
  using Element = typename Derived::Scalar;
  const Eigen::Array<Element, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> rows =
      dense.derived();
  const Array flat = asarray(std::span<const Element>(rows.data(), rows.size()));
  return Derived::IsVectorAtCompileTime ? flat : flat.reshape({rows.rows(), rows.cols()});
}

/// A copy of `a` as a `Dense`, such as `Eigen::Matrix3d`, cast to its elements. One axis is a
/// column, unless `Dense` is a row.
template <class Dense> Dense to_eigen(const Array &a) {
  const bool isRow = a.ndim() == 1 && Dense::RowsAtCompileTime == 1;
  const Eigen::Index rows = a.ndim() == 0 || isRow ? 1 : a.shape()[0];
  const Eigen::Index columns = a.ndim() > 1 || isRow ? a.shape().back() : 1;
  const auto fits = [](Eigen::Index extent, int fixed, int most) {
    return (fixed == Eigen::Dynamic || extent == fixed) &&
           (most == Eigen::Dynamic || extent <= most);
  };
  if (a.ndim() > 2 || !fits(rows, Dense::RowsAtCompileTime, Dense::MaxRowsAtCompileTime) ||
      !fits(columns, Dense::ColsAtCompileTime, Dense::MaxColsAtCompileTime)) {
    std::ostringstream message;
    message << "to_eigen: needs shape (" << Dense::RowsAtCompileTime << ", "
            << Dense::ColsAtCompileTime << "), where -1 is any extent, got " << a.shape();
    throw ValueError(message.str());
  }
  Dense dense;
  dense.resize(rows, columns);
  a.reshape({rows, columns}).copy_to(dense.data(), {dense.rowStride(), dense.colStride()});
  return dense;
}

} // namespace tnp
