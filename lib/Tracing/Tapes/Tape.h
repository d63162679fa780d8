// A tape's record: the operations that depend on a watched array, with their values.
#pragma once

#include "Array/Node.h"
#include "Tracing/Recorders/Recorder.h"
#include "Tracing/Tapes/Marks.h"

#include <unordered_map>

namespace tnp::tracing {

inline bool hasTangents(const Array &x) { return core::isInexact(x.dtype()); }

struct Record {
  /// Nothing if `x` depends on no watched array.
  std::optional<core::ValueId> find(const Array &x) const {
    const auto found = followed.find(&nodeOf(x));
    return found == followed.end() ? std::nullopt : std::optional(found->second);
  }

  core::ValueId addInput(const Array &x) {
    values.push_back(x);
    return program.addInput(x.spec());
  }

  core::Program program;
  /// By `ValueId`. Holding them also keeps their addresses from being used again.
  Arrays values;
  std::unordered_map<const Node *, core::ValueId> followed;
};

class Tape : public Recorder {
public:
  /// Starts to record. A private tape watches only arrays that were made for it.
  explicit Tape(bool isPrivate, bool isPersistent = false);
  ~Tape();

  /// Whether it goes on after it has given a derivative, and so may record that one too.
  bool isPersistent() const { return persists; }

  void resume();
  void pause();

  // These concern the tapes inside the innermost trace. Those outside it get to see its
  // operations when its program is replayed.
  template <class Operation>
  static void noteOnAll(const Operation &operation, Operands operands,
                        std::span<const Array> results);
  static bool anyFollows(const Array &x);

  /// The innermost recording tape of this thread that follows `x`, across traces too.
  static const Tape *followerOf(const Array &x);

  void watch(const Array &source);
  /// Whether another thread computed a part of `x` from an array that this tape follows.
  bool missed(const Array &x) const;

  const Record &record() const { return recorded; }
  /// Stops recording, and gives up the record.
  Record finish();

private:
  bool follows(const Array &x) const { return recorded.followed.contains(&nodeOf(x)); }
  void note(core::Operation operation, Operands operands, std::span<const Array> results);
  void follow(const Array &x, core::ValueId id);

  Record recorded;
  TapeMark mark;
  bool persists;
  bool isRecording = false;
};

} // namespace tnp::tracing
