// Tests what a tape records, alone and together with other tapes and `function`.
#include "TestUtil.h"

#include <semaphore>
#include <thread>

namespace tnp::test {
namespace {

Array cube(const Array &x) { return x * x * x; }

Array tapeGradient(const std::function<Array(const Array &)> &f, const Array &x) {
  GradientTape tape;
  tape.watch(x);
  return tape.gradient(f(x), x);
}

class Tape : public testing::Test {
protected:
  const Array x = asarray({1.0, 2.0});
  const Array w = asarray({3.0, 5.0});
};

TEST_F(Tape, SumsItsTargetAndKeepsTheSourcesStructure) {
  const std::map<std::string, Array> sources{{"w", w}, {"x", x}};
  GradientTape tape;
  tape.watch(sources);
  const auto gradients = tape.gradient(x * w, sources);
  EXPECT_THAT(gradients.at("w"), Is(x));
  EXPECT_THAT(gradients.at("x"), Is(w));
}

TEST_F(Tape, UnconnectedUnwatchedAndIntegerSourcesGetZeros) {
  const Array unused = ones(3, float32);
  const Array counts = asarray({2, 4});
  GradientTape tape;
  tape.watch(std::tuple(x, unused, counts));
  EXPECT_THAT(tape.gradient(x * w * counts, std::array{x, w, unused, counts}),
              testing::ElementsAre(Is(asarray({6.0, 20.0})), Is(zeros(2)), Is(zeros(3, float32)),
                                   Is(zeros(2, int64))));
}

TEST_F(Tape, RecordsOnlyWhatFollowsTheWatch) {
  GradientTape tape;
  const Array before = x * x;
  tape.watch(x);
  EXPECT_THAT(tape.gradient(before * x, x), Is(before));
}

TEST_F(Tape, ReachesIntermediateValuesAndTheTargetItself) {
  const auto gradients = [](const Array &a) {
    GradientTape tape;
    tape.watch(a);
    const Array hidden = a * 3;
    const Array target = square(hidden) + a;
    const auto [ofA, ofHidden, ofTarget] = tape.gradient(target, std::array{a, hidden, target});
    return Checks{{"source", ofA, asarray({19.0, 37.0})},
                  {"intermediate", ofHidden, asarray({6.0, 12.0})},
                  {"target", ofTarget, ones(2)}};
  };
  expectBothWays(gradients, x);
}

TEST_F(Tape, IsSpentAfterOneUse) {
  GradientTape tape;
  tape.watch(x);
  const Array y = cube(x);
  tape.gradient(y, x);
  EXPECT_THROW(tape.gradient(y, x), Error);
}

TEST_F(Tape, Nests) {
  const auto second = [](const Array &a) {
    GradientTape outer;
    outer.watch(a);
    GradientTape inner;
    inner.watch(a);
    const Array first = inner.gradient(cube(a), a);
    return Checks{{"first", first, asarray({3.0, 12.0})},
                  {"second", outer.gradient(first, a), asarray({6.0, 12.0})}};
  };
  expectBothWays(second, x);
}

TEST_F(Tape, MayEndInAnyOrder) {
  auto older = std::make_unique<GradientTape>();
  older->watch(x);
  GradientTape newer;
  newer.watch(x);
  const Array y = x * x;
  older.reset();
  EXPECT_THAT(newer.gradient(y * x, x), Is(asarray({3.0, 12.0})));
}

TEST_F(Tape, WorksAroundAFunction) {
  const auto compiled = function(cube);
  EXPECT_THAT(tapeGradient(compiled, x), Is(asarray({3.0, 12.0})));
  EXPECT_THAT(tapeGradient(compiled, w), Is(asarray({27.0, 75.0})));
  EXPECT_THAT(tapeGradient([&](const Array &a) { return tapeGradient(compiled, a); }, w),
              Is(asarray({18.0, 30.0})));
  EXPECT_EQ(compiled.trace_count(), 1);
}

TEST_F(Tape, ReachesACapturedArray) {
  const auto scaled = function([&](const Array &a) { return a * square(w); });
  // The trace that the tape meets was made without it.
  EXPECT_THAT(scaled(x), Is(asarray({9.0, 50.0})));
  GradientTape tape;
  tape.watch(w);
  EXPECT_THAT(tape.gradient(scaled(x), w), Is(asarray({6.0, 20.0})));
}

TEST_F(Tape, ReachesACapturedArrayFromInside) {
  const auto gradient = function([&](const Array &a) {
    return tapeGradient([&](const Array &) { return a * square(w); }, w);
  });
  EXPECT_THAT(gradient(x), Is(asarray({6.0, 20.0})));
}

TEST_F(Tape, ReachesAnArrayThatAMapCaptures) {
  const auto rows = [&](const Array &weights) {
    return vectorized_map([&](const Array &element) { return element * weights; }, x);
  };
  EXPECT_THAT(tapeGradient(rows, w), Is(full(2, 3.0)));
}

TEST_F(Tape, BelongsToItsThread) {
  GradientTape tape;
  tape.watch(x);
  Array elsewhere;
  std::thread([&] { elsewhere = x * x; }).join();
  EXPECT_THROW(tape.gradient(elsewhere + x, x), TracerError);
  EXPECT_THAT(tape.gradient(stop_gradient(elsewhere) + x, x), Is(ones(2)));
}

TEST_F(Tape, BelongsToTheThreadThatResumesIt) {
  GradientTape tape({.persistent = true});
  tape.watch(x);
  tape.pause();
  std::binary_semaphore resumed(0), computed(0);
  Array target, onFirstThread;
  std::thread second([&] {
    tape.resume();
    Array scale;
    {
      const auto paused = tape.stop_recording();
      scale = x * 3;
    }
    target = scale * x;
    resumed.release();
    computed.acquire();
    tape.pause();
  });
  resumed.acquire();
  onFirstThread = x * x;
  computed.release();
  second.join();
  EXPECT_THAT(tape.gradient(target, x), Is(x * 3));
  EXPECT_THROW(tape.gradient(onFirstThread, x), TracerError);
}

} // namespace
} // namespace tnp::test
