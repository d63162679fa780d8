// A file for each entry: a checksum of the rest, then each object behind its length.
#include "Jit/DiskCache.h"

#include "Core/Fingerprint.h"
#include "Jit/CompilerHash.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace tnp::jit {

static std::string cacheFolder() {
  if (std::optional<std::string> chosen = sys::Process::GetEnv("TNP_CACHE_DIR"))
    return *chosen;
  SmallString<128> caches;
  return sys::path::cache_directory(caches) ? (caches + "/tnp").str() : "";
}

CacheEntry::CacheEntry(std::string_view key) : path(cacheFolder()) {
  if (path.empty())
    return;
  BLAKE3 hash;
  hash.update(TNP_COMPILER_HASH);
  hash.update(key);
  path += "/" + toHex(hash.final<20>(), /*LowerCase=*/true);
}

std::optional<Objects> CacheEntry::read() const {
  const ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return std::nullopt;
  const StringRef bytes = (*file)->getBuffer();
  const DataExtractor reader(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t offset = 0;
  if (reader.getU64(&offset) != xxh3_64bits(bytes.substr(sizeof(uint64_t))))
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
  for (const std::string &object : objects)
    contents += core::keyOf(object.size()) + object;
  // It writes a temporary file and renames it, so that no reader sees half an entry.
  consumeError(writeToOutput(path, [&](raw_ostream &out) {
    out << core::keyOf(xxh3_64bits(contents)) << contents;
    out.flush();
    // A stream that is destroyed with an error pending would abort the process.
    auto &stream = static_cast<raw_fd_ostream &>(out);
    const std::error_code error = stream.error();
    stream.clear_error();
    return errorCodeToError(error);
  }));
}

} // namespace tnp::jit
