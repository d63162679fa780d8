// A table that keeps one value for each key, for as long as the process lives.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <string_view>

namespace tnp::core {

/// It takes no lock, so tracing threads do not contend and `fork` needs no care.
template <class T> class InternTable {
public:
  /// It is never changed or freed.
  struct Entry {
    std::string key;
    T value;
    const Entry *next;
  };

  /// The entry of `key`. If there is none yet, it gets what `make()` gives.
  const Entry &get(std::string_view key, const auto &make) {
    std::atomic<const Entry *> &bucket = buckets[std::hash<std::string_view>()(key) % kBuckets];
    const Entry *first = bucket.load(std::memory_order_acquire);
    while (true) {
      for (const Entry *entry = first; entry; entry = entry->next)
        if (entry->key == key)
          return *entry;
      auto added = std::make_unique<Entry>(std::string(key), make(), first);
      // If another thread came between, it may have added this very key.
      if (bucket.compare_exchange_strong(first, added.get(), std::memory_order_acq_rel))
        return *added.release();
    }
  }

private:
  /// A process has some hundreds of names, and as many expressions.
  static constexpr std::size_t kBuckets = 1024;
  std::array<std::atomic<const Entry *>, kBuckets> buckets{};
};

} // namespace tnp::core
