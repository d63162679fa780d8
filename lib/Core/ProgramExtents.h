// Finds and replaces the extents of programs that are known only at run time.
#pragma once

#include "Core/Extents.h"
#include "Core/Program.h"

namespace tnp::core {

/// Whether every extent in it is a number, at any depth.
bool isStatic(const Primitive &primitive);
bool isStatic(const Operation &operation);
bool isStatic(const Program &program);

/// The symbols that it uses and does not bind, in the order of their indices. Those that their
/// ranges depend on are among them.
std::vector<const Atom *> freeSymbolsOf(const Operation &operation);
std::vector<const Atom *> freeSymbolsOf(const Program &program);

/// Replaces each extent that is not a number, at any depth, and the symbols that are bound too.
using ExtentMap = std::function<Extent(Extent)>;
Shape mapExtents(const Shape &shape, const ExtentMap &map);
void mapExtents(Primitive &primitive, const ExtentMap &map);
void mapExtents(Operation &operation, const ExtentMap &map);
void mapExtents(Program &program, const ExtentMap &map);

/// `program`, with `simplified` extents. Ops of the dialect need equal extents in one form.
Program withSimplifiedExtents(Program program);

} // namespace tnp::core
