// Gives a trace a local variable for each outer one that it uses.
#include "Tracing/Variables/Imports.h"

#include "Core/Text.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Variables/Aliasing.h"
#include "Tracing/Variables/Choices.h"

namespace tnp::tracing {

Imports &Imports::of(Trace &trace) {
  if (!trace.imports)
    trace.imports = std::make_shared<Imports>(trace);
  return *trace.imports;
}

void Imports::share(const std::vector<Variable> &roots) {
  TNP_ASSERT(imports.empty(), "the shared roots are the first imports");
  for (const Variable &root : roots)
    import(root);
  sharedRoots = roots.size();
  // The links between them hold in here too. They start out stale, since an earlier iteration of a
  // loop may have written to the source.
  for (std::size_t position = 0; position < roots.size(); ++position)
    if (const ChoiceNode *node = storageOf(roots[position]).choice)
      for (const ChoiceNode::Link &link : node->links)
        if (const std::optional<Variable> source = viewOfSharedRoot(link.source))
          Choices::link(imports[position].local, {{link.condition, *source, link.is_whole}});
}

Variable Imports::import(const Variable &outer) {
  Array value = [&] {
    const Recorder::Outside outside(trace);
    return outer.value();
  }();
  // One that has outlived its trace fails where it is used, as any array would.
  if (isTraced(value) && !Trace::isOpen(nodeOf(value).trace))
    return detail::make_variable(std::move(value), {});
  Array standIn = trace.addCapture(value);
  if (positionOf(carried, outer) < carried.size())
    trace.markCarried(standIn);
  Variable local = detail::make_variable(standIn, {.is_scalar = viewOf(outer).isScalar});
  // The local one is row-major, so a reshape gives a view of it where that of a broadcast is a
  // copy. A write to that must get as far as the second trace, which knows the layout.
  viewOf(local).isWriteable = viewOf(outer).isWriteable || !viewOf(outer).layout.isRowMajor();
  storageOf(local).importOf = outer;
  imports.push_back({outer, local, std::move(value), std::move(standIn)});
  return local;
}

std::optional<Variable> Imports::viewOfSharedRoot(const Variable &outer) {
  if (sharedRoots == 0)
    return std::nullopt;
  const auto outside = [&](const Variable &variable) {
    const Recorder::Outside suspended(trace);
    return tracing::localFor(variable);
  };
  const Variable own = outside(outer);
  std::optional<Variable> root;
  std::optional<Layout> layout;
  if (const Derivation *derivation = storageOf(own).derivation.get()) {
    if (const std::optional<Variable> parent = viewOfSharedRoot(derivation->parent)) {
      root = makeDerived(
          {*parent, derivation->items, derivation->read, derivation->select, derivation->write},
          constant(0, storageOf(own).spec));
      layout = viewOf(own).layout;
    }
  } else {
    for (std::size_t shared = 0; shared < sharedRoots && !layout; ++shared) {
      root = imports[shared].local;
      layout = layoutIn(outside(imports[shared].outer), own);
    }
  }
  if (!root || !layout)
    return std::nullopt;
  Variable view = makeView(*root, std::move(*layout));
  viewOf(view).isRoot = viewOf(own).isRoot && viewOf(view).layout == viewOf(*root).layout;
  viewOf(view).isWriteable = viewOf(own).isWriteable;
  viewOf(view).isScalar = viewOf(own).isScalar;
  return view;
}

Variable Imports::localFor(const Variable &outer) {
  if (const auto found = locals.find(&viewOf(outer)); found != locals.end())
    return found->second.second;
  const std::optional<Variable> view = viewOfSharedRoot(outer);
  Variable local = view ? *view : import(outer);
  locals.emplace(&viewOf(outer), std::pair(outer, local));
  return local;
}

void Imports::noteWrite(const Variable &local) {
  const Storage &storage = storageOf(local);
  if (trace.outerWrites == Trace::OuterWrites::Refused)
    core::fail<TracerError>(*trace.identity(),
                            ": cannot write to an array from outside, since a map or a custom "
                            "rule runs its code at no one time; return the new values instead");
  if (storage.importOf || storage.use.isWritten)
    return;
  // A loop's body could have made that memory anew in each iteration, or have found it outside.
  if (trace.outerWrites != Trace::OuterWrites::ToAnyMemory)
    core::fail<TracerError>(*trace.identity(),
                            ": cannot write to another library's memory that it takes in itself; "
                            "call asarray() outside, or make a copy with array()");
  lentAndWritten.push_back(rootOf(local));
  trace.markWritten(storage.memory.value());
}

void requireNoOtherAccess(const Trace &trace, const Variable &variable) {
  const std::optional<Array> &memory = storageOf(variable).memory;
  const auto overlaps = [&](const Array &lent) {
    return mayOverlap(Layout::of(lent, nodeOf(*memory).data), viewOf(variable).layout);
  };
  if (memory && trace.anyLentOperand(overlaps))
    core::fail<TracerError>(*trace.identity(),
                            ": writes to memory that it also captures as another library's array; "
                            "pass that as an argument too, or capture its asarray()");
}

} // namespace tnp::tracing
