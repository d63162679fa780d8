// An error names its cause, and what a newcomer writes first works.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Remedies, ATracedValueNamesItsSource) {
  const auto peek =
      function([](const Array &x, const Array &flag) { return flag ? x : -x; }, {.name = "peek"});
  EXPECT_THAT(
      [&] { peek(ones(2), true); },
      ThrowsWith<TracerError>("peek: cannot read a traced value, since it depends on leaf 1 "
                              "of the arguments; take that parameter as an integer, a bool"));
  const auto count = function(
      [](const Array &x) {
        return fori_loop(0, 2, [](const Array &i, const Array &c) { return c + i.item<int>(); }, x);
      },
      {.name = "count"});
  EXPECT_THAT([&] { count(ones(2)); },
              ThrowsWith<TracerError>("fori_loop in count: cannot read a traced value, since it "
                                      "depends on the loop's index; compute with"));
}

TEST(Remedies, AMismatchNamesItsLeaf) {
  using Carry = std::pair<Array, std::vector<Array>>;
  const Carry carry{ones(2), {ones(2), ones(2)}};
  const auto loopTo = [&](const Carry &next) {
    return [&] { fori_loop(0, 2, [&](const Array &, const Carry &) { return next; }, carry); };
  };
  const Carry reshaped{ones(2), {ones(2), ones(3)}}, shorter{ones(2), {ones(2)}};
  EXPECT_THAT(loopTo(reshaped), ThrowsWith<TypeError>("(3,) for leaf 2 of the carry"));
  EXPECT_THAT(loopTo(shorter), ThrowsWith<TypeError>("differs after leaf 0"));
  EXPECT_THAT([&] { tree::map(std::plus(), carry.second, shorter.second); },
              ThrowsWith<ValueError>("differs before leaf 0"));
}

TEST(Remedies, BracesMixNumbersAndArrays) {
  EXPECT_THAT(asarray({0, 0, 9.81}), Is(asarray({0.0, 0.0, 9.81})));
  EXPECT_THAT(asarray({true, 2}), Is(asarray({1, 2})));
  EXPECT_THAT(array({{1, 0}, {0, 0.5}}, float32), Is(asarray({{1.0F, 0.0F}, {0.0F, 0.5F}})));
  EXPECT_THAT(asarray({{1}, {2.5}}), Is(asarray({1.0, 2.5}).reshape({2, 1})));
  EXPECT_THAT(asarray({}), Is(zeros(0)));
  EXPECT_THAT([] { asarray({{1, 2.0}, {3}}); }, ThrowsWith<ValueError>("ragged"));
  EXPECT_THAT([] { asarray({300, 0.5}, uint8); }, ThrowsWith<OverflowError>("300"));

  const auto turn = [](const Array &v) { return asarray({-v(1), v(0), 0}); };
  const Array v = asarray({1.0F, 2.0F});
  EXPECT_THAT(function(turn)(v), Is(asarray({-2.0F, 1.0F, 0.0F})));
  EXPECT_THAT(grad([&](const Array &x) { return sum(turn(x)); })(v), Is(asarray({1.0F, -1.0F})));
}

TEST(Remedies, VectorsOfRowsAreStacked) {
  const Array expected = asarray({{1, 2}, {3, 4}}, int32);
  EXPECT_THAT(asarray(std::vector<std::vector<int>>{{1, 2}, {3, 4}}), Is(expected));
  EXPECT_THAT(array(std::vector{expected(0), expected(1)}), Is(expected));
}

} // namespace
} // namespace tnp::test
