// Parses and prints extents, and the attributes that hold them.
#include "NDArray/IR/Attributes.h"

#include "Core/Assert.h"
#include "NDArray/IR/NDArray.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp {

// NOLINTBEGIN(readability-identifier-naming): LLVM finds these by their name.
static llvm::hash_code hash_value(Extent extent) {
  return llvm::hash_combine(core::constantOf(extent), detail::Access::terms(extent));
}

static llvm::hash_code hash_value(const Shape &shape) {
  const Shape::Extents extents = shape.extents();
  return llvm::hash_combine_range(extents.begin(), extents.end());
}
// NOLINTEND(readability-identifier-naming)

} // namespace tnp

#define GET_ATTRDEF_CLASSES
#include "NDArray/IR/Attributes.cpp.inc"

namespace tnp::nd {
namespace {

using core::Atom;

/// Prints each symbol under the name that `core::spell` gives it.
struct SymbolAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &out) const override {
    auto symbol = dyn_cast<SymbolAttr>(attribute);
    if (!symbol)
      return AliasResult::NoAlias;
    out << core::spell(symbol.getValue());
    return AliasResult::FinalAlias;
  }
};

ParseResult parseList(AsmParser &parser, AsmParser::Delimiter delimiter, Shape &extents) {
  return parser.parseCommaSeparatedList(delimiter, [&] {
    Extent extent;
    const ParseResult result = parseExtent(parser, extent);
    extents.push_back(extent);
    return result;
  });
}

/// The arguments of the function `name`, and what it makes of them.
ParseResult parseCall(AsmParser &parser, StringRef name, Extent &extent) {
  const SMLoc location = parser.getCurrentLocation();
  Shape list;
  if (parseList(parser, AsmParser::Delimiter::Paren, list))
    return failure();
  const Shape::Extents arguments = list.extents();
  const size_t arity = name == "pos" ? 1 : name == "clamp" ? 3 : 2;
  if (arguments.size() != arity)
    return parser.emitError(location) << "expected " << arity << " argument(s) of " << name;
  extent = name == "pos"     ? max(arguments[0], Extent(0))
           : name == "min"   ? min(arguments[0], arguments[1])
           : name == "max"   ? max(arguments[0], arguments[1])
           : name == "clamp" ? core::clamped(arguments[0], arguments[1], arguments[2])
                             : arguments[0] / arguments[1];
  return success();
}

/// factor ::= `-`? (integer | symbol | function `(` extents `)` | `(` extent `)`)
ParseResult parseFactor(AsmParser &parser, Extent &extent) {
  const SMLoc location = parser.getCurrentLocation();
  const bool negated = succeeded(parser.parseOptionalMinus());
  APInt integer;
  if (const OptionalParseResult result = parser.parseOptionalInteger(integer); result.has_value()) {
    if (failed(*result))
      return failure();
    // The smallest int64 fits only with its sign.
    if (negated)
      integer = -integer.sext(integer.getBitWidth() + 1);
    if (!integer.isSignedIntN(64))
      return parser.emitError(location, "expected an integer that fits in 64 bits");
    extent = integer.getSExtValue();
    return success();
  }

  StringRef name;
  SymbolAttr symbol;
  if (succeeded(parser.parseOptionalKeyword(&name, {"pos", "floordiv", "clamp", "min", "max"}))) {
    if (parseCall(parser, name, extent))
      return failure();
  } else if (succeeded(parser.parseOptionalLParen())) {
    if (parseExtent(parser, extent) || parser.parseRParen())
      return failure();
  } else {
    if (parser.parseAttribute(symbol))
      return failure();
    extent = symbol.getValue();
  }
  if (negated)
    extent = -extent;
  return success();
}

/// term ::= factor (`*` factor)*
ParseResult parseTerm(AsmParser &parser, Extent &extent) {
  extent = 1;
  do {
    Extent factor;
    if (parseFactor(parser, factor))
      return failure();
    extent *= factor;
  } while (succeeded(parser.parseOptionalStar()));
  return success();
}

void printList(AsmPrinter &printer, MLIRContext *context, StringRef open, const Shape &extents,
               StringRef close) {
  printer << open;
  llvm::interleaveComma(extents.extents(), printer,
                        [&](Extent extent) { printExtent(printer, context, extent); });
  printer << close;
}

void printAtom(AsmPrinter &printer, MLIRContext *context, const Atom &atom) {
  switch (atom.kind) {
  case Atom::Kind::Open:
  case Atom::Kind::Computed:
    return printer.printAttribute(SymbolAttr::get(context, core::extentOf(atom)));
  case Atom::Kind::Positive:
    return printList(printer, context, "pos(", atom.operand, ")");
  case Atom::Kind::Quotient:
    return printList(printer, context, "floordiv(", {atom.operand, atom.divisor}, ")");
  case Atom::Kind::Clamped:
    return printList(printer, context, "clamp(", {atom.operand, atom.lowest, atom.highest}, ")");
  case Atom::Kind::Placeholder:
    TNP_ASSERT(false, "no program holds a placeholder");
  }
}

/// What follows `open` and its index.
ParseResult parseOpen(AsmParser &parser, size_t index, Extent &symbol) {
  const SMLoc location = parser.getCurrentLocation();
  int64_t estimate = 0, bound = core::kMaxExtent;
  if (parser.parseKeyword("estimate") || parser.parseInteger(estimate) ||
      (succeeded(parser.parseOptionalKeyword("bound")) && parser.parseInteger(bound)))
    return failure();
  if (estimate < 0 || bound < 0 || bound > core::kMaxExtent)
    return parser.emitError(location, "expected an estimate and a bound that an axis can have");
  symbol = core::openSymbol(index, estimate, bound);
  return success();
}

