// The graph's growth as code runs, and through containers. ReadGraphObjects.cpp has the attributes.
#include "ReadGraph.h"

#include "Values.h"

#include <algorithm>

namespace tnp::python {
using Kind = Access::Kind;

std::size_t ReadGraph::HashEdgeKey::operator()(const EdgeKey &key) const {
  constexpr std::size_t kOddMultiplier = 0x9E3779B97F4A7C15;
  return (reinterpret_cast<std::size_t>(key.owner) * kOddMultiplier) +
         reinterpret_cast<std::size_t>(key.key) + key.index + static_cast<std::size_t>(key.kind);
}

ReadGraph::ReadGraph(nb::handle function, const PresentCall::Objects &objects) {
  static const nb::handle kSelf = interned("self");
  Node &origin = nodes.emplace_back(0);
  addRoot(function, PyFunction_Check(function.ptr())
                        ? reinterpret_cast<PyFunctionObject *>(function.ptr())->func_name
                        : kSelf);
  for (const auto &[name, object] : objects.fixed)
    if (!PyType_Check(object.ptr()) || originOfClass(object) != Origin::Library)
      addRoot(object, name);
  for (Py_ssize_t position = 0; const auto &[name, _] : objects.interchangeable) {
    Node &all = follow(origin, {Kind::Arguments}, Use::kValue);
    follow(all, {Kind::Index, name, position++}, Use::kWhole).isInterchangeable = true;
  }
  drain();
}

ReadGraph::Node &ReadGraph::nodeFor(const nb::object &value) {
  if (!value || isPlain(value))
    return nodes.emplace_back(nodes.size(), value, /*isPlain=*/true);
  Node *&node = nodesByAddress[value.ptr()];
  if (!node) {
    const bool isTemporary = Py_REFCNT(value.ptr()) == 1;
    node = &nodes.emplace_back(nodes.size(), value, /*isPlain=*/false, isTemporary);
  }
  return *node;
}

ReadGraph::Node &ReadGraph::follow(Node &owner, const Access &access, Use::Flags flags,
                                   const Use *use) {
  const void *const key = access.kind == Kind::Root ? access.root.get().ptr() : access.key.ptr();
  Edge *&edge = edgesByKey[{&owner, access.kind, key, access.index}];
  if (!edge) {
    const bool wasMissing =
        isClosed && access.kind != Kind::Namespace && access.kind != Kind::ThreadNamespace;
    Node &target = nodeFor(wasMissing ? nb::object() : access.from(owner.value));
    edge = &edges.emplace_back(access, 0, &target);
    (owner.lastEdge ? owner.lastEdge->next : owner.firstEdge) = edge;
    owner.lastEdge = edge;
  }
  flags |= use ? use->flags : 0;
  edge->uses |= flags;
  if (!edge->target->isPlain && (flags & (Use::kValue | Use::kCounted | Use::kImplicit)))
    tasks.push_back({edge->target, use, flags});
  return *edge->target;
}

ReadGraph::Node &ReadGraph::addRoot(nb::handle object, nb::handle name) {
  return follow(nodes.front(), {Kind::Root, nb::borrow(name), 0, Reference(object)}, Use::kWhole);
}

void ReadGraph::addModule(nb::handle module) {
  if (module && originOfGlobals(PyModule_GetDict(module.ptr())) != Origin::Library)
    addRoot(module, nb::getattr(module, "__name__", nb::str("module")));
}

void ReadGraph::drain() {
  while (!tasks.empty()) {
    const Task task = tasks.back();
    tasks.pop_back();
    apply(*task.node, task.flags, task.use);
  }
}

void ReadGraph::apply(Node &node, Use::Flags flags, const Use *use) {
  PyObject *const value = node.value.ptr();
  if (arrayIn(value))
    return;
  if (!std::exchange(node.isKnown, true))
    introduce(node);
  // The methods of a subclass get at the items through `self`, which is a local.
  if (PyType_HasFeature(Py_TYPE(value), Py_TPFLAGS_HEAPTYPE))
    flags |= Use::kWhole;
  if (use && !use->items.empty() && isOtherCollection(value))
    flags |= Use::kWhole;
  const Use::Flags fresh = flags & ~node.followed;
  node.followed |= flags;

  if ((fresh & Use::kAttributes) && ownersByNode.contains(&node))
    readAllAttributes(*ownersByNode[&node]);
  if (PyDict_Check(value))
    applyToDict(node, fresh, use);
  else if (PyList_Check(value) || PyTuple_Check(value) || isOtherCollection(value))
    applyToSequence(node, fresh, use);
  else if (node.elements)
    applyToBuffer(node, flags, use);
}

void ReadGraph::applyToDict(Node &node, Use::Flags fresh, const Use *use) {
  if (fresh & Use::kLength)
    follow(node, {Kind::Length}, Use::kValue);
  if (fresh & Use::kContents) {
    follow(node, {Kind::Keys}, Use::kWhole);
    follow(node, {Kind::Values}, Use::kWhole);
  }
  if (use)
    for (const auto &[key, itemUse] : use->items)
      follow(node, {Kind::Item, key}, Use::kOptional, &itemUse);
}

void ReadGraph::applyToSequence(Node &node, Use::Flags fresh, const Use *use) {
  PyObject *const value = node.value.ptr();
  if (fresh & Use::kLength)
    follow(node, {Kind::Length}, Use::kValue);
  if (isOtherCollection(value)) {
    if (fresh & Use::kContents)
      follow(node, {Kind::Items}, Use::kWhole);
    return;
  }
  if (fresh & Use::kContents) {
    // One comparison serves a list of numbers, however long it is.
    const std::span items(PySequence_Fast_ITEMS(value), Py_SIZE(value));
    if (PyList_Check(value) && !items.empty() &&
        std::ranges::all_of(items, [](PyObject *item) { return isPlain(item); }))
      follow(node, {Kind::Items}, Use::kValue);
    else
      for (Py_ssize_t index = 0; index < Py_SIZE(value); ++index)
        follow(node, {Kind::Index, {}, index}, Use::kWhole);
  }
  if (use)
    for (const auto &[key, itemUse] : use->items)
      if (Py_ssize_t index = 0; nb::try_cast(key, index))
        follow(node, {Kind::Index, {}, index}, Use::kOptional, &itemUse);
}

void ReadGraph::applyToBuffer(Node &node, Use::Flags flags, const Use *use) {
  if (!(flags & (Use::kContents | Use::kMutated | Use::kCounted)) && (!use || use->items.empty()))
    return;
  if (isNumPy(node.value) && nb::cast<char>(node.value.attr("dtype").attr("kind")) == 'O')
    follow(node, {Kind::Items}, Use::kWhole);
  else if (Elements::areImmutable(node.value))
    node.elements.reset();
  else if (node.elements)
    node.elements->copyFrom(node.value);
}

void ReadGraph::noteRun(nb::handle code, const Reads &reads, nb::handle globals) {
  if (ranCode.contains(code.ptr()))
    return;
  if (reads.origin != Origin::Library && !functionsByCode.contains(code.ptr()) &&
      !nestedCode.contains(code.ptr()))
    findFunctionsOf(code, reads, globals);
  addSummary(code, reads, globals.ptr());
  drain();
}

void ReadGraph::noteEarlierRuns(std::span<const Run> runs) {
  for (const Run &run : runs) {
    const auto globals = nodesByAddress.find(run.globals);
    noteRun(run.code, *knownReadsOf(run.code),
            globals == nodesByAddress.end() ? nb::handle() : globals->second->value);
  }
}

void ReadGraph::noteKept(nb::handle object) {
  std::vector<PyObject *> pending{object.ptr()};
  const visitproc add = [](PyObject *referent, void *list) {
    static_cast<std::vector<PyObject *> *>(list)->push_back(referent);
    return 0;
  };
  while (!pending.empty()) {
    PyObject *const next = pending.back();
    pending.pop_back();
    if (!next || !kept.insert(next).second || nodesByAddress.contains(next))
      continue;
    if (PyFunction_Check(next))
      pending.insert(pending.end(), {PyFunction_GET_CLOSURE(next), PyFunction_GET_DEFAULTS(next),
                                     PyFunction_GET_KW_DEFAULTS(next)});
    else if (PyObject_IS_GC(next) && !PyType_Check(next) && !PyModule_Check(next))
      Py_TYPE(next)->tp_traverse(next, add, static_cast<void *>(&pending));
  }
}

void ReadGraph::addSummary(nb::handle code, const Reads &reads, const void *globals) {
  ranCode.insert(code.ptr());
  ran.push_back({nb::borrow(code), globals});
  for (const nb::handle nested : reads.nested)
    nestedCode.insert(nested.ptr());

  // The tasks point into the uses, so those must not change from here on.
  drain();
  std::vector<PyObject *> changed;
  for (const auto &[name, use] : reads.attributes) {
    const auto [entry, isNew] = attributes.try_emplace(name.ptr());
    if (isNew)
      attributeNames.push_back(name.ptr());
    if (entry->second.merge(use))
      changed.push_back(name.ptr());
  }
  bool hasNewCells = false;
  for (const auto &[name, use] : reads.cells)
    hasNewCells |= cells[name.ptr()].merge(use);

  for (PyObject *name : changed)
    for (const Owner &owner : owners)
      readAttribute(owner, name, 0, &attributes[name]);
  if (hasNewCells)
    for (Node *function : runningClosures)
      followCells(*function);
  const auto [first, last] = functionsByCode.equal_range(code.ptr());
  for (const auto &[_, function] : std::ranges::subrange(first, last))
    activate(*function);
  // A function that the trace has just made is in no path, but has the globals of its maker.
  if (const auto found = nodesByAddress.find(globals); found != nodesByAddress.end())
    tasks.push_back({found->second, &reads.globals, reads.globals.flags});
  for (const std::string &name : reads.modules)
    addModule(importedModule(name));
  addTraits(reads.traits, reads.origin);
}

void ReadGraph::addTraits(Reads::Traits traits, Origin origin) {
  const Reads::Traits before = std::exchange(allTraits, allTraits | traits);
  const Reads::Traits userBefore = userTraits;
  userTraits |= origin == Origin::User ? traits : 0;
  if (!(((allTraits ^ before) | (userTraits ^ userBefore)) &
        (Reads::kReadsAnyAttribute | Reads::kReadsFields)))
    return;
  for (const Owner &owner : owners)
    if (isReadInFull(owner))
      tasks.push_back({owner.node, nullptr, Use::kAttributes});
  drain();
}

void ReadGraph::activate(Node &function) {
  if (std::exchange(function.hasRun, true))
    return;
  PyObject *const object = function.value.ptr();
  const Reads &reads = readsOf(PyFunction_GET_CODE(object), PyFunction_GET_GLOBALS(object));
  follow(function, {Kind::Code}, Use::kValue);
  if (!reads.globals.items.empty() || !reads.nested.empty())
    follow(function, {Kind::Globals}, Use::kValue, &reads.globals).isInstalled =
        reads.origin == Origin::Installed;
  if (PyFunction_GET_DEFAULTS(object))
    follow(function, {Kind::Defaults}, Use::kWhole);
  if (PyFunction_GET_KW_DEFAULTS(object))
    follow(function, {Kind::KeywordDefaults}, Use::kWhole);
  if (PyFunction_GET_CLOSURE(object)) {
    runningClosures.push_back(&function);
    followCells(function);
  }
}

/// Whether `value`, in the cell of a library's closure, is the library's, as the cache of
/// `singledispatch` is. The other cells hold what the user gave it, as for the result of `grad`.
static bool isOwnState(nb::handle value) {
  return !value ||
         (PyType_HasFeature(Py_TYPE(value.ptr()), Py_TPFLAGS_HEAPTYPE) && !arrayIn(value) &&
          !PyCallable_Check(value.ptr()) && originOfClass(value.type()) == Origin::Library);
}

void ReadGraph::followCells(Node &function) {
  static const Use kUnknown{Use::kWhole | Use::kAssigned};
  auto *const code = reinterpret_cast<PyCodeObject *>(PyFunction_GET_CODE(function.value.ptr()));
  for (int index = 0; index < code->co_nfreevars; ++index) {
    PyObject *const name = PyTuple_GET_ITEM(code->co_localsplusnames,
                                            code->co_nlocalsplus - code->co_nfreevars + index);
    const auto found = cells.find(name);
    const Access toCell{Kind::Cell, nb::borrow(name), index};
    if (function.hasRun ? found == cells.end()
                        : isOwnState(Access{Kind::Contents}.from(toCell.from(function.value))))
      continue;
    Node &cell = follow(function, toCell, Use::kValue);
    follow(cell, {Kind::Contents}, Use::kOptional, function.hasRun ? &found->second : &kUnknown);
  }
}

void ReadGraph::introduceFunction(Node &node) {
  PyObject *const function = node.value.ptr(), *const code = PyFunction_GET_CODE(function);
  const Reads *const known = knownReadsOf(code);
  const Origin origin = known ? known->origin : originOfGlobals(PyFunction_GET_GLOBALS(function));
  if (origin == Origin::Library)
    return followCells(node);
  functionsByCode.emplace(code, &node);
  addOwner({&node, origin});
  if (ranCode.contains(code))
    activate(node);
}

/// No path leads to a function with this code, as when a library keeps it in a registry.
void ReadGraph::findFunctionsOf(nb::handle code, const Reads &reads, nb::handle globals) {
  auto *const object = reinterpret_cast<PyCodeObject *>(code.ptr());
  // A library may call a method by a name that the user's code does not mention.
  for (const Owner &owner : owners)
    if (PyType_Check(owner.node->value.ptr()))
      readAttribute(owner, object->co_name, Use::kImplicit, nullptr);
  drain();
  // The code of a package that nothing leads to serves the process, as a notebook's `print` does.
  if (functionsByCode.contains(code.ptr()) || reads.origin != Origin::User ||
      !(object->co_flags & CO_OPTIMIZED))
    return;
  const nb::handle module = globals ? importedModule(textAt(globals, "__name__")) : nb::handle();
  if (object->co_nfreevars == 0 && module && globals.is(PyModule_GetDict(module.ptr()))) {
    follow(addRoot(module, nb::str("")), {Kind::Namespace}, Use::kValue);
  } else {
    // A frame does not tell which function it belongs to, so the whole heap has to be searched.
    for (const nb::handle referrer : importModule("gc").attr("get_referrers")(code))
      if (PyFunction_Check(referrer.ptr()))
        addRoot(referrer, object->co_name);
  }
  drain();
}

void ReadGraph::assumeAllRun() {
  const auto assume = [&](const auto &self, nb::handle code, nb::handle globals) -> void {
    const Reads &reads = readsOf(code, globals);
    noteRun(code, reads, globals);
    for (const nb::handle nested : reads.nested)
      self(self, nested, globals);
  };
  // The loop also visits the owners that it adds.
  for (std::size_t visited = 0; visited < owners.size();) {
    const Owner &owner = owners[visited++];
    PyObject *const value = owner.node->value.ptr();
    if (PyFunction_Check(value) && owner.origin == Origin::User)
      assume(assume, PyFunction_GET_CODE(value), PyFunction_GET_GLOBALS(value));
  }
}

void ReadGraph::close(bool hasSeenAll) {
  if (!hasSeenAll || (allTraits & Reads::kUsesThreads))
    assumeAllRun();
  for (const Run &run : ran)
    for (const std::string &name : knownReadsOf(run.code)->modules)
      addModule(importedModule(name));
  drain();
  isClosed = true;
  for (PyObject *name : attributeNames)
    if (const Use &use = attributes[name];
        (use.flags & Use::kAssigned) || (allTraits & Reads::kAssignsAnyName))
      for (const Owner &owner : owners)
        readAttribute(owner, name, 0, &use);
  tasks.clear();
}

} // namespace tnp::python
