// `load`, `save` and their kin, for paths and for streams.
#include "tnp/files.h"

#include "NumPy/Files/Npz.h"
#include "Runtime/Blocking.h"

#include <cerrno>
#include <istream>

namespace tnp {
using namespace numpy;
using Path = std::filesystem::path;
using Content = std::variant<Array, NpzFile>;

static Content readContent(std::unique_ptr<Stream> stream) {
  const std::string magic = readMagic(*stream);
  if (magic.empty())
    stream->fail<EOFError>("no data is left in the file");
  if (magic.starts_with(kZipMagic))
    return openNpz(std::move(stream), std::ssize(magic));
  return readNpy(magic, *stream);
}

static Content readContent(std::string_view function, const Path &file) {
  const runtime::BlockingSection reading;
  return readContent(openFile(function, file));
}

static std::unique_ptr<Stream> borrow(std::string_view function, const std::ios &file) {
  if (!file)
    throw OSError(core::text(function, ": the stream has failed, or was never opened"), EBADF);
  return userStream(function, {file.rdbuf(), [](std::streambuf *) {}});
}

static Array asArray(const Content &content) {
  if (!std::holds_alternative<Array>(content))
    throw ValueError("load: the file is a .npz archive; open it with loadz");
  return std::get<Array>(content);
}

static NpzFile asArchive(const Content &content) {
  if (!std::holds_alternative<NpzFile>(content))
    throw ValueError("loadz: the file holds a single array; open it with load");
  return std::get<NpzFile>(content);
}

Array load(const Path &file) { return asArray(readContent("load", file)); }
Array load(std::istream &file) { return asArray(readContent(borrow("load", file))); }
NpzFile loadz(const Path &file) { return asArchive(readContent("loadz", file)); }
NpzFile loadz(std::istream &file) { return asArchive(readContent(borrow("loadz", file))); }

Content detail::load_either(const Path &file) { return readContent("load", file); }
Content detail::load_either(std::shared_ptr<std::streambuf> file) {
  return readContent(userStream("load", std::move(file)));
}

static void writeTo(std::string_view function, Path file, std::string_view suffix,
                    const Writer &write) {
  if (!file.native().ends_with(suffix))
    file += suffix;
  const runtime::BlockingSection writing;
  replaceFile(function, file, write);
}

static void writeTo(std::string_view function, std::ostream &file, const Writer &write) {
  const std::unique_ptr<Stream> stream = borrow(function, file);
  write(*stream);
  errno = 0;
  if (file.rdbuf()->pubsync() != 0)
    stream->failWith(errno != 0 ? errno : EIO);
}

static Writer npyWriter(const Array &array) {
  return [bytes = NpyBytes(array)](Stream &stream) mutable {
    for (auto piece = bytes.next(); !piece.empty(); piece = bytes.next())
      stream.write(piece);
  };
}

void save(const Path &file, const Array &arr) { writeTo("save", file, kNpySuffix, npyWriter(arr)); }
void save(std::ostream &file, const Array &arr) { writeTo("save", file, npyWriter(arr)); }

void savez(const Path &file, const NamedArrays &arrays) {
  writeTo("savez", file, kNpzSuffix, npzWriter("savez", arrays, /*compressed=*/false));
}
void savez(std::ostream &file, const NamedArrays &arrays) {
  writeTo("savez", file, npzWriter("savez", arrays, /*compressed=*/false));
}

void savez_compressed(const Path &file, const NamedArrays &arrays) {
  writeTo("savez_compressed", file, kNpzSuffix,
          npzWriter("savez_compressed", arrays, /*compressed=*/true));
}
void savez_compressed(std::ostream &file, const NamedArrays &arrays) {
  writeTo("savez_compressed", file, npzWriter("savez_compressed", arrays, /*compressed=*/true));
}

} // namespace tnp
