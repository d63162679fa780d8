// Reading and writing NumPy's .npy and .npz files.
//
// Content that tnp cannot read is a ValueError, and a failed read or write an OSError. A save to a
// path replaces the file only once the new one is whole.
#pragma once

#include "tnp/array.h"
#include "tnp/error.h"

#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <variant>

namespace tnp {

namespace detail {
class Archive;
} // namespace detail

/// An open .npz file. It reads an array when that is asked for. Any thread may use it, and the file
/// closes with its last copy.
class TNP_API NpzFile {
public:
  /// The names of the arrays, in the archive's order.
  const std::vector<std::string> &files() const;
  /// Reads one array. A name that the archive lacks is an IndexError.
  Array operator[](std::string_view name) const;
  /// Reads every array.
  std::map<std::string, Array> to_map() const;

private:
  friend struct detail::Access;

  explicit NpzFile(std::shared_ptr<detail::Archive> archive) : archive_(std::move(archive)) {}

  std::shared_ptr<detail::Archive> archive_;
};

/// The arrays of an archive, in order: `{{"w", w}, {"b", b}}`, a map, or a vector of pairs.
class NamedArrays : public std::vector<std::pair<std::string, Array>> {
public:
  NamedArrays() = default;
  NamedArrays(std::initializer_list<value_type> pairs) : vector(pairs) {}
  template <class Pairs>
    requires std::convertible_to<typename Pairs::value_type, value_type>
  NamedArrays(const Pairs &pairs) : vector(pairs.begin(), pairs.end()) {}
};

/// The array of a .npy file.
TNP_API Array load(const std::filesystem::path &file);
/// The next array of a stream, which is left right behind it.
TNP_API Array load(std::istream &file);

/// Opens a .npz file.
TNP_API NpzFile loadz(const std::filesystem::path &file);
/// The same for a stream, which must be able to seek, and outlive the result.
TNP_API NpzFile loadz(std::istream &file);

/// Writes an array in the .npy format. A path gets ".npy" appended, unless it ends so.
TNP_API void save(const std::filesystem::path &file, const Array &arr);
/// The same at a stream's position.
TNP_API void save(std::ostream &file, const Array &arr);

/// Writes arrays in the .npz format. A path gets ".npz" appended, unless it ends so.
TNP_API void savez(const std::filesystem::path &file, const NamedArrays &arrays);
/// The same at a stream's position.
TNP_API void savez(std::ostream &file, const NamedArrays &arrays);

/// `savez`, with each array deflated.
TNP_API void savez_compressed(const std::filesystem::path &file, const NamedArrays &arrays);
/// The same at a stream's position.
TNP_API void savez_compressed(std::ostream &file, const NamedArrays &arrays);

namespace detail {
/// `load` or `loadz`, whichever the content needs.
TNP_API std::variant<Array, NpzFile> load_either(const std::filesystem::path &file);
/// The same for a stream's buffer, which an archive keeps alive.
TNP_API std::variant<Array, NpzFile> load_either(std::shared_ptr<std::streambuf> file);
} // namespace detail

} // namespace tnp
