// Tests which lines of C++ the operations come from.
#include "TestUtil.h"

#include <sstream>

namespace tnp::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// The line of `text` that holds `op`.
std::string lineWith(const std::string &text, std::string_view op) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (line.find(op) != std::string::npos)
      return line;
  return "";
}

/// Matches an op that is in `scope`, and comes from `line` of this file.
auto ComesFrom(const std::string &scope, int line) {
  return ContainsRegex('"' + scope + R"("\(".*LocationsTest.cpp":)" + std::to_string(line) + ":0");
}

Array sine(const Array &x) { return sin(x); }
Array next(const Array &, const Array &x) { return cos(x); }

TEST(Locations, ShowOnlyOnRequest) {
  const auto f = function(sine);
  EXPECT_THAT(f.ir("ndarray", ones(2)), Not(HasSubstr("loc(")));
  EXPECT_EQ(f.ir({.stage = "linalg"}, ones(2)), f.ir("linalg", ones(2)));
}

TEST(Locations, AreThoseOfTheInnermostFunction) {
  const int line = __LINE__;
  const auto inner = function(sine, {.name = "inner"});
  const auto outer = jit([&](const Array &x) { return exp(inner(x)); });
  const std::string text = outer.ir({.locations = true}, ones(2));
  EXPECT_THAT(lineWith(text, "ndarray.sin"), ComesFrom("function/inner", line + 1));
  EXPECT_THAT(lineWith(text, "ndarray.exp"), ComesFrom("function", line + 2));
}

TEST(Locations, AreCloserInLoopsChecksAndCheckpoints) {
  const int line = __LINE__;
  const auto saved = checkpoint(sine);
  const auto f = function([&](const Array &x) {
    check(x > 0, "negative");
    const Array y = fori_loop(0, 3, next, x);
    return exp(saved(y));
  });
  const std::string text = f.ir({.locations = true}, ones(2));
  EXPECT_THAT(lineWith(text, "ndarray.sin"), ComesFrom("function", line + 1));
  EXPECT_THAT(lineWith(text, "ndarray.exp"), ComesFrom("function", line + 2));
  EXPECT_THAT(lineWith(text, "ndarray.check "), ComesFrom("function", line + 3));
  EXPECT_THAT(lineWith(text, "ndarray.cos"), ComesFrom("function", line + 4));
}

TEST(Locations, AreNeverInTnpItself) {
  const int line = __LINE__;
  const auto f = function([](const Array &x) { return geomspace(x, 8.0, 4); });
  const std::string text = f.ir({.locations = true}, asarray(1.0));
  EXPECT_THAT(lineWith(text, "ndarray.check "), ComesFrom("function", line + 1));
}

TEST(Locations, ReachTheBackwardPass) {
  const int line = __LINE__;
  const auto inner = function(sine, {.name = "inner"});
  const auto f = function(grad([&](const Array &x) { return exp(inner(x)); }));
  const std::string text = f.ir({.locations = true}, asarray(1.0));
  EXPECT_THAT(lineWith(text, "ndarray.multiply"),
              testing::AllOf(HasSubstr("\"backward\"("), ComesFrom("function/inner", line + 1)));
}

} // namespace
} // namespace tnp::test
