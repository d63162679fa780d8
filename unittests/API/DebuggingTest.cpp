// Tests the scopes for debugging, `switch_`, and the locations of errors.
#include "TestUtil.h"

namespace tnp::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

/// The `E` that `action` throws.
template <class E> E thrownBy(const auto &action) {
  try {
    action();
  } catch (const E &error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return E("");
}

TEST(Debugging, FindsANanInTheBackwardPassOfAScan) {
  const auto step = [](const Array &total, const Array &x) {
    const Scope scope = named_scope("root");
    return std::pair(total + sqrt(x) * x, x);
  };
  const auto loss = [&](const Array &xs) { return scan(step, 0.0, xs).first; };
  const std::uint32_t line = __LINE__ - 1;
  const auto gradient = function(grad(loss), {.name = "train"});
  const Array xs = asarray({1.0, 0.0});
  EXPECT_TRUE(any(isnan(gradient(xs))));

  const auto error = thrownBy<FloatingPointError>([&] {
    const Scope checking = debug::nans();
    gradient(xs);
  });
  EXPECT_THAT(error.what(), HasSubstr("sqrt: made a NaN"));
  EXPECT_THAT(error.what(), EndsWith(error.location().text()));
  EXPECT_THAT(error.location().file, EndsWith("DebuggingTest.cpp"));
  EXPECT_EQ(error.location().line, line);
  EXPECT_EQ(error.location().scope, "train/root");
  EXPECT_TRUE(error.location().is_backward);
  EXPECT_TRUE(any(isnan(gradient(xs))));
}

TEST(Debugging, BlamesAFormulaOnlyForItsResult) {
  const Scope checking = debug::nans();
  EXPECT_EQ(logaddexp(-kInf, -kInf).item<double>(), -kInf);
  EXPECT_STREQ(thrownBy<FloatingPointError>([] { var(asarray({kInf, 1.0})); }).what(),
               "var: made a NaN from operands that had none");
  EXPECT_TRUE(isnan(var(asarray({kNaN, 1.0}))));
}

TEST(Debugging, EagerModeCallsBodiesOnValues) {
  std::vector<double> seen;
  const auto note = [&](const Array &x) {
    seen.push_back(x.item<double>());
    return 2 * x;
  };
  const auto f = function([&](const Array &x) {
    const auto step = [&](const Array &i, const Array &y) {
      return cond(i == 0, [](const Array &same) { return same + 1; }, note, y);
    };
    return fori_loop(0, 3, step, x);
  });
  {
    const Scope plainly = debug::eager();
    EXPECT_EQ(f(asarray(2.0)).item<double>(), 12);
  }
  EXPECT_THAT(seen, ElementsAre(3, 6));
  EXPECT_EQ(f.trace_count(), 0);
  EXPECT_THROW(f(asarray(2.0)), TracerError);
}

TEST(Debugging, ErrorsAndStatusesHaveTheirLocation) {
  const std::uint32_t line = __LINE__ + 3;
  const auto f = function(
      [](const Array &x) {
        check(x > 0, "must be positive");
        return x;
      },
      {.name = "guard"});
  const auto error = thrownBy<ValueError>([&] { f(asarray(-1.0)); });
  EXPECT_THAT(error.location().text(),
              EndsWith("DebuggingTest.cpp:" + std::to_string(line) + " in guard"));
  EXPECT_THAT(error.what(), Not(HasSubstr("DebuggingTest")));

  const Compiled compiled = f.compile(Spec{{}, float64});
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  double in = -1, out = 0;
  const Status status = compiled.run({&in}, {&out}, scratch.data());
  EXPECT_EQ(status.location().text(), error.location().text());
  EXPECT_EQ(thrownBy<ValueError>([&] { status.throw_if_failed(); }).location().line, line);
  in = 1;
  EXPECT_EQ(compiled.run({&in}, {&out}, scratch.data()).location().text(), "");
}

TEST(Switch, ClampsItsIndexAndDifferentiates) {
  const auto slope = function([](const Array &i, const Array &at) {
    return grad([&](const Array &x) {
      return switch_(i, {exp, [](const Array &y) { return 3 * y; }, square}, x);
    })(at);
  });
  for (const auto &[index, expected] : {std::pair(-4, 1.0), {0, 1.0}, {1, 3.0}, {9, 0.0}})
    EXPECT_EQ(slope(asarray(index), asarray(0.0)).item<double>(), expected);
}

TEST(Switch, GivesTrees) {
  std::vector<std::function<std::vector<Array>()>> branches{[] { return std::vector{asarray(1)}; },
                                                            [] { return std::vector{asarray(2)}; }};
  EXPECT_EQ(switch_(1, branches)[0].item<int>(), 2);
  branches.emplace_back([] { return std::vector<Array>(); });
  EXPECT_THROW(switch_(1, branches), TypeError);
}

} // namespace
} // namespace tnp::test
