// The scopes for debugging, and the notes that say where an exception comes from.
#include "Debugging.h"

#include <optional>

namespace tnp::python {

constexpr std::string_view kNotePrefix = "The operation that failed is ";

/// Adds no note to an exception that has one already, which is that of the innermost operation.
static void addNote(nb::handle exception, const SourceLocation &location) {
  const std::string where = location.text();
  if (where.empty())
    return;
  for (const nb::handle note : nb::getattr(exception, "__notes__", nb::list()))
    if (nb::cast<bool>(nb::str(note).attr("startswith")(kNotePrefix)))
      return;
  exception.attr("add_note")(std::string(kNotePrefix) + where);
}

void noteLocation(const nb::python_error &error, const SourceLocation &location) noexcept {
  try {
    addNote(error.value(), location);
  } catch (...) { // NOLINT(bugprone-empty-catch): the exception matters more than its note
  }
}

/// For what a callback or a signal's handler raises in compiled code.
static void annotate(const SourceLocation &location) noexcept {
  try {
    throw;
  } catch (const nb::python_error &error) {
    const nb::gil_scoped_acquire gil;
    noteLocation(error, location);
  } catch (...) { // NOLINT(bugprone-empty-catch): no other exception has room for a note
  }
}

void bindDebugging(const Binder &bind) {
  detail::set_exception_annotator(annotate);

  struct Open {
    std::optional<Scope> scope;
  };
  nb::class_<Open>(bind.module, "_Scope")
      .def_static("named", [](std::string_view name) { return Open{named_scope(name)}; })
      .def_static("nans", [] { return Open{debug::nans()}; })
      .def_static("eager", [] { return Open{debug::eager()}; })
      .def("close", [](Open &self) { self.scope.reset(); });

  bind.module.def("release_memory", release_memory, docOf("release_memory"));
}

} // namespace tnp::python
