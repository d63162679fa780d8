// Files as streams, and replacing a file all at once.
#include "NumPy/Files/Streams.h"

#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace tnp::numpy {
namespace fs = std::filesystem;

/// What a new file allows, before the umask.
constexpr mode_t kNewFileMode = 0666;

namespace {

class FileStream final : public Stream {
public:
  FileStream(std::string label, const fs::path &path, int flags, mode_t mode = 0)
      : Stream(std::move(label)),
        descriptor(retry([&] { return open(path.c_str(), flags | O_CLOEXEC, mode); })) {}
  ~FileStream() override {
    if (descriptor >= 0)
      ::close(descriptor);
  }

  std::optional<std::int64_t> seek(std::int64_t offset, int whence) override {
    const off_t position = lseek(descriptor, offset, whence);
    return position < 0 ? std::nullopt : std::optional(position);
  }

  bool isFile() const override { return true; }

  /// Readies the file to stand in for `old`, even if the machine stops right after.
  void succeed(const struct stat &old) const {
    // Only root may give a file away. Others can still keep a group that they belong to.
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(descriptor, -1, old.st_gid);
    retry([&] { return fchmod(descriptor, old.st_mode & ALLPERMS); });
    retry([&] { return fsync(descriptor); });
  }

  /// Some file systems report a failed write only now.
  void close() {
    if (::close(std::exchange(descriptor, -1)) != 0 && errno != EINTR)
      failWith(errno);
  }

private:
  /// The result of a system call, which is repeated if a signal interrupts it.
  template <class Call> std::invoke_result_t<Call> retry(const Call &call) const {
    while (true) {
      if (const auto result = call(); result >= 0)
        return result;
      if (errno != EINTR)
        failWith(errno);
    }
  }

  std::size_t readSome(std::span<char> buffer) override {
    return retry([&] { return ::read(descriptor, buffer.data(), buffer.size()); });
  }

  std::size_t writeSome(std::span<const char> bytes) override {
    return retry([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
  }

  int descriptor;
};

} // namespace

static std::string labelOf(std::string_view function, const fs::path &path) {
  if (path.native().find('\0') != std::string::npos)
    core::fail<ValueError>(function, ": a path cannot hold a null character");
  return core::text(function, ": ", path.native());
}

/// Where the links at `path` lead, even if no file is there yet. They must not form a loop.
static fs::path followLinks(fs::path path) {
  std::error_code isNoLink;
  for (fs::path next; next = fs::read_symlink(path, isNoLink), !isNoLink;)
    path = path.parent_path() / next;
  return path;
}

std::unique_ptr<Stream> openFile(std::string_view function, const fs::path &path) {
  return std::make_unique<FileStream>(labelOf(function, path), path, O_RDONLY);
}

void replaceFile(std::string_view function, const fs::path &path, const Writer &write) {
  const std::string label = labelOf(function, path);
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists || errno != ENOENT) {
    // A rename would go through where writing is forbidden, and would unlink a pipe or a device.
    FileStream existing(label, path, O_WRONLY);
    if (!S_ISREG(old.st_mode)) {
      write(existing);
      existing.close();
      return;
    }
  }

  const fs::path target = followLinks(path);
  std::random_device random;
  const fs::path temporary = target.parent_path() / core::text(".tnp-", random(), random(), ".tmp");
  FileStream file(label, temporary, O_WRONLY | O_CREAT | O_EXCL,
                  exists ? S_IRUSR | S_IWUSR : kNewFileMode);
  try {
    write(file);
    if (exists)
      file.succeed(old);
    file.close();
    if (rename(temporary.c_str(), target.c_str()) != 0)
      file.failWith(errno);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

} // namespace tnp::numpy
