// The files and the streams that arrays are read from and written to.
#pragma once

#include "Core/Text.h"
#include "tnp/error.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace tnp::numpy {

/// The most that one read or write moves. It bounds the copies on the way, which then stay in
/// cache.
inline constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

/// Bytes that are read in order.
class Source {
public:
  explicit Source(std::string label) : label(std::move(label)) {}
  Source(const Source &) = delete;
  Source &operator=(const Source &) = delete;
  virtual ~Source() = default;

  /// Fills `buffer`, unless the bytes end first. Gives their count.
  std::size_t read(std::span<char> buffer);
  /// A bound on the bytes that are left, if one can be known without reading them.
  virtual std::optional<std::uint64_t> remaining() = 0;

  template <class E = ValueError, class... Parts>
  [[noreturn]] void fail(const Parts &...parts) const {
    core::fail<E>(label, ": ", parts...);
  }
  /// Throws the OSError for the `errno` value `code`.
  [[noreturn]] void failWith(int code) const;

  /// What errors start with: the public function, and the file's name if it has one.
  const std::string label;

private:
  /// Gives 0 only at the end.
  virtual std::size_t readSome(std::span<char> buffer) = 0;
};

/// A file, or a stream of the user.
class Stream : public Source {
public:
  using Source::Source;

  void write(std::span<const char> bytes);
  /// As `lseek`, but nothing if the stream cannot go there.
  virtual std::optional<std::int64_t> seek(std::int64_t offset, int whence) = 0;
  std::optional<std::uint64_t> remaining() final;
  /// Whether it runs no code of the user, so that it may be used in a `BlockingSection`.
  virtual bool isFile() const = 0;

private:
  /// Takes at least one byte.
  virtual std::size_t writeSome(std::span<const char> bytes) = 0;
};

using Writer = std::function<void(Stream &)>;

std::unique_ptr<Stream> openFile(std::string_view function, const std::filesystem::path &path);
/// Has `write` fill a new file, whose content then replaces that of the one that `path` leads to.
void replaceFile(std::string_view function, const std::filesystem::path &path, const Writer &write);

std::unique_ptr<Stream> userStream(std::string_view function,
                                   std::shared_ptr<std::streambuf> buffer);

} // namespace tnp::numpy
