// What the back end makes, the disk cache keeps and the loader links.
#pragma once

#include <string>
#include <vector>

namespace tnp::compiler {

/// The bytes of the relocatable object files that make up one module.
using Objects = std::vector<std::string>;

} // namespace tnp::compiler
