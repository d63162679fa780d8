// Tests ufuncs as objects, and the functions that write to a variable.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Ufuncs, DescribeThemselves) {
  const ufunc f("divmod");
  EXPECT_EQ(std::tuple(f.name(), f.nin(), f.nout()), std::tuple("divmod", 2, 2));
  EXPECT_FALSE(f.identity());
  EXPECT_EQ(ufunc("multiply").identity().value_or(0).as<int>(), 1);
  EXPECT_THAT([] { return ufunc("sum"); }, ThrowsWith<ValueError>("elementwise"));
}

TEST(Ufuncs, WhereKeepsOutAndAFiniteGradient) {
  const auto quotients = [](const Array &b) -> Array {
    const Variable z(full(2, 7.0));
    ufunc("divide")({1.0, b}, {.out = {z}, .where = b != 0});
    return z;
  };
  const Array b = asarray({0.0, 2.0});
  EXPECT_THAT(quotients(b), Is(asarray({7.0, 0.5})));
  EXPECT_THAT(function(grad([&](const Array &x) { return sum(quotients(x)); }))(b),
              IsClose(asarray({0.0, -0.25})));
}

TEST(Ufuncs, NothingIsWrittenUnlessEachResultFits) {
  const Variable whole(zeros(2, int64)), fraction(zeros(2));
  EXPECT_THAT([&] { ufunc("modf")({full(2, 1.5)}, {.out = {fraction, whole}}); },
              ThrowsWith<TypeError>("same_kind"));
  EXPECT_THAT(fraction.value(), Is(zeros(2)));
}

TEST(Ufuncs, Methods) {
  const Array x = asarray({8.0, 1.0, 2.0, 9.0});
  const ufunc minus("subtract");
  EXPECT_THAT(minus.reduce(x), Is(asarray(-4.0)));
  EXPECT_THAT(ufunc("maximum").accumulate(x), Is(asarray({8.0, 8.0, 8.0, 9.0})));
  EXPECT_THAT(ufunc("add").reduceat(x, {0, 3, 1}), Is(asarray({11.0, 9.0, 12.0})));
  EXPECT_THAT(minus.outer(x, x)[0], Is(x(slice(), newaxis) - x));
  const Variable u(x);
  minus.at(u, {asarray({0, 2, 0})}, 1);
  EXPECT_THAT(u.value(), Is(asarray({6.0, 1.0, 1.0, 9.0})));
}

TEST(Ufuncs, AFunctionOfOnesOwnHasTheMethods) {
  const ufunc digit(
      "digit", [](const std::vector<Array> &x) { return std::vector{10 * x[0] + x[1]}; }, 2, 1, 0);
  EXPECT_THAT(digit.accumulate(arange(1, 4)), Is(asarray({1, 12, 123})));
  EXPECT_THAT(digit.reduce(arange(0)), Is(asarray(0)));
}

TEST(InPlace, FunctionsWriteThroughViews) {
  const Variable a(zeros({2, 3}, int64));
  fill_diagonal(a, {1, 2});
  put(a.T(), {1, -1}, 3);
  place(a, a.value() == 0, {4, 5});
  putmask(a(0), a.value()(0) > 3, {6, 7});
  put_along_axis(a, asarray({{0}, {1}}), 9, 1);
  EXPECT_THAT(a.value(), Is(asarray({{9, 7, 6}, {3, 9, 3}})));
}

TEST(InPlace, SharesMemoryIsExact) {
  const Variable a(zeros(12));
  EXPECT_TRUE(shares_memory(a(slice(0, {}, 3)), a(slice(1, {}, 4))));
  EXPECT_FALSE(shares_memory(a(slice(0, {}, 3)), a(slice(1, {}, 7))));
  EXPECT_FALSE(may_share_memory(a, Variable(a.value())));
}

TEST(InPlace, ShuffleDrawsThePermutation) {
  const random::Generator rng(3);
  const std::uint64_t state = rng.get_state();
  const Variable a(arange(20));
  rng.shuffle(a);
  rng.set_state(state);
  EXPECT_THAT(a.value(), Is(rng.permutation(20)));
}

} // namespace
} // namespace tnp::test
