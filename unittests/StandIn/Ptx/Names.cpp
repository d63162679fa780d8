// Lays out a kernel's registers, parameters, and local and shared variables.
#include "Ptx/Names.h"

#include <charconv>

namespace standin {

static size_t place(size_t &end, const Declaration &declared) {
  size_t offset = (end + declared.alignment - 1) / declared.alignment * declared.alignment;
  end = offset + declared.size;
  return offset;
}

void Names::declareRegisters(std::string_view name, uint32_t count) {
  entries.push_back({name, {Space::Generic, kernel.registers}, count});
  kernel.registers += count ? count : 1;
}

void Names::declareParameter(const Declaration &declared) {
  size_t offset = place(kernel.parameterBytes, declared);
  if (kernel.parameterBytes > kMaxParameterBytes)
    fail(InvalidPtx, "kernel ", kernel.name, " has more than ", kMaxParameterBytes,
         " bytes of parameters");
  kernel.parameters.push_back({offset, declared.size});
  bind(declared.name, {Space::Param, offset});
}

void Names::declareLocal(const Declaration &declared) {
  bind(declared.name, {Space::Local, place(kernel.localBytes, declared)});
}

void Names::declareShared(const Declaration &declared) {
  bind(declared.name, placeShared(declared.name, declared.size));
}

Symbol Names::placeShared(std::string_view name, size_t size) {
  // All arrays without a size are the dynamic one.
  if (!size)
    return {Space::Shared, sharedAddress(0)};
  std::string label = concat("shared variable ", name);
  size_t index = 0;
  while (index < kernel.shared.size() && kernel.shared[index].name != label)
    ++index;
  if (index == kernel.shared.size()) {
    kernel.shared.push_back({label, size});
    kernel.sharedBytes += size;
  }
  if (kernel.sharedBytes > kMaxSharedBytes)
    fail(InvalidPtx, "kernel ", kernel.name, " has more than ", kMaxSharedBytes,
         " bytes of shared memory");
  return {Space::Shared, sharedAddress(index)};
}

std::optional<Symbol> Names::find(std::string_view name) {
  std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  uint32_t number = UINT32_MAX;
  std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
  for (size_t i = entries.size(); i--;) {
    const Entry &entry = entries[i];
    if (!entry.count && entry.name == name)
      return entry.symbol;
    if (number < entry.count && entry.name == stem)
      return Symbol{Space::Generic, entry.symbol.value + number};
  }
  if (auto table = module.tables.find(name); table != module.tables.end())
    return Symbol{Space::Global, table->second};
  if (auto shared = module.sharedSizes.find(name); shared != module.sharedSizes.end())
    return placeShared(name, shared->second);
  return std::nullopt;
}

} // namespace standin
