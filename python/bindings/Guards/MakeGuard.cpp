// Turns the graph of a finished trace into the steps of its guard.
//
// A step expects the value that the trace *found*. If that has changed by now, then either another
// thread has changed it, and the guard rightly fails; or the traced code has, which is a side
// effect. Two rules keep a side effect from causing a trace on each call:
//
// - A counter, or a place for the trace's own arrays, may also hold what the latest trace left.
// - Anything else, such as weights that are made on first use, may bear on the next result. So the
//   function is traced once more. If that changes the value again, it counts as a counter.
#include "PathGuard.h"

#include <tnp/detail/conversions.h>

#include <algorithm>
#include <map>

namespace tnp::python {
namespace {
using Kind = Access::Kind;
using Node = ReadGraph::Node;
using Edge = ReadGraph::Edge;

/// How deep `holdsTracedArray` looks. It only decides between one trace and two.
constexpr int kMaxSearchDepth = 4;

/// Whether `value` is or holds an array of the trace, which is of no use to a later call.
bool holdsTracedArray(nb::handle value, int depth = 0) {
  if (!value || depth > kMaxSearchDepth)
    return false;
  if (const NDArray *array = arrayIn(value))
    return detail::is_recorded(array->value());
  if (PyDict_Check(value.ptr()))
    return holdsTracedArray(Access{Kind::Values}.from(value), depth);
  if (!PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr()))
    return false;
  return std::ranges::any_of(std::span(PySequence_Fast_ITEMS(value.ptr()), Py_SIZE(value.ptr())),
                             [&](PyObject *item) { return holdsTracedArray(item, depth + 1); });
}

/// What the latest trace has left in a place. All guards whose traces changed that place share it,
/// or else the traces of two signatures would keep outdating each other.
class Left {
public:
  using Place = std::tuple<const void *, Kind, Py_hash_t, Py_ssize_t>;

  explicit Left(Place place) : place(std::move(place)) {}
  Left(const Left &) = delete;
  Left &operator=(const Left &) = delete;
  ~Left() { all().erase(place); }

  /// Also gives whether it is new.
  static std::pair<std::shared_ptr<Expectation>, bool> in(const void *owner, const Access &access) {
    const Place place{owner, access.kind, access.key ? nb::hash(access.key) : 0, access.index};
    std::shared_ptr<Left> left = all()[place].lock();
    const bool isNew = !left;
    if (isNew)
      all()[place] = left = std::make_shared<Left>(place);
    return {{left, &left->value}, isNew};
  }

private:
  static std::map<Place, std::weak_ptr<Left>> &all() {
    // Guards may outlive the statics.
    static auto &places = *new std::map<Place, std::weak_ptr<Left>>;
    return places;
  }

  Place place;
  Expectation value;
};

class GuardMaker {
public:
  GuardMaker(const ReadGraph &graph, std::span<Variable> captured, bool isRetrace)
      : graph(graph), isRetrace(isRetrace), captured(captured), isSupplied(captured.size()),
        stepsByNode(graph.size()) {
    steps.reserve(graph.size());
    for (std::uint32_t position = 0; position < captured.size(); ++position)
      positions.emplace(detail::Access::view(captured[position]).get(), position);
  }

  std::unique_ptr<PathGuard> make() {
    addBelow({&graph.start(), Step::kNoOwner, {}, nullptr});
    const Variable empty;
    bool usesLentMemory = false;
    for (std::size_t position = 0; position < captured.size(); ++position)
      if (isSupplied[position])
        captured[position] = empty;
      else
        usesLentMemory |= captured[position].value().is_lent();
    // The trace may write to the memory of a NumPy array, and then serves no equal one.
    if (!usesLentMemory)
      for (Step &step : steps)
        if (auto *buffer = std::get_if<expect::Buffer>(&step.expected); buffer && !step.isKept)
          buffer->instance.address = nullptr;
    return std::make_unique<PathGuard>(std::move(steps), graph.runs(), unsettled);
  }

private:
  /// A node that has its step.
  struct Reached {
    const Node *node;
    std::uint32_t step;
    /// The node's value; or if that is a temporary copy, a new one.
    nb::object now;
    /// The nearest object that is no temporary.
    const void *address;
  };

