// The body of a branch or a loop, and the outer variables that it writes.
#pragma once

#include "Tracing/Regions/Regions.h"
#include "Tracing/Variables/Storage.h"

namespace tnp::tracing {

/// Its last outputs are the next values of the `written` variables.
struct Body : Traced {
  std::size_t resultCount() const { return weakOutputs.size() - written.size(); }

  std::vector<Variable> written;
  /// Those of them whose earlier values it has read while it was traced.
  std::vector<Variable> readAndWritten;
  /// Every outer variable that it uses, and how.
  std::vector<Variable> imported;
  std::vector<Use> uses;
};

class BodyTrace : public RegionTrace {
public:
  explicit BodyTrace(std::string_view name) : RegionTrace(name) {
    outerWrites = OuterWrites::ToVariables;
  }

  /// See `Imports::share`. The arguments come first.
  void share(const std::vector<Variable> &roots);

  /// See `Imports::carry`.
  void carry(const std::vector<Variable> &variables);

  /// How the program gets the earlier values of what it writes.
  enum class Written : bool { AsCaptures, AsArguments };
  Body finishBody(Arrays outputs, Written written);
};

/// The roots that the bodies of one operation must share, as far as traces of them have shown.
class SharedRoots {
public:
  explicit SharedRoots(std::string_view name) : name(name) {}

  const std::vector<Variable> &roots() const { return found; }
  /// Whether `bodies`, which were traced with those, stand. If not, it finds the roots that they
  /// must be traced again with.
  bool suffice(std::span<const Body> bodies);

private:
  std::string_view name;
  std::vector<Variable> found;
};

/// Makes all `branches` give the next values of the same variables, and returns those.
std::vector<Variable> writeTheSameVariables(std::span<Body> branches);

/// `arrays`, and then the present values of `variables`.
Arrays withValuesOf(const std::vector<Variable> &variables, Arrays arrays);

/// Stores the `results` from the `first` on in `variables`, and takes them out.
void writeBack(const std::vector<Variable> &variables, Arrays &results, std::size_t first);

} // namespace tnp::tracing
