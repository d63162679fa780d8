// The shapes of the arguments that one trace of a function serves.
#pragma once

#include "Array/Operands.h"
#include "Core/ExtentScope.h"

namespace tnp::tracing {
using namespace arrays;

/// What a function is to be traced for: a shape for each argument, which may have `OpenAxis`s.
struct Declaration {
  std::vector<Shape> shapes;
  core::ExtentScope::Mode mode = core::ExtentScope::Mode::Declared;

  /// The shapes as they are.
  static Declaration of(const Arrays &arguments);
  /// That of an `input_signature`. Throws in the name of `function` unless the arguments fit it.
  static Declaration of(std::string_view function, const std::vector<Spec> &signature,
                        const Arrays &arguments);
  bool hasOpenAxis() const;
};

class ArgumentShapes {
public:
  ArgumentShapes() = default;
  /// Makes a symbol in `scope` for each open axis, with its extent in `arguments` as the example.
  ArgumentShapes(const Declaration &declaration, const Arrays &arguments, core::ExtentScope &scope);

  /// The shapes of `arguments`, with each axis left open that differs here, or is open already.
  Declaration generalizedFor(const Arrays &arguments) const;

  /// Whether `arguments` have these shapes and pass the guards. If `whenInvalid()` says that the
  /// trace serves the call otherwise, one that fails a requirement is an error.
  bool admit(const Arrays &arguments, const auto &whenInvalid) const {
    Values values;
    if (!bind(arguments, values))
      return false;
    for (const core::ExtentGuard &guard : guards)
      if (!guard.condition.holdsFor(core::evaluate(guard.condition.extent, values))) {
        if (guard.error && whenInvalid())
          raise(guard, values);
        return false;
      }
    return true;
  }
  /// Why the guards have refused a call, for the warning about many traces.
  std::string culprit(const Arrays &arguments) const;

  std::vector<Shape> shapes;
  /// By their indices.
  std::vector<Extent> symbols;
  std::vector<std::string> names;
  std::vector<core::ExtentGuard> guards;

private:
  using Values = detail::SmallVector<std::int64_t, 8>;

  /// Appends the value of each symbol. Says false if the shapes differ in anything else.
  bool bind(const Arrays &arguments, Values &values) const;
  [[noreturn]] static void raise(const core::ExtentGuard &guard, const Values &values);

  /// An extent of `shapes`, taken apart once so that no call has to.
  struct Axis {
    /// Null for a number.
    const core::Atom *symbol;
    std::int64_t number;
  };
  /// Those of all arguments in a row.
  std::vector<Axis> axes;
  void openAxes(const Declaration &declaration, const Arrays &arguments, core::ExtentScope &scope);
};

} // namespace tnp::tracing
