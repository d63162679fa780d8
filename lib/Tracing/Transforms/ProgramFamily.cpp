// Finds the most special program with symbols of which several static ones are instances.
#include "Tracing/Transforms/ProgramFamily.h"

#include "Core/ExtentScope.h"
#include "Core/ProgramExtents.h"
#include "Runtime/BoundedCache.h"
#include "Tracing/Traces/Trace.h"

#include <algorithm>
#include <map>

namespace tnp::tracing {
using core::Program;

namespace {

/// Two sizes are usual, as for a last, shorter batch, and are best served each by its own program.
constexpr int kStaticMembers = 2;
/// Beyond this the passes take less time than the arithmetic, and do better with known extents.
constexpr std::int64_t kMaxElements = 1 << 20;

/// Calls `visit` with each shape, and each list of starts, at any depth. It may change them.
void forEachShape(Program &program, const std::function<void(Shape &)> &visit) {
  const auto visitFields = [&]<class P>(P &p) {
    if constexpr (requires { p.shape; })
      visit(p.shape);
    if constexpr (requires { p.starts; })
      visit(p.starts);
    if constexpr (requires { p.window; })
      visit(p.window);
    if constexpr (requires { p.spec; })
      visit(p.spec.shape);
    if constexpr (std::same_as<P, core::Iota>) {
      Shape size(p.size);
      visit(size);
      p.size = size.extent(0);
    }
  };
  for (const core::ValueId input : program.inputs)
    visit(program.specs[input].shape);
  for (core::Instruction &step : program.body) {
    for (const core::ValueId result : step.results)
      visit(program.specs[result].shape);
    if (auto *primitive = std::get_if<core::Primitive>(&step.operation))
      std::visit(visitFields, *primitive);
    if (auto *control = std::get_if<core::Control>(&step.operation)) {
      for (Spec &result : control->results)
        visit(result.shape);
      for (std::shared_ptr<const Program> &body : control->bodies) {
        auto copy = std::make_shared<Program>(*body);
        forEachShape(*copy, visit);
        body = std::move(copy);
      }
    }
  }
}

/// `program`, with `extents` in the order in which `forEachShape` finds them.
Program withExtents(Program program, std::span<const Extent> extents) {
  forEachShape(program, [&](Shape &shape) {
    shape = Shape(extents.begin(), extents.begin() + std::ssize(shape));
    extents = extents.subspan(shape.size());
  });
  return program;
}

/// A loop is compiled for its extents whatever happens here, and a call's type rule is not ours.
bool isStraightLine(const Program &program) {
  using Kind = core::Control::Kind;
  return std::ranges::all_of(program.body, [](const core::Instruction &step) {
    const auto *control = std::get_if<core::Control>(&step.operation);
    if (!control)
      return !std::holds_alternative<core::Call>(step.operation);
    return control->kind != Kind::For && control->kind != Kind::While &&
           std::ranges::all_of(control->bodies,
                               [](const auto &body) { return isStraightLine(*body); });
  });
}

/// Asks each type rule, which records the equations that the symbols need. Says if all hold.
bool unifyTypes(const Program &program) {
  return std::ranges::all_of(program.body, [&](const core::Instruction &step) {
    if (const auto *control = std::get_if<core::Control>(&step.operation))
      return std::ranges::all_of(control->bodies,
                                 [](const auto &body) { return unifyTypes(*body); });
    const auto *primitive = std::get_if<core::Primitive>(&step.operation);
    std::vector<const Spec *> operands;
    for (const core::ValueId operand : step.operands)
      operands.push_back(&program.specs[operand]);
    return !primitive || core::inferSpec(*primitive, operands) == program.specs[step.results[0]];
  });
}

/// What the members of a family have had in common so far.
struct Generalization {
  /// The value of each symbol that makes `extents` into `given`, if there are such.
  std::optional<std::vector<std::int64_t>> match(std::span<const Extent> given) const {
    std::vector<std::int64_t> values;
    for (std::size_t position = 0; position < given.size(); ++position) {
      const std::int64_t number = given[position].value();
      const core::Atom *symbol = core::asAtom(extents[position]);
      // An empty axis, or one that broadcasts, makes another kind of program.
      if (symbol && symbol->index == values.size())
        values.push_back(std::max<std::int64_t>(number, 2));
      if (number != core::evaluate(extents[position], values))
        return std::nullopt;
    }
    const auto holds = [&](const core::ExtentGuard &guard) {
      return guard.condition.holdsFor(core::evaluate(guard.condition.extent, values));
    };
    return std::ranges::all_of(guards, holds) ? std::optional(values) : std::nullopt;
  }

