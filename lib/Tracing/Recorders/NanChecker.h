// `debug::nans`: looks at each operation that runs, and blames the first that makes a NaN.
//
// An operation that the user wrote is blamed at once. But tnp's own formulas and derivatives often
// compute a NaN in elements that a later `where` drops. So an array in which they have made one is
// only a *suspect*, and so is each array that they pass it on to. The error comes when a suspect
// reaches the user: as a result, or as an operand of one of the user's operations.
#pragma once

#include "Array/Node.h"
#include "Tracing/Recorders/Recorder.h"

#include <optional>
#include <unordered_map>

namespace tnp::tracing {

/// It records nothing. As a recorder, it keeps eager operations off the paths that bypass `bind`.
class NanChecker : public Recorder, public std::enable_shared_from_this<NanChecker> {
public:
  NanChecker() : Recorder(Kind::NanChecker) { startOutermost(); }

  /// That of the calling thread, if it has one.
  static NanChecker *current();

  /// To be called on each primitive and each foreign call that has run at `currentLocation()`.
  void inspect(const core::Operation &operation, Operands operands, std::span<const Array> results);

  /// To be called on the results of a formula or a program. If they go to the user, and one is a
  /// suspect, the calling thread's checker throws.
  static void handOver(std::span<const Array> results);

private:
  /// The operation that made a NaN.
  struct Origin {
    /// Counts the origins in the order of time.
    std::uint64_t serial;
    const char *name;
    core::Location location;
    /// Whether it is a part of the user's forward pass, and not of a derivative.
    bool isPrimal;
  };

  struct Suspect {
    /// Holding it keeps its address from being used again.
    Array array;
    Origin origin;
  };

  /// The earliest origin of the suspects among `arrays`.
  std::optional<Origin> originOf(Operands arrays) const;
  /// Whether one of `operands` has a NaN that no operation is suspected of.
  bool anyGivenNan(Operands operands) const;
  void suspect(const Array &x, const Origin &origin);
  [[noreturn]] void blame(const Origin &origin);

  std::unordered_map<const Node *, Suspect> suspects;
  /// How many suspects there were when those that nobody holds were last dropped.
  std::size_t suspectsKept = 0;
  std::uint64_t origins = 0;
  /// The formula that is running, if the user has given it a NaN. It may then give one back.
  std::optional<core::Location> excused;
};

} // namespace tnp::tracing
