// Tests the launcher of eager kernels: what tells kernels apart, and how many operands they take.
#include "Eager/Launch.h"

#include "Array/Views.h"
#include "Eager/Elementwise.h"

#include <gmock/gmock.h>
#include <numeric>

namespace tnp::eager {
namespace {

using testing::ElementsAre;

TEST(Launch, KernelsDifferByAFieldThatIsNoEnum) {
  std::array<std::complex<float>, 2> numbers{{{1, 2}, {3, 4}}};
  const auto partsOf = [&](bool imaginary) {
    std::array<float, 2> parts{};
    const core::Part primitive{imaginary};
    const Axis axis{2, loop(0), 1, Stride::Unit};
    Launch launch(primitive, Device(), /*buffers=*/2, /*elements=*/2);
    launch.add(numbers.data(), complex64, {axis});
    launch.add(parts.data(), float32, {axis});
    launch.run();
    return parts;
  };
  EXPECT_THAT(partsOf(false), ElementsAre(1, 3));
  EXPECT_THAT(partsOf(true), ElementsAre(2, 4));
}

TEST(Launch, OnlyWhatIsKnownOfAnAxisTakesAnotherKernel) {
  std::array<std::int16_t, 6> in{1, 2, 3, 4, 5, 6}, out{};
  const core::Arithmetic primitive{core::Opcode::Negative};
  const auto negate = [&](std::int64_t count, std::int64_t stride, Stride known, const auto &run) {
    Launch launch(primitive, Device(), /*buffers=*/2, count);
    launch.add(in.data(), int16, {{count, loop(0), stride, known}});
    launch.add(out.data(), int16, {{count, loop(0), 1, Stride::Any}});
    run(launch);
  };
  negate(2, 3, Stride::Any, [](const auto &launch) { launch.run(); });
  negate(3, 2, Stride::Any, [](const auto &launch) { EXPECT_TRUE(launch.runIfCompiled()); });
  negate(6, 1, Stride::Unit, [](const auto &launch) { EXPECT_FALSE(launch.runIfCompiled()); });
  EXPECT_THAT(out, ElementsAre(-1, -3, -5, 0, 0, 0));
}

/// `2 * (2 * in[0] + in[1]) + in[2]`, and so on, which tells each operand from the others.
core::Program horner(std::span<const Spec> specs) {
  return programOf(specs, [](core::Program &program, const core::ValueIds &in) {
    const core::Arithmetic add{core::Opcode::Add};
    return std::accumulate(in.begin() + 1, in.end(), in[0],
                           [&](core::ValueId sum, core::ValueId x) {
                             return program.append(add, {program.append(add, {sum, sum}), x});
                           });
  });
}

TEST(Launch, TakesAnyNumberOfOperands) {
  // The odd operands are transposed, so no axes merge, and two loops go around the kernel.
  const Shape shape{2, 3, 4, 5};
  const std::array<core::Dims, 2> strides{{{60, 20, 5, 1}, {1, 2, 6, 24}}};
  std::vector<std::int64_t> numbers(200);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Array all = copyOf(numbers.data(), {std::ssize(numbers), int64});

  for (const int count : {5, 20}) {
    Arrays operands;
    std::vector<std::int64_t> expected(core::elementCount(shape));
    for (int operand = 0; operand < count; ++operand) {
      const core::Dims &steps = strides[operand % 2];
      operands.push_back(makeView(all, shape, steps, operand));
      for (std::int64_t i = 0; i < std::ssize(expected); ++i)
        expected[i] = 2 * expected[i] + operand + i / 60 * steps[0] + i / 20 % 3 * steps[1] +
                      i / 5 % 4 * steps[2] + i % 5 * steps[3];
    }
    const Array result = runFused({reinterpret_cast<const void *>(horner), horner},
                                  pointersTo(operands), int64, Device());
    EXPECT_THAT(elementsOf<std::int64_t>(result), testing::ElementsAreArray(expected)) << count;
  }
}

} // namespace
} // namespace tnp::eager
