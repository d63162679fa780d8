// A function's table of specializations, by signature.
#include "tnp/function.h"

#include "Core/Text.h"
#include "Runtime/Interrupts.h"
#include "Runtime/Process/Fork.h"
#include "Runtime/Threads.h"
#include "Runtime/Warnings.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Function/Export.h"
#include "Tracing/Function/Specialization.h"
#include "Tracing/Function/Standalone.h"
#include "Tracing/Traces/PlainMode.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <unordered_map>

namespace tnp::detail {
using tracing::Specialization;

/// A few signatures are normal, as for a last, shorter batch. This many suggest a mistake.
constexpr std::int64_t kRetracesBeforeWarning = 5;

/// How long a call waits for another thread's trace of its signature before it makes its own, since
/// the traced code may be waiting for that call. Few traces take as long. The time doubles with
/// each trace that is under way, so that a slow one draws few others.
constexpr std::chrono::seconds kPatience{4};

namespace {
struct HashSignature {
  std::size_t operator()(const Signature &signature) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char *>(signature.words.data()),
                                          signature.words.size() * sizeof(std::int64_t)});
  }
};
} // namespace

static std::size_t firstDifferentArgument(const Signature &a, const Signature &b) {
  const auto agreeing = [](const auto &x, const auto &y) {
    return static_cast<std::size_t>(std::ranges::mismatch(x, y).in1 - x.begin());
  };
  const std::size_t words = agreeing(a.words, b.words), opaque = agreeing(a.opaque, b.opaque);
  return std::ranges::count_if(
      a.ends, [&](Signature::End end) { return end.words <= words && end.opaque <= opaque; });
}

class TraceCache::State {
public:
  explicit State(FunctionOptions given)
      : options(std::move(given)), origin(options.name, options.location) {
    if (options.max_traces < 1 || options.num_threads.value_or(1) < 1)
      core::fail<ValueError>(options.name, ": max_traces and num_threads must be at least 1");
  }

  std::shared_ptr<Specialization> specialize(const Signature &signature,
                                             const std::vector<Array> &arrays, const Body &body) {
    if (auto found = find(signature))
      return found;
    Claim claim(*this, signature);
    if (auto found = claim.awaitTurn())
      return found;
    auto made = std::make_shared<Specialization>(origin, arrays, signature.streams, body);
    ++traces;
    if (made->capturesTracedValue())
      return made;
    const auto [kept, culprit] = insert(signature, made);
    if (culprit)
      runtime::warn(core::text(options.name, ": traced again ", kRetracesBeforeWarning,
                               " times, because argument ", *culprit,
                               " keeps changing; keep its shape and dtype fixed, and pass a number "
                               "that varies as an array"));
    return kept;
  }

  void clear() {
    // The traces are destroyed once the lock is free again, since that can run user code.
    Table dropped;
    const auto lock = runtime::lockBlocking(tableMutex);
    dropped.swap(table);
    recent = nullptr;
  }

  const FunctionOptions options;
  const core::FunctionOrigin origin;
  std::atomic<std::int64_t> traces = 0;

private:
  struct Entry {
    std::shared_ptr<Specialization> specialization;
    std::uint64_t lastUse;
  };
  using Table = std::unordered_map<Signature, Entry, HashSignature>;

  /// Tells other callers with a signature that this thread is tracing it.
  class Claim {
  public:
    Claim(State &state, const Signature &signature) : state(state), signature(signature) {}
    Claim(const Claim &) = delete;
    ~Claim() {
      const auto lock = runtime::lockBlocking(state.tableMutex);
      std::erase(state.claims, this);
      finished.set_value();
    }

