// What a `Variable` says of itself, and the views that functions make of it.
#include "Array/Placement.h"
#include "Array/ViewSteps.h"
#include "Core/Text.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Variables/Imports.h"

namespace tnp {
using namespace tracing;

Variable::Variable(Array value) {
  const auto writes = value.is_lent() ? detail::Writes::refused : detail::Writes::own_copy;
  view_ = detail::make_variable(std::move(value), {.writes = writes}).view_;
}

Array Variable::value() const {
  return detail::current_trace() == 0 ? load(*this) : load(localFor(*this));
}

const Spec &Variable::spec() const { return view_->layout.spec; }
Extent Variable::extent(std::int64_t axis) const {
  if (axis < -ndim() || axis >= ndim())
    core::fail<AxisError>("extent: axis ", axis, " is out of range for ", ndim(), " axes");
  return shape().extent(axis < 0 ? axis + ndim() : axis);
}
std::int64_t Variable::size() const { return view_->layout.size(); }
Device Variable::device() const { return view_->device; }
bool Variable::is_writeable() const { return view_->isWriteable; }

/// A trace that asks about its argument's layout gets the answer for a row-major one.
static const Layout &assumedLayoutOf(const Variable &variable) {
  if (detail::current_trace() == storageOf(variable).home && detail::current_trace() != 0)
    storageOf(variable).use.assumesRowMajor = true;
  return viewOf(variable).layout;
}

const Shape &Variable::strides() const {
  // Anything may follow from the answer, so a variable with other strides needs its own trace.
  if (detail::current_trace() != 0 && detail::current_trace() == storageOf(*this).home)
    storageOf(*this).use.needsIdentity = true;
  return assumedLayoutOf(*this).strides;
}

bool Variable::is_contiguous() const { return assumedLayoutOf(*this).isRowMajor(); }

namespace {

using ViewFunction = std::function<Arrays(const Array &)>;
using Layouts = std::vector<std::optional<Layout>>;

/// Whether going from one shape to the other does more than add or drop axes of one element.
bool regroups(const Shape &from, const Shape &to) {
  const auto longAxesOf = [](const Shape &shape) {
    Shape kept;
    for (const Extent extent : shape.extents())
      if (!core::surelyEqual(extent, 1))
        kept.push_back(extent);
    return kept;
  };
  return !core::surelyEqual(longAxesOf(from), longAxesOf(to));
}

/// The layout of each of `results` that is a view of `source`, which has the layout of `variable`.
/// They were computed by the instructions of the innermost trace from the `first` on.
Layouts followInstructions(const Variable &variable, const Array &source, std::size_t first,
                           const Arrays &results) {
  const Trace &trace = *Trace::current();
  std::unordered_map<core::ValueId, Layout> layouts{
      {nodeOf(source).value, viewOf(variable).layout}};
  for (const core::Instruction &step : std::span(trace.program().body).subspan(first)) {
    const auto *primitive = std::get_if<core::Primitive>(&step.operation);
    if (!primitive || step.operands.size() != 1 || !layouts.contains(step.operands[0]))
      continue;
    const Layout &operand = layouts.at(step.operands[0]);
    if (const auto *reshape = std::get_if<core::Reshape>(primitive);
        reshape && regroups(operand.spec.shape, reshape->shape))
      assumedLayoutOf(variable);
    if (std::optional<Layout> layout = operand.after(*primitive))
      layouts.emplace(step.results[0], std::move(*layout));
  }
  Layouts found;
  for (const Array &result : results) {
    const auto layout = layouts.find(nodeOf(result).value);
    const bool isView = nodeOf(result).trace == trace.identity() && layout != layouts.end();
    found.push_back(isView ? std::optional(layout->second) : std::nullopt);
  }
  return found;
}

/// Applies `function` to the value of `variable`, and finds the layouts of its results.
std::pair<Arrays, Layouts> applyTo(const Variable &variable, const ViewFunction &function) {
  const Array value = load(variable);
  if (Trace *trace = Trace::current()) {
    const Array source = nodeOf(value).trace == trace->identity() ? value : alias(value);
    const std::size_t first = trace->program().body.size();
    Arrays results = function(source);
    Layouts layouts = followInstructions(variable, source, first, results);
    return {std::move(results), std::move(layouts)};
  }

  Arrays results = function(value);
  const Layout &own = viewOf(variable).layout;
  // Mostly the value lies in memory as the layout says, and then so do the results.
  if (concreteNodeOf(value).strides == own.strides &&
      placeOfView(viewOf(variable)) == value.device()) {
    Layouts layouts;
    for (const Array &result : results)
      layouts.push_back(&ownerOf(result) == &ownerOf(value)
                            ? std::optional(Layout::of(result, nodeOf(value).data - own.offset))
                            : std::nullopt);
    return {std::move(results), std::move(layouts)};
  }
  // But `zeros` stores a single element, and in another device's scope the results are copies.
  Trace trace("view");
  const Array source = trace.addArgument(own.spec, false, value.device());
  Layouts layouts = followInstructions(variable, source, 0, function(source));
  return {std::move(results), std::move(layouts)};
}

} // namespace

std::vector<Variable> Variable::views(const ViewFunction &function) const {
  const Variable local = localFor(*this);
  // No write comes between the reading of the value and the making of its views.
  const std::scoped_lock lock(storageOf(local).lock);
  auto [results, layouts] = applyTo(local, function);
  std::vector<Variable> made;
  made.reserve(results.size());
  for (std::size_t position = 0; position < results.size(); ++position) {
    if (std::optional<Layout> &layout = layouts[position]) {
      made.push_back(makeView(local, std::move(*layout), results[position]));
    } else {
      made.push_back(detail::make_variable(unshared(results[position]), {}));
      if (Trace::current())
        storageOf(made.back()).copiedFrom = viewOf(local).storage;
    }
  }
  return made;
}

Variable Variable::view(const std::function<Array(const Array &)> &function) const {
  // Mostly the result lies in the storage's own buffer, and then its header is its layout.
  if (detail::is_unobserved() && !device().is_gpu()) {
    const Storage &storage = storageOf(*this);
    const std::scoped_lock lock(storageOf(*this).lock);
    const Array value = load(*this);
    if (!isTraced(value) && isRowMajor(nodeOf(storage.value)) &&
        &ownerOf(value) == &ownerOf(storage.value)) {
      const Array result = function(value);
      if (&ownerOf(result) != &ownerOf(value))
        return detail::make_variable(unshared(result), {});
      return makeView(*this, Layout::of(result, nodeOf(storage.value).data), result);
    }
  }
  return views([&](const Array &value) { return Arrays{function(value)}; }).front();
}

bool detail::is_scalar(const Variable &variable) {
  if (current_trace() != 0)
    storageOf(localFor(variable)).use.assumesKind = true;
  return viewOf(variable).isScalar;
}

void detail::set_writeable(const Variable &variable, bool writeable) {
  View &view = viewOf(variable);
  if (writeable && (!view.storage->isWriteable || view.layout.repeats()))
    core::fail<ValueError>("setflags: a broadcast or read-only memory cannot become writeable");
  view.isWriteable = writeable;
}

bool detail::is_same_variable(const Variable &a, const Variable &b) {
  return &viewOf(a) == &viewOf(b);
}

bool detail::have_same_storage(const Variable &a, const Variable &b) {
  return current_trace() == 0 ? &storageOf(a) == &storageOf(b)
                              : &storageOf(localFor(a)) == &storageOf(localFor(b));
}

bool detail::have_same_elements(const Variable &a, const Variable &b) {
  const auto areSame = [](const Variable &first, const Variable &second) {
    return &storageOf(first) == &storageOf(second) && viewOf(first).layout == viewOf(second).layout;
  };
  return current_trace() == 0 ? areSame(a, b) : areSame(localFor(a), localFor(b));
}

std::int64_t detail::offset_of(const Variable &variable) {
  return mapped(viewOf(variable).layout, &Extent::value).offset;
}

} // namespace tnp
