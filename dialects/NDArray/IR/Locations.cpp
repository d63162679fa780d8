// Converts between the locations of instructions and those of ops.
#include "NDArray/IR/Locations.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

namespace tnp::nd {

/// Tells our `OpaqueLoc`s from any others.
static TypeID positionTag() { return TypeID::get<core::Location>(); }

Location importLocation(MLIRContext *context, const core::Location &location,
                        std::size_t position) {
  Location shown = UnknownLoc::get(context);
  if (location.file)
    shown = FileLineColLoc::get(context, location.file, location.line, /*column=*/0);
  if (location.scope)
    shown = NameLoc::get(StringAttr::get(context, location.scope), shown);
  if (location.isBackward)
    shown = NameLoc::get(StringAttr::get(context, "backward"), shown);
  return OpaqueLoc::get(position, positionTag(), shown);
}

std::optional<std::size_t> positionOf(Location location) {
  // Until the lowering wraps it in a name, it is the outermost one, and needs no walk.
  auto opaque =
      isa<OpaqueLoc>(location) ? cast<OpaqueLoc>(location) : location->findInstanceOf<OpaqueLoc>();
  if (!opaque || opaque.getUnderlyingTypeID() != positionTag())
    return std::nullopt;
  return opaque.getUnderlyingLocation();
}

core::Location exportLocation(Location location) {
  if (const std::optional<std::size_t> position = positionOf(location))
    return core::Location::placeholder(*position);
  if (const auto line = location->findInstanceOf<FileLineColLoc>())
    return {.file = tnp::detail::intern(line.getFilename().getValue()), .line = line.getLine()};
  return {};
}

} // namespace tnp::nd
