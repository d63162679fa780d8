// Tests archives in C++ streams. The Python tests cover the formats.
#include "TestUtil.h"

#include <fstream>
#include <sstream>
#include <unistd.h>

namespace tnp::test {
namespace {

TEST(Files, AnArchiveFollowsAnArrayInAStreamOfAnyMode) {
  const std::string path = testing::TempDir() + "tnp-" + std::to_string(getpid()) + ".npy";
  for (const std::ios::openmode mode :
       {std::ios::app, std::ios::app | std::ios::ate, std::ios::in | std::ios::ate})
    for (const bool compressed : {false, true}) {
      save(path, arange(3));
      std::ofstream out(path, mode);
      const NamedArrays arrays{{"a", arange(5000)}, {"b", ones(2)}};
      compressed ? savez_compressed(out, arrays) : savez(out, arrays);
      out.close();
      std::ifstream in(path);
      EXPECT_THAT(load(in), Is(arange(3)));
      const NpzFile archive = loadz(in);
      EXPECT_THAT(archive["a"], Is(arange(5000)));
      EXPECT_THAT(archive["b"], Is(ones(2)));
    }
  std::filesystem::remove(path);
}

TEST(Files, AnArchiveOverwritesOnlyItsOwnPlace) {
  std::stringstream stream(std::string(1000, '.'));
  stream.seekp(10);
  savez(stream, {{"a", arange(3)}});
  EXPECT_THAT(stream.str(), testing::AllOf(testing::StartsWith("..........PK\3\4"),
                                           testing::EndsWith("..."), testing::SizeIs(1000)));
}

} // namespace
} // namespace tnp::test
