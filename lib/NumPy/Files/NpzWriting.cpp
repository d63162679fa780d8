// Writes arrays as the members of a .npz file.
#include "NumPy/Files/Npz.h"

#include "NumPy/Files/Zip.h"

#include <algorithm>
#include <set>

namespace tnp::numpy {

/// zlib's default, which NumPy uses. libzip's own is the slowest level.
constexpr int kDeflateLevel = 6;
/// The format counts the bytes of a member's name in 16 bits.
constexpr std::size_t kLongestName = 0xFFFF - kNpySuffix.size();

namespace {

/// Hands one array's bytes to libzip as it asks for them.
struct Entry {
  zip_int64_t respond(void *data, zip_uint64_t wanted, zip_source_cmd_t command) {
    if (command == ZIP_SOURCE_SUPPORTS)
      return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_STAT) {
      static_cast<zip_stat_t *>(data)->size = bytes.size();
      static_cast<zip_stat_t *>(data)->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    if (command != ZIP_SOURCE_READ)
      return 0;
    if (piece.empty())
      piece = bytes.next();
    const std::size_t count = std::min(piece.size(), wanted);
    std::ranges::copy(piece.first(count), static_cast<char *>(data));
    piece = piece.subspan(count);
    return count;
  }

  std::string name;
  NpyBytes bytes;
  std::span<const char> piece = {};
  Zip *zip = nullptr;
};

} // namespace

static void writeArchive(Stream &stream, std::vector<Entry> &entries, bool compressed) {
  const auto callback = [](void *state, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
    auto &entry = *static_cast<Entry *>(state);
    return entry.zip->answer(data, bytes, command,
                             [&] { return entry.respond(data, bytes, command); });
  };
  Zip zip(stream);
  zip.create();
  for (Entry &entry : entries) {
    entry.zip = &zip;
    zip_source_t *source = zip_source_function(zip.get(), callback, &entry);
    const zip_int64_t index = source ? zip_file_add(zip.get(), entry.name.c_str(), source, 0) : -1;
    if (index < 0)
      zip_source_free(source);
    if (index < 0 ||
        zip_set_file_compression(zip.get(), index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                 compressed ? kDeflateLevel : 0) != 0)
      zip.fail();
  }
  zip.commit();
}

Writer npzWriter(std::string_view function, const NamedArrays &arrays, bool compressed) {
  std::vector<Entry> entries;
  std::set<std::string_view> names;
  for (const auto &[name, array] : arrays) {
    if (name.size() > kLongestName || name.find('\0') != std::string::npos)
      core::fail<ValueError>(function, ": a name has at most ", kLongestName,
                             " bytes, and no null character");
    if (!names.insert(name).second)
      core::fail<ValueError>(function, ": two arrays have the name '", name, '\'');
    entries.push_back({name + std::string(kNpySuffix), NpyBytes(array)});
  }
  return [entries = std::move(entries), compressed](Stream &stream) mutable {
    if (stream.seek(0, SEEK_CUR))
      return writeArchive(stream, entries, compressed);
    // libzip goes back to each member's header, so for a pipe the archive is made in memory.
    const auto memory = std::make_shared<std::stringbuf>();
    writeArchive(*hostStream(stream.label, memory), entries, compressed);
    stream.write(memory->view());
  };
}

} // namespace tnp::numpy
