// Which operations skip dispatch. python/tests/test_shortcut.py compares their results.
#include "Cases.h"

namespace tnp::test {
namespace {

/// Whether `a - b` takes the shortcut, once dispatch has made its kernel.
bool skipsDispatch(const Array &a, const Array &b) {
  const DType dtype = (a - b).dtype();
  return tracing::bindFlat(core::Opcode::Subtract, std::array{&a, &b}, dtype).has_value();
}

TEST(Flat, TakesSmallDenseOperandsAndWeakNumbers) {
  const Array x = arange(6.0).reshape({2, 3});
  const Array number = tracing::constant(2.0, {{}, float64}, true);
  EXPECT_TRUE(skipsDispatch(x, x));
  EXPECT_TRUE(skipsDispatch(x, number));
  EXPECT_TRUE(skipsDispatch(number, x));
  EXPECT_TRUE(skipsDispatch(x(0, 1), number));
}

TEST(Flat, LeavesTheRestToDispatch) {
  const Array x = arange(6.0).reshape({2, 3}), large = arange(1e6);
  EXPECT_FALSE(skipsDispatch(x.T(), x.T()));
  EXPECT_FALSE(skipsDispatch(x, x(0)));
  EXPECT_FALSE(skipsDispatch(x, x.astype(float32)));
  EXPECT_FALSE(skipsDispatch(large, large));
}

} // namespace
} // namespace tnp::test
