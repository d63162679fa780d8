// Tests `compile`, `Compiled::run`, and the bounds on a function's resources.
#include "TestUtil.h"

#include <fstream>
#include <sstream>
#include <thread>
#include <tnp/eigen.h>
#include <unistd.h>

namespace tnp::test {
namespace {

TEST(Compiled, GivesTheBitsOfACall) {
  const Array weights = reals({300, 70}, 1);
  const auto f = function([&](const Array &x, std::int64_t axis) {
    const Array y = exp(matmul(x, weights));
    return std::pair(y / sum(y, axis, {.keepdims = true}), argsort(x));
  });
  const Array x = reals({500, 300}).on_host();
  const Compiled compiled = f.compile(x.spec(), 0);
  ASSERT_THAT(compiled.input_specs(), testing::ElementsAre(x.spec()));
  ASSERT_THAT(compiled.output_specs(),
              testing::ElementsAre(Spec{{500, 70}, float64}, Spec{{500, 300}, int64}));
  std::vector<double> shares(500 * 70);
  std::vector<std::int64_t> order(x.size());
  std::vector<std::byte> scratch(compiled.scratch_bytes(), std::byte{0xFF});
  EXPECT_TRUE(compiled.run({x.memory().data}, {shares.data(), order.data()}, scratch.data()).ok());
  const DeviceScope here("CPU");
  EXPECT_EQ(shares, f(x, 0).first.to_vector<double>());
  EXPECT_EQ(order, f(x, 0).second.to_vector<std::int64_t>());
}

template <class T> void expectABufferOfItsType(T example, T given) {
  const auto f = function([](const Array &x, const Array &k) { return x * (k * 0.1); });
  const Array x = asarray({1.0, 3.0}, float32).on_host();
  const Compiled compiled = f.compile(x.spec(), example);
  EXPECT_EQ(compiled.input_specs()[1], (Spec{{}, dtype_of<T>}));
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  std::vector<float> y(2);
  compiled.run({x.memory().data, &given}, {y.data()}, scratch.data()).throw_if_failed();
  EXPECT_EQ(y, f(x, given).template to_vector<float>());
}

TEST(Compiled, ANumberHasABufferOfItsOwnType) {
  expectABufferOfItsType(0.5F, 0.7F);
  expectABufferOfItsType(0.5, 0.7);
  expectABufferOfItsType(1, -3);
  expectABufferOfItsType<std::uint8_t>(1, 200);
  expectABufferOfItsType(false, true);

  const auto generic =
      function([](const auto &a, auto count, const auto &z) { return a * count * z; });
  EXPECT_THAT(generic.compile(0.5F, 3, std::complex(1.0F)).input_specs(),
              testing::ElementsAre(Spec{{}, float32}, Spec{{}, complex64}));
  const auto paired = function([](const std::pair<Array, Array> &p) { return p.first * p.second; });
  EXPECT_THAT(paired.compile(std::pair(ones(2), 0.5F)).input_specs(),
              testing::ElementsAre(Spec{2, float64}, Spec{{}, float32}));
  EXPECT_THAT([&] { generic.compile(0.5L, 3, 1.0); }, ThrowsWith<TypeError>("long double"));
}

TEST(Compiled, ANumberIsExportedAsItsOwnType) {
  const std::string stem = testing::TempDir() + "tnp-" + std::to_string(getpid());
  function([](const Array &x, const Array &k) {
    return x * k;
  }).export_like(stem, {}, Spec{2, float32}, 0.5F);
  std::ostringstream header;
  header << std::ifstream(stem + ".h").rdbuf();
  EXPECT_THAT(header.str(), testing::HasSubstr("in[1]: float32 ()"));
  std::filesystem::remove(stem + ".h");
  std::filesystem::remove(stem + ".o");
}

TEST(Compiled, ReportsFailuresInItsStatus) {
  const Compiled pick =
      function([](const Array &i) { return arange(3)(i); }).compile(Spec{{}, int64});
  std::vector<std::byte> scratch(pick.scratch_bytes());
  std::int64_t index = 7, result = 0;
  const Status status = pick.run({&index}, {&result}, scratch.data());
  EXPECT_THAT([&] { status.throw_if_failed(); }, ThrowsWith<IndexError>("7 is out of range"));
  EXPECT_THAT([&] { pick.run({}, {&result}, scratch.data()).throw_if_failed(); },
              ThrowsWith<ValueError>("input_specs"));
  index = -1;
  EXPECT_TRUE(pick.run({&index}, {&result}, scratch.data()).ok());
  EXPECT_EQ(result, 2);
}

TEST(Compiled, ThreadsShareIt) {
  const Compiled total =
      function([](const Array &x) { return sum(sort(x * arange(500))); }).compile(Spec{{}, int64});
  std::array<std::int64_t, 8> totals{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (std::int64_t x = 0; x < std::ssize(totals); ++x)
      threads.emplace_back([&, x] {
        std::vector<std::byte> scratch(total.scratch_bytes());
        for (int call = 0; call < 100; ++call)
          total.run({&x}, {&totals[x]}, scratch.data()).throw_if_failed();
      });
  }
  for (std::int64_t x = 0; x < std::ssize(totals); ++x)
    EXPECT_EQ(totals[x], x * 499 * 250);
}

TEST(Compiled, DrawsWhatEagerCodeWould) {
  const Compiled draw = function([] { return random::rand(); }).compile();
  std::vector<std::byte> scratch(draw.scratch_bytes());
  std::array<double, 2> numbers{};
  random::seed(5);
  for (double &number : numbers)
    EXPECT_TRUE(draw.run({}, {&number}, scratch.data()).ok());
  random::seed(5);
  for (const double number : numbers)
    EXPECT_EQ(number, random::rand().item<double>());
}

TEST(Compiled, CannotUseAValueOfAnotherTrace) {
  const auto outer = function([](const Array &x) {
    static_cast<void>(function([&] { return x; }).compile());
    return x;
  });
  EXPECT_THAT([&] { outer(1); }, ThrowsWith<TracerError>("by itself"));
}

/// What a run gives for `inputs`, in as much memory as it asks for with these `extents`.
Array runOpen(const Compiled &compiled, const std::vector<Array> &inputs, const Shape &extents) {
  std::vector<std::vector<double>> values;
  std::vector<const void *> buffers;
  buffers.reserve(inputs.size());
  for (const Array &input : inputs)
    buffers.push_back(values.emplace_back(input.to_vector<double>()).data());
  std::vector<double> result(sizeOf(compiled.output_specs(extents)[0].shape));
  std::vector<std::byte> scratch(compiled.scratch_bytes(extents), std::byte{0xFF});
  Shape shape = compiled.output_specs()[0].shape;
  std::vector<std::int64_t> open(
      std::ranges::count_if(shape.extents(), [](Extent extent) { return !extent.is_static(); }));
  compiled.run(buffers, std::array<void *, 1>{result.data()}, scratch.data(), extents, open)
      .throw_if_failed();
  for (std::size_t axis = 0, next = 0; axis < shape.size(); ++axis)
    if (!shape.extent(axis).is_static())
      shape.set(axis, open[next++]);
  result.resize(sizeOf(shape));
  return asarray(result).reshape(shape);
}

TEST(Compiled, TakesOpenAxes) {
  const auto f = [](const Array &x) { return cumsum(sort(matmul(x, x.T())), 0)(slice(1, {})); };
  for (const OpenAxis rows : {OpenAxis{}, OpenAxis{.bound = 70}}) {
    const Compiled compiled = function(f).compile(Spec{{rows, 3}, float64});
    EXPECT_EQ(OpenAxis::of(compiled.output_specs()[0].shape.extent(1)).value().bound, rows.bound);
    for (const std::int64_t count : {0, 1, 2, 70})
      EXPECT_THAT(runOpen(compiled, {digits({count, 3})}, count), Is(f(digits({count, 3}))));
    // Only a bound gives one size for all runs.
    EXPECT_EQ(compiled.scratch_bytes() == compiled.scratch_bytes(70), rows.bound.has_value());
  }
}

TEST(Compiled, TellsTheExtentsThatItComputes) {
  const auto f = [](const Array &x) { return x(x(slice(), 0) > 3) * 2; };
  for (const Extent rows : {Extent(any), Extent(OpenAxis{.bound = 50}), Extent(50)}) {
    const Compiled compiled = function(f).compile(Spec{{rows, 2}, float64});
    EXPECT_THAT(runOpen(compiled, {digits({50, 2})}, rows.is_static() ? Shape() : Shape(50)),
                Is(f(digits({50, 2}))));
  }
}

TEST(Compiled, AxesOfOneNameHaveOneExtent) {
  const Spec vector{{OpenAxis{.name = "n"}}, float64};
  const Compiled compiled =
      function([](const Array &x, const Array &y) { return x * y; }).compile(vector, vector);
  EXPECT_THAT(compiled.input_specs(), testing::ElementsAre(vector, vector));
  EXPECT_THAT(runOpen(compiled, {digits(5), digits(5)}, 5), Is(square(digits(5))));
}

TEST(Compiled, RefusesExtentsThatDoNotFit) {
  const Spec vector{{OpenAxis{.bound = 8}}, float64};
  const Compiled compiled =
      function([](const Array &x, const Array &y) { return x * y; }).compile(vector, vector);
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  std::array<double, 8> x{}, y{};
  const auto messageFor = [&](std::initializer_list<std::int64_t> extents) -> std::string {
    return compiled.run({x.data(), x.data()}, {y.data()}, scratch.data(), extents).message();
  };
  using testing::HasSubstr;
  EXPECT_EQ(messageFor({8, 8}), "");
  EXPECT_THAT(messageFor({4, 5}), testing::AllOf(HasSubstr("(4,)"), HasSubstr("(5,)")));
  EXPECT_THAT(messageFor({9, 9}), HasSubstr("with 0 to 8 along axis 0, got shape (9,)"));
  EXPECT_THAT(messageFor({3, -1}), HasSubstr("input 1"));
  EXPECT_THAT(messageFor({3}), HasSubstr("an extent for each open axis"));
  EXPECT_THAT([&] { runOpen(compiled, {digits(4), digits(5)}, {4, 5}); },
              ThrowsWith<ValueError>("(5,)"));
  EXPECT_THAT([&] { return compiled.scratch_bytes({9, 9}); }, ThrowsWith<ValueError>("(9,)"));
}

TEST(Compiled, RefusesARunForWhichTheTraceBranchedWrongly) {
  const Compiled compiled = function([](const Array &x) {
                              return x.extent(0) > 3 ? x : -x;
                            }).compile(Spec{{any}, float64});
  EXPECT_THAT(runOpen(compiled, {digits(4)}, 4), Is(digits(4)));
  EXPECT_THAT([&] { runOpen(compiled, {digits(3)}, 3); },
              ThrowsWith<ValueError>("was not compiled for the extents (3,)"));
}

TEST(Compiled, NeedsABoundOnEachComputedExtent) {
  const Spec count{{}, int64};
  const auto ramp = [](const Array &k) { return arange(Extent(k)); };
  EXPECT_THAT([&] { function(ramp).compile(count); }, ThrowsWith<ValueError>("nothing bounds"));
  EXPECT_THAT([&] { function([&](const Array &k) { return sum(sort(-ramp(k))); }).compile(count); },
              ThrowsWith<ValueError>("nothing bounds"));
  const Compiled limited =
      function([&](const Array &k) { return ramp(minimum(k, 1024)); }).compile(count);
  EXPECT_THAT(limited.output_specs({}), testing::ElementsAre(Spec{1024, int64}));
}

TEST(FunctionOptions, TheOldestTraceMakesWay) {
  const auto f = function([](const Array &x) { return -x; }, {.max_traces = 2});
  for (const std::int64_t size : {1, 2, 1, 3, 1})
    f(ones(size));
  EXPECT_EQ(f.trace_count(), 3);
  f(ones(2));
  EXPECT_EQ(f.trace_count(), 4);
  EXPECT_THAT([] { function([] { return Array(); }, {.num_threads = 0}); },
              ThrowsWith<ValueError>("at least 1"));
}

TEST(FunctionOptions, TheTracesOfOneSignatureCountTowardsTheLimit) {
  for (const auto [limit, traces] : {std::pair(1, 4), std::pair(2, 2)}) {
    const Variable flag(zeros({}));
    const auto f =
        function([&](const Array &x) { return flag.item<bool>() ? x : -x; }, {.max_traces = limit});
    for (const int value : {0, 1, 0, 1}) {
      flag.assign(value);
      EXPECT_EQ(f(ones({})).item<int>(), (2 * value) - 1);
    }
    EXPECT_EQ(f.trace_count(), traces);
  }
}

TEST(Eigen, ConvertsBothWays) {
  const Eigen::Matrix<double, 2, 3> matrix{{1, 2, 3}, {4, 5, 6}};
  EXPECT_THAT(from_eigen(matrix), Is(arange(1.0, 7.0).reshape({2, 3})));
  EXPECT_THAT(from_eigen(matrix.col(1) * 2), Is(asarray({4.0, 10.0})));
  EXPECT_EQ(to_eigen<Eigen::MatrixXd>(from_eigen(matrix).T()), matrix.transpose());
  EXPECT_EQ(to_eigen<Eigen::RowVector2f>(arange(2)), Eigen::RowVector2f(0, 1));
  EXPECT_THAT([] { to_eigen<Eigen::Vector3d>(ones(4)); }, ThrowsWith<ValueError>("got (4,)"));
}

} // namespace
} // namespace tnp::test
