// Checks the steps of a guard, and says which one failed.
#include "PathGuard.h"

#include "Watcher.h"

#include <algorithm>
#include <array>

namespace tnp::python {
using Kind = Access::Kind;

/// Most functions need no more steps, and their check then allocates nothing.
constexpr std::size_t kStepsOnTheStack = 16;

std::optional<std::uint32_t> PathGuard::firstFailure(std::span<Variable> captured) const {
  std::array<nb::object, kStepsOnTheStack> few;
  std::vector<nb::object> many(steps.size() > few.size() ? steps.size() : 0);
  nb::object *const values = many.empty() ? few.data() : many.data();
  const Findings findings{{values, steps.size()}, captured};

  for (std::uint32_t i = 0; i < steps.size();) {
    const Step &step = steps[i];
    values[i] = step.access.from(step.owner == Step::kNoOwner ? nb::handle() : values[step.owner]);
    if (step.left && meets(values[i], *step.left))
      i = step.end;
    else if (meets(values[i], step.expected, findings))
      ++i;
    else
      return i;
  }
  return std::nullopt;
}

bool PathGuard::holds(std::span<Variable> captured) const {
  const std::optional<std::uint32_t> failure = unsettled ? unsettled : firstFailure(captured);
  if (failure)
    PresentCall::innermost().wasRefused = true;
  else if (detail::current_trace() != 0)
    Watcher::noteReuse(runs);
  failed = failure;
  return !failure;
}

/// The path as the user would write it, from the nearest global, cell or argument on.
std::string PathGuard::pathTo(std::uint32_t step) const {
  std::string path;
  for (; step != Step::kNoOwner; step = steps[step].owner) {
    const auto &[kind, key, index, root] = steps[step].access;
    const std::uint32_t owner = steps[step].owner;
    const Kind above = owner == Step::kNoOwner ? Kind::Root : steps[owner].access.kind;
    const auto name = [&] { return std::string(nb::str(key).c_str()); };
    if (kind == Kind::Root || kind == Kind::Cell || (above == Kind::Globals && key) ||
        above == Kind::Arguments)
      return name() + path;
    if (kind == Kind::Attribute || kind == Kind::ClassAttribute ||
        (above == Kind::Namespace && key))
      path.insert(0, "." + name());
    else if (kind == Kind::Item)
      path.insert(0, "[" + std::string(nb::repr(key).c_str()) + "]");
    else if (kind == Kind::Index)
      path.insert(0, "[" + std::to_string(index) + "]");
    else if (kind == Kind::Values && !path.empty())
      path.insert(0, ".values()");
    else if (kind == Kind::Defaults || kind == Kind::KeywordDefaults)
      path.insert(0, kind == Kind::Defaults ? ".__defaults__" : ".__kwdefaults__");
  }
  return path;
}

static std::string_view remedyFor(const Expectation &expected) {
  if (std::holds_alternative<expect::Buffer>(expected))
    return "make it a tnp array, whose values may change without a new trace";
  if (std::holds_alternative<expect::Captured>(expected) ||
      std::holds_alternative<expect::ArrayLike>(expected))
    return "keep its shape and dtype fixed";
  if (const auto *equal = std::get_if<expect::Equal>(&expected); equal && isNumber(equal->value))
    return "keep a number that varies in a tnp array, or pass it to `jit` as an argument";
  return "keep it fixed, and what varies in tnp arrays of a fixed shape and dtype";
}

std::string PathGuard::culprit() const {
  if (!failed)
    return "";
  const std::uint32_t step = *failed;
  return "`" + pathTo(step) + "` keeps changing; " + std::string(remedyFor(steps[step].expected));
}

} // namespace tnp::python
