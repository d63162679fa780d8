// What a trace knows of its symbols, and what it has assumed about them.
//
// A function with open axes is traced in one call, whose extents are the *examples*. Where the
// traced code needs an answer that no proof gives, it gets that of the examples, and the scope
// records the question as a *guard*. A later call that answers any differently is traced again.
#pragma once

#include "Core/Conditions.h"

#include <utility>

namespace tnp::core {

struct ExtentGuard {
  Condition condition;
  /// Set if a call that fails it has an error, and needs no other trace.
  std::optional<abi::ErrorKind> error = {};
  Message message = {};
};

class ExtentScope {
public:
  enum class Mode : std::uint8_t {
    /// The user has left the axes open, in an `input_signature`.
    Declared,
    /// The same in `compile` or `export_to`, whose examples are made up.
    Abstract,
    /// tnp has opened them, which must change nothing but the number of traces.
    Automatic
  };

  /// Whoever puts the tests of computed extents into the program.
  class Checker {
  public:
    virtual void check(const Condition &, abi::ErrorKind, const Message &) = 0;

  protected:
    ~Checker() = default;
  };

  /// Becomes that of the calling thread.
  explicit ExtentScope(Checker &checker);
  ExtentScope(const ExtentScope &) = delete;
  ~ExtentScope();
  static ExtentScope *current();

  /// While one lives, the calling thread has none. Whatever is cached for other traces runs so, for
  /// a guard would not go with it. Then `==` compares expressions, and other questions throw.
  class Suspension {
  public:
    Suspension();
    Suspension(const Suspension &) = delete;
    ~Suspension();

  private:
    ExtentScope *hidden;
  };

  /// All open symbols come before the first computed one.
  Extent addOpen(std::int64_t example, std::int64_t estimate, std::int64_t bound);
  Extent addComputed(Extent lowest, Extent highest);

  /// `extent`, with what the guards have found equal in one form.
  Extent simplify(Extent extent) const;
  bool hasEquations() const { return !equations.empty(); }
  bool hasSymbols() const { return symbols > 0; }
  /// Its value in this call. Throws a TracerError if it is computed.
  std::int64_t exampleOf(Extent extent) const;
  bool decide(const Condition &asked);
  std::int64_t read(Extent extent);
  bool require(const Condition &asked, abi::ErrorKind error, const Message &message);
  /// `numbers`, at an address that lasts as long as the scope, and is the same for equal ones.
  const std::int64_t *keep(std::vector<std::int64_t> numbers);

  Mode mode = Mode::Declared;
  /// In the order in which a call has to test them.
  std::vector<ExtentGuard> guards;

private:
  void addGuard(ExtentGuard guard);
  bool solve(Extent zero);

  ExtentScope *outer;
  Checker &checker;
  std::vector<std::int64_t> examples;
  std::size_t symbols = 0;
  /// Each atom that a guard has found equal to something else.
  std::vector<std::pair<const Atom *, Extent>> equations;
  std::vector<std::vector<std::int64_t>> kept;
};

/// `simplify` in the scope of the calling thread, if it has one.
Extent simplified(Extent extent);

} // namespace tnp::core