/// What follows `computed` and its index.
ParseResult parseComputed(AsmParser &parser, size_t index, Extent &symbol) {
  const SMLoc location = parser.getCurrentLocation();
  Extent lowest = -core::kMaxExtent, highest = core::kMaxExtent;
  if ((succeeded(parser.parseOptionalKeyword("from")) && parseExtent(parser, lowest)) ||
      (succeeded(parser.parseOptionalKeyword("to")) && parseExtent(parser, highest)))
    return failure();
  std::vector<const Atom *> used;
  core::collectSymbols(lowest, used);
  core::collectSymbols(highest, used);
  if (!used.empty() && used.back()->index >= index)
    return parser.emitError(location, "expected a range that depends on earlier symbols alone");
  symbol = core::computedSymbol(index, lowest, highest);
  return success();
}

} // namespace

void NDArrayDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "NDArray/IR/Attributes.cpp.inc"
      >();
  addInterfaces<SymbolAliases>();
}

/// extent ::= term ((`+` | `-`) term)*
ParseResult parseExtent(AsmParser &parser, Extent &extent) {
  extent = 0;
  for (int64_t sign = 1; sign != 0;) {
    Extent term;
    if (parseTerm(parser, term))
      return failure();
    extent += term * sign;
    sign = succeeded(parser.parseOptionalPlus())    ? 1
           : succeeded(parser.parseOptionalMinus()) ? -1
                                                    : 0;
  }
  return success();
}

void printExtent(AsmPrinter &printer, MLIRContext *context, Extent extent) {
  const int64_t constant = core::constantOf(extent);
  if (extent.is_static()) {
    printer << constant;
    return;
  }
  bool isFirst = true;
  const auto printTerm = [&](int64_t coefficient, ArrayRef<const Atom *> factors) {
    if (std::exchange(isFirst, false))
      printer << (coefficient < 0 ? "-" : "");
    else
      printer << (coefficient < 0 ? " - " : " + ");
    if (std::abs(coefficient) != 1 || factors.empty())
      printer << std::abs(coefficient) << (factors.empty() ? "" : " * ");
    llvm::interleave(
        factors, printer, [&](const Atom *atom) { printAtom(printer, context, *atom); }, " * ");
  };
  // What is added comes before what is subtracted: `n - i - 1`, and `8 - i`.
  for (const bool isAdded : {true, false}) {
    for (const core::Term &term : core::termsOf(extent))
      if ((term.coefficient > 0) == isAdded)
        printTerm(term.coefficient, term.factors);
    if (constant != 0 && (constant > 0) == isAdded)
      printTerm(constant, {});
  }
}

ParseResult parseExtent(AsmParser &parser, ExtentAttr &extent) {
  Extent value;
  if (parseExtent(parser, value))
    return failure();
  extent = ExtentAttr::get(parser.getContext(), value);
  return success();
}

void printExtent(AsmPrinter &printer, Operation *, ExtentAttr extent) {
  printExtent(printer, extent.getContext(), extent.getValue());
}

ParseResult parseExtents(AsmParser &parser, ExtentsAttr &extents) {
  Shape values;
  if (parseList(parser, AsmParser::Delimiter::Square, values))
    return failure();
  extents = ExtentsAttr::get(parser.getContext(), values);
  return success();
}

void printExtents(AsmPrinter &printer, Operation *, ExtentsAttr extents) {
  printList(printer, extents.getContext(), "[", extents.getValue(), "]");
}

Attribute SymbolAttr::parse(AsmParser &parser, Type) {
  if (parser.parseLess())
    return {};
  const bool isOpen = succeeded(parser.parseOptionalKeyword("open"));
  size_t index = 0;
  Extent symbol;
  if ((!isOpen && parser.parseKeyword("computed", " or 'open'")) || parser.parseInteger(index) ||
      (isOpen ? parseOpen : parseComputed)(parser, index, symbol) || parser.parseGreater())
    return {};
  return get(parser.getContext(), symbol);
}

void SymbolAttr::print(AsmPrinter &printer) const {
  const Atom &symbol = *core::asAtom(getValue());
  const auto printLimit = [&](StringRef keyword, Extent limit, int64_t unlimited) {
    if (core::areIdentical(limit, unlimited))
      return;
    printer << ' ' << keyword << ' ';
    printExtent(printer, getContext(), limit);
  };
  if (symbol.kind == Atom::Kind::Open) {
    printer << "<open " << symbol.index << " estimate " << symbol.estimate;
    printLimit("bound", symbol.highest, core::kMaxExtent);
  } else {
    printer << "<computed " << symbol.index;
    printLimit("from", symbol.lowest, -core::kMaxExtent);
    printLimit("to", symbol.highest, core::kMaxExtent);
  }
  printer << '>';
}

Attribute ExtentAttr::parse(AsmParser &parser, Type) {
  ExtentAttr extent;
  if (parser.parseLess() || parseExtent(parser, extent) || parser.parseGreater())
    return {};
  return extent;
}

void ExtentAttr::print(AsmPrinter &printer) const {
  printList(printer, getContext(), "<", getValue(), ">");
}

Attribute ExtentsAttr::parse(AsmParser &parser, Type) {
  Shape extents;
  if (parseList(parser, AsmParser::Delimiter::LessGreater, extents))
    return {};
  return get(parser.getContext(), extents);
}

void ExtentsAttr::print(AsmPrinter &printer) const {
  printList(printer, getContext(), "<", getValue(), ">");
}

} // namespace tnp::nd
