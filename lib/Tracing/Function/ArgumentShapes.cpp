// Gives open axes their symbols, and matches the arguments of a call against them.
#include "Tracing/Function/ArgumentShapes.h"

#include "Array/Node.h"
#include "Core/Control.h"
#include "Core/Shapes.h"
#include "Tracing/Bind/Bind.h"
#include "tnp/function.h"

#include <algorithm>
#include <bit>
#include <map>

namespace tnp::tracing {
using Mode = core::ExtentScope::Mode;

static bool hasOpenAxis(const Shape &shape) {
  return std::ranges::any_of(shape.extents(),
                             [](Extent extent) { return OpenAxis::of(extent).has_value(); });
}

bool Declaration::hasOpenAxis() const { return std::ranges::any_of(shapes, tracing::hasOpenAxis); }

Declaration Declaration::of(const Arrays &arguments) {
  Declaration declaration;
  for (const Array &argument : arguments)
    declaration.shapes.push_back(argument.shape());
  // Only the `Spec`s of `compile`, `export_to` and `ir` have open axes and no extents.
  if (declaration.hasOpenAxis())
    declaration.mode = Mode::Abstract;
  return declaration;
}

Declaration Declaration::of(std::string_view function, const std::vector<Spec> &signature,
                            const Arrays &arguments) {
  if (arguments.size() != signature.size())
    core::fail<TypeError>(function, ": the input_signature has ", signature.size(),
                          " arrays, and the call has ", arguments.size());
  Declaration declaration = of(arguments);
  std::map<std::string_view, std::pair<Extent, const Shape *>> named;
  for (std::size_t leaf = 0; leaf < arguments.size(); ++leaf) {
    const Spec &wanted = signature[leaf], &given = arguments[leaf].spec();
    const std::string need = core::text(function, ": the input_signature has ", wanted.dtype,
                                        wanted.shape, " for leaf ", leaf, " of the arguments");
    if (given.dtype != wanted.dtype)
      core::fail<TypeError>(need, ", got ", given.dtype, given.shape, "; use astype");
    if (given.shape.size() != wanted.shape.size())
      core::fail<ValueError>(need, ", got shape ", given.shape);
    if (tracing::hasOpenAxis(given.shape))
      continue;
    for (std::size_t axis = 0; axis < given.shape.size(); ++axis) {
      const Extent extent = given.shape.extent(axis);
      const std::optional<OpenAxis> open = OpenAxis::of(wanted.shape.extent(axis));
      if (!open) {
        core::require(core::isEqual(extent, wanted.shape.extent(axis)), need, ", got shape ",
                      given.shape);
        continue;
      }
      if (open->bound)
        core::require(core::isAtMost(extent, *open->bound), need, ", with at most ", *open->bound,
                      " along axis ", axis, ", got shape ", given.shape);
      if (open->name.empty())
        continue;
      const auto &[first, other] =
          named.try_emplace(open->name, extent, &given.shape).first->second;
      core::require(core::isEqual(first, extent), function, ": the axes named \"", open->name,
                    "\" must have one extent, got shapes ", *other, " and ", given.shape);
    }
    if (declaration.mode == Mode::Declared)
      declaration.shapes[leaf] = wanted.shape;
  }
  return declaration;
}

/// What the cost model is to assume of an axis that has `extent` now.
static std::int64_t estimateFor(std::int64_t extent, std::int64_t bound) {
  // An axis is left open to grow, and a first call of a few rows must not cost it its vectors.
  constexpr std::int64_t kMinEstimate = 64;
  // Rounding lets runs that start with similar sizes share the code in the disk cache.
  const auto rounded = std::bit_floor(static_cast<std::uint64_t>(extent + extent / 2));
  return std::min(std::max(static_cast<std::int64_t>(rounded), kMinEstimate), bound);
}

/// For an axis of which no call has told anything.
static std::int64_t inventExample(const OpenAxis &axis, std::size_t index) {
  // They differ from each other and from round numbers, so that no guard takes them for equal.
  constexpr std::int64_t kUnbounded = 1009;
  return (axis.bound ? (*axis.bound / 2) | 1 : kUnbounded) + 2 * static_cast<std::int64_t>(index);
}

ArgumentShapes::ArgumentShapes(const Declaration &declaration, const Arrays &arguments,
                               core::ExtentScope &scope)
    : shapes(declaration.shapes) {
  if (declaration.hasOpenAxis())
    openAxes(declaration, arguments, scope);
  for (const Shape &shape : shapes)
    for (const Extent extent : shape.extents())
      axes.push_back({core::asAtom(extent), core::constantOf(extent)});
}

void ArgumentShapes::openAxes(const Declaration &declaration, const Arrays &arguments,
                              core::ExtentScope &scope) {
  scope.mode = declaration.mode;
  // An axis without a name has a key to itself.
  using Key = std::pair<std::string_view, std::size_t>;
  const auto forEachOpenAxis = [&](const auto &visit) {
    for (std::size_t leaf = 0, count = 0; leaf < shapes.size(); ++leaf)
      for (std::size_t axis = 0; axis < shapes[leaf].size(); ++axis)
        if (const auto open = OpenAxis::of(declaration.shapes[leaf].extent(axis)))
          visit(Key(open->name, open->name.empty() ? ++count : 0), *open, leaf, axis);
  };
  std::map<Key, std::int64_t> bounds;
  forEachOpenAxis([&](const Key &key, const OpenAxis &open, std::size_t, std::size_t) {
    std::int64_t &bound = bounds.try_emplace(key, core::kMaxExtent).first->second;
    bound = std::min(bound, open.bound.value_or(bound));
  });
  std::map<Key, Extent> made;
  forEachOpenAxis([&](const Key &key, const OpenAxis &open, std::size_t leaf, std::size_t axis) {
    if (!made.contains(key)) {
      const std::int64_t bound = bounds[key];
      const std::int64_t example = declaration.mode == Mode::Abstract
                                       ? std::min(inventExample(open, symbols.size()), bound)
                                       : arguments[leaf].shape()[axis];
      made[key] = symbols.emplace_back(scope.addOpen(example, estimateFor(example, bound), bound));
      names.emplace_back(open.name);
    }
    shapes[leaf].set(axis, made[key]);
  });
}

Declaration ArgumentShapes::generalizedFor(const Arrays &arguments) const {
  Declaration declaration = Declaration::of(arguments);
  declaration.mode = Mode::Automatic;
  for (std::size_t leaf = 0; leaf < shapes.size(); ++leaf)
    for (std::size_t axis = 0; axis < shapes[leaf].size(); ++axis)
      if (!core::areIdentical(shapes[leaf].extent(axis), arguments[leaf].shape().extent(axis)))
        declaration.shapes[leaf].set(axis, OpenAxis());
  return declaration;
}

bool ArgumentShapes::bind(const Arrays &arguments, Values &values) const {
  // The signature holds the ranks.
  const Axis *wanted = axes.data();
  for (std::size_t leaf = 0; leaf < shapes.size(); ++leaf) {
    const Shape &given = arguments[leaf].shape();
    if (!given.is_static())
      return false;
    for (const std::int64_t extent : given) {
      const auto [symbol, number] = *wanted++;
      // The symbols were made in this very order.
      if (symbol && symbol->index == values.size())
        values.push_back(std::min(extent, symbol->range.highest));
      if (extent != (symbol ? values[symbol->index] : number))
        return false;
    }
  }
  return true;
}

void ArgumentShapes::raise(const core::ExtentGuard &guard, const Values &values) {
  const std::string message =
      core::Message::fill(guard.message.format, core::evaluate(guard.message.shown, values));
  core::raise({message.c_str(), static_cast<std::int64_t>(guard.error.value())});
}

std::string ArgumentShapes::culprit(const Arrays &arguments) const {
  if (admit(arguments, [] { return false; }))
    return "";
  return "its code needs the extent of an open axis as a number, as len(x), range(n) and a branch "
         "on it do; compute with x.shape[0] (in C++, x.extent(0)) instead";
}

} // namespace tnp::tracing

tnp::Array tnp::detail::example_of(const Spec &spec) {
  if (!spec.shape.is_static())
    return arrays::makeTraced(spec, std::make_shared<const std::string>("a Spec"), 0, {});
  core::checkSpec("Spec", spec);
  return tracing::constant(0, spec);
}
