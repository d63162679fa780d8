// The options of one call that prints.
#pragma once

#include "tnp/printing.h"

namespace tnp::numpy {

/// Every option: those of `changes`, once checked, and for the rest those of `set_printoptions`.
PrintOptions printOptionsWith(const PrintOptions &changes);

} // namespace tnp::numpy