  /// Each is a number, or one symbol.
  std::vector<Extent> extents;
  int members = 0;
  std::vector<core::ExtentGuard> guards = {};
  /// Empty until there are enough members, or if the transformation has brought in a loop.
  Programs results = {};
  bool hasLoops = false;
};

struct Family {
  /// Threads that replace it at once lose nothing but time.
  mutable std::shared_ptr<const Generalization> latest;
  /// It guards only that pointer.
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();

  std::shared_ptr<const Generalization> get() const {
    const runtime::ForkSafeLock lock(*mutex);
    return latest;
  }
  void set(std::shared_ptr<const Generalization> next) const {
    const runtime::ForkSafeLock lock(*mutex);
    latest.swap(next);
  }
};

/// A program of eager code has no computed extents to check.
struct NoChecker final : core::ExtentScope::Checker {
  void check(const core::Condition &, abi::ErrorKind, const core::Message &) override {}
};

/// One symbol for the places that were equal before and are equal in `given`, unless they stay.
std::vector<Extent> join(std::span<const Extent> before, std::span<const Extent> given,
                         core::ExtentScope &scope) {
  std::map<std::int64_t, std::map<Extent, Extent, core::ExpressionOrder>> symbols;
  std::vector<Extent> joined(given.begin(), given.end());
  for (std::size_t position = 0; position < given.size(); ++position)
    if (const std::int64_t number = given[position].value();
        number > 1 && !core::areIdentical(before[position], number)) {
      if (!symbols[number].contains(before[position]))
        symbols[number][before[position]] = scope.addOpen(number, number, core::kMaxExtent);
      joined[position] = symbols[number][before[position]];
    }
  return joined;
}

} // namespace

Programs transformAsFamily(const Program &program, const std::string &key,
                           const std::function<Programs(const Program &)> &transform) {
  const auto isLarge = [](const Spec &spec) {
    return core::elementCount(spec.shape) > kMaxElements;
  };
  if (Trace::current() || !core::isStatic(program) || !isStraightLine(program) ||
      std::ranges::any_of(program.specs, isLarge))
    return transform(program);

  std::vector<Extent> given;
  Program skeleton = program;
  forEachShape(skeleton, [&](Shape &shape) {
    for (std::int64_t &extent : shape)
      given.emplace_back(std::exchange(extent, 0));
  });
  const auto family =
      runtime::BoundedCache<Family>::get(skeleton.fingerprint() + key, [] { return Family(); });
  const std::shared_ptr<const Generalization> known = family->get();
  if (known && known->hasLoops)
    return transform(program);
  if (const auto values = known && !known->results.empty() ? known->match(given) : std::nullopt) {
    Programs results = known->results;
    const core::Replacement valueOf = [&](const core::Atom &atom) -> std::optional<Extent> {
      if (atom.dependsOnComputed)
        return std::nullopt;
      return core::evaluate(extentOf(atom), *values);
    };
    for (Program &result : results)
      core::mapExtents(result, [&](Extent extent) { return core::substitute(extent, valueOf); });
    return results;
  }

  Generalization next{.extents = given, .members = known ? known->members + 1 : 1};
  if (known) {
    NoChecker checker;
    core::ExtentScope scope(checker);
    scope.mode = core::ExtentScope::Mode::Automatic;
    next.extents = join(known->extents, given, scope);
    const Program general = withExtents(program, next.extents);
    if (next.members > kStaticMembers && unifyTypes(general)) {
      next.guards = scope.guards;
      next.results = transform(core::withSimplifiedExtents(general));
      next.hasLoops = !std::ranges::all_of(next.results, isStraightLine);
    }
  }
  const bool isGeneral = !next.results.empty() && next.match(given);
  family->set(std::make_shared<const Generalization>(std::move(next)));
  return isGeneral ? transformAsFamily(program, key, transform) : transform(program);
}

} // namespace tnp::tracing
