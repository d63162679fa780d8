// The functions of single elements that need branches, which generated code calls.
#pragma once

#include <span>
#include <string_view>

namespace tnp::runtime {

struct ScalarFunction {
  /// That of its opcode.
  std::string_view name;
  void *address;
};

/// `gcd` takes two uint64. The others take two complex128, of which only `power` reads the second.
std::span<const ScalarFunction> scalarFunctions();

} // namespace tnp::runtime
