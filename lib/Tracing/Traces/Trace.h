// Tracing: runs a function on stand-ins for its arguments, and records the primitives.
#pragma once

#include "Array/Node.h"
#include "Core/ExtentScope.h"
#include "Tracing/Recorders/Recorder.h"
#include "Tracing/Traces/KeyBlocks.h"
#include "tnp/detail/callable.h"
#include "tnp/detail/unreadable.h"

#include <list>
#include <unordered_map>
#include <unordered_set>

namespace tnp::tracing {

struct Traced {
  core::Program program;
  HiddenInputs hidden;
  std::vector<bool> weakOutputs;
  /// The device of the scope in which operations were recorded, if any were in one.
  std::optional<Device> scope;
  /// The arrays whose values left tnp during the trace. No gradient can reach them that way.
  Arrays converted;
  /// What an outermost trace has assumed about its open axes.
  std::vector<core::ExtentGuard> guards = {};
};

class Choices;
class Dependences;
class Imports;
class TracedExtents;

class Trace : public Recorder, private core::ExtentScope::Checker {
public:
  /// Starts to record. Errors go by `name`. A trace that `isKept` serves many calls.
  explicit Trace(std::string name, bool isKept = false);
  virtual ~Trace();

  /// The innermost trace of this thread, if any.
  static Trace *current();
  /// The next one further out, if any.
  Trace *around() const;

  /// Whether this thread is inside a trace that is kept.
  static bool anyKept() { return anyWith(&Trace::isKept); }
  /// Whether it is inside the body of a loop or a map.
  static bool anyRepeated() { return anyWith(&Trace::isRepeated); }
  /// Says that the program will run for each iteration of a loop, or each row of a map.
  void markRepeated() { isRepeated = true; }

  const TraceLabel &identity() const { return label; }
  /// The same as a number, which keeps nothing alive.
  std::uint64_t id() const { return serial; }
  /// Whether this thread is inside the trace of that label.
  static bool isOpen(const TraceLabel &identity);
  /// The same by its number.
  static bool isOpen(std::uint64_t id);
  /// What it has recorded so far.
  const core::Program &program() const { return traced.program; }

  /// Which writes to the variables around it the trace's maker passes on.
  enum class OuterWrites : std::uint8_t { Refused, ToVariables, ToAnyMemory };
  OuterWrites outerWrites = OuterWrites::Refused;
  /// Those variables, once the traced code has used one (Variables/Imports.h).
  std::shared_ptr<Imports> imports;
  /// The links between its variables, once a condition has chosen one (Variables/Choices.h).
  std::shared_ptr<Choices> choices;
  /// How its draws relate to those of the code around it (KeyBlocks.h).
  enum class Draws : std::uint8_t {
    /// It takes a static number of keys, so a block of unknown count spawns a stream.
    Static,
    /// Its maker advances the stream by such a block's count.
    Counted,
    /// It is a body that carries the positions of the trace around it.
    InSequence
  };
  Draws draws = Draws::Static;
  /// One for each stream that it draws a block from.
  std::list<KeyCursor> cursors;
  /// Each traced mask that has selected elements, and the positions where it holds. All its uses
  /// share those, and so have one extent.
  std::vector<std::pair<Array, Array>> listedMasks;

  Array addArgument(Spec spec, bool weak, Device device = {});
  /// Stand-ins for arrays like those.
  Arrays addArguments(const Arrays &like);
  /// A stand-in for `x`, with a hidden input that no other use of `x` shares while the trace lasts.
  Array addCapture(const Array &x);
  /// Makes that input the next argument of the finished program.
  void makeArgument(const Array &capture) { lateArguments.push_back(nodeOf(capture).value); }
  /// Whether the traced code has read a value that depends on that input.
  bool hasRead(const Array &capture) const { return readInputs.contains(nodeOf(capture).value); }
  /// Says that a loop writes to that input, so that its first value must not be read.
  void markCarried(const Array &capture) { carriedInputs.insert(nodeOf(capture).value); }
  /// Says that the traced code has written to the memory of `lent` by way of a variable. No other
  /// array may then read that.
  void markWritten(Array lent) { writtenMemory.push_back(std::move(lent)); }
  /// Whether `predicate` holds for a lent array that an operation has taken as it is.
  bool anyLentOperand(const std::function<bool(const Array &)> &predicate) const;
  Array addKey(const Stream &stream);
  /// The first key of a block, which needs a cursor.
  Array addKeyBlock(const Stream &stream);
  /// Null if it has none for `stream`.
  KeyCursor *findCursor(const Stream &stream);
  /// Says which values the integer `argument` can have, as for the index of a loop. A slice that it
  /// bounds may then need no clamping.
  void setRange(const Array &argument, Extent lowest, Extent highest);
  /// It shares that with the traces around it.
  core::ExtentScope &extentScope() { return *scope; }
  /// Makes each key from now on differ with `counter`, as those of a loop's body must.
  void varyKeysWith(Array counter) { salt = std::move(counter); }
  /// Whether keys differ with the index of its iteration or its row.
  bool mixesIndex() const { return isRepeated && draws != Draws::InSequence; }
  /// That index. A map gets a hidden input for it.
  Array indexToMix();

