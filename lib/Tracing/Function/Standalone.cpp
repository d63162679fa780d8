// What a function needs to run outside tnp.
#include "Tracing/Function/Standalone.h"

#include "Core/Text.h"

#include <utility>

namespace tnp::tracing {

void Standalone::requireNoLibrary() const {
  if (program.callsLapack())
    core::fail<ValueError>(name,
                           ": cannot be compiled by itself, since it calls LAPACK; only solves, "
                           "inverses, determinants and Cholesky factors of up to 6 rows do not");
  if (program.communicates())
    core::fail<ValueError>(name, ": cannot be compiled by itself, since it calls other ranks");
}

void Standalone::readInputsAs(std::span<const DType> dtypes) {
  for (std::size_t input = 0; input < dtypes.size(); ++input) {
    const DType traced = std::exchange(inputs[input].dtype, dtypes[input]);
    if (traced == dtypes[input])
      continue;
    const core::ValueId buffer = program.addValue(inputs[input]);
    const core::ValueId converted = std::exchange(program.inputs[input], buffer);
    program.body.insert(
        program.body.begin(),
        {core::Convert{traced}, {buffer}, {converted}, /*weak=*/false, program.location});
  }
}

compiler::HiddenBytes Standalone::hiddenBytes() const {
  compiler::HiddenBytes all(hidden.size());
  for (std::size_t input = 0; input < hidden.size(); ++input)
    if (const auto *captured = std::get_if<Array>(&hidden[input]))
      all[input].emplace(reinterpret_cast<const char *>(nodeOf(*captured).data),
                         bytesOf(captured->spec()));
  return all;
}

} // namespace tnp::tracing
