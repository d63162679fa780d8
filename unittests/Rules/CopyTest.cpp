// What an eager `copy` does with memory. RulesTest.cpp covers its values and its rules.
#include "Cases.h"

namespace tnp::test {
namespace {

TEST(Copy, ThatIsDenseIsRowMajorInMemoryOfItsOwn) {
  const Array x = arange(6.0).reshape({2, 3});
  for (const Array &source : {x, x.T(), broadcast_to(x(0), {2, 3})}) {
    const Array copied = tracing::denseCopy(source);
    EXPECT_THAT(copied, Is(source));
    EXPECT_TRUE(copied.is_contiguous());
    EXPECT_NE(copied.memory().data, x.memory().data);
  }
}

TEST(Copy, ToTheSameDeviceMovesNothing) {
  const Array x = arange(6.0).reshape({2, 3}).T(), moved = tracing::transfer(x, /*weak=*/false);
  EXPECT_EQ(moved.memory().data, x.memory().data);
  EXPECT_EQ(moved.memory().strides, x.memory().strides);
}

TEST(Copy, OfTheHostsBoolsHoldsOnlyZerosAndOnes) {
  const std::array<std::uint8_t, 3> bytes{0, 1, 200};
  const Array copied = tracing::denseCopy(arrays::copyOf(bytes.data(), {3, bool_}));
  EXPECT_THAT(arrays::elementsOf<std::uint8_t>(copied), testing::ElementsAre(0, 1, 1));
}

} // namespace
} // namespace tnp::test
