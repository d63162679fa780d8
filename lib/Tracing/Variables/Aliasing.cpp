// Groups variables by their storage or by their addresses, and finds each group's root.
#include "Tracing/Variables/Aliasing.h"

#include "Array/ViewSteps.h"
#include "Core/Text.h"
#include "Tracing/Variables/Choices.h"
#include "Tracing/Variables/Imports.h"

#include <bit>
#include <numeric>

namespace tnp {
namespace tracing {

std::size_t positionOf(const std::vector<Variable> &variables, const Variable &variable) {
  return std::ranges::find(variables, &viewOf(variable),
                           [](const Variable &each) { return &viewOf(each); }) -
         variables.begin();
}

const Variable &withoutTracedIndices(const Variable &variable) {
  const Derivation *derivation = storageOf(variable).derivation.get();
  return derivation ? withoutTracedIndices(derivation->parent) : variable;
}

/// Its elements, if they are in the application's memory and show each write to that. For a view
/// with steps, those where the steps start.
static std::optional<Array> memoryOf(const Variable &variable) {
  Storage &storage = storageOf(variable);
  if (storage.memory)
    return viewAt(*storage.memory, baseOf(viewOf(variable).layout));
  if (storage.isWriteable || !isLent(storage.value))
    return std::nullopt;
  const Recorder::Suspension unobserved;
  const Layout &layout = viewOf(variable).layout;
  Array value = load(layout.step ? makeView(variable, baseOf(layout)) : variable);
  return isLent(value) ? std::optional(std::move(value)) : std::nullopt;
}

static bool mayOverlap(const Variable &first, const Variable &second) {
  const Variable &a = withoutTracedIndices(first), &b = withoutTracedIndices(second);
  if (&storageOf(a) == &storageOf(b))
    return mayOverlap(viewOf(a).layout, viewOf(b).layout);
  const std::optional<Array> x = memoryOf(a), y = x ? memoryOf(b) : std::nullopt;
  return x && y && x->device() == y->device() && mayOverlap(Layout::of(*x), Layout::of(*y));
}

std::optional<Layout> layoutIn(const Variable &root, const Variable &variable) {
  if (&storageOf(root) == &storageOf(variable))
    return viewOf(variable).layout;
  const std::optional<Array> all = memoryOf(root), own = all ? memoryOf(variable) : std::nullopt;
  if (!all || !own || own->size() == 0 || own->device() != all->device())
    return std::nullopt;
  Layout layout = Layout::of(*own, nodeOf(*all).data);
  const auto [begin, end] = layout.bytes();
  if (begin < 0 || std::cmp_greater(end, bytesOf(all->spec())))
    return std::nullopt;
  const auto each = static_cast<std::int64_t>(itemsize(own->dtype()));
  if (itemsize(own->dtype()) != itemsize(all->dtype()) || layout.offset % each != 0)
    core::fail<TracerError>("arrays of ", own->dtype(), " and ", all->dtype(),
                            " share memory, and traced code writes to one of them; pass a copy");
  return replayed(viewOf(variable).layout, layout);
}

bool liesInAny(const std::vector<Variable> &roots, const Variable &variable) {
  return std::ranges::any_of(roots, [&](const Variable &root) {
    return layoutIn(root, withoutTracedIndices(variable)).has_value();
  });
}

static Variable rootAround(const std::vector<Variable> &group) {
  const Variable &first = group.front();
  if (std::ranges::all_of(
          group, [&](const Variable &other) { return &storageOf(other) == &storageOf(first); })) {
    connectWatched(storageOf(first));
    return rootOf(first);
  }
  // Each was made on the application's memory by itself. They overlap, so it is one allocation,
  // and the lender of any one keeps it alive.
  const Array any = memoryOf(first).value();
  Layout::Range all = Layout::of(any).bytes();
  for (const Variable &member : group) {
    const auto [begin, end] = Layout::of(memoryOf(member).value()).bytes();
    all = {std::min(all.begin, begin), std::max(all.end, end)};
  }
  const auto length = (all.end - all.begin) / static_cast<std::int64_t>(itemsize(any.dtype()));
  const Layout span{{length, any.dtype()}, 1, all.begin - Layout::of(any).offset};
  return detail::make_variable(viewAt(any, span), {.home = 0, .writes = detail::Writes::through});
}

Aliasing::Aliasing(std::span<const Variable> variables, std::span<const Use> uses) {
  std::vector<Variable> locals;
  locals.reserve(variables.size());
  for (const Variable &variable : variables)
    locals.push_back(localFor(variable));

  // A group goes by the position of one of its members. Those that are in none are at -1.
  std::vector<std::int64_t> groups(locals.size(), -1);
  for (std::int64_t own = 0; own < std::ssize(locals); ++own) {
    // What an inner trace assumes of a variable, the trace around it does too. It learns of a
    // write when that is passed on.
    if (Trace::current()) {
      Use passed = uses[own];
      passed.isWritten = false;
      storageOf(locals[own]).use |= passed;
    }
    if (!dependsOnAliasing(uses[own]))
      continue;
    if (uses[own].isWritten && choiceNodeOf(locals[own]))
      for (const Variable &other : locals)
        for (const Variable &root : rootsThatLink(locals[own], other))
          if (positionOf(linked, root) == linked.size())
            linked.push_back(root);
    if (uses[own].assumesRowMajor && !locals[own].is_contiguous() && groups[own] < 0)
      groups[own] = own;
    for (std::int64_t other = 0; other < std::ssize(locals); ++other) {
      if (other == own || !mayOverlap(locals[own], locals[other]))
        continue;
      groups[own] = groups[own] < 0 ? own : groups[own];
      if (const std::int64_t joining = std::exchange(groups[other], groups[own]); joining >= 0)
        std::ranges::replace(groups, joining, std::int64_t{groups[own]});
    }
  }

  for (std::int64_t group = 0; group < std::ssize(locals); ++group) {
    if (groups[group] != group)
      continue;
    std::vector<Variable> members;
    for (std::size_t own = 0; own < locals.size(); ++own)
      if (groups[own] == group)
        members.push_back(withoutTracedIndices(locals[own]));
    if (!std::ranges::all_of(members, [&](const Variable &x) { return liesInAny(roots, x); }))
      roots.push_back(rootAround(members));
  }

  // Each variable that lies in a root becomes a view of it, also one that overlaps no other.
  for (const Variable &root : roots) {
    appendKey(viewOf(root).layout, key);
    for (std::size_t own = 0; own < locals.size(); ++own) {
      const std::optional<Layout> layout = layoutIn(root, withoutTracedIndices(locals[own]));
      key.push_back(layout ? static_cast<std::int64_t>(positionOf(locals, locals[own])) : -1);
      if (!layout)
        continue;
      key.push_back(viewOf(locals[own]).isWriteable ? 1 : 0);
      appendKey(*layout, key);
    }
  }
}

} // namespace tracing

bool detail::may_overlap(const Variable &a, const Variable &b) {
  using namespace tracing;
  if (tracing::mayOverlap(a, b))
    return true;
  const Variable first = localFor(a), second = localFor(b);
  if (current_trace() != 0)
    storageOf(first).use.needsIdentity = storageOf(second).use.needsIdentity = true;
  return tracing::mayOverlap(first, second) || !rootsThatLink(first, second).empty();
}

} // namespace tnp
