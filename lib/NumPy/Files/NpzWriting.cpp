// Writes arrays as the members of a .npz file.
#include "NumPy/Files/Npz.h"

#include "NumPy/Files/Zip.h"

#include <algorithm>
#include <cerrno>
#include <set>

namespace tnp::numpy {

/// zlib's default, which NumPy uses. libzip's own is the slowest level.
constexpr int kDeflateLevel = 6;
/// The format counts the bytes of a member's name in 16 bits.
constexpr std::size_t kMaxNameLength = 0xFFFF - kNpySuffix.size();
/// NumPy dates each member at the start of 1980, so that equal arrays give equal files, and lets
/// only its owner read it. The date is in the form of MS-DOS, and a Unix mode takes the high half.
constexpr zip_uint16_t kMemberTime = 0, kMemberDate = (1 << 5) | 1;
constexpr zip_uint32_t kMemberAttributes = 0600 << 16;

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
                                 compressed ? kDeflateLevel : 0) != 0 ||
        zip_file_set_dostime(zip.get(), index, kMemberTime, kMemberDate, 0) != 0 ||
        zip_file_set_external_attributes(zip.get(), index, 0, ZIP_OPSYS_UNIX, kMemberAttributes) !=
            0)
      zip.fail();
  }
  zip.commit();
}

/// Whether `stream`, which is at `start`, writes at its end wherever it has been moved to. No
/// interface tells that, so this writes the archive's first byte there, and then its second over
/// the first. A stream that appends is left with both, and any other is back at `start`.
static bool appendsMagic(Stream &stream, std::int64_t start) {
  const auto writeAtStart = [&](const char &byte) {
    stream.write({&byte, 1});
    const std::optional<std::int64_t> end = stream.seek(0, SEEK_END);
    if (!end || !stream.seek(start, SEEK_SET))
      stream.failWith(ESPIPE);
    return *end;
  };
  const std::int64_t end = writeAtStart(kZipMagic[0]);
  return writeAtStart(kZipMagic[1]) != end;
}

Writer npzWriter(std::string_view function, const NamedArrays &arrays, bool compressed) {
  std::vector<Entry> entries;
  std::set<std::string_view> names;
  for (const auto &[name, array] : arrays) {
    if (name.size() > kMaxNameLength || name.find('\0') != std::string::npos)
      core::fail<ValueError>(function, ": a name has at most ", kMaxNameLength,
                             " bytes, and no null character");
    if (!names.insert(name).second)
      core::fail<ValueError>(function, ": two arrays have the name '", name, '\'');
    entries.push_back({name + std::string(kNpySuffix), NpyBytes(array)});
  }
  return [entries = std::move(entries), compressed](Stream &stream) mutable {
    const std::optional<std::int64_t> start = stream.seek(0, SEEK_CUR);
    if (start && !appendsMagic(stream, *start))
      return writeArchive(stream, entries, compressed);
    // libzip goes back to each member's header, so where it cannot, the archive is made in memory.
    const auto memory = std::make_shared<std::stringbuf>();
    writeArchive(*userStream(stream.label, memory), entries, compressed);
    stream.write(memory->view().substr(start ? kZipMagic.size() : 0));
  };
}

} // namespace tnp::numpy
