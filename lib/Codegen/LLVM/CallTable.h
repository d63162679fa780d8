// The text in which a compiled module lists its foreign calls, for the loader to resolve.
#pragma once

#include "Core/CallTarget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tnp::codegen {

/// JSON that names each target, and holds no address. So the module can go into the disk cache.
std::string writeCallTable(llvm::ArrayRef<core::CallSite> sites);

/// Finds each target of such a text in this process. Throws a ValueError if one is missing.
std::vector<core::CallSite> readCallTable(llvm::StringRef text);

} // namespace tnp::codegen
