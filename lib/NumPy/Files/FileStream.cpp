// Reads and writes a file through its descriptor.
#include "NumPy/Files/FileStream.h"

#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace tnp::numpy {
namespace fs = std::filesystem;

FileStream::FileStream(std::string label, const fs::path &path, int flags, mode_t mode)
    : Stream(std::move(label)),
      descriptor_(retry([&] { return open(path.c_str(), flags | O_CLOEXEC, mode); })) {
  if (const off_t start = lseek(descriptor_, 0, SEEK_CUR); start >= 0)
    position = start;
}

FileStream::~FileStream() {
  if (descriptor_ >= 0)
    ::close(descriptor_);
}

std::optional<std::int64_t> FileStream::seek(std::int64_t offset, int whence) {
  if (!position)
    return std::nullopt;
  const std::int64_t target = whence == SEEK_END   ? lseek(descriptor_, offset, SEEK_END)
                              : whence == SEEK_CUR ? *position + offset
                                                   : offset;
  if (target < 0)
    return std::nullopt;
  position = target;
  return position;
}

void FileStream::sync() const {
  retry([&] { return fsync(descriptor_); });
}

void FileStream::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR)
    failWith(errno);
}

std::size_t FileStream::readSome(std::span<char> buffer) {
  return advance(retry([&] {
    return position ? pread(descriptor_, buffer.data(), buffer.size(), *position)
                    : ::read(descriptor_, buffer.data(), buffer.size());
  }));
}

std::size_t FileStream::writeSome(std::span<const char> bytes) {
  const std::size_t count = retry([&] {
    return position ? pwrite(descriptor_, bytes.data(), bytes.size(), *position)
                    : ::write(descriptor_, bytes.data(), bytes.size());
  });
  // A write that a signal interrupts gives its count, if it has moved any bytes.
  if (count < bytes.size())
    runtime::pollApplicationNow();
  return advance(count);
}

std::size_t FileStream::advance(std::size_t count) {
  if (position)
    *position += static_cast<std::int64_t>(count);
  return count;
}

std::string labelOf(std::string_view function, const fs::path &path) {
  if (path.native().find('\0') != std::string::npos)
    core::fail<ValueError>(function, ": a path cannot hold a null character");
  return core::text(function, ": ", path.native());
}

std::unique_ptr<Stream> openFile(std::string_view function, const fs::path &path) {
  return std::make_unique<FileStream>(labelOf(function, path), path, O_RDONLY);
}

} // namespace tnp::numpy
