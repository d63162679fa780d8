// Parses a kernel's statements and control flow, and inlines the functions that it calls.
#include "Machine/Warp.h"
#include "Ptx/Names.h"
#include "Ptx/Statement.h"

namespace standin {

namespace {
/// Parses one copy of a function. A call's parameters and results live in local memory.
class BodyParser {
public:
  BodyParser(const Function &function, const ModuleScope &module, Names &names, Statement &s,
             const BodyParser *caller)
      : function(function), module(module), names(names), s(s), caller(caller),
        lexer(function.body) {}

  void parse();

private:
  void parseBlock();
  void parseDirective();
  void parseStatement();
  void parseLabel(std::string_view label);
  void parseIndexedBranch();
  void parseCall();
  void bindArguments(const std::vector<std::string_view> &arguments,
                     const std::vector<Declaration> &parameters);
  std::vector<std::string_view> parseList(std::string_view close);
  Operand parseOperand();
  void parseValue(Operand &operand);
  Symbol lookUp(std::string_view name);
  void jumpTo(std::string_view label, Handler handler, std::initializer_list<Reg> regs = {});

  const Function &function;
  const ModuleScope &module;
  Names &names;
  Statement &s;
  const BodyParser *caller;
  Lexer lexer;
  std::unordered_map<std::string_view, size_t> labels;
  std::unordered_map<std::string_view, std::vector<std::string_view>> branchTargets;
  std::vector<std::pair<size_t, std::string_view>> jumps;
};
} // namespace

/// Where `ret` leads. No label of the text can have this name.
constexpr std::string_view kEnd = "}";

static void branch(Warp &warp, const Instruction &instruction) {
  if (warp.active == warp.running)
    warp.pc = instruction.immediate;
  else
    warp.divert(warp.active, instruction.immediate);
}

static void branchIfEqual(Warp &warp, const Instruction &instruction) {
  uint32_t lanes = 0;
  warp.forEachLane([&](unsigned lane) {
    if (static_cast<uint32_t>(warp.regs[instruction.regs[0]][lane]) ==
        warp.regs[instruction.regs[1]][lane])
      lanes |= 1U << lane;
  });
  if (lanes)
    warp.divert(lanes, instruction.immediate);
}

static void missAllTargets(Warp &warp, const Instruction &) {
  warp.forEachLane([](unsigned) { fail(LaunchFailed, "the index of brx.idx is out of range"); });
}

static void exitLanes(Warp &warp, const Instruction &) { warp.exit(); }

void BodyParser::parse() {
  parseBlock();
  labels[kEnd] = s.kernel.code.size();
  for (auto [jump, label] : jumps) {
    auto found = labels.find(label);
    if (found == labels.end())
      lexer.refuse("unknown label '", label, "' in ", function.name);
    s.kernel.code[jump].immediate = found->second;
  }
}

void BodyParser::parseBlock() {
  size_t mark = names.mark();
  while (!lexer.accept("}")) {
    if (lexer.accept("{"))
      parseBlock();
    else if (lexer.peek().starts_with('.'))
      parseDirective();
    else
      parseStatement();
  }
  names.restore(mark);
}

void BodyParser::parseDirective() {
  if (lexer.accept(".reg")) {
    lexer.next();
    do {
      std::string_view name = lexer.next();
      bool several = lexer.accept("<");
      names.declareRegisters(name, several ? lexer.number() : 0);
      if (several)
        lexer.expect(">");
    } while (lexer.accept(","));
  } else if (lexer.accept(".local") || lexer.accept(".param")) {
    names.declareLocal(Declaration::parse(lexer));
  } else if (lexer.accept(".shared")) {
    names.declareShared(Declaration::parse(lexer));
  } else if (lexer.accept(".pragma")) {
    lexer.next();
  } else {
    lexer.refuse("unknown directive '", lexer.peek(), "'");
  }
  lexer.expect(";");
}

void BodyParser::parseStatement() {
  uint32_t line = lexer.line();
  bool guarded = lexer.accept("@"), negated = guarded && lexer.accept("!");
  Reg guard = guarded ? lookUp(lexer.next()).value : kSink;
  std::string_view word = lexer.next();
  if (lexer.accept(":"))
    return parseLabel(word);
  if (word == "call" || word == "call.uni") {
    // The lanes whose guard fails jump over the inlined body.
    s.begin(word, line, guard, !negated);
    size_t skip = s.kernel.code.size();
    if (guarded)
      s.emit(branch);
    parseCall();
    if (guarded)
      s.kernel.code[skip].immediate = s.kernel.code.size();
    return lexer.expect(";");
  }
  s.begin(word, line, guard, negated);
  if (word == "bra" || word == "bra.uni") {
    jumpTo(lexer.next(), branch);
  } else if (word == "brx.idx" || word == "brx.idx.uni") {
    parseIndexedBranch();
  } else if (word == "ret" && caller) {
    jumpTo(kEnd, branch);
  } else if (word == "ret" || word == "exit") {
    s.emit(exitLanes);
  } else {
    for (bool more = lexer.peek() != ";"; more; more = lexer.accept(","))
      s.add(parseOperand());
    s.decode();
  }
  lexer.expect(";");
}

void BodyParser::parseLabel(std::string_view label) {
  if (lexer.accept(".branchtargets"))
    branchTargets[label] = parseList(";");
  else if (!labels.emplace(label, s.kernel.code.size()).second)
    lexer.refuse("label '", label, "' is defined twice");
}

void BodyParser::jumpTo(std::string_view label, Handler handler, std::initializer_list<Reg> regs) {
  jumps.emplace_back(s.kernel.code.size(), label);
  s.emit(handler, regs);
}

void BodyParser::parseIndexedBranch() {
  Reg index = parseOperand().regs[0];
  lexer.expect(",");
  uint64_t position = 0;
  for (std::string_view label : branchTargets[lexer.next()])
    jumpTo(label, branchIfEqual, {index, s.constant(position++)});
  s.emit(missAllTargets);
}

std::vector<std::string_view> BodyParser::parseList(std::string_view close) {
  std::vector<std::string_view> words;
  for (bool more = lexer.peek() != close; more; more = lexer.accept(","))
    words.push_back(lexer.next());
  lexer.expect(close);
  return words;
}

void BodyParser::parseCall() {
  std::vector<std::string_view> results, arguments;
  if (lexer.accept("(")) {
    results = parseList(")");
    lexer.expect(",");
  }
  std::string_view name = lexer.next();
  if (lexer.accept(",")) {
    lexer.expect("(");
    arguments = parseList(")");
  }
  auto callee = module.functions.find(name);
  if (callee == module.functions.end())
    lexer.refuse("unresolved function '", name, "'");
  for (const BodyParser *outer = this; outer; outer = outer->caller)
    if (outer->function.name == name)
      lexer.refuse("recursive call of '", name, "'");
  size_t mark = names.mark();
  bindArguments(results, callee->second.results);
  bindArguments(arguments, callee->second.parameters);
  BodyParser(callee->second, module, names, s, this).parse();
  names.restore(mark);
}

void BodyParser::bindArguments(const std::vector<std::string_view> &arguments,
                               const std::vector<Declaration> &parameters) {
  if (arguments.size() != parameters.size())
    lexer.refuse("the call does not match the function");
  for (size_t i = 0; i < arguments.size(); ++i)
    names.bind(parameters[i].name, lookUp(arguments[i]));
}

Symbol BodyParser::lookUp(std::string_view name) {
  if (std::optional<Symbol> symbol = names.find(name))
    return *symbol;
  if (std::optional<Reg> special = readSpecialRegister(s, name))
    return {Space::Generic, *special};
  if (name != "_")
    lexer.refuse("unknown name '", name, "'");
  return {Space::Generic, kSink};
}

void BodyParser::parseValue(Operand &operand) {
  if (operand.count == operand.regs.size())
    lexer.refuse("a vector has too many elements");
  Reg &reg = operand.regs[operand.count++];
  if (lexer.atNumber()) {
    reg = s.constant(lexer.number());
    return;
  }
  Symbol symbol = lookUp(lexer.next());
  operand.space = symbol.space;
  reg = symbol.space == Space::Generic ? symbol.value : s.constant(symbol.value);
}

Operand BodyParser::parseOperand() {
  Operand operand;
  operand.isAddress = lexer.accept("[");
  bool braced = lexer.accept("{");
  do
    parseValue(operand);
  while (lexer.accept(braced ? "," : "|"));
  if (braced)
    lexer.expect("}");
  if (operand.isAddress) {
    operand.offset = lexer.accept("+") ? lexer.number() : 0;
    lexer.expect("]");
  }
  return operand;
}

void parseKernel(Kernel &kernel, const Function &entry, const ModuleScope &scope) {
  kernel.name = entry.name;
  Names names(kernel, scope);
  for (const Declaration &parameter : entry.parameters)
    names.declareParameter(parameter);
  Statement statement(kernel, scope.target);
  BodyParser(entry, scope, names, statement, nullptr).parse();
  kernel.code.push_back({exitLanes});
}

} // namespace standin
