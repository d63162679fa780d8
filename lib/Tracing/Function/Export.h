// Writes a function as an object file and a C header.
#pragma once

#include "Tracing/Function/Standalone.h"

#include <filesystem>

namespace tnp::tracing {

void exportTo(const std::filesystem::path &path, const ExportOptions &options, Standalone function);

} // namespace tnp::tracing
