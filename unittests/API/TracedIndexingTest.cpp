// Slices with traced bounds, traced masks, and views along open axes.
#include "TestUtil.h"

namespace tnp {
namespace {

using test::valuesOf;
using Values = std::vector<double>;

FunctionOptions forAnyVector() { return {.input_signature = std::vector{Spec{{any}, float64}}}; }

TEST(TracedIndexing, BoundsMayBeArraysOrExtentsOutsideATrace) {
  const Array x = arange(6.0);
  EXPECT_EQ(valuesOf(x(slice(asarray(2)))), (Values{0, 1}));
  EXPECT_EQ(valuesOf(x(slice(x.extent(0) / 2, {}))), (Values{3, 4, 5}));
  EXPECT_EQ(valuesOf(x(slice({}, asarray(-4), -2))), (Values{5, 3}));
  EXPECT_EQ(x(x.extent(0) - 1).item<double>(), 5);
  EXPECT_THROW(std::ignore = x(slice(asarray(1.5))), TypeError);
}

TEST(TracedIndexing, TracedBoundsClampAsKnownOnesDo) {
  const Array x = arange(6.0);
  for (const std::int64_t step : {1, -2}) {
    const auto part = function(
        [&](const Array &y, const Array &a, const Array &b) { return y(slice(a, b, step)); });
    for (const std::int64_t a : {-9, -2, 0, 3, 9})
      for (const std::int64_t b : {-9, -1, 0, 4, 9})
        EXPECT_EQ(valuesOf(part(x, asarray(a), asarray(b))), valuesOf(x(slice(a, b, step))));
    EXPECT_EQ(part.trace_count(), 1);
  }
}

TEST(TracedIndexing, ALoopWritesToGrowingSlices) {
  const auto count = function([](const Variable &u) {
    fori_loop(
        0, 4,
        [&](const Array &i, const Array &carry) {
          u(slice(i)) += 1;
          return carry;
        },
        0);
  });
  const Variable u(zeros(5));
  count(u);
  EXPECT_EQ(valuesOf(u), (Values{3, 2, 1, 0, 0}));
}

TEST(TracedIndexing, AViewOfAnOpenAxisWritesThrough) {
  const auto smooth = function(
      [](const Variable &u) {
        const Variable inner = u(slice(1, -1));
        inner += u(slice(2, {})) - u(slice(u.extent(0) - 2));
      },
      forAnyVector());
  for (const auto &[size, expected] :
       std::vector<std::pair<int, Values>>{{4, {0, 3, 4, 3}}, {0, {}}, {1, {0}}, {3, {0, 3, 2}}}) {
    const Variable u(arange(size, float64));
    smooth(u);
    EXPECT_EQ(valuesOf(u), expected);
  }
  EXPECT_EQ(smooth.trace_count(), 1);
}

TEST(TracedIndexing, APositionBeyondAnOpenAxisIsAnIndexError) {
  const auto third = function([](const Array &x) { return x(2); }, forAnyVector());
  EXPECT_EQ(third(arange(3.0)).item<double>(), 2);
  EXPECT_THROW(third(arange(2.0)), IndexError);
}

TEST(TracedIndexing, MasksAreReadAndWritten) {
  const auto halve = function(
      [](const Variable &u) {
        const Array isLarge = u > 2;
        u(isLarge) /= 2;
        u(u < 1) = -1;
        return u.value()(isLarge);
      },
      forAnyVector());
  const Variable u(arange(5.0));
  EXPECT_EQ(valuesOf(halve(u)), (Values{1.5, 2}));
  EXPECT_EQ(valuesOf(u), (Values{-1, 1, 2, 1.5, 2}));
  EXPECT_EQ(valuesOf(halve(Variable(ones(3)))), Values{});
  EXPECT_EQ(halve.trace_count(), 1);
}

TEST(TracedIndexing, UniqueCompiles) {
  const auto distinct = function([](const Array &x) { return unique_counts(x); });
  const UniqueCountsResult found = distinct(asarray({3, 1, 3, 3}));
  EXPECT_EQ(valuesOf(found.values), (Values{1, 3}));
  EXPECT_EQ(valuesOf(found.counts), (Values{1, 3}));
}

} // namespace
} // namespace tnp
