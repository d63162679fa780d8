// The C header of an exported function.
#pragma once

#include "Tracing/Function/Standalone.h"

#include <set>

namespace tnp::tracing {

/// `imports` are the C functions that the object calls.
std::string headerFor(const Standalone &function, const compiler::ExportRequest &request,
                      const compiler::Exported &exported, const std::set<std::string> &imports);

} // namespace tnp::tracing
