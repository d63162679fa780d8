// Checks `random_bits` against the known answers that Threefry's authors publish with Random123.
#include "Tracing/Bind/Bind.h"

#include <gtest/gtest.h>

namespace tnp::test {
namespace {

std::uint64_t randomBits(std::uint64_t key, std::uint64_t counter) {
  const auto array = [](std::uint64_t bits) { return arrays::copyOf(&bits, {{}, int64}); };
  return tracing::bind(core::Arithmetic{core::Opcode::RandomBits}, array(key), array(counter))
      .item<std::int64_t>();
}

// The first 32-bit word of each pair is the low half.
TEST(RandomBits, AreThreefry2x32) {
  EXPECT_EQ(randomBits(0, 0), 0x99ba4efe'6b200159U);
  EXPECT_EQ(randomBits(~0ULL, ~0ULL), 0xbb002be7'1cb996fcU);
  EXPECT_EQ(randomBits(0x03707344'13198a2e, 0x85a308d3'243f6a88), 0x483df7a0'c4923a9cU);
}

} // namespace
} // namespace tnp::test
