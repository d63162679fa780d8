// A function's table of traces, by signature.
#include "tnp/function.h"

#include "Core/Text.h"
#include "Runtime/Interrupts.h"
#include "Runtime/Process/Fork.h"
#include "Runtime/Threads.h"
#include "Runtime/Warnings.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Function/Export.h"
#include "Tracing/Function/Standalone.h"
#include "Tracing/Function/Variant.h"
#include "Tracing/Traces/PlainMode.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <unordered_map>

namespace tnp::detail {
using tracing::Captured;
using tracing::FlatCall;
using tracing::Variant;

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

  /// The variant for `call`, which it traces if there is none. It fills in `captured`.
  std::shared_ptr<Variant> specialize(const Signature &signature, const FlatCall &call,
                                      Captured &captured) {
    std::shared_ptr<Variant> stale = find(signature);
    if (stale && stale->holds(call, captured))
      return stale;
    Claim claim(*this, signature, stale.get());
    if (auto found = claim.awaitTurn(); found && found->holds(call, captured))
      return found;
    auto made = std::make_shared<Variant>(origin, call);
    captured = made->takeFirstCaptured();
    ++traces;
    if (made->capturesTracedValue())
      return made;
    const auto [kept, culprit] = insert(signature, made, stale.get());
    if (culprit && stale)
      runtime::warn(core::text(options.name, ": traced again ", kRetracesBeforeWarning,
                               " times, because ", stale->culprit(),
                               " keeps changing; pass it as an array argument"));
    else if (culprit)
      runtime::warn(core::text(options.name, ": traced again ", kRetracesBeforeWarning,
                               " times, because argument ", *culprit,
                               " keeps changing; keep its shape and dtype fixed, and pass a number "
                               "that varies as an array"));
    Captured others;
    if (kept == made || !kept->holds(call, others))
      return made;
    captured = std::move(others);
    return kept;
  }

  /// The same, for the variables that this call has. The first trace of a signature takes them to
  /// be apart, and tells which of their properties matter. A call that differs in those has a
  /// longer signature, and a trace of its own.
  std::shared_ptr<Variant> specializeFully(const Signature &signature, FlatCall &call,
                                           Captured &captured) {
    std::shared_ptr<Variant> variant = specialize(signature, call, captured);
    if (!variant->makesAssumptions())
      return variant;
    std::optional<Signature> longer;
    const auto refine = [&](const std::vector<std::int64_t> &words) {
      if (!longer)
        longer = signature;
      longer->words.push_back(std::ssize(words));
      longer->words.append(words);
      captured = {};
      variant = specialize(*longer, call, captured);
    };
    if (const std::vector<std::int64_t> kinds = variant->otherKinds(call); !kinds.empty())
      refine(kinds);
    if (tracing::Aliasing aliasing = variant->aliasingOf(call, captured); !aliasing.roots.empty()) {
      call.roots = std::move(aliasing.roots);
      refine(aliasing.key);
    }
    return variant;
  }

