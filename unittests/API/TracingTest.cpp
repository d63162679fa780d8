// Tests what traced code may read, and what happens when it fails.
#include "TestUtil.h"

#include <stdexcept>
#include <thread>

namespace tnp::test {
namespace {

TEST(Tracing, ConstantsCanBeRead) {
  const Array captured = asarray({1, 2});
  const auto f = function([&](const Array &x) {
    const auto rows = sum(captured * ones_like(captured)).item<std::int64_t>();
    return all(arange(x.size()) >= 0) ? x.reshape({rows, -1}) : x;
  });
  EXPECT_THAT(f(arange(6)), Is(arange(6).reshape({3, 2})));
}

TEST(Tracing, ValuesThatVaryCannotBeRead) {
  const std::function<void(const Array &)> reads[] = {
      [](const Array &x) { x.item<double>(); },
      [](const Array &x) { (x + 1).to_vector<double>(); },
      [](const Array &x) { x.span<double>(); },
      [](const Array &x) { std::ignore = static_cast<bool>(x > 0); },
      [](const Array &) { random::randn().item<double>(); },
  };
  for (const auto &read : reads) {
    const auto body = [&](const Array &x) {
      read(x);
      return x;
    };
    EXPECT_THAT([&] { function(body, {.name = "peek"})(asarray(1.0)); },
                ThrowsWith<TracerError>("peek"));
    EXPECT_THAT([&] { vectorized_map(body, ones(3)); }, ThrowsWith<TracerError>("vectorized_map"));
  }
}

TEST(Tracing, ALeakedValueCannotBeUsed) {
  Array leaked;
  function([&](const Array &x) { return leaked = x + 1; }, {.name = "leaky"})(asarray(1.0));
  const std::function<void()> uses[] = {
      [&] { leaked.item<double>(); },
      [&] { exp(leaked); },
      [&] { function(negative)(leaked); },
      [&] { function([&](const Array &x) { return x * leaked; })(asarray(1.0)); },
      [&] { function([&] { return leaked; })(); },
  };
  for (const auto &use : uses)
    EXPECT_THAT(use, ThrowsWith<TracerError>("leaky"));
  EXPECT_EQ(leaked.spec(), (Spec{{}, float64}));
}

TEST(Tracing, AnExceptionLeavesEverythingUsable) {
  bool failing = true;
  const auto body = [&](const Array &x) {
    const Array y = x * x;
    if (failing)
      throw std::domain_error("from the traced code");
    return y;
  };
  const auto inner = function(body);
  const auto slopes = function([&](const Array &xs) { return vectorized_map(grad(inner), xs); });
  const Array xs = asarray({1.0, 2.0});
  EXPECT_THROW(slopes(xs), std::domain_error);
  EXPECT_THROW(slopes(xs), std::domain_error);
  EXPECT_THAT(xs + 1, Is(asarray({2.0, 3.0})));
  failing = false;
  EXPECT_THAT(slopes(xs), Is(asarray({2.0, 4.0})));
}

TEST(Tracing, TracedCodeMayCatchAnErrorAndGoOn) {
  const auto f = function([](const Array &x) {
    EXPECT_THROW(x + ones(5), ValueError);
    EXPECT_THROW(x(0).item<double>(), TracerError);
    return x + 1;
  });
  EXPECT_THAT(f(zeros(2)), Is(ones(2)));
}

TEST(Tracing, ATraceBelongsToItsThread) {
  const auto f = function([](const Array &x) {
    std::thread([] { EXPECT_NO_THROW(random::randn().item<double>()); }).join();
    return x + 1;
  });
  EXPECT_THAT(f(zeros(2)), Is(ones(2)));
}

} // namespace
} // namespace tnp::test
