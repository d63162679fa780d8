// Takes the primitives through each transformation with an extent that is known only at run time.
#include "Cases.h"

namespace tnp::test {
namespace {

using Arrays = std::vector<Array>;

/// 0, 1, 2 and so on in row-major order.
Array positions(const Shape &shape) {
  return tracing::bind(core::Reshape{shape}, tracing::bind(core::Iota{shape.product()}));
}

/// Numbers from 0.5 to 1.5 without ties, which a trace can make for any shape.
Array waves(const Shape &shape, int seed) {
  return sin(positions(shape).astype(float64) * 1.7 + seed) * 0.5 + 1;
}

/// A use of each primitive whose rules depend on a shape, with `n` in each place that they read.
/// Starts are shapes here, as `Case::operands` has them, and are those from `firstStart` on.
struct OpenCase {
  core::Primitive primitive;
  std::vector<Shape> operands;
  std::size_t firstStart = SIZE_MAX;
};

std::vector<OpenCase> casesFor(Extent n) {
  using namespace core;
  const Shape m{n, 3};
  std::vector<OpenCase> cases{
      {ExtentValue{2 * n - 1}, {}},
      {Broadcast{{n, n, n}, {1, 2}}, {{n, 1}}},
      {Reshape{{3 * n}}, {m}},
      {StridedSlice{{n / 2, 2}, {n - 1, 1}, {-2, 1}}, {m}},
      {Pad{{3 * n, 3}, {n, 0}, {2, 1}}, {m}},
      {Concat{0}, {m, {2, 3}, m}},
      {Gather{1, {n, 2}}, {m, {n}}, 1},
      {Gather{0, {1, 3}}, {m, {n}}, 1},
      {Sort{false}, {{2, n}}},
      {DotGeneral{{0, 1}, {1, 0}}, {{2, n, n}, {n, 2, 3}}},
      {Fourier{1, false}, {m}},
      {Solve{Structure::Lower}, {{n, n}, {n, 2}}},
  };
  for (const Combiner combiner : {Combiner::Sum, Combiner::Prod, Combiner::Max}) {
    cases.push_back({Reduce{combiner, 0, float64}, {m}});
    cases.push_back({Cumulative{combiner, 0}, {m}});
  }
  for (const Update update : {Update::Sum, Update::Prod, Update::Max, Update::Set}) {
    cases.push_back({Scatter{update, 0}, {{4, 3}, {n, 1, 3}, {n}}, 2});
    // So few windows of so large an array are sorted.
    if (update == Update::Max || update == Update::Set)
      cases.push_back({Scatter{update, 0}, {{n + 4, 1024}, {n, 1, 1}, {n}}, 2});
  }
  return cases;
}

/// The value, both derivatives, a second one and a map of the case, each as a weighted sum.
Array throughEachRule(std::size_t number, Extent n) {
  const OpenCase use = casesFor(n)[number];
  const auto sample = [&](int seed, const Shape &rows = {}) {
    Arrays arrays;
    for (const Shape &shape : use.operands)
      arrays.push_back(arrays.size() < use.firstStart
                           ? waves(core::concat(rows, shape), ++seed)
                           : positions(core::concat(rows, shape)) * 2 % 3);
    return arrays;
  };
  const auto f = [&](Arrays arrays) {
    if (std::holds_alternative<core::Fourier>(use.primitive))
      arrays[0] = arrays[0].astype(complex128);
    return real(tracing::bindAll(use.primitive, arrays)).astype(float64);
  };
  const auto weigh = [](const Arrays &arrays) {
    Array total = zeros({});
    for (const Array &array : arrays)
      total = total + sum(array * waves(array.shape(), 7));
    return total;
  };
  // The maximum of nothing is -inf, which this keeps out of the sums.
  const auto loss = [&](const Arrays &at) { return weigh({arctan(f(at))}); };
  const Arrays x = sample(0), direction = sample(10);
  if (x.empty())
    return loss(x);
  const auto slope = [&](const Arrays &at) {
    return jvp(f, std::tuple(at), std::tuple(direction)).second;
  };
  const auto onRow = [&](const Arrays &row) { return Arrays{loss(row)}; };
  const std::vector<std::optional<std::int64_t>> axes(x.size(), 0);
  return stack({loss(x), weigh({slope(x)}), weigh(grad(loss)(x)),
                weigh(grad([&](const Arrays &at) { return weigh({slope(at)}); })(x)),
                weigh(detail::map_axes(onRow, sample(20, n), axes))});
}

class EachOpenPrimitive : public testing::TestWithParam<std::size_t> {};

INSTANTIATE_TEST_SUITE_P(, EachOpenPrimitive, testing::Range(std::size_t{0}, casesFor(0).size()),
                         [](const auto &info) {
                           return core::text(core::nameOf(casesFor(0)[info.param].primitive), '_',
                                             info.param);
                         });

TEST_P(EachOpenPrimitive, MatchesItsStaticRules) {
  const auto open = function(
      [](const Array &sized) { return throughEachRule(GetParam(), sized.shape().extent(0)); },
      {.input_signature = std::vector{Spec{{any}, bool_}}});
  for (const std::int64_t n : {5, 0, 1, 2})
    EXPECT_THAT(open(zeros({n}, bool_)), IsNear(throughEachRule(GetParam(), n), 1e-10)) << n;
  EXPECT_EQ(open.trace_count(), 1);
}

} // namespace
} // namespace tnp::test
