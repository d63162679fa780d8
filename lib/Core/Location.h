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
  /// The names of the enclosing `function`s from the outside in, as in "train/loss". Null if there
  /// are none.
  const char *scope = nullptr;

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

/// The scope `inner` as seen from outside `outer`. Either may be null.
const char *nestScopes(const char *outer, const char *inner);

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
    detail::SourceLine outerCallSite;
  };

private:
  Location definition;
  /// The line of the definition, if that is in C++.
  detail::SourceLine callSite;
};

} // namespace tnp::core