  Array append(const core::Primitive &primitive, Operands operands, bool weak);
  void append(const core::Check &check, const Array &x);
  Arrays append(const core::Control &control, const Arrays &operands);
  Arrays append(const core::Call &call, Operands operands);

  /// Notes that `later` has the value of `earlier`, and is computed from none of its descendants.
  /// The finished program uses it for both, which spares running a loop twice.
  void supersede(const Array &earlier, const Array &later);

  /// Ends the trace. Each instruction that needs one of its computed symbols goes into a
  /// `with_extents`. Only the last can give results whose shapes have them, as the trace's outputs.
  Traced finish(const std::vector<Array> &outputs);

  /// The value of `x`, if this trace made it as a constant.
  std::optional<Scalar> constantOf(const Array &x) const;

  /// An array with memory and the value of `x`. If `x` is traced, that takes running its
  /// ancestors, none of which may be an argument or a key, and the result is on the CPU.
  static Array valueOf(const Array &x);
  /// The same; or nothing if there is such an ancestor, which spares finding out which. Nor does it
  /// read a value that depends on an open axis, for which `valueOf` records a guard.
  static std::optional<Array> tryValueOf(const Array &x);
  /// See `detail::name_sources`.
  void nameSources(const Arrays &values, detail::SourceNamer namer);

  /// Visits the captured arrays to which a gradient of the traced `x` would flow, but for those
  /// that an earlier call has visited. So a loop of calls stays linear.
  static void visitNewSourcesOf(const Array &x, const std::function<void(const Array &)> &visit);
  /// Adds `x`, which has memory, to `converted` in each of this thread's kept traces.
  static void noteConverted(const Array &x);

private:
  friend Dependences;
  friend TracedExtents;
  /// Whether reading a value may tie the trace to the present extents of open axes.
  enum class Guards : bool { Refused, Allowed };

  void check(const core::Condition &condition, abi::ErrorKind error,
             const core::Message &message) override;
  TracedExtents &extents();
  Dependences &dependences();
  static std::optional<Array> tryValueOf(const Array &x, Guards guards);
  /// Null for an input.
  const core::Instruction *producerOf(core::ValueId value) const;
  static bool anyWith(bool Trace::*flag);
  static Trace &ownerOf(const Node &node);
  std::optional<Array> evaluate(core::ValueId value, Guards guards);
  /// Says whether the extents in a copy of an instruction allow running it now.
  bool prepareToRead(core::Instruction &step, Guards guards);
  [[noreturn]] void failToRead(core::ValueId value) const;
  /// The arguments or the draws of this trace that are among the values that were `reached`.
  std::optional<detail::Sources> ownSources(const std::vector<bool> &reached) const;
  /// Null for an argument.
  const HiddenInput *hiddenInputAt(core::ValueId input) const;
  std::optional<Array> inputValue(core::ValueId input, Guards guards) const;
  Array wrap(core::ValueId value, bool weak, Device device) const;
  /// Where an operation on `operands` would run. Once one is in a scope, no other may ask for
  /// another device.
  Device place(Operands operands);
  core::ValueId idOf(const Array &x);
  core::ValueIds idsOf(Operands operands);
  core::ValueId captureLent(const Array &x);
  void settleHiddenInputs();
  void countKeyBlocks();

  TraceLabel label;
  std::uint64_t serial;
  bool isKept;
  bool isRepeated = false;
  Traced traced;
  std::optional<core::ExtentScope> ownScope;
  core::ExtentScope *scope;
  /// Made when an integer first becomes an extent.
  std::unique_ptr<TracedExtents> tracedExtents;
  std::unique_ptr<Dependences> foundDependences;
  std::unordered_map<const Node *, core::ValueId> captured;
  /// For a lent array, an input for each state that it was found in. `known` has their values.
  std::unordered_map<const Node *, core::ValueIds> lent;
  /// Each lent array of `addCapture`, and its values at that time.
  std::vector<std::pair<Array, Array>> lentCaptures;
  std::vector<core::ValueId> lateArguments;
  std::unordered_set<core::ValueId> readInputs, carriedInputs;
  /// The weak arguments of a loop's body: its index, and the plain numbers that it carries.
  std::unordered_set<core::ValueId> counters;
  Arrays writtenMemory;
  std::unordered_map<core::ValueId, Scalar> constants;
  std::unordered_map<core::ValueId, core::ValueId> superseded;
  std::optional<Array> salt, rowIndex;
  /// What `nameSources` was given last.
  core::ValueIds named;
  detail::SourceNamer describeNamed;
  /// Those that operations have asked for, by a scope or by an operand on a GPU.
  std::vector<Device> devices;
  /// The values that have been read.
  std::unordered_map<core::ValueId, Array> known;
  std::unordered_set<core::ValueId> visited;
  std::unordered_map<const Node *, Array> converted;
};

} // namespace tnp::tracing
