// Tests the tour's IDX reader on sound and damaged files.
#include "idx_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

namespace tour {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Bytes = std::vector<std::uint8_t>;

Bytes idx(const std::vector<std::uint32_t> &shape, const Bytes &elements) {
  Bytes bytes{0, 0, 8, static_cast<std::uint8_t>(shape.size())};
  for (std::uint32_t extent : shape)
    for (int shift : {24, 16, 8, 0})
      bytes.push_back(static_cast<std::uint8_t>(extent >> shift));
  std::ranges::copy(elements, std::back_inserter(bytes));
  return bytes;
}

Bytes matrix() { return idx({2, 3}, {1, 2, 3, 4, 5, 255}); }

class IdxFileTest : public testing::Test {
protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "idx-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { remove_all(folder); }

  std::filesystem::path write(const Bytes &bytes) const {
    const std::filesystem::path path = folder / "data";
    std::ofstream out(path, std::ios::binary);
    std::ranges::copy(bytes, std::ostreambuf_iterator<char>(out));
    return path;
  }

  Bytes gzipped(const Bytes &bytes) const {
    const std::filesystem::path path = folder / "scratch.gz";
    gzFile out = gzopen(path.c_str(), "wb");
    gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(out);
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>()};
  }

  static void expectRefused(const std::filesystem::path &path, int rank, const std::string &cause) {
    EXPECT_THAT([&] { readIdxFile(path, rank); },
                testing::ThrowsMessage<DataError>(
                    AllOf(StartsWith(path.string() + ": "), HasSubstr(cause))));
  }

  std::filesystem::path folder;
};

TEST_F(IdxFileTest, ReadsPlainAndGzippedFiles) {
  for (const Bytes &contents : {matrix(), gzipped(matrix())}) {
    const IdxFile file = readIdxFile(write(contents), 2);
    EXPECT_THAT(file.shape, ElementsAre(2, 3));
    EXPECT_THAT(file.bytes, ElementsAre(1, 2, 3, 4, 5, 255));
  }
}

TEST_F(IdxFileTest, ReadsEmptyAndLargeArrays) {
  for (std::uint32_t count : {0, 2'500'001}) {
    Bytes elements(count);
    for (std::uint32_t i = 0; i < count; ++i)
      elements[i] = static_cast<std::uint8_t>(i % 251);
    const IdxFile file = readIdxFile(write(gzipped(idx({count}, elements))), 1);
    EXPECT_THAT(file.shape, ElementsAre(count));
    EXPECT_EQ(file.bytes, elements);
  }
}

TEST_F(IdxFileTest, RefusesWhatIsNoFile) {
  expectRefused(folder / "absent", 1, "cannot open: No such file");
  expectRefused(folder, 1, "cannot read: Is a directory");
}

TEST_F(IdxFileTest, RefusesAFileCutAtAnyByte) {
  for (Bytes contents : {matrix(), gzipped(matrix())}) {
    while (!contents.empty()) {
      contents.pop_back();
      SCOPED_TRACE(contents.size());
      expectRefused(write(contents), 2, "cut off");
    }
  }
}

TEST_F(IdxFileTest, RefusesALargeFileCutInItsChecksum) {
  Bytes contents = gzipped(idx({100'000}, Bytes(100'000, 7)));
  contents.resize(contents.size() - 6);
  expectRefused(write(contents), 1, "cut off");
}

TEST_F(IdxFileTest, RefusesAWrongChecksum) {
  Bytes contents = gzipped(matrix());
  contents[contents.size() - 8] ^= 1;
  expectRefused(write(contents), 2, "corrupt");
}

TEST_F(IdxFileTest, RefusesOtherKindsOfFile) {
  expectRefused(write({'<', 'h', 't', 'm', 'l', '>'}), 1, "not an IDX file");
  expectRefused(write({0, 0, 0x0D, 1, 0, 0, 0, 0}), 1, "of unsigned bytes");
  expectRefused(write(matrix()), 3, "needs an array of rank 3, got rank 2");
}

TEST_F(IdxFileTest, DoesNotTrustTheHeader) {
  constexpr std::uint32_t kHuge = 0xFFFF'FFFF;
  expectRefused(write(idx({kHuge, 1U << 20}, {1})), 2, "cut off");
  expectRefused(write(idx({kHuge, kHuge, kHuge}, {1})), 3, "overflows");
  expectRefused(write(idx({1}, {1, 2})), 1, "more data");
}

} // namespace
} // namespace tour
