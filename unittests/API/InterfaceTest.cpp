// The ways to spell a call that users reach for first.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Interface, ListsInBraces) {
  EXPECT_EQ(random::normal(0, 1, {2, 3}).shape(), Shape({2, 3}));
  EXPECT_EQ(random::randint(0, 5, {3}, int8).spec(), (Spec{3, int8}));
  EXPECT_EQ(random::uniform(ones(2), 3, {}).shape(), Shape(2));
  EXPECT_EQ(fft::fft2(ones({2, 2}), {4, 3}).shape(), Shape({4, 3}));
  EXPECT_THAT(array({{1, 2}}, float32), IsNear(asarray({{1.F, 2.F}}), 0));
  EXPECT_THAT(array(std::vector{0.5}), IsNear(asarray({0.5}), 0));
}

TEST(Interface, PositionsAndCountsInBraces) {
  const Array a = asarray({{1, 2}, {3, 4}});
  EXPECT_THAT(take(a, {0, 3}), IsNear(asarray({1, 4}), 0));
  EXPECT_EQ(take(a, {0}, 1).shape(), Shape({2, 1}));
  EXPECT_THAT(roll(a, {1, 2}, {0, 1}), IsNear(asarray({{3, 4}, {1, 2}}), 0));
  EXPECT_THAT(repeat(a, {0, 2}, 0), IsNear(asarray({{3, 4}, {3, 4}}), 0));
  EXPECT_EQ(pad(a, {1, 2}).shape(), Shape({5, 5}));
  EXPECT_EQ(pad(a, {{1, 2}, {0, 1}}, "edge").shape(), Shape({5, 3}));
  EXPECT_THAT(insert(a, {0, 4}, 9), IsNear(asarray({9, 1, 2, 3, 4, 9}), 0));
  EXPECT_THAT(delete_(a, {0, 3}), IsNear(asarray({2, 3}), 0));
  EXPECT_THAT(percentile(a, {0, 50}), IsNear(asarray({1.0, 2.5}), 0));
  EXPECT_THAT(searchsorted(ravel(a), {3}), IsNear(asarray({2}), 0));
  EXPECT_THAT(isin(a(0), {2, 5}), IsNear(asarray({false, true}), 0));
}

TEST(Interface, Axes) {
  const Array x = ones({2, 3, 4});
  EXPECT_EQ(sum(x, {}).shape(), Shape());
  EXPECT_EQ(sum(x, {0, x.ndim() - 1}).shape(), Shape(3));
  EXPECT_EQ(sum(x, std::optional(1)).shape(), Shape({2, 4}));
  EXPECT_EQ(sum(x, std::optional<int>()).shape(), Shape());
  EXPECT_EQ(transpose(x, Shape{2, 0, 1}).shape(), Shape({4, 2, 3}));
  EXPECT_EQ(split(x, std::vector{1, 3}, 2).size(), 3);
}

TEST(Interface, Keywords) {
  EXPECT_THAT(logspace(0, 2, 2, {.endpoint = false, .base = 3}),
              IsNear(asarray({1.0, 3.0}), 1e-15));
  EXPECT_THAT(isin(arange(2), 1, {.invert = true}), IsNear(asarray({true, false}), 0));
  EXPECT_EQ(take(arange(3), 4, {}, {.mode = "wrap"}).item<int>(), 1);
  const Array a = asarray({{1.0, -2.0}, {3.0, 4.0}});
  EXPECT_EQ(linalg::norm(a, 1).item<double>(), 6);
  EXPECT_EQ(linalg::matrix_norm(a, {.ord = inf}).item<double>(), 7);
  EXPECT_THAT(linalg::pinv(a, {}), IsNear(linalg::pinv(a), 0));
  EXPECT_THAT(unique_counts(asarray({5, 5, 7})).counts, IsNear(asarray({2, 1}), 0));
}

TEST(Interface, CountsOfAFixedSizeCompile) {
  const auto counted = function([](const Array &x) { return unique_counts(x, {.size = 3}); });
  EXPECT_THAT(counted(asarray({1.0, nan, nan, 1.0})).counts, IsNear(asarray({2, 1, 1}), 0));
  EXPECT_EQ(unique(asarray({nan, nan}), {.axis = std::nullopt}).size(), 1);
}

// The list of the API lacks what a class has from a base in `detail`.
TEST(Interface, ShapeHasTheMembersOfAVector) {
  Shape shape{2, 3};
  shape.push_back(4);
  shape.resize(4);
  shape.pop_back();
  shape[0] = shape.front() + shape.back() + *shape.data();
  EXPECT_FALSE(shape.empty());
  EXPECT_EQ(shape.size(), 3);
  EXPECT_EQ(std::vector(shape.begin(), shape.end()), (std::vector<std::int64_t>{8, 3, 4}));
}

TEST(Interface, AnArrayForEachAxisIsAnIndex) {
  Array a = asarray({{0, 2}, {3, 0}});
  EXPECT_THAT(a(where(a)), IsNear(asarray({2, 3}), 0));
  a = +a.at(nonzero(a)).set(6);
  a ^= 1;
  EXPECT_THAT(a, IsNear(asarray({{1, 7}, {7, 1}}), 0));
}

TEST(Interface, RandomStateHasTheOlderNames) {
  const auto draw = function([](const random::RandomState &state) { return state.randn(2, 3); });
  EXPECT_THAT(draw(random::RandomState(1)),
              IsNear(random::default_rng(1).standard_normal({2, 3}), 0));
  draw(random::RandomState(2));
  EXPECT_EQ(draw.trace_count(), 1);
}

TEST(Interface, PrintOptionsEndWithTheirScope) {
  {
    const printoptions brief({.precision = 2});
    EXPECT_EQ(array_str(asarray({pi})), "[3.14]");
  }
  EXPECT_EQ(array_str(asarray({pi})), "[3.14159265]");
}

struct Frozen {
  Array a, b;
  auto leaves() const { return std::tie(a, b); }
};

TEST(Interface, TreesRavelAndMapByStructure) {
  const auto [vector, unravel] = tree::ravel(Frozen{ones({2, 1}, float32), asarray(5)});
  EXPECT_THAT(vector, IsNear(asarray({1.0, 1.0, 5.0}), 0));
  EXPECT_THAT(unravel(vector * 2).b, IsNear(asarray(10), 0));
  EXPECT_THROW(unravel(ones(2)), ValueError);

  using Named = std::map<std::string, Array>;
  const Named first{{"a", ones(1)}}, second{{"b", ones(1)}};
  const auto same = [](const Named &x) { return x; };
  EXPECT_THROW(tree::map(add, first, second), ValueError);
  EXPECT_THROW(jvp(same, std::tuple(first), std::tuple(second)), TypeError);
  EXPECT_THROW(vjp(same, first).second(second), TypeError);
}

TEST(Interface, MapFnBroadcastsAsVectorizedMapDoes) {
  EXPECT_THAT(map_fn(add, ones(1), arange(3.0)), IsNear(asarray({1.0, 2.0, 3.0}), 0));
}

TEST(Interface, AStatusNamesItsFailure) {
  const Compiled guarded = jit([](const Array &x) {
                             check(x > 0, "not positive");
                             return x;
                           }).compile(Spec{});
  std::vector<std::byte> scratch(guarded.scratch_bytes());
  const double x = -1;
  double y = 0;
  EXPECT_STREQ(guarded.run({&x}, {&y}, scratch.data()).message(), "not positive");
}

} // namespace
} // namespace tnp::test
