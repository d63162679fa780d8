// Keeps the results of transformations, so that a loop enters MLIR once.
#pragma once

#include "Runtime/Blocking.h"
#include "Runtime/Process/Fork.h"

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace tnp::runtime {

/// More programs than a training loop cycles through. Keys grow with their programs, so a bound on
/// their bytes bounds the entries' too.
inline constexpr std::size_t kMaxKeyBytes = std::size_t{4} << 20;

/// One for each `T`, shared by all threads. It drops the entry that was used longest ago. The keys
/// count towards `MaxBytes`, and so does the member `bytes` of a `T` that holds arrays.
template <class T, std::size_t MaxEntries = SIZE_MAX, std::size_t MaxBytes = kMaxKeyBytes>
class BoundedCache {
public:
  /// The entry for `key`, which `make()` supplies if it is missing.
  static std::shared_ptr<const T> get(std::string key, const auto &make) {
    // Never destroyed, also in the tools and tests, which lack Process/Exit.cpp's wrap: an entry
    // may own code, and to unload that needs LLVM's static objects.
    static auto *const cache = new BoundedCache;
    if (std::shared_ptr<const T> found = cache->find(key))
      return found;
    const BlockingSection transforming;
    return cache->insert(std::move(key), std::make_shared<const T>(make()));
  }

private:
  static std::size_t bytesOf(const std::string &key, const T &value) {
    if constexpr (requires { value.bytes; })
      return key.size() + value.bytes;
    else
      return key.size();
  }

  using Entries = std::list<std::pair<std::string, std::shared_ptr<const T>>>;

  std::shared_ptr<const T> find(std::string_view key) {
    const runtime::ForkSafeLock lock(mutex);
    const auto found = index.find(key);
    if (found == index.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found->second);
    return found->second->second;
  }

  std::shared_ptr<const T> insert(std::string key, std::shared_ptr<const T> value) {
    // Destroying an entry can run user code, so that waits until the lock is free.
    Entries dropped;
    const runtime::ForkSafeLock lock(mutex);
    if (index.contains(key))
      return value;
    for (bytes += bytesOf(key, *value);
         (bytes > MaxBytes || entries.size() >= MaxEntries) && !entries.empty();
         dropped.splice(dropped.end(), entries, std::prev(entries.end()))) {
      bytes -= bytesOf(entries.back().first, *entries.back().second);
      index.erase(entries.back().first);
    }
    entries.emplace_front(std::move(key), value);
    index.emplace(entries.front().first, entries.begin());
    return value;
  }

  std::mutex mutex;
  Entries entries;
  std::unordered_map<std::string_view, typename Entries::iterator> index;
  std::size_t bytes = 0;
};

} // namespace tnp::runtime
