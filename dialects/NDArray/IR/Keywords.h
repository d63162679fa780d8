// The keywords that stand for Core's enums in the IR. ODS generates one such function for each
// `CoreEnum`, and these are the ones that code outside the dialect uses.
#pragma once

#include "Core/Primitives.h"

#include "llvm/ADT/StringRef.h"

namespace tnp::core {

llvm::StringRef stringifyComparison(Comparison comparison);

} // namespace tnp::core
