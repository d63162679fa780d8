// Reads IDX files of unsigned bytes, the format of MNIST and its relatives.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace tour {

/// A data file cannot be read, or does not hold what it should.
class DataError : public std::runtime_error {
public:
  DataError(const std::filesystem::path &path, const std::string &cause)
      : std::runtime_error(path.string() + ": " + cause) {}
};

/// An array of bytes in row-major order.
struct IdxFile {
  std::vector<std::int64_t> shape;
  std::vector<std::uint8_t> bytes;
};

/// Reads a gzipped or plain file that must have `rank` axes, or throws a `DataError`.
IdxFile readIdxFile(const std::filesystem::path &path, int rank);

} // namespace tour
