// Tests that each misuse gets the right error, which names the function and breaks nothing.
#include "TestUtil.h"

namespace tnp::test {
namespace {

using testing::StartsWith;
using testing::ThrowsMessage;

/// A wrong call of `function`, given a float64 array of shape (2, 3).
struct Misuse {
  std::string function;
  std::function<Array(const Array &)> call;
};

#define MISUSE(function, ...)                                                                      \
  Misuse {                                                                                         \
    #function, []([[maybe_unused]] const Array &a) { return __VA_ARGS__; }                         \
  }

template <class E> void expectRefused(const std::vector<Misuse> &misuses) {
  const Array a = reals({2, 3});
  for (const auto &[culprit, call] : misuses) {
    const auto refused = ThrowsMessage<E>(StartsWith(culprit + ": "));
    EXPECT_THAT([&] { call(a); }, refused);
    EXPECT_THAT([&] { function(call)(a); }, refused);
  }
  EXPECT_THAT(function(add)(a, a), Is(a * 2));
}

TEST(Errors, Shapes) {
  expectRefused<ValueError>({
      MISUSE(add, a + a.T()),
      MISUSE(less, a < ones(2)),
      MISUSE(where, where(ones(4), a, a)),
      MISUSE(reshape, a.reshape({4, 2})),
      MISUSE(reshape, a.reshape({4, -1})),
      MISUSE(reshape, a.reshape({-1, -1})),
      MISUSE(reshape, a.reshape({-2, -3})),
      MISUSE(reshape, a(slice(0)).reshape({0, -1})),
      MISUSE(broadcast_to, broadcast_to(a, {3})),
      MISUSE(broadcast_to, broadcast_to(a, {2, 1})),
      MISUSE(squeeze, squeeze(a, 0)),
      MISUSE(matmul, matmul(a, a)),
      MISUSE(matmul, matmul(a, 2.0)),
      MISUSE(matmul, matmul(ones({2, 1, 1}), ones({3, 1, 1}))),
      MISUSE(tensordot, tensordot(a, a, 1)),
      MISUSE(max, max(a(slice(0)), 0)),
      MISUSE(argmin, argmin(a(slice(0)))),
      MISUSE(zeros, zeros({2, -1})),
      MISUSE(full, full(2, a)),
      MISUSE(asarray, asarray({{1, 2}, {3}})),
      MISUSE(arange, arange(0, 5, 0)),
      MISUSE(arange, arange(kNaN)),
      MISUSE(standard_normal, random::standard_normal({-1})),
  });
}

TEST(Errors, Axes) {
  expectRefused<ValueError>({
      MISUSE(sum, sum(a, 2)),
      MISUSE(mean, mean(a, -3)),
      MISUSE(prod, prod(a, {0, -2})),
      MISUSE(argmax, argmax(a, 2)),
      MISUSE(transpose, transpose(a, {0, 0})),
      MISUSE(transpose, transpose(a, 0)),
      MISUSE(swapaxes, swapaxes(a, 0, 2)),
      MISUSE(expand_dims, expand_dims(a, 3)),
      MISUSE(tensordot, tensordot(a, a, 3)),
      MISUSE(tensordot, tensordot(a, a, {0, 1}, 0)),
  });
}

TEST(Errors, DTypes) {
  expectRefused<TypeError>({
      MISUSE(subtract, (a > 0) - (a > 1)),
      MISUSE(negative, -(a > 0)),
  });
}

Shape unitAxes(std::size_t rank) { return std::vector<int>(rank, 1); }

TEST(Errors, Limits) {
  EXPECT_THAT(ones(unitAxes(32)) + 1, Is(full(unitAxes(32), 2.0)));
  expectRefused<ValueError>({
      MISUSE(ones, ones(unitAxes(33))),
      MISUSE(reshape, a(0, 0).reshape(unitAxes(33))),
      MISUSE(expand_dims, expand_dims(ones(unitAxes(32)), 0)),
      MISUSE(tensordot, tensordot(ones(unitAxes(31)), a, 0)),
      MISUSE(zeros, zeros({1L << 31, 1L << 31})),
      MISUSE(broadcast_to, broadcast_to(a, {1L << 62, 2, 3})),
      MISUSE(add, ones({1L << 40, 1}) + ones(1L << 40)),
      MISUSE(arange, arange(1e30)),
  });
  EXPECT_THROW(std::ignore = ones(unitAxes(32))(newaxis), ValueError);
}

TEST(Errors, AFailedAllocation) {
  // More bytes than any address space has.
  const auto huge = [](const Array &a) { return broadcast_to(a, {1L << 56, 2}) + a; };
  const Array pair = reals(2);
  EXPECT_THROW(ascontiguousarray(huge(pair)), MemoryError);
  EXPECT_THROW(ascontiguousarray(function(huge)(pair)), MemoryError);
  EXPECT_THAT(pair + pair, Is(pair * 2));
}

TEST(Errors, MessagesGiveWhatWasPassed) {
  EXPECT_THAT([] { matmul(ones({512, 32}), ones({64, 2})); },
              ThrowsMessage<ValueError>("matmul: inner sizes differ: (512, 32) @ (64, 2)"));
  EXPECT_THAT([] { add(ones({2, 3}), ones(4)); },
              testing::AllOf(ThrowsWith<ValueError>("(2, 3)"), ThrowsWith<ValueError>("(4,)")));
  EXPECT_THAT([] { sum(ones(2), 7); }, ThrowsWith<ValueError>("7"));
  EXPECT_THAT([] { std::ignore = ones(2)(9); }, ThrowsWith<IndexError>("9"));
}

TEST(Errors, Reading) {
  const Array a = reals({2, 3});
  EXPECT_THROW(a.item<double>(), ValueError);
  EXPECT_THROW(Array().item<double>(), ValueError);
  EXPECT_THROW(std::ignore = static_cast<bool>(a), ValueError);
  EXPECT_THROW(a.span<float>(), TypeError);
  EXPECT_THAT([&] { a.T().span<double>(); }, ThrowsWith<ValueError>("ascontiguousarray"));
  EXPECT_THROW(std::ignore = a(0).mT(), ValueError);
}

TEST(Errors, GradNeedsAFloatScalar) {
  EXPECT_THAT([] { grad(negative)(ones(2)); }, ThrowsWith<Error>("grad: "));
  EXPECT_THAT([] { grad([](const Array &a) { return argmax(a); })(ones(2)); },
              ThrowsWith<TypeError>("grad: "));
}

TEST(Errors, TheThreadCountMustBePositive) {
  const int before = get_num_threads();
  EXPECT_THAT([] { set_num_threads(0); }, ThrowsWith<ValueError>("set_num_threads: "));
  EXPECT_EQ(get_num_threads(), before);
}

} // namespace
} // namespace tnp::test
