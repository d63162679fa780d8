// Tests the text of arrays against what NumPy 2.5 prints.
#include "TestUtil.h"

#include <sstream>

namespace tnp::test {
namespace {

struct Printed {
  Array array;
  std::string str, repr;
};

void expectPrinted(const std::vector<Printed> &cases) {
  for (const auto &[array, str, repr] : cases) {
    EXPECT_EQ(array_str(array), str);
    EXPECT_EQ(array_repr(array), repr);
  }
}

TEST(Printing, NoAxes) {
  expectPrinted({
      {asarray(true), "True", "array(True)"},
      {asarray(-3), "-3", "array(-3)"},
      {asarray(1.0), "1.0", "array(1.)"},
      {asarray(0.1F), "0.1", "array(0.1, dtype=float32)"},
      {asarray(1.0 / 3), "0.3333333333333333", "array(0.33333333)"},
      {asarray(1e16), "1e+16", "array(1.e+16)"},
      {asarray(1e6F), "1e+06", "array(1.e+06, dtype=float32)"},
      {asarray(1e-5), "1e-05", "array(1.e-05)"},
  });
}

TEST(Printing, ElementsShareAWidth) {
  expectPrinted({
      {asarray({true, false}), "[ True False]", "array([ True, False])"},
      {asarray({1, -20, 300}, int32), "[  1 -20 300]", "array([  1, -20, 300], dtype=int32)"},
      {asarray({0, 255}, uint8), "[  0 255]", "array([  0, 255], dtype=uint8)"},
      {asarray({1.5, -2.25, 100.0}), "[  1.5   -2.25 100.  ]", "array([  1.5 ,  -2.25, 100.  ])"},
      {asarray({0.0, -0.0}), "[ 0. -0.]", "array([ 0., -0.])"},
      {asarray({kNaN, kInf, -kInf}), "[ nan  inf -inf]", "array([ nan,  inf, -inf])"},
      {asarray({1.25, kNaN, -kInf}), "[1.25  nan -inf]", "array([1.25,  nan, -inf])"},
  });
}

TEST(Printing, ShortestDigitsUpToEight) {
  expectPrinted({
      {asarray({1.0 / 3, 2.0 / 3}), "[0.33333333 0.66666667]", "array([0.33333333, 0.66666667])"},
      {asarray({1.0F / 3, 2.0F / 3}), "[0.33333334 0.6666667 ]",
       "array([0.33333334, 0.6666667 ], dtype=float32)"},
  });
}

TEST(Printing, ScientificNotation) {
  expectPrinted({
      {asarray({1.0, 1000.0}), "[   1. 1000.]", "array([   1., 1000.])"},
      {asarray({1.0, 1001.0}), "[1.000e+00 1.001e+03]", "array([1.000e+00, 1.001e+03])"},
      {asarray({1e-5, 1.5e-5}), "[1.0e-05 1.5e-05]", "array([1.0e-05, 1.5e-05])"},
      {asarray({1e8}), "[1.e+08]", "array([1.e+08])"},
      {asarray({1e6F}), "[1.e+06]", "array([1.e+06], dtype=float32)"},
      {asarray({1e100, -1.0}), "[ 1.e+100 -1.e+000]", "array([ 1.e+100, -1.e+000])"},
  });
}

TEST(Printing, Empty) {
  expectPrinted({
      {zeros(0), "[]", "array([], dtype=float64)"},
      {zeros({2, 0}, int64), "[]", "array([], shape=(2, 0), dtype=int64)"},
  });
}

TEST(Printing, LineBreaks) {
  expectPrinted({
      {arange(8).reshape({2, 2, 2}), "[[[0 1]\n  [2 3]]\n\n [[4 5]\n  [6 7]]]",
       "array([[[0, 1],\n        [2, 3]],\n\n       [[4, 5],\n        [6, 7]]])"},
      {arange(30),
       "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
       " 24 25 26 27 28 29]",
       "array([ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15, 16,\n"
       "       17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29])"},
      {arange(15, float32), "[ 0.  1.  2.  3.  4.  5.  6.  7.  8.  9. 10. 11. 12. 13. 14.]",
       "array([ 0.,  1.,  2.,  3.,  4.,  5.,  6.,  7.,  8.,  9., 10., 11., 12.,\n"
       "       13., 14.], dtype=float32)"},
  });
}

TEST(Printing, LargeArraysShowTheirEdges) {
  EXPECT_THAT(array_str(arange(1000)), testing::Not(testing::HasSubstr("...")));
  expectPrinted({
      {arange(1001), "[   0    1    2 ...  998  999 1000]",
       "array([   0,    1,    2, ...,  998,  999, 1000], shape=(1001,))"},
      {ones(1L << 50), "[1. 1. 1. ... 1. 1. 1.]",
       "array([1., 1., 1., ..., 1., 1., 1.], shape=(1125899906842624,))"},
  });
  EXPECT_EQ(array_repr(arange(2000, int32).reshape({100, 20})),
            "array([[   0,    1,    2, ...,   17,   18,   19],\n"
            "       [  20,   21,   22, ...,   37,   38,   39],\n"
            "       [  40,   41,   42, ...,   57,   58,   59],\n"
            "       ...,\n"
            "       [1940, 1941, 1942, ..., 1957, 1958, 1959],\n"
            "       [1960, 1961, 1962, ..., 1977, 1978, 1979],\n"
            "       [1980, 1981, 1982, ..., 1997, 1998, 1999]],\n"
            "      shape=(100, 20), dtype=int32)");
}

TEST(Printing, Streams) {
  std::ostringstream out;
  out << arange(3)(kReversed) << ' ' << bool_ << ' ' << Shape{} << Shape{2} << Shape{2, 3};
  EXPECT_EQ(out.str(), "[2 1 0] bool ()(2,)(2, 3)");
}

TEST(Printing, TracedArraysShowWhatIsKnown) {
  std::vector<std::string> printed;
  const auto print = [&](const Array &x) {
    printed = {array_str(x), array_repr(x), array_str(sum(x)), array_str(arange(3) * 2)};
    return x;
  };
  function(print)(ones({2, 3}, float32));
  EXPECT_THAT(printed, testing::ElementsAre("traced float32[2, 3]", "traced float32[2, 3]",
                                            "traced float32[]", "[0 2 4]"));
}

} // namespace
} // namespace tnp::test
