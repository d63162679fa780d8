// Lets libzip work on tnp's streams, and turns its failures into exceptions.
#include "NumPy/Files/Zip.h"

#include <array>
#include <cerrno>
#include <utility>

namespace tnp::numpy {

Zip::~Zip() {
  zip_discard(archive);
  zip_error_fini(&lastError);
}

void Zip::open(std::int64_t start) {
  const std::int64_t end = seek(0, SEEK_END);
  // Behind other data, offsets count from the file's start, unless the archive was copied there.
  for (std::int64_t from : {start, std::int64_t{0}}) {
    origin = from;
    length = end - from;
    if (tryOpen(ZIP_RDONLY))
      return;
    if (thrown || from == 0)
      fail(&lastError, stream);
  }
}

void Zip::create() {
  if (!tryOpen(ZIP_CREATE | ZIP_TRUNCATE))
    fail(&lastError, stream);
}

void Zip::commit() {
  // libzip writes nothing for an archive without members, where the format has its end record.
  constexpr std::array<char, 22> kEndRecord{'P', 'K', 5, 6};
  if (zip_get_num_entries(archive, 0) == 0)
    return stream.write(kEndRecord);
  if (zip_close(archive) != 0)
    fail();
  archive = nullptr;
}

bool Zip::tryOpen(int flags) {
  const auto callback = [](void *state, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
    auto &zip = *static_cast<Zip *>(state);
    return zip.answer(data, bytes, command, [&] { return zip.respond(data, bytes, command); });
  };
  zip_source_t *source = zip_source_function_create(callback, this, &lastError);
  archive = source ? zip_open_from_source(source, flags, &lastError) : nullptr;
  if (!archive)
    zip_source_free(source);
  return archive != nullptr;
}

void Zip::fail(zip_error_t *error, const Source &source) {
  if (thrown)
    std::rethrow_exception(std::exchange(thrown, nullptr));
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
    source.fail<MemoryError>("the archive needs more memory than there is");
  source.fail("the archive is cut off or corrupt: ", zip_error_strerror(error));
}

zip_int64_t Zip::answer(void *data, zip_uint64_t bytes, zip_source_cmd_t command,
                        const std::function<zip_int64_t()> &respond) {
  if (command == ZIP_SOURCE_ERROR)
    return zip_error_to_data(&lastError, data, bytes);
  try {
    return respond();
  } catch (...) {
    // The unwinding of a thread that is being ended leaves no pointer, and must go on.
    if (!std::current_exception())
      throw;
    thrown = std::current_exception();
    zip_error_set(&lastError, ZIP_ER_INTERNAL, 0);
    return -1;
  }
}

std::int64_t Zip::seek(std::int64_t offset, int whence) {
  const std::optional<std::int64_t> position = stream.seek(offset, whence);
  if (!position)
    throw OSError(stream.label + ": an archive needs a file that can seek", ESPIPE);
  return *position - origin;
}

zip_int64_t Zip::respond(void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
  switch (command) {
  case ZIP_SOURCE_SUPPORTS:
    return ZIP_SOURCE_SUPPORTS_WRITABLE;
  case ZIP_SOURCE_STAT:
    static_cast<zip_stat_t *>(data)->size = length;
    static_cast<zip_stat_t *>(data)->valid |= ZIP_STAT_SIZE;
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_READ:
    return stream.read({static_cast<char *>(data), bytes});
  case ZIP_SOURCE_WRITE:
    stream.write({static_cast<const char *>(data), bytes});
    return bytes;
  case ZIP_SOURCE_TELL:
  case ZIP_SOURCE_TELL_WRITE:
    return seek(0, SEEK_CUR);
  case ZIP_SOURCE_SEEK: {
    // It refuses an offset that a corrupt directory puts outside the file.
    const zip_int64_t offset =
        zip_source_seek_compute_offset(seek(0, SEEK_CUR), length, data, bytes, &lastError);
    if (offset < 0)
      return -1;
    seek(origin + offset, SEEK_SET);
    return 0;
  }
  case ZIP_SOURCE_SEEK_WRITE: {
    const auto &where = *static_cast<zip_source_args_seek_t *>(data);
    seek(where.offset, where.whence);
    return 0;
  }
  default:
    return 0;
  }
}

} // namespace tnp::numpy
