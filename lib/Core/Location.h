// Where in the user's code an instruction comes from.
#pragma once

#include "tnp/detail/source_line.h"

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <string_view>

namespace tnp::core {

/// Its strings are interned, so it copies and compares as a few words. No fingerprint holds one,
/// and no machine code.
struct Location {
  /// Null if the line is unknown.
  const char *file = nullptr;
  std::uint32_t line = 0;
  /// Whether it belongs to the backward pass of what that line computes.
  bool isBackward = false;
  /// Whether it is a step in a formula of the library's, whose name is `callee`.
  bool isInFormula = false;
  /// The names of the enclosing `function`s and `named_scope`s from the outside in, as in
  /// "train/loss". Null if there are none.
  const char *scope = nullptr;
  /// What the user called there, if tnp wrote the instruction as a part of that or of its
  /// derivative. Null if the instruction is itself what the user called.
  const char *callee = nullptr;

  /// The part of it that errors show.
  SourceLocation forUsers() const;

  /// Stands for entry `position` of another program's `locations()`. A transformation's result
  /// holds these, so that it serves each program of that structure, wherever it was written.
  static Location placeholder(std::size_t position) {
    return {.line = static_cast<std::uint32_t>(position)};
  }
  /// That position, if this is a placeholder.
  std::size_t position() const { return line; }

  friend bool operator==(const Location &, const Location &) = default;
};

/// The location of an instruction that the calling thread records now. In a replay that is the
/// location of the instruction that is replayed. Else its line is the first known one of
/// - the innermost `detail::CallSite`,
/// - the line that the interpreter is running,
/// - the line that made the innermost `function`.
Location currentLocation();

/// Whether `where` is a line of tnp's own sources.
bool isLibraryLine(const std::source_location &where);

/// The scope `inner` as seen from outside `outer`. Either may be null.
const char *nestScopes(const char *outer, const char *inner);

/// Tells the exception that is being handled where it comes from, unless it knows already.
void locateException(const SourceLocation &location) noexcept;

/// While it lives, `name` ends the scope of what this thread records.
class NamedScope {
public:
  explicit NamedScope(std::string_view name);
  NamedScope(const NamedScope &) = delete;
  NamedScope &operator=(const NamedScope &) = delete;
  ~NamedScope();

private:
  const char *outer, *own;
};

/// While it lives, this thread is in the formula of the library's function `name`; or stays in that
/// of another, which has called it.
class FormulaName {
public:
  /// It keeps the characters of `name`, and does not copy them.
  explicit FormulaName(std::string_view name);
  FormulaName(const FormulaName &) = delete;
  FormulaName &operator=(const FormulaName &) = delete;
  ~FormulaName();

  /// Whether this thread is in any.
  static bool isSet();

private:
  bool isOutermost;
};

/// While it lives, this thread is replaying an instruction that has `location`.
class ReplayedLocation {
public:
  /// It keeps a reference.
  explicit ReplayedLocation(const Location &location);
  ReplayedLocation(const ReplayedLocation &) = delete;
  ReplayedLocation &operator=(const ReplayedLocation &) = delete;
  ~ReplayedLocation();

private:
  const Location *outer;
};

/// What a `function` knows of itself, from when it was made.
class FunctionOrigin {
public:
  /// `where` is empty for an interpreter's function, which takes the line that is running.
  FunctionOrigin(std::string_view name, const std::source_location &where);

  std::string_view name() const { return definition.scope; }
  const Location &location() const { return definition; }

  /// While it lives, this thread is tracing the function. That trace serves every later caller, so
  /// nothing of the present one may enter its locations: neither its line nor its scope.
  class Tracing {
  public:
    explicit Tracing(const FunctionOrigin &origin);
    Tracing(const Tracing &) = delete;
    Tracing &operator=(const Tracing &) = delete;
    ~Tracing();

  private:
    const Location *outerReplayed, *outerFunction;
    const char *outerScope;
    std::string_view outerFormula;
    detail::SourceLine outerCallSite;
  };

private:
  Location definition;
  /// The line of the definition, if that is in C++.
  detail::SourceLine callSite;
};

} // namespace tnp::core
