// A kernel knows which axis of each operand is contiguous, if any. That of a product also knows
// which of M, K and N are 1.
#include "Eager/FixedRank.h"

#include "Eager/Launch.h"

namespace tnp::eager {

constexpr std::size_t kRank = 3, kNoAxis = kRank;

/// An axis of extent 1 has any stride that suits, but is the last choice.
static std::size_t contiguousAxis(const Matrices &x) {
  for (std::size_t axis = kRank; axis-- > 0;)
    if (x.strides[axis] == 1 && x.shape[axis] > 1)
      return axis;
  return x.shape[1] == 1 ? 1 : kNoAxis;
}

[[gnu::always_inline]] static inline void addOperand(auto &launch, const Matrices &x,
                                                     KnownExtent rows, KnownExtent columns) {
  const std::size_t contiguous = contiguousAxis(x);
  const auto axis = [&](std::size_t number, KnownExtent known) {
    return Axis{x.shape[number], known, x.strides[number],
                number == contiguous ? Stride::Unit : Stride::Any};
  };
  launch.add(x.data, x.dtype, {axis(0, loop(0)), axis(1, rows), axis(2, columns)});
}

void reduceMiddleAxis(const core::Primitive &primitive, const Array &terms, const Array &result) {
  const std::int64_t batch = terms.shape()[0], columns = terms.shape()[2];
  if (batch * columns == 0)
    return;
  Launch launch(primitive, result.device(), /*buffers=*/2, batch * terms.shape()[1] * columns);
  addOperand(launch, Matrices::of(terms), loop(1), loop(2));
  launch.add(nodeOf(result).data, result.dtype(),
             {{batch, loop(0), columns, Stride::Any}, {columns, loop(2), 1, Stride::Unit}});
  launch.run();
}

void scanMiddleAxis(core::Combiner combiner, const Array &terms, const Array &result) {
  const std::int64_t batch = terms.shape()[0], rows = terms.shape()[1], columns = terms.shape()[2];
  if (result.size() == 0)
    return;
  const core::Cumulative primitive{combiner, 1};
  Launch launch(primitive, result.device(), /*buffers=*/2, result.size());
  addOperand(launch, Matrices::of(terms), loop(1), loop(2));
  launch.add(nodeOf(result).data, result.dtype(),
             {{batch, loop(0), rows * columns, Stride::Any},
              {rows, loop(1), columns, Stride::Any},
              {columns, loop(2), 1, Stride::Unit}});
  launch.run();
}

void multiplyMatrices(const Matrices &lhs, const Matrices &rhs, const Array &result) {
  const std::int64_t batch = lhs.shape[0], m = lhs.shape[1], k = lhs.shape[2], n = rhs.shape[2];
  TNP_ASSERT(batch > 0 && m > 0 && k > 0 && n > 0, "dispatch fills an empty product with zeros");
  // A product with a vector, or an outer product, is another kernel than that of two matrices.
  const KnownExtent knownM = m == 1 ? KnownExtent::One : loop(1),
                    knownK = k == 1 ? KnownExtent::One : loop(2),
                    knownN = n == 1 ? KnownExtent::One : loop(3);
  const core::DotGeneral primitive{.lhs = {.batch = 0, .contracting = 2},
                                   .rhs = {.batch = 0, .contracting = 1}};
  Launch launch(primitive, result.device(), /*buffers=*/3, batch * std::max({m * k, k * n, m * n}));
  addOperand(launch, lhs, knownM, knownK);
  addOperand(launch, rhs, knownK, knownN);
  launch.add(nodeOf(result).data, lhs.dtype,
             {{batch, loop(0), m * n, Stride::Any},
              {m, knownM, n, n == 1 ? Stride::Unit : Stride::Any},
              {n, knownN, 1, Stride::Unit}});
  launch.run();
}

static core::ValueId countAlongLoop(core::Program &program, const core::ValueIds &) {
  return program.append(core::Iota{extentFor(loop(0))}, {});
}

void fillWithIota(const Array &result) {
  if (result.size() == 0)
    return;
  const FusedFunction function{
      reinterpret_cast<const void *>(countAlongLoop),
      [](std::span<const Spec> specs) { return programOf(specs, countAlongLoop); }};
  Launch launch(function, result.device(), /*buffers=*/1, result.size());
  launch.add(nodeOf(result).data, int64, {{result.size(), loop(0), 1, Stride::Unit}});
  launch.run();
}

} // namespace tnp::eager
