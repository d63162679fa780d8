// A file that is open, as a stream.
#pragma once

#include "NumPy/Files/Streams.h"
#include "Runtime/Blocking.h"

#include <cerrno>
#include <sys/types.h>

namespace tnp::numpy {

class FileStream final : public Stream {
public:
  /// `flags` and `mode` are those of `open`.
  FileStream(std::string label, const std::filesystem::path &path, int flags, mode_t mode = 0);
  ~FileStream() override;

  std::optional<std::int64_t> seek(std::int64_t offset, int whence) override;
  bool isFile() const override { return true; }
  int descriptor() const { return descriptor_; }

  /// Waits until the bytes are on the disk.
  void sync() const;
  /// Some file systems report a failed write only now.
  void close();

  /// The result of a system call. A signal that interrupts it goes to the user, and unless that
  /// throws, the call is repeated.
  template <class Call> std::invoke_result_t<Call> retry(const Call &call) const {
    while (true) {
      if (const auto result = call(); result >= 0)
        return result;
      if (errno != EINTR)
        failWith(errno);
      runtime::pollApplicationNow();
    }
  }

private:
  std::size_t readSome(std::span<char> buffer) override;
  std::size_t writeSome(std::span<const char> bytes) override;
  std::size_t advance(std::size_t count);

  int descriptor_;
  /// Nothing for a pipe. The descriptor's own position is shared with the children of a `fork`.
  std::optional<std::int64_t> position;
};

/// What the errors of a `function` about the file at `path` start with.
std::string labelOf(std::string_view function, const std::filesystem::path &path);

} // namespace tnp::numpy
