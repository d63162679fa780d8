// Tests that the regions for Python's `if`, `for` and `while` draw as the plain statements do.
#include "TestUtil.h"

#include <fstream>
#include <sstream>
#include <tnp/detail/converted.h>
#include <unistd.h>

namespace tnp::test {
namespace {

using Arrays = std::vector<Array>;
using Block = std::function<void()>;
using random::Generator;

/// Runs each statement as C++'s own, or else as a region.
struct Statements {
  void when(const Array &condition, const Block &onTrue, const Block &onFalse = [] {}) const {
    const auto thunkOf = [](const Block &block) { return [&] { return block(), Arrays(); }; };
    if (areConverted)
      detail::converted_cond(condition, thunkOf(onTrue), thunkOf(onFalse));
    else
      (condition.item<bool>() ? onTrue : onFalse)();
  }

  void repeat(const Array &count, const std::function<void(const Array &)> &body) const {
    if (areConverted)
      detail::converted_for(0, count,
                            [&](const Array &i, const Arrays &none) { return body(i), none; }, {});
    else
      for (std::int64_t i = 0; i < count.item<std::int64_t>(); ++i)
        body(i);
  }

  void repeatWhile(const std::function<Array()> &holds, const Block &body) const {
    if (areConverted)
      detail::converted_while([&](const Arrays &) { return holds(); },
                              [&](const Arrays &none) { return body(), none; }, {});
    else
      while (holds().item<bool>())
        body();
  }

  bool areConverted;
};

constexpr Statements kPlain{false}, kConverted{true};

/// Its value tells which numbers were drawn into it, and in which order.
struct Record {
  void draw() const { add(rng.random()); }
  void add(const Array &number) const { total.assign(total * 0.75 + sin(x * number)); }

  Generator rng;
  Array x;
  Variable total{asarray(0.0)};
};

struct Program {
  const char *name;
  void (*body)(Statements, const Record &, const Array &n);
  /// Whether it takes the same number of keys in each run.
  bool isCounted = false;

  Array operator()(Statements run, const Generator &rng, const Array &x, const Array &n) const {
    const Record record{rng, x};
    record.draw();
    body(run, record, n);
    record.draw();
    return record.total;
  }
};

constexpr auto kPrograms = std::to_array<Program>({
    {"KnownCount",
     [](Statements run, const Record &r, const Array &) {
       run.repeat(3, [&](const Array &) { r.draw(), r.add(sum(r.rng.standard_normal(5))); });
     },
     true},
    {"EvenBranches",
     [](Statements run, const Record &r, const Array &n) {
       run.when(n > 1, [&] { r.draw(); }, [&] { r.add(-r.rng.random()); });
     },
     true},
    {"UnevenBranches",
     [](Statements run, const Record &r, const Array &n) {
       run.when(n > 1, [&] { r.draw(), r.draw(); }, [&] { r.draw(); });
       run.when(n > 0, [] {}, [&] { r.draw(); });
     }},
    {"TracedCount", [](Statements run, const Record &r,
                       const Array &n) { run.repeat(n, [&](const Array &) { r.draw(); }); }},
    {"Triangle",
     [](Statements run, const Record &r, const Array &) {
       run.repeat(4, [&](const Array &i) {
         run.repeat(i, [&](const Array &) { r.draw(); });
         r.draw();
       });
     }},
    {"DrawnConditions",
     [](Statements run, const Record &r, const Array &n) {
       run.repeatWhile([&] { return r.rng.random() < 0.2 * n; },
                       [&] { run.when(r.rng.random() < 0.5, [&] { r.draw(); }); });
     }},
    {"SeededInside",
     [](Statements run, const Record &r, const Array &n) {
       const Generator own = random::default_rng(7);
       run.repeat(n, [&](const Array &) { r.add(own.random()); });
       r.add(own.random()), r.add(own.clone().random());
     },
     true},
    {"SpawnedInALoop",
     [](Statements run, const Record &r, const Array &n) {
       run.repeat(n, [&](const Array &) {
         const Generator child = r.rng.spawn(1)[0];
         run.repeat(2, [&](const Array &) { r.add(child.random()); });
       });
     }},
    {"ExplicitLoopInside",
     [](Statements run, const Record &r, const Array &n) {
       run.repeat(n, [&](const Array &) {
         r.add(fori_loop(
             0, 2, [&](const Array &, const Array &s) { return s + r.rng.random(); }, 0.0));
       });
     }},
});

class Converted : public testing::TestWithParam<Program> {
protected:
  using Call = std::function<Array(const Array &x, const Array &n)>;

  Call called(Statements run) const {
    return [run, this](const Array &x, const Array &n) { return GetParam()(run, rng, x, n); };
  }

  /// Each call starts from the state that the one before has left.
  void expectTheSameDraws(const Call &actual, const Call &expected) const {
    rng.seed(1);
    for (const int n : {3, 0, 1, 4}) {
      SCOPED_TRACE(n);
      const std::uint64_t before = rng.get_state();
      const Array result = expected(asarray(0.5), asarray(n));
      const std::uint64_t after = rng.get_state();
      rng.set_state(before);
      EXPECT_THAT(actual(asarray(0.5), asarray(n)), IsClose(result));
      EXPECT_EQ(rng.get_state(), after);
    }
  }

