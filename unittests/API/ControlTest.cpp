// Tests branches, loops, updates and generators through their C++ signatures.
#include "ScalarReference.h"
#include "TestUtil.h"

namespace tnp::test {
namespace {

using Pair = std::pair<Array, Array>;

TEST(Control, BranchesAndLoops) {
  const auto checks = [](const Array &x, const Array &n) {
    const auto [last, sums] =
        scan([](const Array &c, const Array &a) { return std::pair(c + a, c); }, 0, x);
    const Pair halved =
        while_loop([](const Pair &s) { return s.second > 1; },
                   [](const Pair &s) { return Pair(s.first + 1, s.second / 2); }, Pair(0, x(2)));
    const auto fromHere = [&](const Array &i, const Array &a) { return a.at(i).add(a(i - 1)); };
    return Checks{
        {"cond", cond(n > 2, negative, square, x), -x},
        {"while_loop", asarray(halved.first), asarray(2)},
        {"fori_loop", fori_loop(1, n, fromHere, x), asarray({1.0, 3.0, 7.0})},
        {"scan's carry", last, asarray(7.0)},
        {"scan's rows", sums, asarray({0.0, 1.0, 3.0})},
        {"map_fn", map_fn(multiply, x, x), x * x},
        {"vmap", vmap(subtract, {std::nullopt, 0}, 1)(x, x), x(slice(), newaxis) - x},
        {"vectors", x(std::vector{true, false, true}) + x(std::vector{2, 2}), asarray({5.0, 8.0})},
        {"ds", x(ds(n, 2)), asarray({2.0, 4.0})},
        {"clip", x.at(n).set(0, {.mode = "clip"}), asarray({1.0, 2.0, 0.0})},
    };
  };
  expectBothWays(checks, asarray({1.0, 2.0, 4.0}), asarray(3));
}

TEST(Control, AnIntegerInACarryIsRefused) {
  using State = std::pair<int, Array>;
  const auto count = [] {
    while_loop([](const State &s) { return s.first < 3; },
               [](const State &s) { return State(s.first + 1, s.second); }, State(0, ones(1)));
  };
  EXPECT_THAT(count, ThrowsWith<TypeError>("must be an Array"));
}

TEST(Control, CompiledCodeRaises) {
  const auto f = function([](const Array &x, const Array &i) {
    check(x > 0, "not positive");
    return x(i);
  });
  const Array x = asarray({4, 5, 6});
  EXPECT_THAT([&] { f(x, asarray({1, 3})); }, ThrowsWith<IndexError>("3 is out of range"));
  EXPECT_THAT([&] { f(-x, asarray({1, 3})); }, ThrowsWith<ValueError>("not positive"));
  EXPECT_THAT(f(x, asarray({1, -1})), Is(asarray({5, 6})));
}

TEST(Control, GeneratorArgumentsShareATrace) {
  const auto draw = function([](const random::Generator &rng) { return rng.random(2); });
  for (const int seed : {1, 2})
    EXPECT_THAT(draw(random::default_rng(seed)), Is(random::default_rng(seed).random(2)));
  EXPECT_EQ(draw.trace_count(), 1);
}

template <class T> class Sorting : public testing::Test {};
TYPED_TEST_SUITE(Sorting, ElementTypes);

TYPED_TEST(Sorting, AgreesWithAStableSort) {
  std::vector<TypeParam> values;
  values.reserve(3000);
  std::mt19937 engine(0);
  const std::vector<TypeParam> edges = reference::edgeValues<TypeParam>();
  for (int i = 0; i < 3000; ++i)
    values.push_back(i % 2 == 0 ? TypeParam{edges[engine() % edges.size()]}
                                : static_cast<TypeParam>(engine() % 200));
  std::vector<std::int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::int64_t i, std::int64_t j) {
    const TypeParam a = values[i], b = values[j];
    return a < b || (!(b < a) && std::pair(std::isnan(a), i) < std::pair(std::isnan(b), j));
  });
  const Array x = asarray(values);
  EXPECT_THAT(argsort(x), Is(asarray(order)));
  EXPECT_THAT(function([](const Array &a) { return sort(a); })(x), IsNear(x(order), 0));
}

} // namespace
} // namespace tnp::test