  tracing::Standalone standalone(const Signature &signature, const FlatCall &call);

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
    std::shared_ptr<Variant> variant;
    std::uint64_t lastUse;
  };
  using Table = std::unordered_map<Signature, Entry, HashSignature>;

  /// Tells other callers with a signature that this thread is tracing it.
  class Claim {
  public:
    Claim(State &state, const Signature &signature, const Variant *stale)
        : state(state), signature(signature), stale(stale) {}
    Claim(const Claim &) = delete;
    ~Claim() {
      const auto lock = runtime::lockBlocking(state.tableMutex);
      std::erase(state.claims, this);
      finished.set_value();
    }

    /// Gives the trace that another thread has made meanwhile; or null, if this one is to make it.
    std::shared_ptr<Variant> awaitTurn() {
      while (true) {
        auto lock = runtime::lockBlocking(state.tableMutex);
        if (auto found = state.findLocked(signature); found && found.get() != stale)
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
    /// What the table has for the signature, and does not serve.
    const Variant *stale;
    std::chrono::seconds patience{};
    Clock::time_point deadline;
    std::promise<void> finished;
    std::shared_future<void> end = finished.get_future();
  };

  std::shared_ptr<Variant> find(const Signature &signature) {
    const auto lock = runtime::lockBlocking(tableMutex);
    return findLocked(signature);
  }

  std::shared_ptr<Variant> findLocked(const Signature &signature) {
    if (!recent || recent->first != signature) {
      const auto found = table.find(signature);
      if (found == table.end())
        return nullptr;
      recent = &*found;
    }
    recent->second.lastUse = ++uses;
    return recent->second.variant;
  }

  struct Insertion {
    /// The first trace of the signature to be finished, so that only one is compiled.
    std::shared_ptr<Variant> kept;
    /// The argument to warn about, if this is one retrace too many.
    std::optional<std::size_t> culprit = {};
  };

  Insertion insert(const Signature &signature, const std::shared_ptr<Variant> &made,
                   const Variant *stale) {
    // These are destroyed once the lock is free again, since that can run user code.
    Table::node_type dropped;
    std::optional<Signature> previous;
    const auto lock = runtime::lockBlocking(tableMutex);
    recent = nullptr;
    Entry &entry = table.try_emplace(signature, made, ++uses).first->second;
    // The caller holds the stale one, so it is not destroyed here.
    if (entry.variant.get() == stale)
      entry.variant = made;
    Insertion result{entry.variant};
    if (std::ssize(table) > options.max_traces)
      dropped = table.extract(std::ranges::min_element(
          table, {}, [](const auto &entry) { return entry.second.lastUse; }));
    previous = std::exchange(latest, signature);
    if ((stale || (previous && *previous != signature)) && ++retraces == kRetracesBeforeWarning)
      result.culprit = stale ? 0 : firstDifferentArgument(signature, *previous);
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
static TraceCache::Result callPlainly(const FunctionOptions &options, std::size_t leaves,
                                      const Invocation &invocation) {
  const CallSite site(options.location);
  const core::NamedScope scope(options.name);
  auto structure = std::make_shared<std::any>();
  std::vector<Variable> arguments;
  while (arguments.size() < leaves)
    arguments.push_back(invocation.variable(arguments.size()));
  const std::vector<Variable> results = invocation.run(std::move(arguments), *structure);
  return {
      std::vector<Array>(results.size()), std::move(structure), {results.begin(), results.end()}};
}

TraceCache::Result TraceCache::call(const Signature &signature, std::vector<Array> arrays,
                                    const Invocation &invocation) const {
  if (tracing::PlainMode::applies())
    return callPlainly(state_->options, std::exchange(arrays, {}).size(), invocation);
  FlatCall call{invocation, signature.streams, std::move(arrays)};
  Captured captured;
  std::shared_ptr<Variant> variant = state_->specializeFully(signature, call, captured);
  const std::any *structure = &variant->resultStructure();
  std::optional<runtime::ThreadCap> cap;
  if (state_->options.num_threads)
    cap.emplace(*state_->options.num_threads);
  Result result = variant->call(std::move(call), std::move(captured));
  result.structure = {std::move(variant), structure};
  return result;
}

tracing::Standalone TraceCache::State::standalone(const Signature &signature,
                                                  const FlatCall &call) {
  Captured captured;
  const std::shared_ptr<Variant> variant = specialize(signature, call, captured);
  return variant->standalone(call, captured);
}

std::string TraceCache::ir(const IrOptions &options, const Signature &signature,
                           const std::vector<Array> &arrays, const Invocation &invocation) const {
  FlatCall call{invocation, signature.streams, arrays};
  if (options.stage == "stablehlo") {
    const tracing::Standalone function = state_->standalone(signature, call);
    const runtime::BlockingSection translating;
    return runtime::runInterruptibly([function, withLocations = options.locations] {
      return compiler::printStableHLO(function.program, function.name, function.hiddenBytes(),
                                      withLocations);
    });
  }
  Captured captured;
  const std::shared_ptr<Variant> variant = state_->specializeFully(signature, call, captured);
  const runtime::BlockingSection compiling;
  return compiler::printStage(variant->whole().program(), state_->options.name, options.stage,
                              variant->whole().device(), options.locations);
}

std::string TraceCache::explain(const Signature &signature, const std::vector<Array> &arrays,
                                const Invocation &invocation) const {
  FlatCall call{invocation, signature.streams, arrays};
  Captured captured;
  const std::shared_ptr<Variant> variant = state_->specializeFully(signature, call, captured);
  return variant->explain(std::move(call), std::move(captured));
}

Compiled TraceCache::compile(const Signature &signature, const std::vector<Array> &arrays,
                             const Invocation &invocation, std::span<const DType> buffers) const {
  tracing::Standalone function =
      state_->standalone(signature, {invocation, signature.streams, arrays});
  function.readInputsAs(buffers);
  return tracing::compile(std::move(function));
}

void TraceCache::export_to(const std::filesystem::path &path, const ExportOptions &options,
                           const Signature &signature, const std::vector<Array> &arrays,
                           const Invocation &invocation, std::span<const DType> buffers) const {
  tracing::Standalone function =
      state_->standalone(signature, {invocation, signature.streams, arrays});
  function.readInputsAs(buffers);
  tracing::exportTo(path, options, function);
}

std::int64_t TraceCache::trace_count() const { return state_->traces; }
void TraceCache::clear() const { state_->clear(); }

} // namespace tnp::detail
