// Tells the library which line of Python is running.
#pragma once

#include "tnp/detail/source_line.h"

#include <nanobind/nanobind.h>

namespace tnp::python {

/// From now on, what a trace or a tape records comes from the innermost frame outside tnp.
void installLineFinder();

/// While it lives, the search for that frame stops at the frame that is running now. A function's
/// trace serves all of its callers, so it must not show the line of the first.
class HiddenCallers {
public:
  HiddenCallers();
  HiddenCallers(const HiddenCallers &) = delete;
  HiddenCallers &operator=(const HiddenCallers &) = delete;
  ~HiddenCallers();

private:
  const PyFrameObject *outer;
};

} // namespace tnp::python
