// Resolves the names in a kernel, and gives its registers and variables their places.
#pragma once

#include "Ptx/Module.h"

#include <optional>

namespace standin {

struct Symbol {
  /// `Generic` for a register.
  Space space;
  /// A register's index or a variable's address.
  uint64_t value;
};

class Names {
public:
  Names(Kernel &kernel, const ModuleScope &module) : kernel(kernel), module(module) {}

  /// Names that are declared after a mark hide older ones until the mark is restored.
  size_t mark() const { return entries.size(); }
  void restore(size_t mark) { entries.resize(mark); }

  void bind(std::string_view name, Symbol symbol) { entries.push_back({name, symbol, 0}); }
  /// Declares `name<count>`, or just `name` where the count is zero.
  void declareRegisters(std::string_view name, uint32_t count);
  void declareParameter(const Declaration &declared);
  void declareLocal(const Declaration &declared);
  void declareShared(const Declaration &declared);

  std::optional<Symbol> find(std::string_view name);

private:
  struct Entry {
    std::string_view name;
    Symbol symbol;
    uint32_t count;
  };

  Symbol placeShared(std::string_view name, size_t size);

  Kernel &kernel;
  const ModuleScope &module;
  std::vector<Entry> entries;
};

} // namespace standin
