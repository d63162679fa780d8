// Reads the arrays of a .npz file, each when it is asked for.
#include "NumPy/Files/Npz.h"

#include "NumPy/Files/Zip.h"
#include "Runtime/Blocking.h"
#include "Runtime/Process/Fork.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tnp {
using namespace numpy;

/// Deflate spends at least two bits on a run of at most 258 bytes.
constexpr std::uint64_t kHighestDeflateRatio = 1032;

namespace {

/// The content of one member.
class Member final : public Source {
public:
  Member(std::string label, Zip &zip, zip_uint64_t index) : Source(std::move(label)), zip(zip) {
    zip_stat_t status;
    if (zip_stat_index(zip.get(), index, 0, &status) != 0)
      zip.fail();
    const bool stored = status.comp_method == ZIP_CM_STORE;
    if ((!stored && status.comp_method != ZIP_CM_DEFLATE) ||
        status.encryption_method != ZIP_EM_NONE)
      fail("the member is encrypted, or compressed by another method than deflate");
    // The directory may claim too much as well.
    left = std::min(status.size,
                    std::min(status.comp_size, zip.size()) * (stored ? 1 : kHighestDeflateRatio));
    file = zip_fopen_index(zip.get(), index, 0);
    if (!file)
      zip.fail(zip_get_error(zip.get()), *this);
  }
  ~Member() override { zip_fclose(file); }

  std::optional<std::uint64_t> remaining() override { return left; }

private:
  std::size_t readSome(std::span<char> buffer) override {
    const zip_int64_t count = zip_fread(file, buffer.data(), buffer.size());
    if (count < 0)
      zip.fail(zip_file_get_error(file), *this);
    left -= std::min<std::uint64_t>(count, left);
    return count;
  }

  Zip &zip;
  zip_file_t *file;
  std::uint64_t left;
};

} // namespace

class detail::Archive {
public:
  Archive(std::unique_ptr<Stream> source, std::int64_t start)
      : stream(std::move(source)), zip(*stream) {
    zip.open(start);
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index) {
      const char *member = zip_get_name(zip.get(), index, 0);
      if (!member)
        zip.fail();
      std::string name = member;
      if (name.ends_with(kNpySuffix))
        name.resize(name.size() - kNpySuffix.size());
      // As in NumPy, the last member of a name counts.
      if (indices.insert_or_assign(name, index).second)
        names.push_back(name);
    }
  }

  Array read(std::string_view name) {
    const auto found = indices.find(name);
    if (found == indices.end())
      stream->fail<IndexError>("the archive has no array '", name, "'; files() lists its names");
    const std::unique_lock lock = runtime::lockBlocking(mutex);
    const runtime::BlockingSection reading(stream->isFile());
    Member member(core::text(stream->label, ": array '", name, '\''), zip, found->second);
    Array array = readNpy(readMagic(member), member);
    // libzip compares the checksum once it meets the end.
    if (std::array<char, 1> extra{}; member.read(extra) > 0)
      member.fail("the archive is corrupt: the member holds more than its header says");
    return array;
  }

  std::vector<std::string> names;

private:
  std::unique_ptr<Stream> stream;
  Zip zip;
  std::map<std::string, zip_uint64_t, std::less<>> indices;
  /// The members share the stream's position.
  std::mutex mutex;
  runtime::ForkRepair repair{[this] { std::construct_at(&mutex); }};
};

NpzFile numpy::openNpz(std::unique_ptr<Stream> stream, std::int64_t consumed) {
  const std::int64_t start = stream->seek(0, SEEK_CUR).value_or(consumed) - consumed;
  return detail::Access::make<NpzFile>(std::make_shared<detail::Archive>(std::move(stream), start));
}

const std::vector<std::string> &NpzFile::files() const { return archive_->names; }

Array NpzFile::operator[](std::string_view name) const { return archive_->read(name); }

std::map<std::string, Array> NpzFile::to_map() const {
  std::map<std::string, Array> arrays;
  for (const std::string &name : files())
    arrays.emplace(name, (*this)[name]);
  return arrays;
}

} // namespace tnp
