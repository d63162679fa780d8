// Gives a file new content and changes nothing else about it. The content goes to a temporary file
// first, so that a failure leaves the old one whole.
#include "NumPy/Files/FileStream.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <map>
#include <random>
#include <sstream>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <vector>

namespace tnp::numpy {
namespace fs = std::filesystem;

/// What a new file allows, before the umask.
constexpr mode_t kNewFileMode = 0666;

/// Extended attributes by name. A file's ACL is one of them, and so is its SELinux label.
using Attributes = std::map<std::string, std::string>;

/// Nothing if the process may not read them all.
static std::optional<Attributes> attributesOf(int file) {
  std::string buffer(std::max(XATTR_LIST_MAX, XATTR_SIZE_MAX), '\0');
  const ssize_t listed = flistxattr(file, buffer.data(), buffer.size());
  if (listed < 0)
    return errno == ENOTSUP ? std::optional(Attributes()) : std::nullopt;
  Attributes attributes;
  std::istringstream names(buffer.substr(0, listed));
  for (std::string name; std::getline(names, name, '\0');) {
    const ssize_t size = fgetxattr(file, name.c_str(), buffer.data(), buffer.size());
    if (size < 0)
      return std::nullopt;
    attributes[name] = buffer.substr(0, size);
  }
  return attributes;
}

static bool copyAttributes(int from, int to) {
  const std::optional<Attributes> wanted = attributesOf(from), present = attributesOf(to);
  if (!wanted || !present)
    return false;
  // A new file inherits its folder's default ACL, which the old one may not have.
  for (const auto &[name, value] : *present)
    if (!wanted->contains(name) && fremovexattr(to, name.c_str()) != 0)
      return false;
  return std::ranges::all_of(*wanted, [&](const auto &attribute) {
    const auto &[name, value] = attribute;
    return (present->contains(name) && present->at(name) == value) ||
           fsetxattr(to, name.c_str(), value.data(), value.size(), 0) == 0;
  });
}

/// Gives `file` the owner, the attributes and the permissions of `old`, and returns whether it can
/// then stand in for that. It cannot where `old` has other names, or is another user's.
static bool prepareToSucceed(int file, int old) {
  struct stat status{};
  return fstat(old, &status) == 0 && status.st_nlink <= 1 &&
         fchown(file, status.st_uid, status.st_gid) == 0 && copyAttributes(old, file) &&
         fchmod(file, status.st_mode & ALLPERMS) == 0;
}

static void copyContent(FileStream &from, FileStream &to) {
  const std::int64_t size = from.seek(0, SEEK_CUR).value();
  // A full disk shows here, while the old content is whole. Not every file system can reserve room.
  to.retry([&] {
    const int result = fallocate(to.descriptor(), FALLOC_FL_KEEP_SIZE, 0, size);
    return result != 0 && errno == EOPNOTSUPP ? 0 : result;
  });
  from.seek(0, SEEK_SET);
  std::vector<char> piece(kPieceBytes);
  while (const std::size_t count = from.read(piece))
    to.write(std::span(piece).first(count));
  to.retry([&] { return ftruncate(to.descriptor(), size); });
  to.sync();
  to.close();
}

/// Where the links at `path` lead, even if no file is there yet. They must not form a loop.
static fs::path followLinks(fs::path path) {
  std::error_code isNoLink;
  for (fs::path next; next = fs::read_symlink(path, isNoLink), !isNoLink;)
    path = path.parent_path() / next;
  return path;
}

void replaceFile(std::string_view function, const fs::path &path, const Writer &write) {
  const std::string label = labelOf(function, path);
  std::optional<FileStream> old;
  if (struct stat status{}; stat(path.c_str(), &status) == 0 || errno != ENOENT) {
    // A rename would go through where writing is forbidden, and would unlink a pipe or a device.
    old.emplace(label, path, O_WRONLY);
    if (!S_ISREG(status.st_mode)) {
      write(*old);
      old->close();
      return;
    }
  }

  const fs::path target = followLinks(path);
  std::random_device random;
  const fs::path temporary = target.parent_path() / core::text(".tnp-", random(), random(), ".tmp");
  FileStream file(label, temporary, O_RDWR | O_CREAT | O_EXCL,
                  old ? S_IRUSR | S_IWUSR : kNewFileMode);
  try {
    write(file);
    if (old && !prepareToSucceed(file.descriptor(), old->descriptor())) {
      copyContent(file, *old);
      unlink(temporary.c_str());
      return;
    }
    // Else a machine that stops right after the rename could be left with neither content.
    if (old)
      file.sync();
    file.close();
    if (rename(temporary.c_str(), target.c_str()) != 0)
      file.failWith(errno);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

} // namespace tnp::numpy
