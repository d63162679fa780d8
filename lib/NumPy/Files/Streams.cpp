// What all streams share, and the streams of the user.
#include "NumPy/Files/Streams.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace tnp::numpy {

template <class Byte> static std::span<Byte> pieceAt(std::span<Byte> bytes, std::size_t start) {
  return bytes.subspan(start, std::min(bytes.size() - start, kPieceBytes));
}

std::size_t Source::read(std::span<char> buffer) {
  std::size_t done = 0;
  for (std::size_t count = 1; count > 0 && done < buffer.size(); done += count)
    count = readSome(pieceAt(buffer, done));
  return done;
}

void Source::failWith(int code) const {
  throw OSError(label + ": " + std::generic_category().message(code), code);
}

void Stream::write(std::span<const char> bytes) {
  for (std::size_t done = 0; done < bytes.size();)
    done += writeSome(pieceAt(bytes, done));
}

std::optional<std::uint64_t> Stream::remaining() {
  const std::optional<std::int64_t> position = seek(0, SEEK_CUR);
  const std::optional<std::int64_t> end = position ? seek(0, SEEK_END) : std::nullopt;
  if (!position || !end)
    return std::nullopt;
  if (!seek(*position, SEEK_SET))
    failWith(ESPIPE);
  return std::max<std::int64_t>(*end - *position, 0);
}

namespace {

class UserStream final : public Stream {
public:
  UserStream(std::string_view function, std::shared_ptr<std::streambuf> buffer)
      : Stream(std::string(function)), buffer(std::move(buffer)) {}

  std::optional<std::int64_t> seek(std::int64_t offset, int whence) override {
    const std::ios::seekdir from = whence == SEEK_SET   ? std::ios::beg
                                   : whence == SEEK_CUR ? std::ios::cur
                                                        : std::ios::end;
    const std::streamoff position = buffer->pubseekoff(offset, from, side);
    return position < 0 ? std::nullopt : std::optional(position);
  }

  bool isFile() const override { return false; }

private:
  std::size_t readSome(std::span<char> bytes) override {
    side = std::ios::in;
    try {
      return buffer->sgetn(bytes.data(), std::ssize(bytes));
    } catch (const std::ios::failure &failure) {
      failWith(failure.code().category() == std::iostream_category() ? EIO
                                                                     : failure.code().value());
    }
  }

  std::size_t writeSome(std::span<const char> bytes) override {
    errno = 0;
    if (buffer->sputn(bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
      failWith(errno != 0 ? errno : EIO);
    return bytes.size();
  }

  std::shared_ptr<std::streambuf> buffer;
  /// A buffer may keep two positions. Whoever reads does so before the first seek.
  std::ios::openmode side = std::ios::out;
};

} // namespace

std::unique_ptr<Stream> userStream(std::string_view function,
                                   std::shared_ptr<std::streambuf> buffer) {
  return std::make_unique<UserStream>(function, std::move(buffer));
}

} // namespace tnp::numpy
