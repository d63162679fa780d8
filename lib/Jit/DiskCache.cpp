// A file for each entry: a checksum of its name and of the rest, then each object behind its
// length.
#include "Jit/DiskCache.h"

#include "Core/Assert.h"
#include "Core/Fingerprint.h"
#include "Jit/CompilerHash.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace tnp::compiler {

/// Some ten thousand entries. LLVM looks every 20 minutes, and drops those unused for longest.
constexpr uint64_t kMaxBytes = uint64_t{512} << 20;
constexpr std::chrono::days kMaxIdleTime{30};

/// It covers the file's name, so that an entry which was copied under another key is refused.
static uint64_t checksumOf(StringRef path, StringRef contents) {
  return xxh3_64bits(sys::path::filename(path)) ^ xxh3_64bits(contents);
}

/// An entry is code that this process will run, so nobody else may have been able to write it.
static bool isOwn(sys::fs::file_t file) {
  sys::fs::file_status status;
  return !sys::fs::status(file, status) && sys::fs::is_regular_file(status) &&
         status.getUser() == geteuid() &&
         (status.permissions() & (sys::fs::group_write | sys::fs::others_write)) ==
             sys::fs::no_perms;
}

static std::string cacheFolder() {
  if (std::optional<std::string> chosen = sys::Process::GetEnv("TNP_CACHE_DIR"))
    return *chosen;
  // The XDG specification has a path that is empty or relative ignored.
  if (const std::string caches = sys::Process::GetEnv("XDG_CACHE_HOME").value_or("");
      sys::path::is_absolute(caches))
    return caches + "/tnp";
  SmallString<128> home;
  return sys::path::home_directory(home) && sys::path::is_absolute(home)
             ? (home + "/.cache/tnp").str()
             : "";
}

CacheEntry::CacheEntry(std::string_view key) : path(cacheFolder()) {
  if (path.empty())
    return;
  BLAKE3 hash;
  hash.update(TNP_COMPILER_HASH);
  hash.update(key);
  // LLVM prunes only the files of this prefix.
  path += "/llvmcache-" + toHex(hash.final<20>(), /*LowerCase=*/true);
}

std::optional<Objects> CacheEntry::read() const {
  // O_NONBLOCK keeps a FIFO of that name from hanging the call.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return std::nullopt;
  // As a volatile file it is not mapped, so cutting it off meanwhile raises no signal.
  const ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      isOwn(descriptor)
          ? MemoryBuffer::getOpenFile(descriptor, path, -1, false, /*IsVolatile=*/true)
          : std::make_error_code(std::errc::permission_denied);
  close(descriptor);
  if (!file)
    return std::nullopt;
  const StringRef bytes = (*file)->getBuffer();
  const DataExtractor reader(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t offset = 0;
  if (reader.getU64(&offset) != checksumOf(path, bytes.substr(sizeof(uint64_t))))
    return std::nullopt;
  Objects objects;
  while (const uint64_t size = reader.getU64(&offset))
    objects.emplace_back(reader.getBytes(&offset, size));
  return objects;
}

void CacheEntry::write(const Objects &objects) const {
  if (path.empty() ||
      sys::fs::create_directories(sys::path::parent_path(path), true, sys::fs::owner_all))
    return;
  std::string contents;
  for (const std::string &object : objects) {
    TNP_ASSERT(!object.empty(), "a reader takes a length of 0 for the end of the entry");
    contents += core::keyOf(object.size()) + object;
  }
  // No reader sees half an entry. LLVM's `TempFile` would take over the application's signals.
  std::string temporary = path + "-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0)
    return;
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << core::keyOf(checksumOf(path, contents)) << contents;
  out.close();
  const bool isWritten = !out.has_error() && !sys::fs::rename(temporary, path);
  // A stream that is destroyed with an error pending would abort the process.
  out.clear_error();
  if (!isWritten) {
    unlink(temporary.c_str());
    return;
  }
  CachePruningPolicy policy;
  policy.Expiration = kMaxIdleTime;
  policy.MaxSizeBytes = kMaxBytes;
  pruneCache(sys::path::parent_path(path), policy);
}

} // namespace tnp::compiler
