// A function's traces, by signature, for any number of threads.
#pragma once

#include "Runtime/Process/Fork.h"
#include "Tracing/Function/Variant.h"

#include <chrono>
#include <future>
#include <list>
#include <mutex>
#include <unordered_map>

namespace tnp::tracing {

/// The traces of one signature, the latest first. They differ in what they read from outside. A
/// list never changes, so a call can ask their guards, which run the application's code, with no
/// lock.
using Variants = std::shared_ptr<const std::vector<std::shared_ptr<Variant>>>;

class VariantTable {
public:
  explicit VariantTable(std::size_t capacity) : capacity(capacity) {}

  /// Null if the signature has no trace.
  Variants find(const detail::Signature &signature);

  struct Insertion {
    /// If it is set, another thread has changed the list to this, and nothing was inserted.
    Variants newer = {};
    /// The signature of the insertion before this one, if there was any.
    std::optional<detail::Signature> previous = {};
  };
  /// Adds `made` to the list of `signature`, if that is still `seen`.
  Insertion insert(const detail::Signature &signature, const Variants &seen,
                   const std::shared_ptr<Variant> &made);

  void clear();

  /// Tells other callers with a signature that this thread is tracing it.
  class Claim {
  public:
    Claim(VariantTable &table, const detail::Signature &signature)
        : table(table), signature(signature) {}
    Claim(const Claim &) = delete;
    ~Claim();

    /// Gives the list that another thread has put in the place of `seen` meanwhile; or null, if
    /// this one is to make a trace.
    Variants awaitTurn(const Variants &seen);

  private:
    using Clock = std::chrono::steady_clock;

    VariantTable &table;
    const detail::Signature &signature;
    std::chrono::seconds patience{};
    Clock::time_point deadline;
    std::promise<void> finished;
    std::shared_future<void> end = finished.get_future();
  };

private:
  struct Entry {
    Variants variants;
    std::uint64_t lastUse;
  };
  struct HashSignature {
    std::size_t operator()(const detail::Signature &signature) const;
  };
  using Entries = std::unordered_map<detail::Signature, Entry, HashSignature>;

  Variants findLocked(const detail::Signature &signature);
  std::size_t sizeLocked() const;
  void recoverInChild();

  /// The most traces that it keeps in all.
  const std::size_t capacity;
  std::mutex mutex;
  /// The traces that are under way, the latest first.
  std::list<const Claim *> claims;
  Entries entries;
  /// What was found last. Most calls repeat it, and need no hash.
  Entries::value_type *recent = nullptr;
  std::optional<detail::Signature> latest;
  std::uint64_t uses = 0;
  runtime::ForkRepair repair{[this] { recoverInChild(); }};
};

} // namespace tnp::tracing