  struct Change {
    Reached owner;
    const Edge *edge;
    nb::object now;
  };

  /// Adds steps for all that `top` leads to. Those below a changed value come last and together, so
  /// that a check can skip them.
  void addBelow(Reached top) {
    std::deque<Reached> queue{std::move(top)};
    std::vector<Change> changes;
    for (; !queue.empty(); queue.pop_front()) {
      const Reached &owner = queue.front();
      for (const Edge *edge = owner.node->firstEdge; edge; edge = edge->next) {
        if (!isRead(*owner.node, *edge))
          continue;
        nb::object now = edge->access.from(owner.now);
        if (hasChanged(*edge->target, now))
          changes.push_back({owner, edge, std::move(now)});
        else if (std::optional<Reached> reached = addStep(owner, *edge, std::move(now)))
          queue.push_back(std::move(*reached));
      }
    }
    for (const Change &change : changes)
      addChange(change);
  }

  static bool isRead(const Node &owner, const Edge &edge) {
    const Node &target = *edge.target;
    const bool isIdleFunction =
        target.value && PyFunction_Check(target.value.ptr()) && !target.firstEdge;
    // A package names many functions that it does not call, and many builtins.
    if (owner.isInstalled && (isIdleFunction || !target.value))
      return false;
    if (edge.uses & Use::kValue)
      return true;
    if (!target.value)
      return false;
    if (edge.uses & Use::kCounted)
      return !target.isPlain;
    return (edge.uses & Use::kImplicit) && !isIdleFunction;
  }

  static bool hasChanged(const Node &node, nb::handle now) {
    if (!node.value || !now)
      return !now.is(node.value);
    if (node.isPlain)
      return !isExactly(now, node.value);
    return node.isTemporary ? !now.type().is(node.value.type()) : !now.is(node.value);
  }

  /// Gives nothing if the target needs no further steps.
  std::optional<Reached> addStep(const Reached &owner, const Edge &edge, nb::object now) {
    const Node &node = *edge.target;
    const auto step = static_cast<std::uint32_t>(steps.size());
    const auto add = [&](Expectation expected) {
      steps.push_back(
          {owner.step, edge.access, std::move(expected), !node.isPlain && graph.isKept(node)});
      return std::nullopt;
    };
    if (!node.value)
      return add(expect::Missing{});
    if (node.isPlain)
      return add(expect::Equal{node.value});
    if (arrayIn(node.value))
      return add(expectArray(node));
    if (const std::optional<std::uint32_t> earlier = stepsByNode[node.number])
      return add(expect::SameAsStep{*earlier});

    const bool isSettled = edge.access.kind == Kind::Root || edge.access.kind == Kind::Globals;
    add(isSettled && !node.elements ? expect::Present{} : expectObject(node));
    stepsByNode[node.number] = step;
    visited.push_back(&node);
    // Only another trace can repeat a write to a NumPy array.
    if (node.elements && !node.elements->match(node.value))
      unsettled = step;
    return node.isTemporary ? Reached{&node, step, std::move(now), owner.address}
                            : Reached{&node, step, node.value, node.value.ptr()};
  }

  Expectation expectArray(const Node &node) {
    const NDArray &array = *arrayIn(node.value);
    expect::ArrayLike like{array.spec(), array.device(),
                           graph.isKept(node) ? node.value.ptr() : nullptr};
    const Variable *variable = array.variableIfMade();
    const auto found = positions.find(variable ? detail::Access::view(*variable).get() : nullptr);
    if (found == positions.end())
      return like;
    const bool isRepeat = isSupplied[found->second];
    isSupplied[found->second] = true;
    supplied += isRepeat ? 0 : 1;
    return expect::Captured{std::move(like), found->second, isRepeat};
  }

