// Passes writes along the links between storages, once for each storage however many paths it has.
#include "Tracing/Variables/Choices.h"

#include "Core/Text.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Variables/Aliasing.h"
#include "Tracing/Variables/Imports.h"
#include "Tracing/Variables/Writing.h"

#include <ranges>

namespace tnp {
namespace tracing {

using Link = ChoiceNode::Link;

[[noreturn]] static void failToChoose(std::string_view action) {
  core::fail<TracerError>(*Trace::current()->identity(), ": cannot ", action,
                          ", since a traced condition chose between views to give it; use .copy() "
                          "where it is chosen, or write to the original array in each branch");
}

ChoiceNode *choiceNodeOf(const Variable &variable) {
  return storageOf(withoutTracedIndices(variable)).choice;
}

namespace {
enum class Which : bool { All, Stale };
} // namespace

/// `node` and all that links lead to from there. Each comes after its sources. An unrolled loop
/// makes a chain of any length, so this does not recurse.
static std::vector<ChoiceNode *> ancestryOf(ChoiceNode &node, Which which = Which::All) {
  std::vector<ChoiceNode *> order;
  std::unordered_set<const ChoiceNode *> seen{&node};
  for (std::vector path{std::pair(&node, std::size_t{0})}; !path.empty();) {
    auto &[last, followed] = path.back();
    if (followed == last->links.size()) {
      order.push_back(last);
      path.pop_back();
    } else if (ChoiceNode *source = choiceNodeOf(last->links[followed++].source);
               (which == Which::All || source->isStale) && seen.insert(source).second) {
      path.emplace_back(source, 0);
    }
  }
  return order;
}

std::size_t linkDepthOf(const Variable &variable) {
  ChoiceNode *node = choiceNodeOf(variable);
  return node ? ancestryOf(*node).size() : 0;
}

static void markStale(std::vector<ChoiceNode *> pending) {
  while (!pending.empty()) {
    ChoiceNode &node = *pending.back();
    pending.pop_back();
    if (!std::exchange(node.isStale, true))
      pending.insert(pending.end(), node.dependents.begin(), node.dependents.end());
  }
}

static Array selected(const Array &condition, const Array &onTrue, const Array &onFalse) {
  return bind(core::Select{}, bind(core::Broadcast{onFalse.shape(), {}}, condition), onTrue,
              onFalse);
}

Choices::~Choices() {
  for (const ChoiceNode &node : nodes)
    storageOf(node.root).choice = nullptr;
}

ChoiceNode &Choices::nodeFor(const Variable &variable) {
  const Variable &whole = withoutTracedIndices(variable);
  ChoiceNode *&node = storageOf(whole).choice;
  if (!node)
    node = &nodes.emplace_back(ChoiceNode{rootOf(whole)});
  return *node;
}

void Choices::link(const Variable &result, const Link &link) {
  std::shared_ptr<Choices> &choices = Trace::current()->choices;
  if (!choices)
    choices = std::make_shared<Choices>();
  ChoiceNode &node = choices->nodeFor(result), &source = choices->nodeFor(link.source);
  if (&node == &source ||
      (!node.dependents.empty() && std::ranges::count(ancestryOf(source), &node) > 0))
    core::fail<ValueError>("an array cannot be an alias of itself");
  node.links.push_back(link);
  source.dependents.push_back(&node);
  if (!link.version)
    markStale({&node});
}

void refreshChoice(ChoiceNode &node) {
  for (ChoiceNode *stale : ancestryOf(node, Which::Stale)) {
    Storage &storage = storageOf(stale->root);
    for (Link &link : stale->links) {
      Storage &source = storageOf(link.source);
      refresh(source);
      if (link.version == source.version)
        continue;
      if (!link.is_whole)
        failToChoose("read this array after a write to one that it may be a view of");
      connectWatched(storage);
      storage.value = selected(link.condition, load(link.source), storage.value);
      ++storage.version;
      link.version = source.version;
    }
    stale->isStale = false;
  }
}

void storeInChoice(const Variable &local, const Array &values) {
  ChoiceNode &written = *choiceNodeOf(local);
  const std::vector<ChoiceNode *> ancestry = ancestryOf(written);
  for (const ChoiceNode *node : ancestry)
    if (!std::ranges::all_of(node->links, &Link::is_whole))
      failToChoose("write to this array");
  storeLocal(local, values);

  struct Write {
    Variable target;
    Array condition, values;
  };
  // A storage takes all its writes before any of its sources does. So it is up to date with those
  // when it takes them, and what it passes on is final.
  std::unordered_map<const ChoiceNode *, std::vector<Write>> writes;
  const core::Arithmetic both{core::Opcode::Minimum}, either{core::Opcode::Maximum};
  for (const ChoiceNode *node : std::views::reverse(ancestry)) {
    std::optional<Array> isReached;
    for (const auto &[target, condition, next] : writes[node]) {
      storeLocal(target, selected(condition, next, load(target)));
      isReached = isReached ? bind(either, *isReached, condition) : condition;
    }
    if (node != &written && !isReached)
      continue;
    markStale(node->dependents);
    for (const Link &link : node->links) {
      const Array condition = isReached ? bind(both, *isReached, link.condition) : link.condition;
      if (viewOf(link.source).isWriteable)
        writes[choiceNodeOf(link.source)].push_back(
            {link.source, condition, storageOf(node->root).value});
      else
        bindCheck({0, 0, abi::ErrorKind::Value,
                   "the array that a condition chose is read-only; write to a copy of it"},
                  bind(core::Convert{int64}, condition));
    }
  }
  for (Link &link : written.links)
    link.version = storageOf(link.source).version;
}

std::vector<Variable> rootsThatLink(const Variable &a, const Variable &b) {
  ChoiceNode *first = choiceNodeOf(a), *second = choiceNodeOf(b);
  if (!first || !second || first == second)
    return {};
  std::vector<Variable> roots;
  std::unordered_set<const ChoiceNode *> seen;
  bool haveMet = false;
  for (ChoiceNode *start : {first, second})
    for (const ChoiceNode *node : ancestryOf(*start)) {
      if (seen.insert(node).second)
        roots.push_back(node->root);
      else
        haveMet = true;
    }
  return haveMet ? roots : std::vector<Variable>();
}

} // namespace tracing

void detail::add_alias(const Variable &result, const Alias &alias) {
  using namespace tracing;
  const Storage &storage = storageOf(result);
  if (current_trace() == 0 || storage.home != current_trace() || !viewOf(result).isRoot ||
      storage.importOf || storage.derivation)
    core::fail<ValueError>("an alias must be a new array of the innermost trace");
  if (alias.condition.dtype() != bool_ || alias.condition.ndim() > 0)
    core::fail<TypeError>("the condition of an alias must be a bool without axes, got ",
                          alias.condition.dtype(), alias.condition.shape());
  const Spec &own = result.spec(), &other = alias.source.spec();
  if (alias.is_whole && !core::surelyEqual(own, other) &&
      (core::isComputed(own.shape) || core::isComputed(other.shape) || own != other))
    core::fail<ValueError>("an alias must have the dtype and the shape of its source, got ",
                           own.dtype, own.shape, " and ", other.dtype, other.shape);
  const Variable source = localFor(alias.source);
  refresh(storageOf(source));
  Choices::link(result, {{alias.condition, source, alias.is_whole}, storageOf(source).version});
}

} // namespace tnp
