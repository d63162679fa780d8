// Lets libzip work on tnp's streams, and turns its failures into exceptions.
#pragma once

#include "NumPy/Files/Streams.h"

#include <exception>
#include <zip.h>

namespace tnp::numpy {

/// An archive on a stream, which must be able to seek, and outlive it.
class Zip {
public:
  explicit Zip(Stream &stream) : stream(stream) {}
  Zip(const Zip &) = delete;
  Zip &operator=(const Zip &) = delete;
  ~Zip();

  /// Reads the directory of an archive that starts at `start`.
  void open(std::int64_t start);
  /// Begins a new archive at the stream's position. `commit` writes it.
  void create();
  void commit();

  zip_t *get() const { return archive; }
  /// The bytes of the stream, after `open`.
  std::uint64_t size() const { return length; }

  /// Throws what a callback threw, or else `error` in the name of `source`.
  [[noreturn]] void fail(zip_error_t *error, const Source &source);
  [[noreturn]] void fail() { fail(zip_get_error(archive), stream); }

  /// Answers a command of libzip with `respond`, whose exceptions must not cross libzip's frames.
  zip_int64_t answer(void *data, zip_uint64_t bytes, zip_source_cmd_t command,
                     const std::function<zip_int64_t()> &respond);

private:
  bool tryOpen(int flags);
  zip_int64_t respond(void *data, zip_uint64_t bytes, zip_source_cmd_t command);
  std::int64_t seek(std::int64_t offset, int whence);

  Stream &stream;
  /// Where in the stream the archive's offsets count from, and the bytes from there on.
  std::int64_t origin = 0, length = 0;
  zip_t *archive = nullptr;
  zip_error_t lastError{};
  std::exception_ptr thrown;
};

} // namespace tnp::numpy
