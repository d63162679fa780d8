// A function's table of specializations, by signature.
#include "tnp/function.h"

#include "Core/Text.h"
#include "Core/Warnings.h"
#include "Trace/Specialization.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace tnp::detail {
using trace::Specialization;

/// A few signatures are normal, as for a last, shorter batch. This many suggest a mistake.
constexpr std::int64_t kRetracesBeforeWarning = 5;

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
  explicit State(FunctionOptions options) : options(std::move(options)) {}

  std::shared_ptr<Specialization> specialize(const Signature &signature,
                                             const std::vector<Array> &arrays, const Body &body) {
    if (auto found = find(signature))
      return found;
    // Callers with a new signature queue here, so that one of them traces it.
    const std::scoped_lock tracing(tracingMutex);
    if (auto found = find(signature))
      return found;
    auto made = std::make_shared<Specialization>(options.name, arrays, body);
    ++traces;
    if (!made->capturesTracedValue()) {
      warnIfUnstable(signature);
      const std::scoped_lock lock(tableMutex);
      table.emplace(signature, made);
    }
    return made;
  }

  void clear() {
    const std::scoped_lock lock(tableMutex);
    table.clear();
  }

  const FunctionOptions options;
  std::atomic<std::int64_t> traces = 0;

private:
  std::shared_ptr<Specialization> find(const Signature &signature) {
    const std::scoped_lock lock(tableMutex);
    const auto found = table.find(signature);
    return found == table.end() ? nullptr : found->second;
  }

  void warnIfUnstable(const Signature &signature) {
    const std::optional<Signature> previous = std::exchange(latest, signature);
    if (previous && *previous != signature && ++retraces == kRetracesBeforeWarning)
      core::warn(core::text(options.name, ": traced again ", retraces, " times, because argument ",
                            firstDifferentArgument(signature, *previous),
                            " keeps changing; keep its shape and dtype fixed, and pass a number "
                            "that varies as an Array"));
  }

  std::mutex tableMutex;
  std::unordered_map<Signature, std::shared_ptr<Specialization>, HashSignature> table;

  /// A function may call itself while it is traced, with other static arguments.
  std::recursive_mutex tracingMutex;
  std::optional<Signature> latest;
  std::int64_t retraces = 0;
};

TraceCache::TraceCache(FunctionOptions options)
    : state_(std::make_shared<State>(std::move(options))) {}

TraceCache::Result TraceCache::call(const Signature &signature, std::vector<Array> arrays,
                                    const Body &body) const {
  std::shared_ptr<Specialization> specialization = state_->specialize(signature, arrays, body);
  const std::any *structure = &specialization->resultStructure();
  return {specialization->call(std::move(arrays)), {std::move(specialization), structure}};
}

std::string TraceCache::ir(std::string_view stage, const Signature &signature,
                           const std::vector<Array> &arrays, const Body &body) const {
  return jit::printStage(state_->specialize(signature, arrays, body)->program(),
                         state_->options.name, stage);
}

std::int64_t TraceCache::trace_count() const { return state_->traces; }
void TraceCache::clear() const { state_->clear(); }

} // namespace tnp::detail
