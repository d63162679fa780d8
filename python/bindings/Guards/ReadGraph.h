// The values that a trace can read, and the links by which it gets to them.
#pragma once

#include "Access.h"
#include "Elements.h"
#include "PresentCall.h"
#include "Reads.h"
#include "Values.h"

#include <deque>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>

namespace tnp::python {

/// It starts at the traced function and its arguments, and grows whenever more code starts to run:
/// by that code's globals and cells, and by the attributes that it names, of every object in the
/// graph. So no analysis has to follow a value through locals and calls, and each value is recorded
/// before the code that reads it has had a chance to change it.
class ReadGraph {
public:
  struct Edge;

  struct Node {
    /// They count from zero.
    std::size_t number;
    /// Null for a value that is missing.
    nb::object value = {};
    bool isPlain = false;
    /// It is a copy that was made for the graph, such as the tuple of a dict's keys.
    bool isTemporary = false;
    /// It is an argument that the signature compares with `==`, so an equal one may take its place.
    bool isInterchangeable = false;
    /// Its class has a base from a library, whose code may read more of it than the graph has.
    bool hasLibraryState = true;
    /// It is a class or the globals of an installed package.
    bool isInstalled = false;
    /// The uses that have been followed.
    Use::Flags followed = 0;
    /// A function that has run, and a class or an object that has been looked into.
    bool hasRun = false, isKnown = false;
    Edge *firstEdge = nullptr, *lastEdge = nullptr;
    /// Of a buffer.
    std::shared_ptr<Elements> elements = {};
  };

  struct Edge {
    Access access;
    Use::Flags uses = 0;
    /// What it led to when it was first followed.
    Node *target = nullptr;
    /// The next one of the same owner.
    Edge *next = nullptr;
  };

  /// Code that has run, and the address of its globals.
  struct Run {
    nb::object code;
    const void *globals;
  };

  /// `function` is about to get arguments that have these `objects`.
  ReadGraph(nb::handle function, const PresentCall::Objects &objects);

  /// `code` is about to run with `globals`, and `reads` is its summary.
  void noteRun(nb::handle code, const Reads &reads, nb::handle globals);
  /// A trace is reused, for which this code ran once.
  void noteEarlierRuns(std::span<const Run> runs);
  /// The trace holds on to `object`, as to a callback. No other object can stand for it, or for
  /// the nearest values of the graph that it refers to.
  void noteKept(nb::handle object);
  /// Adds what the trace has created and can have read since. Unless `hasSeenAll` the code that
  /// ran, every function in the graph counts as having run.
  void close(bool hasSeenAll);

  /// It has no value, and its edges are the roots.
  const Node &start() const { return nodes.front(); }
  bool isKept(const Node &node) const { return kept.contains(node.value.ptr()); }
  std::size_t size() const { return nodes.size(); }
  const std::vector<Run> &runs() const { return ran; }
  /// Those of all the code that has run.
  Reads::Traits traits() const { return allTraits; }

private:
  /// A class, or an object or a module with attributes.
  struct Owner {
    Node *node;
    /// Where its class comes from, or it itself if it is a class or a module.
    Origin origin;
    bool hasInstalledBase = false, hasGetattr = false;
    nb::object dict = {};
    Access::Kind toDict = Access::Kind::Namespace;
  };

  struct ClassFacts {
    Origin origin;
    bool hasGetattr;
    bool hasInstalledBase = false, hasLibraryBase = false;
    std::vector<Inside> insides = {};
  };

  struct EdgeKey {
    const Node *owner;
    Access::Kind kind;
    const void *key;
    Py_ssize_t index;
    bool operator==(const EdgeKey &) const = default;
  };
  struct HashEdgeKey {
    std::size_t operator()(const EdgeKey &key) const;
  };

  /// A use that is still to be applied to a value.
  struct Task {
    Node *node;
    const Use *use;
    Use::Flags flags;
  };

  Node &nodeFor(const nb::object &value);
  /// Gives the target, to which `use` and `flags` will be applied.
  Node &follow(Node &owner, const Access &access, Use::Flags flags, const Use *use = nullptr);
  Node &addRoot(nb::handle object, nb::handle name);
  void addModule(nb::handle module);
  void drain();

  void apply(Node &node, Use::Flags flags, const Use *use);
  void applyToDict(Node &node, Use::Flags fresh, const Use *use);
  void applyToSequence(Node &node, Use::Flags fresh, const Use *use);
  void applyToBuffer(Node &node, Use::Flags flags, const Use *use);

  void introduce(Node &node);
  void introduceFunction(Node &node);
  void introduceClass(Node &node);
  void introduceObject(Node &node);
  static ClassFacts factsOf(nb::handle type);
  void addOwner(Owner owner);
  void readAttribute(const Owner &owner, nb::handle name, Use::Flags flags, const Use *use);
  void readAllAttributes(const Owner &owner);
  bool isReadInFull(const Owner &owner) const;

  void addSummary(nb::handle code, const Reads &reads, const void *globals);
  void addTraits(Reads::Traits traits, Origin origin);
  void assumeAllRun();
  void activate(Node &function);
  void followCells(Node &function);
  void findFunctionsOf(nb::handle code, const Reads &reads, nb::handle globals);

  /// The graph only grows, by many small parts. Allocating each took as long as tracing.
  static constexpr std::size_t kFirstBlockBytes = std::size_t{32} << 10;
  std::pmr::monotonic_buffer_resource arena{kFirstBlockBytes};

  std::pmr::deque<Node> nodes{&arena};
  std::pmr::deque<Edge> edges{&arena};
  std::pmr::unordered_map<const void *, Node *> nodesByAddress{&arena};
  std::pmr::unordered_map<EdgeKey, Edge *, HashEdgeKey> edgesByKey{&arena};
  std::pmr::vector<Task> tasks{&arena};

  std::pmr::deque<Owner> owners{&arena};
  std::pmr::unordered_map<const void *, ClassFacts> classes{&arena};
  std::pmr::unordered_map<const Node *, const Owner *> ownersByNode{&arena};
  std::pmr::unordered_multimap<const void *, Node *> functionsByCode{&arena};
  std::pmr::vector<Node *> runningClosures{&arena};

  std::pmr::unordered_set<const void *> kept{&arena};

  std::vector<Run> ran;
  std::pmr::unordered_set<const void *> ranCode{&arena}, nestedCode{&arena};
  /// The keys belong to the summaries of `ran`.
  std::unordered_map<PyObject *, Use> attributes, cells;
  /// In the order in which they were first named, so that the graph is the same in each process.
  std::pmr::vector<PyObject *> attributeNames{&arena};
  Reads::Traits allTraits = 0, userTraits = 0;
  bool isClosed = false;
};

} // namespace tnp::python
