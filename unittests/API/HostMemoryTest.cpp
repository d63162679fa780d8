// Tests arrays on the host's memory, and the hooks around long work.
#include "TestUtil.h"

#include <cstring>

namespace tnp::test {
namespace {

Array lend(const std::vector<double> &values, std::function<void()> deleter = {}) {
  return asarray(values.data(), {values.size(), float64}, {1}, std::move(deleter));
}

TEST(HostMemory, ShowsLaterWritesUntilTheLastViewGoes) {
  std::vector<double> values{1, 2, 3};
  int deletions = 0;
  Array view = lend(values, [&] { ++deletions; })(kReversed);
  const Array copy = array(view);
  values[0] = 7;
  EXPECT_TRUE(view.is_lent());
  EXPECT_THAT(view, Is(asarray({3.0, 2.0, 7.0})));
  EXPECT_THAT(copy, Is(asarray({3.0, 2.0, 1.0})));
  EXPECT_EQ(view.memory().data, &values[2]);
  EXPECT_EQ(view.memory().strides, Shape{-1});
  EXPECT_EQ(deletions, 0);
  view = Array();
  EXPECT_EQ(deletions, 1);
}

TEST(HostMemory, CopyToFillsAStridedView) {
  std::vector<float> view(7, -1);
  arange(4).reshape({2, 2}).copy_to(&view[4], {1, -4});
  EXPECT_EQ(view, (std::vector<float>{1, 3, -1, -1, 0, 2, -1}));
  EXPECT_THAT([&] { arange(4).copy_to(view.data(), {1, 1}); }, ThrowsWith<ValueError>("stride"));

  std::vector<double> values{1, 2, 3};
  lend(values).copy_to(&values[2], {-1});
  EXPECT_EQ(values, (std::vector<double>{3, 2, 1}));
}

TEST(HostMemory, MisalignedElementsAreCopied) {
  alignas(double) std::array<char, 1 + sizeof(double)> bytes{};
  const double value = 2.5;
  std::memcpy(&bytes[1], &value, sizeof value);
  const Array x = asarray(&bytes[1], {1, float64}, {1}, {});
  EXPECT_FALSE(x.is_lent());
  EXPECT_THAT(x, Is(asarray({2.5})));
}

TEST(HostMemory, ABadDescriptionStillCallsTheDeleter) {
  int deletions = 0;
  const double value = 1;
  EXPECT_THAT([&] { asarray(&value, {{1, 1}, float64}, {1}, [&] { ++deletions; }); },
              ThrowsWith<ValueError>("a stride for each axis"));
  EXPECT_EQ(deletions, 1);
}

TEST(HostMemory, TapesAndCapturesKeepCopies) {
  std::vector<double> values{1, 2};
  const Array x = lend(values);
  const auto shifted = function([&](const Array &y) { return x + y; });
  shifted(zeros(2));
  GradientTape tape;
  tape.watch(x);
  const Array target = x * x;
  values = {10, 20};
  EXPECT_THAT(tape.gradient(target, x), Is(asarray({2.0, 4.0})));
  EXPECT_THAT(shifted(zeros(2)), Is(asarray({1.0, 2.0})));
}

TEST(HostMemory, OnlyViewsShowLaterWrites) {
  std::vector<double> values{1, 2};
  const Array x = lend(values);
  for (const Array &view :
       {x(slice(1)), x(0, ellipsis), x.T(), asarray(x), broadcast_to(x, {3, 2})})
    EXPECT_TRUE(view.is_lent());
  for (const Array &result :
       {x(0), +x, tile(x, 2), conjugate(x), astype(x, float64), full(2, x), stop_gradient(x)})
    EXPECT_FALSE(result.is_lent());
}

TEST(HostMemory, AnyByteButZeroIsTrue) {
  const std::array<std::uint8_t, 4> bytes{254, 0, 255, 0};
  const Array mask = asarray(bytes.data(), {4, bool_}, {1}, {});
  EXPECT_EQ(sum(mask).item<int>(), 2);
  EXPECT_EQ(mask(0, ellipsis).item<int>(), 1);
  EXPECT_EQ(mask.to_vector<bool>(), (std::vector{true, false, true, false}));

  const Compiled count = function([](const Array &m) { return sum(m); }).compile(mask.spec());
  std::vector<std::max_align_t> scratch((count.scratch_bytes() / sizeof(std::max_align_t)) + 1);
  std::int64_t result = 0;
  count
      .run(std::array<const void *, 1>{bytes.data()}, std::array<void *, 1>{&result},
           scratch.data())
      .throw_if_failed();
  EXPECT_EQ(result, 2);
}

TEST(HostMemory, ALongChainOfOwnersEndsWithoutRecursion) {
  const std::vector<double> values{1};
  int deletions = 0;
  Array x = lend(values, [&] { ++deletions; });
  for (int link = 0; link < 200'000; ++link)
    x = lend(values, [previous = x] {});
  x = Array();
  EXPECT_EQ(deletions, 1);
}

TEST(BlockingHooks, SurroundLongWorkAlone) {
  static int entered, left;
  const Array small = reals(4), large = reals(1 << 16);
  std::ignore = small + small;
  entered = left = 0;
  set_blocking_hooks({.before = []() -> void * { return &++entered; },
                      .after = [](void *token) { left += token == &entered ? 1 : 0; }});
  std::ignore = small + small;
  EXPECT_EQ(entered, 0);
  std::ignore = large + large;
  set_blocking_hooks({});
  EXPECT_GT(entered, 0);
  EXPECT_EQ(left, entered);
}

} // namespace
} // namespace tnp::test
