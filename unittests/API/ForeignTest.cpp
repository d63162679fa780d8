// Tests `foreign`, `debug::print` and `debug::callback`. The Python tests take callbacks through
// more transformations.
#include "TestUtil.h"

#include <filesystem>
#include <memory>

namespace tnp::test {
namespace {

using testing::ElementsAre;

Spec likeFirst(const std::vector<Spec> &inputs) { return inputs[0]; }

auto elementwise(const std::string &name, const auto &f, ForeignOptions options = {}) {
  const auto each = [f](const Buffers &buffers) {
    std::ranges::transform(buffers.input<double>(0), buffers.output<double>(0).begin(), f);
  };
  return foreign(name, each, likeFirst, options);
}

TEST(Foreign, RunsInLoopsMapsAndRules) {
  const auto twice = elementwise("same_name", [](double x) { return 2 * x; });
  const auto square = custom_jvp(elementwise("same_name", [](double x) { return x * x; }),
                                 [&](const auto &primals, const auto &tangents) {
                                   const auto &[x] = primals;
                                   return std::pair(x * x, twice(x) * std::get<0>(tangents));
                                 });
  const auto fourth = [&](const Array &x) {
    return fori_loop(0, 2, [&](const Array &, const Array &y) { return square(y); }, x);
  };
  expectBothWays(
      [&](const Array &x) {
        return Checks{{"a strided operand", twice(x(kReversed)), 2 * x(kReversed)},
                      {"a number", twice(1.5), asarray(3.0)},
                      {"a loop", fourth(x), x * x * x * x},
                      {"a gradient", grad(square)(x(0)), 2 * x(0)},
                      {"a mapped gradient", vmap(grad(fourth))(x), 4 * x * x * x}};
      },
      digits({5}));
}

TEST(Foreign, GivesSeveralResultsOfAnyDType) {
  const auto describe =
      foreign("describe",
              [](const Buffers &buffers) {
                buffers.output<int>(0)[0] = static_cast<int>(buffers.input_specs()[0].shape[0]);
                std::ranges::copy(buffers.input_bytes(0).first(2), buffers.output_bytes(1).begin());
              },
              {Spec{{}, int32}, Spec{{}, float16}});
  EXPECT_THAT(function(describe)(full(3, 1.5, float16)),
              ElementsAre(Is(asarray(3, int32)), Is(asarray(1.5, float16))));
}

TEST(Foreign, TakesABatchIfItSaysSo) {
  for (const bool takesBatch : {false, true}) {
    int calls = 0;
    const auto total = foreign("total",
                               [&](const Buffers &buffers) {
                                 ++calls;
                                 const double *next = buffers.input<double>(0).data();
                                 for (double &sum : buffers.output<double>(0)) {
                                   sum = next[0] + next[1];
                                   next += 2;
                                 }
                               },
                               Spec{{}, float64}, {.takes_batch = takesBatch});
    const Array x = digits({3, 2});
    EXPECT_THAT(vmap(total)(x), Is(sum(x, 1)));
    EXPECT_EQ(calls, takesBatch ? 1 : 3);
  }
}

TEST(Foreign, ChecksWhatItIsAskedFor) {
  const auto same = foreign("same", [](const Buffers &all) { all.input<double>(0); }, likeFirst);
  EXPECT_THAT([&] { same(ones(2, float32)); },
              ThrowsWith<TypeError>("same: asked for input 0 as float64, but it is float32"));
  const auto greedy = foreign("greedy", [](const Buffers &all) { all.output_bytes(1); }, Spec{});
  EXPECT_THAT([&] { greedy(); }, ThrowsWith<IndexError>("asked for output 1, but the call has 1"));
  EXPECT_THAT([] { foreign("none", nullptr, Spec{}); }, ThrowsWith<ValueError>("a function"));
  EXPECT_THAT([] { foreign("negative", [](const Buffers &) {}, Spec{-1})(); },
              ThrowsWith<ValueError>("negative: "));
}

TEST(Foreign, AnExceptionReachesTheCallerOfRunToo) {
  const std::vector table{5.0, 7.0};
  const auto f =
      function(elementwise("look_up", [&](double x) { return table.at(static_cast<int>(x)); }));
  EXPECT_THROW(f(asarray(2.0)), std::out_of_range);
  const Compiled compiled = f.compile(Spec{});
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  double key = 2, value = 0;
  const Status status = compiled.run({&key}, {&value}, scratch.data());
  EXPECT_STREQ(status.message(), "look_up: the call has failed");
  EXPECT_THROW(status.throw_if_failed(), std::out_of_range);
  key = 1;
  EXPECT_TRUE(compiled.run({&key}, {&value}, scratch.data()).ok());
  EXPECT_EQ(value, 7);
}

TEST(Foreign, LivesAsLongAsWhatCanCallIt) {
  std::weak_ptr<double> alive;
  std::optional<Compiled> compiled =
      function([&](const Array &x) {
        const auto factor = std::make_shared<double>(3);
        alive = factor;
        return elementwise("scale", [factor](double y) { return *factor * y; })(x);
      }).compile(Spec{});
  std::vector<std::byte> scratch(compiled->scratch_bytes());
  const double x = 2;
  double y = 0;
  compiled->run({&x}, {&y}, scratch.data()).throw_if_failed();
  EXPECT_EQ(y, 6);
  compiled.reset();
  EXPECT_TRUE(alive.expired());
}

TEST(Foreign, AnExportNeedsNamesThatLink) {
  const auto exporting = [](const std::string &first, const std::string &second) {
    return [=] {
      function([&](const Array &x) {
        return elementwise(first, std::negate())(elementwise(second, std::identity())(-x));
      })
          .export_to(std::filesystem::path(testing::TempDir()) / "tnp_unlinked", Spec{},
                     {.name = "f"});
    };
  };
  EXPECT_THAT(exporting("g", "g"), ThrowsWith<ValueError>("two foreign functions have the name g"));
  EXPECT_THAT(exporting("g", "j0"), ThrowsWith<ValueError>("a library has the name j0"));
  EXPECT_THAT(exporting("g", "a b"), ThrowsWith<ValueError>("an identifier of C, got \"a b\""));
  EXPECT_THAT(exporting("g", "f"), ThrowsWith<ValueError>("has the name f"));
}

TEST(Debug, PrintsOnEachCallAndRow) {
  const auto noisy = function(vmap(grad([](const Array &x) {
    debug::print("{{x}} = {}, not {}", x, 0.5);
    return x * x;
  })));
  testing::internal::CaptureStdout();
  noisy(asarray({1.0, 2.0}));
  noisy(asarray({3.0, 4.0}));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "{x} = 1.0, not 0.5\n{x} = 2.0, not 0.5\n{x} = 3.0, not 0.5\n{x} = 4.0, not 0.5\n");
  EXPECT_THAT([] { debug::print("{} {}", 1); }, ThrowsWith<ValueError>("each of the 2 {}"));
  EXPECT_THAT([] { debug::print("{:.2f}", 1); }, ThrowsWith<ValueError>("a brace must be"));
}

TEST(Debug, ACallbackGetsTreesThatItMayKeep) {
  std::vector<Array> kept;
  const auto f = function([&](const Array &x) {
    debug::callback(
        [&](const std::string &label, const std::pair<Array, Array> &pair) {
          EXPECT_EQ(label, "pair");
          kept.push_back(pair.second);
        },
        "pair", std::pair(x, x + 1));
    return x;
  });
  f(asarray(1.0));
  f(asarray(5.0));
  EXPECT_THAT(kept, ElementsAre(Is(asarray(2.0)), Is(asarray(6.0))));
  EXPECT_THAT([&] { f.compile(Spec{}); }, ThrowsWith<ValueError>("it calls debug.print or"));
}

TEST(Custom, RunsOnValuesUnderAnEagerGradient) {
  const auto bessel =
      custom_jvp([](const Array &x) { return asarray(::j0(x.item<double>())); },
                 [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
                   const auto x = std::get<0>(primals).item<double>();
                   return std::pair(asarray(::j0(x)), -::j1(x) * std::get<0>(tangents));
                 });
  for (const double x : {1.0, 2.0})
    EXPECT_THAT(grad(bessel)(x), Is(asarray(-::j1(x))));
}

} // namespace
} // namespace tnp::test
