// Cholesky and LU factors and solves. The steps work on (batch, rows, columns).
#include "Codegen/StableHLO/Systems.h"

#include "Codegen/StableHLO/Translations.h"

using namespace mlir;

namespace tnp::hlo {
using core::Opcode;
using core::Structure;

static Tensor asBatch(Tensor x) {
  return x.reshape(
      core::concat(core::dropBack(x.shape(), 2).product(), core::takeBack(x.shape(), 2)));
}

/// `number`, which has no axes, at each element of `like`.
static Tensor spread(Tensor number, Tensor like) {
  return number.apply(core::Broadcast{like.shape(), {}});
}

static Tensor stretched(Tensor x, Tensor like) {
  return x.apply(core::Broadcast{like.shape(), core::range(0, 3)});
}

/// The row or column `k` of each matrix.
static Tensor line(Tensor a, int64_t axis, Tensor k) {
  Shape window = a.shape();
  window.set(axis, 1);
  return a.apply(core::Gather{axis, window}, k);
}

/// Swaps the row `k` of each matrix with its one of `others`.
static Tensor swapRows(Tensor a, Tensor k, Tensor others) {
  const Tensor rows = a.positionsAlong(1);
  const Tensor chosen =
      a.apply(core::Gather{{0, 1}, {1, 1, a.extent(2)}}, {others.positionsAlong(0), others})
          .reshape({a.extent(0), 1, a.extent(2)});
  return select(
      rows == spread(k, a), stretched(chosen, a),
      select(rows == others.repeatAlong({1, 2}, a.shape()), stretched(line(a, 1, k), a), a));
}

static Tensors forEachRow(Extent count, const Tensors &carries,
                          function_ref<Tensors(Tensors, Tensor)> step) {
  return nd::createControl(carries[0].builder(), core::Control::Kind::For, count, carries,
                           [&](unsigned, Tensors arguments) {
                             const Tensor index = arguments.pop_back_val();
                             return step(arguments, index);
                           });
}

/// What LAPACK chooses pivots by.
static Tensor magnitude(Tensor x) {
  if (!core::isComplex(x.dtype()))
    return x.apply(Opcode::Abs);
  return magnitude(x.apply(core::Part{false})) + magnitude(x.apply(core::Part{true}));
}

/// One step of Gauss's elimination, on the factors so far and the swaps.
static Tensors eliminate(const Tensors &state, Tensor k) {
  const Tensor candidates = magnitude(line(state[0], 2, k));
  const Tensor chosen = select(candidates.positionsAlong(1) < spread(k, candidates), -1, candidates)
                            .apply(core::ArgReduce{core::Combiner::Max, 1})
                            .reshape(state[0].extent(0));
  const Tensor a = swapRows(state[0], k, chosen), at = spread(k, a);
  const Tensor row = line(a, 1, k), column = line(a, 2, k),
               pivot = stretched(line(row, 2, k), column);
  const Tensor factors = stretched(column / select(pivot == 0, 1, pivot), a),
               columns = a.positionsAlong(2);
  const Tensor below =
      select(columns == at, factors, select(at < columns, a - factors * stretched(row, a), a));
  return {select(at < a.positionsAlong(1), below, a), state[1].withRow(k, chosen + 1)};
}

/// The first `count` extents of `x`.
static Shape leadingExtents(Tensor x, int64_t count) {
  return core::pick(x.shape(), core::range(0, count));
}

/// Whether each of `matrices` has any of `failures`, which are a batch like them.
static Tensor anyInEach(Tensor failures, Tensor matrices) {
  return failures.apply(core::Reduce{core::Combiner::Max, {1, 2}, bool_})
      .reshape(leadingExtents(matrices, matrices.rank() - 2));
}

Tensors factorCholesky(Tensor matrices) {
  const Tensor a = asBatch(matrices);
  // The op leaves the upper triangle undefined, and gives NaN for a matrix without a factor.
  const Tensor lower =
      make("cholesky", nd::specOf(a.value()), {a}, {{"lower", a.builder().getBoolAttr(true)}});
  return {select(a.positionsAlong(1) < a.positionsAlong(2), 0, lower).reshape(matrices.shape()),
          anyInEach(isNan(lower), matrices)};
}

// StableHLO has no op for this one.
Tensors factorLu(Tensor matrices) {
  const Tensor a = asBatch(matrices);
  const Extent batch = a.extent(0), n = a.extent(1);
  const Tensors done =
      forEachRow(n, {a, nd::constant(a.builder(), 0, {{n, batch}, int64})}, eliminate);
  const Tensor diagonal =
      select(a.positionsAlong(1) == a.positionsAlong(2), done[0], a.filledWith(1));
  return {done[0].transpose({0, 2, 1}).reshape(matrices.shape()),
          done[1].transpose({1, 0}).convert(int32).reshape(
              leadingExtents(matrices, matrices.rank() - 1)),
          anyInEach(diagonal == 0, matrices)};
}

static Tensor substitute(Structure structure, bool transposed, Tensor a, Tensor sides) {
  Builder &b = a.builder();
  return make("triangular_solve", nd::specOf(sides.value()), {a, sides},
              {{"left_side", b.getBoolAttr(true)},
               {"lower", b.getBoolAttr(core::isLower(structure))},
               {"unit_diagonal", b.getBoolAttr(core::isUnit(structure))},
               {"transpose_a", attribute(b.getContext(), transposed ? "transpose TRANSPOSE"
                                                                    : "transpose NO_TRANSPOSE")}});
}

Tensor translate(const core::Solve &p, const Tensors &in) {
  if (p.structure != Structure::Factored)
    return substitute(p.structure, p.transposed, in[0], in[1]);
  const Tensor sides = asBatch(in[1]);
  const Extent batch = sides.extent(0), n = sides.extent(1);
  const Tensor factors = asBatch(in[2]).transpose({0, 2, 1});
  const Tensor swaps = in[3].reshape({batch, n}).convert(int64).transpose({1, 0}) - 1;
  const auto permuted = [&](Tensor x) {
    return forEachRow(n, {x}, [&](const Tensors &state, Tensor step) {
      const Tensor k = p.transposed ? step.filledWithExtent(n - 1) - step : step;
      return Tensors{swapRows(state[0], k, swaps.row(k))};
    })[0];
  };
  const auto by = [&](Structure triangle, Tensor x) {
    return substitute(triangle, p.transposed, factors, x);
  };
  return (p.transposed ? permuted(by(Structure::UnitLower, by(Structure::Upper, sides)))
                       : by(Structure::Upper, by(Structure::UnitLower, permuted(sides))))
      .reshape(in[1].shape());
}

} // namespace tnp::hlo
