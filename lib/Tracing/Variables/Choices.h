// Variables whose storage a traced condition chooses, as after `r = a if c else b`.
//
// `r` has a storage of its own, with a *link* to `a` under `c` and one to `b` under `not c`. Until
// somebody writes, that costs nothing. Then
//
//   a write to r   goes on as       a = select(c, r, a)
//   a write to a   makes r stale,   r = select(c, a, r)   when it is next read
//
// A source may have links too. Together they form a graph without cycles, which the trace owns.
#pragma once

#include "Tracing/Variables/Storage.h"
#include "tnp/detail/provenance.h"

#include <deque>

namespace tnp::tracing {

/// A storage that has links, or that one leads to.
struct ChoiceNode {
  struct Link : detail::Alias {
    /// That of the source's storage when the two last agreed.
    std::optional<std::uint64_t> version = {};
  };

  Variable root;
  std::vector<Link> links = {};
  /// Those with a link to it. They are stale if it is.
  std::vector<ChoiceNode *> dependents = {};
  bool isStale = false;
};

class Choices {
public:
  Choices() = default;
  Choices(const Choices &) = delete;
  Choices &operator=(const Choices &) = delete;
  ~Choices();

  /// Both variables are of the innermost trace. A link without a version makes `result` stale.
  static void link(const Variable &result, const ChoiceNode::Link &link);

private:
  ChoiceNode &nodeFor(const Variable &variable);

  std::deque<ChoiceNode> nodes;
};

/// That of the storage that `variable` lies in, perhaps by way of a traced index; or null.
ChoiceNode *choiceNodeOf(const Variable &variable);

/// It is greater for a variable than for any that its links lead to.
std::size_t linkDepthOf(const Variable &variable);

/// Brings a stale storage up to date with its sources.
void refreshChoice(ChoiceNode &node);
/// Writes `values` to `local`, which has a node, and to all that it may stand for.
void storeInChoice(const Variable &local, const Array &values);

/// If links can make the storages of `a` and `b` one: the roots of both, and of all their sources.
std::vector<Variable> rootsThatLink(const Variable &a, const Variable &b);

} // namespace tnp::tracing
