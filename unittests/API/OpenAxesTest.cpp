// `input_signature`, `reduce_retracing`, and computing with extents.
#include "TestUtil.h"

namespace tnp {
namespace {

using namespace test;

TEST(OpenAxes, OneTraceServesEveryExtent) {
  const auto centre = [](const Array &x) { return x - sum(x, 0) / Array(x.extent(0)); };
  const auto f = function(centre, {.input_signature = std::vector{Spec{{any, 3}, float64}}});
  for (const std::int64_t rows : {4, 0, 1, 2, 1001})
    EXPECT_THAT(f(reals({rows, 3})), IsClose(centre(reals({rows, 3}))));
  EXPECT_EQ(f.trace_count(), 1);
  EXPECT_THAT([&] { return f(reals({2, 4})); }, ThrowsWith<ValueError>("got shape (2, 4)"));
  EXPECT_THAT([&] { return f(reals({2, 3}, 0, float32)); }, ThrowsWith<TypeError>("astype"));
}

TEST(OpenAxes, ExtentsMakeShapes) {
  const auto pairs = [](const Array &x) {
    const Extent half = x.extent(0) / 2;
    return reshape(x(slice(2 * half)), {half, 2}) + zeros({half, 1}) +
           arange(half)(slice(), newaxis);
  };
  const auto f = function(pairs, {.input_signature = std::vector{Spec{{any}, float64}}});
  for (const std::int64_t size : {6, 0, 1, 9})
    EXPECT_THAT(f(digits(size)), Is(pairs(digits(size))));
  EXPECT_EQ(f.trace_count(), 1);
}

TEST(OpenAxes, ExtentsThatDisagreeAreAnErrorWithBothShapes) {
  const Spec vector{{any}, float64};
  const auto f = function([](const Array &x, const Array &y) { return x * y; },
                          {.input_signature = std::vector{vector, vector}});
  EXPECT_THAT(f(digits(3), digits(3)), Is(square(digits(3))));
  EXPECT_THAT([&] { return f(digits(4), digits(5)); },
              testing::AllOf(ThrowsWith<ValueError>("(4,)"), ThrowsWith<ValueError>("(5,)")));
  EXPECT_EQ(f.trace_count(), 1);
}

TEST(OpenAxes, ReadingAnExtentTracesAgainForAnotherAnswer) {
  const FunctionOptions open{.input_signature = std::vector{Spec{{any}, float64}}};
  const auto scaled = function([](const Array &x) { return x * x.shape()[0]; }, open);
  const auto signed_ = function([](const Array &x) { return x.extent(0) > 3 ? x : -x; }, open);
  for (const std::int64_t size : {2, 3, 4, 5, 2}) {
    EXPECT_THAT(scaled(digits(size)), Is(digits(size) * size));
    EXPECT_THAT(signed_(digits(size)), Is(size > 3 ? digits(size) : -digits(size)));
  }
  EXPECT_EQ(scaled.trace_count(), 4);
  EXPECT_EQ(signed_.trace_count(), 2);
}

TEST(OpenAxes, ReduceRetracingOpensWhatChangesAndStillBroadcasts) {
  const auto loss = [](const Array &x, const Array &y) { return sum(square(x - y)); };
  const auto f = function(grad(loss), {.reduce_retracing = true});
  for (const std::int64_t size : {3, 4, 5, 60})
    EXPECT_THAT(f(digits(size), digits(size, 1)), Is(2 * (digits(size) - digits(size, 1))));
  EXPECT_EQ(f.trace_count(), 2);
  EXPECT_THAT(f(digits(7), digits(1)), Is(2 * (digits(7) - digits(1))));
}

} // namespace
} // namespace tnp
