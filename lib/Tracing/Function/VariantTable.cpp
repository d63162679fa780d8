// Finds, adds and drops traces, and lets one thread at a time make that of a signature.
#include "Tracing/Function/VariantTable.h"

#include "Runtime/Blocking.h"
#include "Runtime/Interrupts.h"

#include <algorithm>

namespace tnp::tracing {
using detail::Signature;

/// Enough for the combinations of three flags. A call may have to ask the guard of each.
constexpr std::size_t kMaxVariants = 8;

/// The most bytes of constants that the older variants of a signature keep. A large table that
/// keeps changing would otherwise be held once for each variant.
constexpr std::size_t kMaxOlderBytes = std::size_t{64} << 20;

/// How long a call waits for another thread's trace of its signature before it makes its own, since
/// the traced code may be waiting for that call. Few traces take as long. The time doubles with
/// each trace that is under way, so that a slow one draws few others.
constexpr std::chrono::seconds kPatience{4};

std::size_t VariantTable::HashSignature::operator()(const Signature &signature) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char *>(signature.words.data()),
                                        signature.words.size() * sizeof(std::int64_t)});
}

Variants VariantTable::find(const Signature &signature) {
  const auto lock = runtime::lockBlocking(mutex);
  return findLocked(signature);
}

Variants VariantTable::findLocked(const Signature &signature) {
  if (!recent || recent->first != signature) {
    const auto found = entries.find(signature);
    if (found == entries.end())
      return nullptr;
    recent = &*found;
  }
  recent->second.lastUse = ++uses;
  return recent->second.variants;
}

std::size_t VariantTable::sizeLocked() const {
  std::size_t size = 0;
  for (const auto &[signature, entry] : entries)
    size += entry.variants->size();
  return size;
}

VariantTable::Insertion VariantTable::insert(const Signature &signature, const Variants &seen,
                                             const std::shared_ptr<Variant> &made) {
  auto variants = std::make_shared<std::vector<std::shared_ptr<Variant>>>(1, made);
  // A signature without extents stands for many, which may each need their own traces.
  const std::size_t most = signature.has_extents ? std::min(kMaxVariants, capacity) : capacity;
  if (seen)
    for (std::size_t bytes = 0; const std::shared_ptr<Variant> &older : *seen) {
      bytes += older->whole().capturedBytes();
      if (variants->size() < most && bytes <= kMaxOlderBytes)
        variants->push_back(older);
    }

  // These are destroyed once the lock is free again, since that can run user code. For the same
  // reason the caller holds the list that is replaced.
  std::vector<Entries::node_type> dropped;
  const auto lock = runtime::lockBlocking(mutex);
  if (Variants present = findLocked(signature); present && present != seen)
    return {.newer = std::move(present)};
  recent = nullptr;
  entries.insert_or_assign(signature, Entry{std::move(variants), ++uses});
  while (sizeLocked() > capacity)
    dropped.push_back(entries.extract(std::ranges::min_element(
        entries, {}, [](const auto &entry) { return entry.second.lastUse; })));
  return {.previous = std::exchange(latest, signature)};
}

void VariantTable::clear() {
  // The traces are destroyed once the lock is free again, since that can run user code.
  Entries dropped;
  const auto lock = runtime::lockBlocking(mutex);
  dropped.swap(entries);
  recent = nullptr;
}

/// The other threads are gone, and one may have left the table half changed.
void VariantTable::recoverInChild() {
  if (!mutex.try_lock()) {
    std::construct_at(&entries);
    std::construct_at(&latest);
    recent = nullptr;
  }
  std::construct_at(&mutex);
  std::construct_at(&claims);
}

VariantTable::Claim::~Claim() {
  const auto lock = runtime::lockBlocking(table.mutex);
  std::erase(table.claims, this);
  finished.set_value();
}

Variants VariantTable::Claim::awaitTurn(const Variants &seen) {
  while (true) {
    auto lock = runtime::lockBlocking(table.mutex);
    if (Variants found = table.findLocked(signature); found && found != seen)
      return found;
    const auto rival = std::ranges::find_if(
        table.claims, [&](const Claim *other) { return other->signature == signature; });
    // A caller inside a trace does not wait: the rival may be its own thread, or waiting for it.
    if (rival == table.claims.end() || Trace::current() || Clock::now() >= (*rival)->deadline) {
      const bool isOverdue = rival != table.claims.end() && Clock::now() >= (*rival)->deadline;
      patience = isOverdue ? 2 * (*rival)->patience : kPatience;
      deadline = Clock::now() + patience;
      table.claims.push_front(this);
      return nullptr;
    }
    const std::shared_future<void> rivalsEnd = (*rival)->end;
    const Clock::time_point rivalsDeadline = (*rival)->deadline;
    lock.unlock();
    runtime::waitInterruptibly([&](auto timeout) {
      return rivalsEnd.wait_for(timeout) == std::future_status::ready ||
             Clock::now() >= rivalsDeadline;
    });
  }
}

} // namespace tnp::tracing