    /// Gives the trace that another thread has made meanwhile; or null, if this one is to make it.
    std::shared_ptr<Specialization> awaitTurn() {
      while (true) {
        auto lock = runtime::lockBlocking(state.tableMutex);
        if (auto found = state.findLocked(signature))
          return found;
        const auto rival = std::ranges::find_if(
            state.claims, [&](const Claim *other) { return other->signature == signature; });
        // A caller inside a trace does not wait: the rival may be its own thread, or waiting for
        // it.
        if (rival == state.claims.end() || tracing::Trace::current() ||
            Clock::now() >= (*rival)->deadline) {
          const bool isOverdue = rival != state.claims.end() && Clock::now() >= (*rival)->deadline;
          patience = isOverdue ? 2 * (*rival)->patience : kPatience;
          deadline = Clock::now() + patience;
          state.claims.push_front(this);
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

  private:
    using Clock = std::chrono::steady_clock;

    State &state;
    const Signature &signature;
    std::chrono::seconds patience{};
    Clock::time_point deadline;
    std::promise<void> finished;
    std::shared_future<void> end = finished.get_future();
  };

  std::shared_ptr<Specialization> find(const Signature &signature) {
    const auto lock = runtime::lockBlocking(tableMutex);
    return findLocked(signature);
  }

  std::shared_ptr<Specialization> findLocked(const Signature &signature) {
    if (!recent || recent->first != signature) {
      const auto found = table.find(signature);
      if (found == table.end())
        return nullptr;
      recent = &*found;
    }
    recent->second.lastUse = ++uses;
    return recent->second.specialization;
  }

  struct Insertion {
    /// The first trace of the signature to be finished, so that only one is compiled.
    std::shared_ptr<Specialization> kept;
    /// The argument to warn about, if this is one retrace too many.
    std::optional<std::size_t> culprit = {};
  };

  Insertion insert(const Signature &signature, const std::shared_ptr<Specialization> &made) {
    // These are destroyed once the lock is free again, since that can run user code.
    Table::node_type dropped;
    std::optional<Signature> previous;
    const auto lock = runtime::lockBlocking(tableMutex);
    recent = nullptr;
    Insertion result{table.try_emplace(signature, made, ++uses).first->second.specialization};
    if (std::ssize(table) > options.max_traces)
      dropped = table.extract(std::ranges::min_element(
          table, {}, [](const auto &entry) { return entry.second.lastUse; }));
    previous = std::exchange(latest, signature);
    if (previous && *previous != signature && ++retraces == kRetracesBeforeWarning)
      result.culprit = firstDifferentArgument(signature, *previous);
    return result;
  }

  /// The other threads are gone, and one may have left the table half changed.
  void recoverInChild() {
    if (!tableMutex.try_lock()) {
      std::construct_at(&table);
      std::construct_at(&latest);
      recent = nullptr;
    }
    std::construct_at(&tableMutex);
    std::construct_at(&claims);
  }

  std::mutex tableMutex;
  /// The traces that are under way, the latest first.
  std::list<const Claim *> claims;
  Table table;
  /// What was found last. Most calls repeat it, and need no hash.
  Table::value_type *recent = nullptr;
  std::optional<Signature> latest;
  std::int64_t retraces = 0;
  std::uint64_t uses = 0;
  runtime::ForkRepair repair{[this] { recoverInChild(); }};
};

TraceCache::TraceCache(FunctionOptions options)
    : state_(std::make_shared<State>(std::move(options))) {}

/// A call under `debug::eager`.
static TraceCache::Result callPlainly(const FunctionOptions &options, std::vector<Array> arrays,
                                      const TraceCache::Body &body) {
  const CallSite site(options.location);
  const core::NamedScope scope(options.name);
  auto structure = std::make_shared<std::any>();
  std::vector<Array> results = body(std::move(arrays), *structure);
  std::ranges::transform(results, results.begin(), tracing::unshared);
  return {std::move(results), std::move(structure)};
}

TraceCache::Result TraceCache::call(const Signature &signature, std::vector<Array> arrays,
                                    const Body &body) const {
  if (tracing::PlainMode::applies())
    return callPlainly(state_->options, std::move(arrays), body);
  std::shared_ptr<Specialization> specialization = state_->specialize(signature, arrays, body);
  const std::any *structure = &specialization->resultStructure();
  std::optional<runtime::ThreadCap> cap;
  if (state_->options.num_threads)
    cap.emplace(*state_->options.num_threads);
  return {specialization->call(std::move(arrays), signature.streams),
          {std::move(specialization), structure}};
}

std::string TraceCache::ir(const IrOptions &options, const Signature &signature,
                           const std::vector<Array> &arrays, const Body &body) const {
  const std::shared_ptr<Specialization> specialization =
      state_->specialize(signature, arrays, body);
  if (options.stage == "stablehlo") {
    const tracing::Standalone function = specialization->standalone(signature.streams);
    const runtime::BlockingSection translating;
    return runtime::runInterruptibly([function, withLocations = options.locations] {
      return compiler::printStableHLO(function.program, function.name, function.hiddenBytes(),
                                      withLocations);
    });
  }
  const runtime::BlockingSection compiling;
  return compiler::printStage(specialization->program(), state_->options.name, options.stage,
                              specialization->device(), options.locations);
}

std::string TraceCache::explain(const Signature &signature, const std::vector<Array> &arrays,
                                const Body &body) const {
  return state_->specialize(signature, arrays, body)->explain(arrays, signature.streams);
}

Compiled TraceCache::compile(const Signature &signature, const std::vector<Array> &arrays,
                             const Body &body, std::span<const DType> buffers) const {
  tracing::Standalone function =
      state_->specialize(signature, arrays, body)->standalone(signature.streams);
  function.readInputsAs(buffers);
  return tracing::compile(std::move(function));
}

void TraceCache::export_to(const std::filesystem::path &path, const ExportOptions &options,
                           const Signature &signature, const std::vector<Array> &arrays,
                           const Body &body, std::span<const DType> buffers) const {
  tracing::Standalone function =
      state_->specialize(signature, arrays, body)->standalone(signature.streams);
  function.readInputsAs(buffers);
  tracing::exportTo(path, options, function);
}

std::int64_t TraceCache::trace_count() const { return state_->traces; }
void TraceCache::clear() const { state_->clear(); }

} // namespace tnp::detail
