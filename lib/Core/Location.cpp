// Interns names, and keeps track of where each thread is in the user's code.
#include "Core/Location.h"

#include "Core/Interning.h"
#include "tnp/detail/access.h"

#include <string>
#include <utility>
#include <variant>

namespace tnp {
using core::Location;
using detail::SourceLine;

// The linker defines these at the two ends of each library.
[[gnu::visibility("hidden")]] extern const char libraryStart asm("__ehdr_start");
[[gnu::visibility("hidden")]] extern const char libraryEnd asm("_end");

namespace {

/// Where the calling thread is. Each part is null unless a guard has set it.
struct Whereabouts {
  const Location *replayed = nullptr;
  /// Its file is not interned: an eager call must not pay for that.
  SourceLine callSite;
  /// The definition of the innermost `function` that is being traced.
  const Location *function = nullptr;
  /// That function's name, and then those of the `NamedScope`s.
  const char *scope = nullptr;
  /// The outermost `FormulaName`. It is interned by the first instruction that needs it.
  std::string_view formula;
  /// The characters of `formula`, once that has happened.
  const char *internedFormula = nullptr;
};

constinit thread_local Whereabouts here;
SourceLine (*findInterpretersLine)() = nullptr;
void (*annotateInterpretersException)(const SourceLocation &) = nullptr;

/// tnp's own functions call `check` and `scan` too, and a user has no use for those lines. Their
/// file names are the ones that lie in libtnp's own memory, whatever paths it was built from.
bool isUsersLine(const std::source_location &where) {
  const auto address = [](const char *bytes) { return reinterpret_cast<std::uintptr_t>(bytes); };
  const std::uintptr_t file = address(where.file_name());
  return where.line() > 0 && (file < address(&libraryStart) || file >= address(&libraryEnd));
}

constinit core::InternTable<std::monostate> names;

} // namespace

const char *detail::intern(std::string_view name) {
  return names.get(name, [] { return std::monostate(); }).key.c_str();
}

void detail::set_line_finder(SourceLine (*finder)()) { findInterpretersLine = finder; }

void detail::set_exception_annotator(void (*annotator)(const SourceLocation &)) {
  annotateInterpretersException = annotator;
}

std::string SourceLocation::text() const {
  std::string words;
  const auto add = [&](const char *separator, const std::string &part) {
    words += words.empty() ? part : separator + part;
  };
  if (!file.empty())
    words = "at " + std::string(file) + ':' + std::to_string(line);
  if (!scope.empty())
    add(" ", "in " + std::string(scope));
  if (is_backward)
    add(", ", "in the backward pass");
  return words;
}

detail::CallSite::CallSite(const std::source_location &where) : outer_(here.callSite) {
  if (isUsersLine(where))
    here.callSite = {where.file_name(), where.line()};
}

detail::CallSite::~CallSite() { here.callSite = outer_; }

namespace core {

SourceLocation Location::forUsers() const {
  return {.file = file ? file : "",
          .line = line,
          .scope = scope ? scope : "",
          .is_backward = isBackward};
}

bool isLibraryLine(const std::source_location &where) {
  return where.line() > 0 && !isUsersLine(where);
}

Location currentLocation() {
  Whereabouts &thread = here;
  if (thread.replayed)
    return *thread.replayed;
  SourceLine source;
  if (thread.callSite.file)
    source = {detail::intern(thread.callSite.file), thread.callSite.line};
  else if (findInterpretersLine)
    source = findInterpretersLine();
  if (!source.file && thread.function)
    source = {thread.function->file, thread.function->line};
  const bool isInFormula = !thread.formula.empty();
  if (isInFormula && thread.formula.data() != thread.internedFormula)
    thread.formula = thread.internedFormula = detail::intern(thread.formula);
  return {.file = source.file,
          .line = source.line,
          .isInFormula = isInFormula,
          .scope = thread.scope,
          .callee = isInFormula ? thread.internedFormula : nullptr};
}

const char *nestScopes(const char *outer, const char *inner) {
  if (!outer || !inner)
    return outer ? outer : inner;
  return detail::intern(std::string(outer) + '/' + inner);
}

void locateException(const SourceLocation &location) noexcept {
  try {
    throw;
  } catch (Error &error) {
    if (SourceLocation &known = detail::Access::location(error);
        known.file.empty() && known.scope.empty())
      known = location;
  } catch (...) {
    if (annotateInterpretersException)
      annotateInterpretersException(location);
  }
}

NamedScope::NamedScope(std::string_view name)
    : outer(here.scope), own(nestScopes(outer, detail::intern(name))) {
  here.scope = own;
}

// Coroutines that take turns on a thread end their scopes out of order. One that has ended along
// with a scope around it must not bring that one back.
NamedScope::~NamedScope() {
  if (here.scope && std::string_view(here.scope).starts_with(own))
    here.scope = outer;
}

FormulaName::FormulaName(std::string_view name) : isOutermost(!isSet()) {
  if (isOutermost)
    here.formula = name;
}

FormulaName::~FormulaName() {
  if (isOutermost)
    here.formula = {};
}

bool FormulaName::isSet() { return !here.formula.empty(); }

ReplayedLocation::ReplayedLocation(const Location &location)
    : outer(std::exchange(here.replayed, &location)) {}

ReplayedLocation::~ReplayedLocation() { here.replayed = outer; }

FunctionOrigin::FunctionOrigin(std::string_view name, const std::source_location &where) {
  const detail::CallSite site(where);
  const Location made = currentLocation();
  definition = {.file = made.file, .line = made.line, .scope = detail::intern(name)};
  if (isUsersLine(where))
    callSite = {made.file, made.line};
}

FunctionOrigin::Tracing::Tracing(const FunctionOrigin &origin)
    : outerReplayed(std::exchange(here.replayed, nullptr)),
      outerFunction(std::exchange(here.function, &origin.definition)),
      outerScope(std::exchange(here.scope, origin.definition.scope)),
      outerFormula(std::exchange(here.formula, {})),
      outerCallSite(std::exchange(here.callSite, origin.callSite)) {}

FunctionOrigin::Tracing::~Tracing() {
  here = {outerReplayed, outerCallSite, outerFunction, outerScope, outerFormula};
}

} // namespace core
} // namespace tnp
