// Holds the tuned pipeline and the eager kernels against the plain pipeline.
//
// To look further than the suite does, run it with --gtest_repeat: each repeat takes new seeds.
// They start from --gtest_random_seed.
#include "RandomProgram.h"

#include "Array/Node.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Copies.h"
#include "Jit/Compile.h"
#include "Runtime/Memory.h"
#include "Runtime/Threads.h"
#include "Tracing/Bind/Replay.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

namespace tnp::test {
namespace {

constexpr unsigned kProgramsPerRepeat = 200, kWritersPerRepeat = 100;

std::vector<Array> execute(const compiler::Executable &executable, const RandomProgram &random) {
  // Garbage shows up whatever a kernel leaves unwritten.
  constexpr int kGarbage = 0x5A;
  std::vector<Array> outputs;
  std::vector<void *> buffers;
  buffers.reserve(random.inputs.size());
  for (const Array &input : random.inputs)
    buffers.push_back(arrays::nodeOf(input).data);
  for (const core::ValueId id : random.program.outputs) {
    const Array &output = outputs.emplace_back(arrays::allocateArray(random.program.specs[id]));
    buffers.push_back(std::memset(arrays::nodeOf(output).data, kGarbage,
                                  output.size() * itemsize(output.dtype())));
  }
  const runtime::Block arena = runtime::allocateBlock(executable.arenaBytes);
  buffers.push_back(std::memset(arena.get(), kGarbage, executable.arenaBytes));
  runtime::prepareThread();
  executable.entry(buffers.data(), nullptr, nullptr);
  return outputs;
}

testing::AssertionResult haveSameBits(const std::vector<Array> &actual,
                                      const std::vector<Array> &expected) {
  for (std::size_t output = 0; output < expected.size(); ++output) {
    const Array dense = eager::rowMajor(actual[output].on_host());
    if (dense.spec() != expected[output].spec())
      return testing::AssertionFailure() << "output " << output << " has another type";
    for (std::int64_t i = 0; i < dense.size() * (core::isComplex(dense.dtype()) ? 2 : 1); ++i) {
      const auto element = [&](const Array &array) {
        const DType part = core::realOf(array.dtype());
        return core::loadScalar(arrays::nodeOf(array).data + i * itemsize(part), part);
      };
      const Scalar a = element(dense), b = element(expected[output]);
      if (core::bitsOf(a) != core::bitsOf(b) &&
          !(std::isnan(a.as<double>()) && std::isnan(b.as<double>())))
        return testing::AssertionFailure() << "output " << output << " has " << a.as<double>()
                                           << " at " << i << ", not " << b.as<double>();
    }
  }
  return testing::AssertionSuccess();
}

void checkProgram(unsigned seed) {
  const Device device = DeviceScope::current().value_or(Device());
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  const RandomProgram random = makeRandomProgram(seed, /*portable=*/device.is_gpu());
  const auto text = [&] { return compiler::printStage(random.program, "random", "ndarray"); };
  const std::vector<Array> expected = execute(compiler::compileOracle(random.program), random);
  const compiler::Executable tuned = compiler::compileFunction(random.program, "random", device);
  EXPECT_TRUE(haveSameBits(device.is_gpu()
                               ? eager::CompiledProgram(random.program, tuned)(random.inputs)
                               : execute(tuned, random),
                           expected))
      << "compiled:\n"
      << text();
  // This one differs little from the tuned pipeline.
  if (seed % 4 == 0 && !device.is_gpu())
    EXPECT_TRUE(haveSameBits(execute(compiler::compileStandalone(random.program, "random"), random),
                             expected))
        << "standalone:\n"
        << text();
  EXPECT_TRUE(haveSameBits(tracing::replay(random.program, random.inputs), expected)) << "eager:\n"
                                                                                      << text();
}

void checkWriter(unsigned seed) {
  const Device device = DeviceScope::current().value_or(Device());
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  const RandomProgram random = makeRandomWriter(seed, /*portable=*/device.is_gpu());
  core::Program untied = random.program;
  untied.ties.clear();
  const std::vector<Array> expected = execute(compiler::compileOracle(untied), random);

  std::vector<Array> inputs = random.inputs;
  for (Array &input : inputs)
    input = eager::CompiledProgram::asInput(input, device);
  const std::vector<Array> results = eager::CompiledProgram(
      random.program, compiler::compileFunction(random.program, "random", device))(inputs);
  EXPECT_TRUE(haveSameBits(results, expected))
      << compiler::printStage(random.program, "random", "ndarray");
  for (const auto [input, output] : random.program.ties)
    EXPECT_EQ(arrays::nodeOf(results[output]).data, arrays::nodeOf(inputs[input]).data);
}

TEST(RandomPrograms, AgreeWithThePlainPipeline) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + kProgramsPerRepeat; seed < end; ++seed)
    checkProgram(seed);
}

TEST(RandomPrograms, GiveTheSameInTheBuffersOfTheirArguments) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + kWritersPerRepeat; seed < end; ++seed)
    checkWriter(seed);
}

// On a GPU, this one's `while` starts with work for one thread, and LLVM wants to peel it.
TEST(RandomPrograms, ASmallWhileKeepsItsThreadsTogether) { checkProgram(14170); }

} // namespace
} // namespace tnp::test
