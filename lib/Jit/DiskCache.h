// Keeps compiled code between processes, under `TNP_CACHE_DIR`.
#pragma once

#include "Jit/Objects.h"

#include <optional>
#include <string_view>

namespace tnp::compiler {

/// The cache is disposable: an entry that is damaged, or cannot be written, is a miss.
class CacheEntry {
public:
  /// The entry for `key` under this build of the compiler.
  explicit CacheEntry(std::string_view key);

  std::optional<Objects> read() const;
  void write(const Objects &objects) const;

private:
  /// Empty if the cache is off.
  std::string path;
};

} // namespace tnp::compiler