  static Call compiled(const Call &f) {
    return function([f](const Array &x, const Array &n) { return f(x, n); });
  }

  static Call slopeOf(const Call &f) {
    return [f](const Array &x, const Array &n) {
      return grad([&](const Array &point) { return f(point, n); })(x);
    };
  }

  Generator rng;
};

INSTANTIATE_TEST_SUITE_P(, Converted, testing::ValuesIn(kPrograms),
                         [](const auto &info) { return std::string(info.param.name); });

TEST_P(Converted, DrawsFromACapturedGenerator) {
  expectTheSameDraws(compiled(called(kConverted)), called(kPlain));
}

TEST_P(Converted, DrawsFromTheGlobalAndFromAPassedGenerator) {
  const auto both = [](Statements run, const Generator &passed, const Array &x, const Array &n) {
    const Array first = GetParam()(run, random::global(), x, n);
    return GetParam()(run, passed, first, n);
  };
  const auto f = function([&](const Generator &passed, const Array &x, const Array &n) {
    return both(kConverted, passed, x, n);
  });
  const auto withNextDraw = [](const auto &call) {
    return [=](const Array &x, const Array &n) {
      random::seed(2);
      const Array result = call(x, n);
      return result + random::random();
    };
  };
  // In the second round the argument is the generator that the function also captures.
  for (const Generator &passed : {rng, random::global()})
    expectTheSameDraws(
        withNextDraw([&](const Array &x, const Array &n) { return f(passed, x, n); }),
        withNextDraw([&](const Array &x, const Array &n) { return both(kPlain, passed, x, n); }));
}

TEST_P(Converted, DrawsInAnInnerFunction) {
  const auto thrice = [](Statements run, const Call &inner) {
    return [=](const Array &x, const Array &n) {
      const Variable y(inner(x, n));
      run.repeat(2, [&](const Array &) { y.assign(inner(y, n)); });
      return y.value();
    };
  };
  expectTheSameDraws(compiled(thrice(kConverted, compiled(called(kConverted)))),
                     thrice(kPlain, called(kPlain)));
}

TEST_P(Converted, DrawsOnceUnderADerivative) {
  expectTheSameDraws(compiled(slopeOf(called(kConverted))), slopeOf(called(kPlain)));
  expectTheSameDraws(slopeOf(compiled(called(kConverted))), slopeOf(called(kPlain)));
}

TEST_P(Converted, DrawsOnceInACheckpoint) {
  const Call inner = called(kConverted);
  const Call saved = checkpoint([&](const Array &x, const Array &n) { return inner(x, n); });
  expectTheSameDraws(compiled(slopeOf(saved)), slopeOf(called(kPlain)));
}

TEST_P(Converted, DrawsOtherNumbersForEachRowOfAMap) {
  const Call inner = called(kConverted);
  const auto rows = function([&](const Array &xs, const Array &n) {
    return vmap([&](const Array &x) { return inner(x, n); })(xs);
  });
  rng.seed(3);
  const Array first = rows(ones(3), asarray(2)), second = rows(ones(3), asarray(2));
  EXPECT_EQ(unique(concatenate({first, second})).size(), 6);
  // A count that differs by row is no count of the map, so each row then spawns a stream.
  if (!GetParam().isCounted)
    return;
  rng.seed(3);
  EXPECT_THAT(
      first, IsClose(vmap([&](const Array &x) { return called(kPlain)(x, asarray(2)); })(ones(3))));
}

TEST_P(Converted, DrawsInACompiledRun) {
  const Call inner = called(kConverted);
  const Compiled code = function([&](const Array &x, const Array &n) {
                          return inner(x, n);
                        }).compile(Spec{{}, float64}, Spec{{}, int64});
  ASSERT_EQ(code.output_specs().size(), 1);
  const auto run = [&](const Array &x, const Array &n) {
    const auto point = x.item<double>();
    const auto count = n.item<std::int64_t>();
    double result = 0;
    std::vector<std::byte> scratch(code.scratch_bytes());
    code.run({&point, &count}, {&result}, scratch.data()).throw_if_failed();
    return asarray(result);
  };
  expectTheSameDraws(run, called(kPlain));
}

TEST_P(Converted, AnExportHasNoOutputForTheCount) {
  const std::string stem = testing::TempDir() + "tnp-converted-" + std::to_string(getpid());
  const Call inner = called(kConverted);
  function([&](const Array &x, const Array &n) {
    return inner(x, n);
  }).export_like(stem, {}, Spec{{}, float64}, Spec{{}, int64});
  std::ostringstream header;
  header << std::ifstream(stem + ".h").rdbuf();
  EXPECT_THAT(header.str(), testing::HasSubstr("out[0]: float64 ()"));
  EXPECT_THAT(header.str(), testing::HasSubstr("out[1]: the random state"));
  EXPECT_THAT(header.str(), testing::Not(testing::HasSubstr("out[2]:")));
  std::filesystem::remove(stem + ".h");
  std::filesystem::remove(stem + ".o");
}

} // namespace
} // namespace tnp::test
