// Parses the top level of a PTX module.
#include "Ptx/Module.h"

#include "Machine/Memory.h"
#include "Ptx/Statement.h"

#include <cstring>

namespace standin {

Module::~Module() {
  for (uint64_t table : tables)
    release(table);
}

Declaration Declaration::parse(Lexer &lexer) {
  Declaration declared;
  while (lexer.peek().starts_with('.')) {
    std::string_view word = lexer.next().substr(1);
    if (std::optional<Type> type = Type::parse(word)) {
      declared.elementSize = type->bits / 8 * (type->packed ? 2 : 1);
    } else if (word == "align") {
      // After a pointer's type it describes the memory that is pointed to.
      uint64_t alignment = lexer.number();
      if (!declared.elementSize)
        declared.alignment = alignment;
    } else if (word != "ptr" && word != "global") {
      lexer.refuse("unknown attribute '.", word, "'");
    }
  }
  if (!declared.elementSize)
    lexer.refuse("expected a type, found '", lexer.peek(), "'");
  declared.name = lexer.next();
  declared.size = declared.elementSize;
  declared.alignment = std::max(declared.alignment, declared.elementSize);
  while (lexer.accept("[")) {
    declared.size *= lexer.atNumber() ? lexer.number() : 0;
    lexer.expect("]");
  }
  return declared;
}

static std::vector<Declaration> parseParameters(Lexer &lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")"))
    return parameters;
  do {
    lexer.expect(".param");
    parameters.push_back(Declaration::parse(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

static Dim parseDim(Lexer &lexer) {
  Dim dim{1, 1, 1};
  for (size_t axis = 0; axis < dim.size() && (!axis || lexer.accept(",")); ++axis)
    dim[axis] = lexer.number();
  return dim;
}

/// Returns nothing for a prototype. Launch bounds go to `kernel`.
static std::optional<Function> parseFunction(Lexer &lexer, Kernel &kernel) {
  std::vector<Declaration> results = parseParameters(lexer);
  std::string_view name = lexer.next();
  std::vector<Declaration> parameters = parseParameters(lexer);
  while (!lexer.accept("{")) {
    if (lexer.accept(";"))
      return std::nullopt;
    if (lexer.accept(".maxntid")) {
      Dim dim = parseDim(lexer);
      kernel.maxThreads =
          std::min(kernel.maxThreads, static_cast<uint64_t>(dim[0]) * dim[1] * dim[2]);
    } else if (lexer.accept(".reqntid")) {
      kernel.requiredBlock = parseDim(lexer);
    } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnreg")) {
      lexer.number();
    } else {
      lexer.expect(".noreturn");
    }
  }
  Function function{name, std::move(results), std::move(parameters), lexer};
  lexer.skipPast("}", "{");
  return function;
}

static void parseInitializer(Lexer &lexer, Region &table, size_t elementSize) {
  // What an initializer leaves out is zero, as a new region's bytes are.
  uint8_t *bytes = table.write(0, table.size);
  if (!lexer.accept("="))
    return;
  bool braced = lexer.accept("{");
  size_t offset = 0;
  do {
    uint64_t value = lexer.number();
    if (offset >= table.size)
      lexer.refuse("too many values for ", table.name);
    std::memcpy(bytes + offset, &value, elementSize);
    offset += elementSize;
  } while (lexer.accept(","));
  if (braced)
    lexer.expect("}");
}

static int parseHeader(Lexer &lexer, int capability) {
  lexer.expect(".version");
  lexer.next();
  lexer.expect(".target");
  std::string name(lexer.next());
  int target = name.starts_with("sm_") ? std::strtol(name.c_str() + 3, nullptr, 10) : 0;
  if (!target)
    lexer.refuse("unknown target '", name, "'");
  if (target > capability)
    fail(NoBinaryForGpu, "the module's target ", name, " is above the device's sm_", capability);
  lexer.expect(".address_size");
  lexer.expect("64");
  return target;
}

void parseModule(Module &module, std::string_view text, int device, int capability) {
  Lexer lexer(text);
  ModuleScope scope;
  scope.target = parseHeader(lexer, capability);
  std::vector<Function> entries;
  while (!lexer.peek().empty()) {
    std::string_view word = lexer.next();
    if (word == ".entry" || word == ".func") {
      Kernel kernel;
      std::optional<Function> function = parseFunction(lexer, kernel);
      if (function && word == ".func") {
        scope.functions.emplace(function->name, *function);
      } else if (function) {
        entries.push_back(*function);
        module.kernels.push_back(std::move(kernel));
      }
    } else if (word == ".shared") {
      Declaration declared = Declaration::parse(lexer);
      scope.sharedSizes[declared.name] = declared.size;
      lexer.expect(";");
    } else if (word == ".global" || word == ".const") {
      Declaration declared = Declaration::parse(lexer);
      Region &table = allocate(device, declared.size, std::string(declared.name));
      table.constant = word == ".const";
      module.tables.push_back(scope.tables[declared.name] = table.base);
      parseInitializer(lexer, table, declared.elementSize);
      lexer.expect(";");
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      lexer.refuse("unknown directive '", word, "'");
    }
  }
  // A function may be defined after the kernels that call it.
  for (size_t i = 0; i < entries.size(); ++i)
    parseKernel(module.kernels[i], entries[i], scope);
}

} // namespace standin
