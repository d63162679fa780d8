// Gaussian elimination and its relatives. In a trace, a small matrix is worked on entry by entry,
// so that the steps fuse and vectorize across a batch. Any other goes to LAPACK. Nothing here
// raises.
#pragma once

#include "Core/SmallMatrices.h"
#include "NumPy/Linalg/Operands.h"

namespace tnp::linalg {

/// The factors of square matrices, with partial pivoting.
class Lu {
public:
  virtual ~Lu() = default;

  virtual Array isSingular() const = 0;
  /// Whether an odd number of rows were swapped.
  virtual Array isOdd() const = 0;
  /// The diagonal of the upper factor.
  virtual Array pivots() const = 0;
  /// Matrices whose upper triangles are those of the upper factor.
  virtual Array upper() const = 0;
  /// The factors with a one in the place of each pivot that is zero.
  virtual std::unique_ptr<const Lu> regularized() const = 0;
  /// `b` has matrices of the same dtype, and the batches broadcast.
  virtual Array solve(const Array &b) const = 0;
};

std::unique_ptr<const Lu> eliminate(const Array &a);
/// The same, never entry by entry. Only `solve` has a derivative.
std::unique_ptr<const Lu> eliminateByLapack(const Array &a);

/// Solves with the triangle of `a` that `structure` names, or with its transpose.
Array substitute(core::Structure structure, bool transposed, const Array &a, const Array &b);

/// Cholesky's factor, and whether there is none. Only the caller's rule differentiates it.
std::pair<Array, Array> choleskyFactor(const Array &a);

/// `body` of batches of matrices, the first of them square. If that has very many small ones and
/// nothing records, the body is compiled, so `key` must tell it from the others of its `name`.
Arrays overBatch(std::string_view name, const std::string &key, Arrays operands,
                 const detail::FlatFunction &body);

} // namespace tnp::linalg
