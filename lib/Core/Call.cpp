// The registry of targets, and what a call asks of its target.
#include "Core/CallTarget.h"

#include <array>
#include <atomic>

namespace tnp::core {
namespace {

/// A list that only grows at its head. Readers take no lock, so `fork` cannot leave one held, and
/// it needs no constructor, so static initializers can register in any order.
struct Registered {
  const CallTarget *target;
  const Registered *next;
};
constinit std::atomic<const Registered *> newest = nullptr;

const CallTarget *findTarget(std::string_view name) {
  for (const Registered *entry = newest; entry; entry = entry->next)
    if (entry->target->name == name)
      return entry->target;
  return nullptr;
}

const CallTarget *resolve(std::string_view name) {
  const CallTarget *target = findTarget(name);
  if (!target)
    fail<ValueError>("call: no target is registered as \"", name, '"');
  return target;
}

} // namespace

void registerTarget(const CallTarget &target) {
  if (findTarget(target.name))
    fail<ValueError>("call: a target is already registered as \"", target.name,
                     "\"; choose another name");
  auto *const entry = new Registered{&target, newest};
  while (!newest.compare_exchange_weak(entry->next, entry)) {
  }
}

Call::Call(std::string_view name, CallAttributes attributes)
    : target(resolve(name)), attributes(std::move(attributes)),
      hasEffect(target->traits.hasEffect) {}

std::string_view Call::name() const { return target->name; }

void Call::failForAttribute(std::string_view key, const CallAttribute &wanted) const {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"a bool", "an integer", "a float", "a string", "a list of integers"});
  static_assert(kKinds.size() == std::variant_size_v<CallAttribute>);
  fail<ValueError>(name(), ": needs the attribute ", key, " as ", kKinds[wanted.index()]);
}

struct CallSite::Parts {
  Parts(Call made, std::vector<Spec> taken, std::optional<std::vector<Spec>> given)
      : call(std::move(made)), operands(std::move(taken)),
        results(given ? std::move(*given) : call.target->inferResults(call, operands)) {}

  Call call;
  std::vector<Spec> operands, results;
};

CallSite::CallSite(std::shared_ptr<const Parts> parts)
    : call(parts->call), operands(parts->operands), results(parts->results),
      parts(std::move(parts)) {}

CallSite::CallSite(Call call, std::vector<Spec> operands)
    : CallSite(std::make_shared<const Parts>(std::move(call), std::move(operands), std::nullopt)) {
  for (const Spec &result : results)
    checkSpec(this->call.name(), result);
}

CallSite::CallSite(Call call, std::vector<Spec> operands, std::vector<Spec> results)
    : CallSite(std::make_shared<const Parts>(std::move(call), std::move(operands),
                                             std::move(results))) {}

} // namespace tnp::core
