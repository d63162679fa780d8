// Invariants that the tests check, and that a user's process does not pay for.
#pragma once

namespace tnp::core {

/// Whether `TNP_VERIFY_IR=1` asks for the invariants to be checked. They are compiled into every
/// build, so that the library that is tested is the one that is shipped.
extern const bool checksInvariants;

/// Prints the broken invariant and aborts.
[[noreturn]] void failAssertion(const char *condition, const char *meaning, const char *file,
                                int line);

} // namespace tnp::core

/// States an invariant. `meaning` says in words what must hold. Bad input is never an assertion's
/// business: it gets an exception or a diagnostic.
#define TNP_ASSERT(condition, meaning)                                                             \
  (__builtin_expect(::tnp::core::checksInvariants, false) && !(condition)                          \
       ? ::tnp::core::failAssertion(#condition, meaning, __FILE_NAME__, __LINE__)                  \
       : void())