  Expectation expectObject(const Node &node) const {
    PyObject *const value = node.value.ptr();
    const nb::handle type = node.value.type();
    if (node.elements)
      return expect::Buffer{{Reference(type), node.isTemporary ? nullptr : value}, node.elements};
    const bool isRecordValue = isRecord(value);
    if (node.isTemporary || node.isInterchangeable || isRecordValue || PyDict_Check(value) ||
        PyList_Check(value) || PyTuple_Check(value) || PyCell_Check(value) ||
        isOtherCollection(value) || isMadeOfInsides(value)) {
      const bool needsIdentity =
          graph.isKept(node) || (isRecordValue && (graph.traits() & Reads::kComparesIdentities));
      return expect::Instance{Reference(type),
                              needsIdentity && !node.isTemporary ? value : nullptr};
    }
    // A `Reference` would keep an object with slots alive, and its arrays with it.
    if (!node.hasLibraryState && !PyType_SUPPORTS_WEAKREFS(Py_TYPE(value)) &&
        Py_TYPE(value) != &PyBaseObject_Type)
      return expect::Instance{Reference(type), value};
    return expect::Same{Reference(value)};
  }

  void addChange(const Change &change) {
    const auto &[owner, edge, now] = change;
    const auto step = static_cast<std::uint32_t>(steps.size());
    const std::size_t suppliedBefore = supplied, visitedBefore = visited.size();
    if (std::optional<Reached> reached = addStep(owner, *edge, edge->target->value))
      addBelow(std::move(*reached));
    // The next call takes the arrays that are there then.
    if (supplied > suppliedBefore)
      return;
    // Later steps must not refer to those that a check may skip.
    for (; visited.size() > visitedBefore; visited.pop_back())
      stepsByNode[visited.back()->number].reset();

    const auto [left, isFirst] = Left::in(owner.address, edge->access);
    const bool isRepeated = !isFirst && meets(edge->target->value, *left);
    if (isSideEffect(change, isRepeated)) {
      steps[step].end = static_cast<std::uint32_t>(steps.size());
    } else {
      steps[step].end = step + 1;
      unsettled = step;
    }
    steps[step].left = left;
    if (!now)
      *left = expect::Missing{};
    else if (isPlain(now))
      *left = expect::Equal{now};
    else
      *left = expect::Instance{Reference(now.type()), now.ptr()};
  }

  /// Whether the trace serves later calls in spite of the change. `isRepeated` says that it has
  /// changed what an earlier trace left.
  bool isSideEffect(const Change &change, bool isRepeated) const {
    const auto &[owner, edge, now] = change;
    const nb::handle before = edge->target->value;
    const bool isInContainer = owner.node->followed & (Use::kContents | Use::kMutated);
    const bool isAssigned = (edge->uses & Use::kAssigned) ||
                            (graph.traits() & Reads::kAssignsAnyName) ||
                            (isInContainer && (graph.traits() & Reads::kMutatesContainers));
    // A library may have changed a container that it was given, as `heappush` does.
    if (!isAssigned)
      return isRepeated && isInContainer;
    if (edge->access.kind == Kind::Length && (owner.node->followed & Use::kContents)) {
      const nb::object added = itemsFrom(owner.now, nb::cast<Py_ssize_t>(before));
      // No step checks the new items. A cache that grows with each signature needs that.
      return holdsTracedArray(added) || (isRepeated && (isRetrace || (added && isPlain(added))));
    }
    if (isRepeated || holdsTracedArray(now))
      return true;
    // The trace has not used the elements of an array that it did not capture.
    return before && now && now.type().is(before.type()) && (isNumber(now) || arrayIn(now));
  }

  static nb::object itemsFrom(nb::handle collection, Py_ssize_t first) {
    const Access all{PyDict_Check(collection.ptr()) ? Kind::Values : Kind::Items};
    const nb::object items = all.from(collection);
    return items ? nb::steal(PyTuple_GetSlice(items.ptr(), first, PY_SSIZE_T_MAX)) : items;
  }

  const ReadGraph &graph;
  const bool isRetrace;
  std::span<Variable> captured;
  std::vector<bool> isSupplied;
  std::vector<Step> steps;
  std::optional<std::uint32_t> unsettled;
  std::vector<std::optional<std::uint32_t>> stepsByNode;
  /// The nodes that have a step there, in the order of those.
  std::vector<const Node *> visited;
  /// Of the captured variables.
  std::unordered_map<const void *, std::uint32_t> positions;
  std::size_t supplied = 0;
};

} // namespace

std::unique_ptr<PathGuard> makeGuard(const ReadGraph &graph, std::span<Variable> captured,
                                     bool isRetrace) {
  return GuardMaker(graph, captured, isRetrace).make();
}

} // namespace tnp::python
