// Describes a PTX module, and the declarations that it is parsed from.
#pragma once

#include "Machine/Kernel.h"
#include "Ptx/Lexer.h"

#include <unordered_map>

namespace standin {

struct Module {
  Module() = default;
  Module(const Module &) = delete;
  ~Module();

  std::vector<Kernel> kernels;
  /// The addresses of its global and constant variables.
  std::vector<uint64_t> tables;
};

/// Decodes `text` for a device of the given compute capability, such as 90.
void parseModule(Module &module, std::string_view text, int device, int capability);

struct Declaration {
  /// Reads what follows a state space, such as `.align 4 .b8 name[16]`.
  static Declaration parse(Lexer &lexer);

  std::string_view name;
  /// The size is zero for `name[]`.
  size_t size = 0, elementSize = 0, alignment = 0;
};

struct Function {
  std::string_view name;
  std::vector<Declaration> results, parameters;
  /// Just inside the opening brace.
  Lexer body;
};

/// What a kernel can name outside itself.
struct ModuleScope {
  int target = 0;
  std::unordered_map<std::string_view, Function> functions;
  std::unordered_map<std::string_view, uint64_t> tables;
  std::unordered_map<std::string_view, size_t> sharedSizes;
};

/// Fills in a kernel's parameters, variables and code.
void parseKernel(Kernel &kernel, const Function &entry, const ModuleScope &scope);

} // namespace standin
