// How tnp learns which line of a program each operation comes from.
#pragma once

#include "tnp/detail/export.h"
#include "tnp/error.h"

#include <cstdint>
#include <source_location>
#include <string_view>

namespace tnp::detail {

/// A line of the user's code. `file` is null if it is unknown.
struct SourceLine {
  const char *file = nullptr;
  std::uint32_t line = 0;
};

/// A copy of `name` that lasts as long as the process. Equal names get the same one.
TNP_API const char *intern(std::string_view name);

/// For an interpreter: `finder` gives the line that the calling thread is running, with its file
/// interned. Any thread may call it, also between the blocking hooks. It must not call tnp's array
/// functions. Set it before any other thread uses tnp.
TNP_API void set_line_finder(SourceLine (*finder)());

/// For an interpreter: `annotator` is called while an exception that is no `Error` is being
/// handled, with the location of the operation that threw it, and then with those of the loops and
/// branches around that. It must not throw. Set it before any other thread uses tnp.
TNP_API void set_exception_annotator(void (*annotator)(const SourceLocation &));

/// While it lives, the operations that this thread records come from `where`. A location that is
/// empty, or in tnp's own sources, changes nothing.
class TNP_API CallSite {
public:
  explicit CallSite(const std::source_location &where);
  CallSite(const CallSite &) = delete;
  CallSite &operator=(const CallSite &) = delete;
  ~CallSite();

private:
  SourceLine outer_;
};

} // namespace tnp::detail
