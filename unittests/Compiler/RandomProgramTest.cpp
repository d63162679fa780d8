// Holds the tuned pipeline and the eager kernels against the plain pipeline.
//
// To look further than the suite does, run it with --gtest_repeat: each repeat takes new seeds.
// They start from --gtest_random_seed. TNP_RANDOM_PROGRAMS=1 makes a repeat one seed, which finds
// the program behind a crash.
#include "RandomProgram.h"

#include "Array/Node.h"
#include "Core/Conditions.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Copies.h"
#include "Jit/Compile.h"
#include "Runtime/CallMemory.h"
#include "Runtime/Memory.h"
#include "Runtime/Threads.h"
#include "Tracing/Bind/Replay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace tnp::test {
namespace {

constexpr unsigned kProgramsPerRepeat = 200, kWritersPerRepeat = 100;
/// Each of these runs at several sizes.
constexpr unsigned kOpenProgramsPerRepeat = 40, kOpenWritersPerRepeat = 20;

unsigned countOr(unsigned usual) {
  const char *wanted = std::getenv("TNP_RANDOM_PROGRAMS");
  return wanted ? std::stoi(wanted) : usual;
}

/// The values of the open symbols in each call. A static program has one call.
std::vector<core::Dims> callsOf(const RandomProgram &random) {
  if (random.largest.empty())
    return {{}};
  const std::int64_t n = random.largest[0], m = random.largest[1];
  return {{n, m}, {0, m}, {n, 0}, {1, 2}, {2, 1}, {0, 0}, {n / 3 | 1, m / 2 | 1}};
}

/// Serves the values whose sizes only the code finds out. No output is one of those.
struct Temporaries final : runtime::CallMemory {
  Temporaries() : CallMemory(Device()) {}

  void *makeResult(std::size_t output, const std::int64_t *) override {
    core::fail<Error>("output ", output, " has a buffer already");
  }
};

std::vector<Array> execute(const compiler::Executable &executable, const core::Program &program,
                           const std::vector<Array> &inputs, const core::Dims &sizes) {
  // Garbage shows up whatever a kernel leaves unwritten.
  constexpr int kGarbage = 0x5A;
  const auto spoiled = [](void *memory, std::int64_t bytes) {
    std::fill_n(static_cast<std::byte *>(memory), bytes, std::byte{kGarbage});
    return memory;
  };
  std::vector<Array> outputs;
  std::vector<void *> buffers;
  buffers.reserve(inputs.size());
  // Nothing may be loaded from an array that has no elements.
  for (const Array &input : inputs)
    buffers.push_back(input.size() > 0 ? arrays::nodeOf(input).data : nullptr);
  for (const core::ValueId id : program.outputs) {
    const Spec &spec = program.specs[id];
    const Array &output = outputs.emplace_back(
        arrays::allocateArray({core::evaluate(spec.shape, sizes), spec.dtype}));
    buffers.push_back(spoiled(arrays::nodeOf(output).data, output.size() * itemsize(spec.dtype)));
  }
  const std::int64_t arenaBytes = executable.arenaBytesFor(sizes.data());
  const runtime::Block arena = runtime::allocateBlock(arenaBytes);
  buffers.push_back(spoiled(arena.get(), arenaBytes));
  runtime::prepareThread();
  Temporaries temporaries;
  executable.runFunction(buffers.data(), sizes.data());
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

void checkProgram(unsigned seed, bool open = false) {
  const Device device = DeviceScope::current().value_or(Device());
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  const RandomProgram random = makeRandomProgram(seed, {.portable = device.is_gpu(), .open = open});
  const core::Program &program = random.program;
  const auto text = [&] { return compiler::printStage(program, "random", "ndarray"); };
  const compiler::Executable oracle = compiler::compileOracle(program),
                             tuned = compiler::compileFunction(program, "random", device);
  // This one differs little from the tuned pipeline.
  std::optional<compiler::Executable> standalone;
  if (seed % 4 == 0 && !device.is_gpu())
    standalone = compiler::compileStandalone(program, "random");

  for (const core::Dims &sizes : callsOf(random)) {
    SCOPED_TRACE(testing::Message() << "open symbols " << sizes);
    const std::vector<Array> inputs = random.inputsAt(sizes),
                             expected = execute(oracle, program, inputs, sizes);
    ASSERT_TRUE(haveSameBits(device.is_gpu() ? eager::CompiledProgram(program, tuned)(inputs)
                                             : execute(tuned, program, inputs, sizes),
                             expected))
        << "compiled:\n"
        << text();
    if (standalone)
      ASSERT_TRUE(haveSameBits(execute(*standalone, program, inputs, sizes), expected))
          << "standalone:\n"
          << text();
    ASSERT_TRUE(haveSameBits(tracing::replay(program, inputs), expected)) << "eager:\n" << text();
  }
}

void checkWriter(unsigned seed, bool open = false) {
  const Device device = DeviceScope::current().value_or(Device());
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  const RandomProgram random = makeRandomWriter(seed, {.portable = device.is_gpu(), .open = open});
  core::Program untied = random.program;
  untied.ties.clear();
  const compiler::Executable oracle = compiler::compileOracle(untied);
  const eager::CompiledProgram tuned(random.program,
                                     compiler::compileFunction(random.program, "random", device));

  for (const core::Dims &sizes : callsOf(random)) {
    SCOPED_TRACE(testing::Message() << "open symbols " << sizes);
    std::vector<Array> inputs = random.inputsAt(sizes);
    const std::vector<Array> expected = execute(oracle, untied, inputs, sizes);
    for (Array &input : inputs)
      input = eager::CompiledProgram::asInput(input, device);
    const std::vector<Array> results = tuned(inputs);
    ASSERT_TRUE(haveSameBits(results, expected))
        << compiler::printStage(random.program, "random", "ndarray");
    for (const auto [input, output] : random.program.ties)
      EXPECT_EQ(arrays::nodeOf(results[output]).data, arrays::nodeOf(inputs[input]).data);
  }
}

TEST(RandomPrograms, AgreeWithThePlainPipeline) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + countOr(kProgramsPerRepeat); seed < end; ++seed)
    checkProgram(seed);
}

TEST(RandomPrograms, GiveTheSameInTheBuffersOfTheirArguments) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + countOr(kWritersPerRepeat); seed < end; ++seed)
    checkWriter(seed);
}

TEST(RandomPrograms, AgreeAtEachSizeOfTheirOpenAxes) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + countOr(kOpenProgramsPerRepeat); seed < end; ++seed)
    checkProgram(seed, /*open=*/true);
}

TEST(RandomPrograms, WriteToArgumentsAtEachSizeOfTheirOpenAxes) {
  static unsigned seed = GTEST_FLAG_GET(random_seed);
  for (const unsigned end = seed + countOr(kOpenWritersPerRepeat); seed < end; ++seed)
    checkWriter(seed, /*open=*/true);
}

// On a GPU, this one's `while` starts with work for one thread, and LLVM wants to peel it.
TEST(RandomPrograms, ASmallWhileKeepsItsThreadsTogether) { checkProgram(14170); }

} // namespace
} // namespace tnp::test
