// Checks the steps of a guard, and says which one failed.
#include "PathGuard.h"

#include "Watcher.h"

#include <algorithm>
#include <array>

namespace tnp::python {
using Kind = Access::Kind;

namespace {

/// The value of each step that a check has passed or skipped. It owns them, since some are copies.
class StepValues {
public:
  explicit StepValues(std::size_t steps) : many(steps > kOnTheStack ? steps : 0) {}
  StepValues(const StepValues &) = delete;
  StepValues &operator=(const StepValues &) = delete;
  ~StepValues() {
    for (PyObject *value : std::span(values, count))
      Py_XDECREF(value);
  }

  nb::handle add(nb::object value) { return values[count++] = value.release().ptr(); }
  std::uint32_t size() const { return count; }
  PyObject *const *data() const { return values; }

private:
  /// Most functions have no more steps, and their check then allocates nothing.
  static constexpr std::size_t kOnTheStack = 128;

  std::array<PyObject *, kOnTheStack> few;
  std::vector<PyObject *> many;
  PyObject **const values = many.empty() ? few.data() : many.data();
  std::uint32_t count = 0;
};

} // namespace

bool PathGuard::stepsPass(std::span<Variable> captured) const {
  if (unsettled) {
    failed = unsettled;
    return false;
  }
  const std::span all(steps);
  StepValues values(all.size());
  const Findings findings{values.data(), captured};
  while (values.size() < all.size()) {
    const Step &step = all[values.size()];
    const nb::handle value = values.add(
        step.access.from(step.owner == Step::kNoOwner ? nullptr : values.data()[step.owner]));
    if (step.left && meets(value, *step.left)) {
      while (values.size() < step.end)
        values.add({});
    } else if (!meets(value, step.expected, findings)) {
      failed = values.size() - 1;
      return false;
    } else if (step.isKept) {
      Watcher::noteKept(value);
    }
  }
  return true;
}

bool PathGuard::holds(std::span<Variable> captured) const {
  // Only the steps tell a trace around this call what it now holds on to.
  const bool isTracing = detail::current_trace() != 0;
  if ((isTracing || !pins || !pins->hold()) && !stepsPass(captured)) {
    PresentCall::innermost().wasRefused = true;
    return false;
  }
  failed.reset();
  if (isTracing)
    Watcher::noteReuse(runs);
  return true;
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
        ((above == Kind::Namespace || above == Kind::ThreadNamespace) && key))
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
