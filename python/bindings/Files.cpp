// Loading and saving, with Python's paths and file objects.
#include "Bindings.h"

#include <cstring>
#include <ostream>

namespace tnp::python {
namespace {

/// A binary file object. It buffers nothing, so the object's position stays true.
class FileObject final : public std::streambuf {
public:
  FileObject(std::string function, nb::handle file, const char *method)
      : function(std::move(function)), file(nb::borrow(file)) {
    if (!nb::hasattr(file, method) ||
        nb::isinstance(file, nb::module_::import_("io").attr("TextIOBase")))
      throw TypeError(this->function + ": needs a path or a binary file, got " +
                      nb::inst_name(file).c_str());
    seekable = nb::hasattr(file, "seek") &&
               (!nb::hasattr(file, "seekable") || toFlag(file.attr("seekable")()));
  }

private:
  std::streamsize xsgetn(char *buffer, std::streamsize count) override {
    const nb::object result = file.attr("read")(count);
    if (!PyObject_CheckBuffer(result.ptr()))
      throw TypeError(function + ": read() must give bytes, got " + nb::inst_name(result).c_str());
    const nb::bytes bytes(result);
    if (std::cmp_greater(bytes.size(), count))
      throw ValueError(function + ": read() gave more bytes than were asked for");
    std::memcpy(buffer, bytes.data(), bytes.size());
    return static_cast<std::streamsize>(bytes.size());
  }

  std::streamsize xsputn(const char *bytes, std::streamsize count) override {
    std::streamsize done = 0;
    for (std::streamsize taken = 1; taken > 0 && done < count; done += taken) {
      // A raw file may take a part. Many other objects take all, and give no count.
      const nb::object result = file.attr("write")(nb::bytes(bytes + done, count - done));
      if (!nb::try_cast(result, taken))
        taken =
            nb::isinstance(file, nb::module_::import_("io").attr("RawIOBase")) ? 0 : count - done;
    }
    return done;
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode) override {
    if (!seekable)
      return -1;
    if (offset != 0 || from != std::ios::cur)
      file.attr("seek")(offset, from == std::ios::beg   ? SEEK_SET
                                : from == std::ios::cur ? SEEK_CUR
                                                        : SEEK_END);
    return nb::cast<off_type>(file.attr("tell")());
  }

  std::string function;
  nb::object file;
  bool seekable;
};

} // namespace

static std::optional<std::filesystem::path> pathOf(nb::handle file) {
  const nb::module_ os = nb::module_::import_("os");
  if (!nb::isinstance<nb::str>(file) && !nb::isinstance<nb::bytes>(file) &&
      !nb::isinstance(file, os.attr("PathLike")))
    return std::nullopt;
  const nb::bytes name(os.attr("fsencode")(file));
  return std::string(name.c_str(), name.size());
}

/// Calls `write` with a path or with a stream.
static void writeTo(const char *function, nb::handle file, const auto &write) {
  if (const auto path = pathOf(file))
    return write(*path);
  FileObject buffer(function, file, "write");
  std::ostream stream(&buffer);
  write(stream);
}

void bindFiles(const Binder &bind) {
  using Pairs = std::vector<std::pair<std::string, Array>>;
  nb::class_<NpzFile>(bind.module, "_Archive")
      .def("files", &NpzFile::files)
      .def("read", &NpzFile::operator[]);
  bind.module
      .def("_load",
           [](nb::handle file) {
             const auto path = pathOf(file);
             return path ? detail::load_either(*path)
                         : detail::load_either(std::make_shared<FileObject>("load", file, "read"));
           })
      .def("_save",
           [](nb::handle file, const Array &array) {
             writeTo("save", file, [&](auto &target) { save(target, array); });
           })
      .def("_savez",
           [](nb::handle file, const Pairs &arrays) {
             writeTo("savez", file, [&](auto &target) { savez(target, arrays); });
           })
      .def("_savez_compressed", [](nb::handle file, const Pairs &arrays) {
        writeTo("savez_compressed", file, [&](auto &target) { savez_compressed(target, arrays); });
      });
}

} // namespace tnp::python
